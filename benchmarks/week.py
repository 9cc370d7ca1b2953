"""Run a simulated week of a whole school through `serve`, and check that everyone gets the right message once."""

import argparse
import os
import resource
import tempfile
from collections import Counter
from pathlib import Path

from tui_attend.vision.models import models_folder

os.environ["TUI_ATTEND_MODELS"] = str(models_folder())  # the tests' helpers read it

from tests.delivery.school_week import SchoolWeek, Size
from tui_attend.workspace import Workspace


def main(size: Size) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (workspace := Workspace(Path(scratch, "school"))).create("lbph")
        week = SchoolWeek(workspace.open(), size)
        week.run()
        week.check()
    to = Counter("teachers" if (who := each["To"].partition("@")[0]) in week.classes else who for each in week.messages)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(f"{len(week.came)} lessons; {len(week.dead)} with a dead camera, and {len(week.missed)} with the PC off")
    print("Every message was right, and came once:", ", ".join(f"{count} to {who}" for who, count in to.items()))
    print(f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss // 1024} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in Size(students=1000, classes=60, rooms=12, lessons_a_day=80)._asdict().items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default)
    main(Size(**vars(parser.parse_args())))
