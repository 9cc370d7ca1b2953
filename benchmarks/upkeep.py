"""Time backing up, restoring and erasing.

Each person has 15 files of 20 kB in place of photos, which these commands never decode. A tenth of them have left.
"""

import argparse
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.product import write_roster
from benchmarks.term import fill, measure
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.workspace import Workspace

PHOTOS, PHOTO_SIZE, CLASS = 15, 20_000, 30


def fill_school(workspace: Workspace, people: int) -> None:
    fill(workspace, 200, 180)
    (workspace.root / "export.csv").rename(workspace.rosters / "lab.csv")
    for first in range(0, people, CLASS):
        ids = [f"s{number}" for number in range(first, min(first + CLASS, people))]
        write_roster(workspace.rosters / f"{first}.csv", ids)
        for id in ids:
            (workspace.faces / id).mkdir()
            for number in range(PHOTOS):
                (workspace.faces / id / f"{number}.jpg").write_bytes(os.urandom(PHOTO_SIZE))
    sync_rosters(workspace)
    for first in range(0, people // 10, CLASS):
        (workspace.rosters / f"{first}.csv").unlink()


def main(people: int) -> None:
    print(f"{people} people, and a register of 200 students by 180 sessions")
    workspace = Workspace(Path(tempfile.mkdtemp()))
    stick = Path(tempfile.mkdtemp())
    try:
        with ProcessPoolExecutor(1) as elsewhere:
            elsewhere.submit(fill_school, workspace, people).result()
        backup = workspace.root / "all.zip"
        for label, words in {
            "backup": ["backup", backup],
            "backup, encrypted": ["backup", stick / "all.zip"],
            "export": ["export", "000001", workspace.root],
            "forget": ["forget", f"s{people - 1}", "--yes"],
            "leavers --erase": ["leavers", "--erase", "--yes"],
            "restore": ["restore", backup],
            "restore, encrypted": ["restore", stick / "all.zip"],
        }.items():
            measure(label, workspace, *words, times=1)
    finally:
        shutil.rmtree(workspace.root)
        shutil.rmtree(stick)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=int, nargs="?", default=3000)
    main(parser.parse_args().people)
