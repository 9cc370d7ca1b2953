"""Time the roster and report commands on a made-up class."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from os import wait4
from pathlib import Path

from benchmarks.product import COMMAND
from tui_attend.register.events import Event, Kind
from tui_attend.workspace import Workspace

RUNS = 3


def fill(workspace: Workspace, students: int, sessions: int) -> None:
    workspace.create("lbph")
    chance = random.Random(1)
    names = {f"{number:06}": f"Student {chance.randbytes(5).hex()}" for number in range(1, students + 1)}
    (workspace.root / "export.csv").write_text("id,name\n" + "".join(f"{id},{name}\n" for id, name in names.items()))
    with workspace.register() as register, register.transaction():
        for number in range(sessions):
            starts = (datetime(2020, 9, 7, 9) + timedelta(weeks=number // 5, days=number % 5)).timestamp()
            session = register.begin("lab", names, starts=starts, late_after=600, source="0", engine="lbph")
            arrivals = {id: starts + chance.uniform(0, 700) for id in names if chance.random() < 0.9}
            seen = [Event(Kind.SEEN, at, id, detail={"decided": at + 1, "score": 0.8}) for id, at in arrivals.items()]
            register.append(session.number, *seen, Event(Kind.ENDED, starts + 3000))


def edit_a_copy(term: Path, copy: Path) -> None:
    import openpyxl

    workbook = openpyxl.load_workbook(term)
    workbook["Register"]["D4"] = "E"
    workbook.save(copy)


def measure(label: str, workspace: Workspace, *words: str | Path, times: int = RUNS) -> None:
    runs = []
    for _ in range(times):
        began = time.perf_counter()
        process = subprocess.Popen([COMMAND, "-w", workspace.root, *words], stdout=subprocess.DEVNULL)
        _, status, usage = wait4(process.pid, 0)
        if status:
            sys.exit(f"{label} failed")
        runs.append((usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024))
    cpu, wall, memory = sorted(runs)[times // 2]
    print(f"{label:26}{cpu:7.2f} s CPU{wall:7.2f} s wall{memory:6.0f} MB", flush=True)


def main(students: int, sessions: int) -> None:
    print(f"{students} students, {sessions} sessions; the median of {RUNS} runs")
    workspace = Workspace(Path(tempfile.mkdtemp()))
    # In another process, since a command would inherit this one's peak memory.
    with ProcessPoolExecutor(1) as elsewhere:
        try:
            elsewhere.submit(fill, workspace, students, sessions).result()
            measure("roster import", workspace, "roster", "import", workspace.root / "export.csv", "--class", "lab")
            for command in ("report", "term", "totals", "csv", "moodle"):
                measure(command, workspace, command, "lab")
            copy = workspace.root / "returned.xlsx"
            elsewhere.submit(edit_a_copy, workspace.reports / "lab" / "term.xlsx", copy).result()
            measure("edits take (term)", workspace, "edits", "take", copy)
        finally:
            shutil.rmtree(workspace.root)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="?", default=200)
    parser.add_argument("sessions", type=int, nargs="?", default=180)
    main(**vars(parser.parse_args()))
