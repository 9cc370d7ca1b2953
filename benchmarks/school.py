"""Time importing a whole school's export, importing it again, and starting a new year with it.

Each student takes five classes, and the export has a row for each student and class.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tui_attend.workspace import Workspace

CLASSES_EACH = 5


def write_export(path: Path, students: int, classes: int) -> None:
    rng, rows = random.Random(1), ["Student ID,Name,Email,Class,Teacher"]
    for number in range(students):
        name = " ".join("".join(rng.choices("abeilmnorstu", k=7)).title() for _ in range(2))
        taken = rng.sample(range(classes), CLASSES_EACH)
        rows += [f"{number:06},{name},s{number}@example.edu,7A/Ma{each},Ms Ito" for each in taken]
    path.write_text("\n".join(rows))


def main(students: int, classes: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workspace, export = Workspace(Path(scratch, "school")), Path(scratch, "export.csv")
        workspace.create("lbph")
        write_export(export, students, classes)
        spent = 0.0
        for words in (["roster", "import"], ["roster", "import"], ["new-year", "--yes"]):
            command = [sys.executable, "-m", "tui_attend", "-w", workspace.root, *words, export]
            subprocess.run(command, check=True, capture_output=True)
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds, spent = usage.ru_utime + usage.ru_stime - spent, usage.ru_utime + usage.ru_stime
            print(f"{' '.join(words)}: {seconds:.1f} s of CPU, at most {usage.ru_maxrss // 1024} MB so far", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--classes", type=int, default=60)
    main(**vars(parser.parse_args()))
