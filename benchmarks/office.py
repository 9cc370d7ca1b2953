"""Time `day` and `student` on a made-up school with a year of marks, which ends today.

It has 1,000 students, each in two of 60 classes, and 400 lessons a week in 12 rooms.
"""

import argparse
import random
import shutil
import sqlite3
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import date, datetime, time, timedelta
from pathlib import Path
from time import perf_counter

from benchmarks.product import COMMAND
from benchmarks.term import RUNS, measure
from tests.terminal import Terminal
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.register.events import Event, Kind
from tui_attend.reports.publishing import write_day
from tui_attend.workspace import Workspace

STUDENTS, CLASSES, ROOMS, LESSONS_A_DAY, WEEKS = 1000, 60, 12, 80, 39
WEEK = 7 * 86_400


def fill(workspace: Workspace, scale: int) -> None:
    workspace.create("lbph")
    chance = random.Random(1)
    ids = [f"{number:06}" for number in range(1, STUDENTS * scale + 1)]
    names = {id: f"Student {chance.randbytes(5).hex()}" for id in ids}
    half, lessons, rooms = CLASSES * scale // 2, LESSONS_A_DAY * scale, ROOMS * scale
    halves = ids, chance.sample(ids, len(ids))
    classes = {
        f"{subject} {n + 1}": each[n::half] for subject, each in zip("AB", halves, strict=True) for n in range(half)
    }
    for name, members in classes.items():
        rows = "".join(f"{id},{names[id]},T{int(id) // 28}\n" for id in members)
        (workspace.rosters / f"{name}.csv").write_text(f"id,name,tutor group\n{rows}")
    sync_rosters(workspace)
    order = list(classes)
    with workspace.register() as register, register.transaction():
        for number in range(5 * lessons):
            name, (period, room) = order[number % len(order)], divmod(number % lessons, rooms)
            day = date.today() - timedelta(4 - number // lessons)
            starts = datetime.combine(day, time(8 + period)).timestamp()
            seats = {id: names[id] for id in classes[name]}
            session = register.begin(name, seats, starts=starts, late_after=600, source="0", room=f"Room {room + 1}")
            arrivals = {id: starts + chance.uniform(0, 630) for id in seats if chance.random() < 0.95}
            seen = [Event(Kind.SEEN, at, id, detail={"decided": at + 1, "score": 0.8}) for id, at in arrivals.items()]
            teacher = Event(Kind.UNRECOGNISED, starts, detail={"could_be": chance.sample(classes[name], 2)})
            register.append(
                session.number, Event(Kind.WATCHING, starts), teacher, *seen, Event(Kind.ENDED, starts + 3000)
            )
    repeat_the_week(workspace, 5 * lessons)
    for name in classes:
        write_day(workspace, name, date.today())
    timetable = (
        f"{order[number % len(order)]}: {date.today():%a} {8 + period:02}:00-{8 + period:02}:50 in Room {room + 1}\n"
        for number in range(4 * lessons, 5 * lessons)
        for period, room in [divmod(number % lessons, rooms)]
    )
    workspace.timetable_file.write_text("".join(timetable))


def repeat_the_week(workspace: Workspace, sessions: int) -> None:
    """Copy the one week into the weeks before it, in SQL, which is many times quicker than recording them."""
    with closing(sqlite3.connect(workspace.register_file)) as db, db:
        db.execute("PRAGMA cache_size = -200000")
        for week in range(1, WEEKS):
            values = {"on": week * sessions, "back": week * WEEK, "days": f"-{7 * week} days", "last": sessions}
            for insert in (
                "sessions SELECT number + :on, class, date(day, :days), starts - :back, opens - :back, late_after,"
                " source, engine, room FROM sessions WHERE number <= :last",
                "seats SELECT session + :on, person, name FROM seats WHERE session <= :last",
                "events SELECT NULL, session + :on, kind, at - :back, person, author, reason, detail FROM events"
                " WHERE session <= :last",
            ):
                db.execute(f"INSERT INTO {insert}", values)


def time_the_app(workspace: Workspace) -> None:
    """Time two keys on a real terminal, once the app's work at start-up is over."""
    from benchmarks.app import cpu_seconds, rest  # last, since commands would inherit its libraries' memory

    with Terminal(COMMAND, "-w", workspace.root) as terminal:
        terminal.sees("To do", timeout=600)
        used = -1.0
        while (now := cpu_seconds(terminal.process.pid)) - used > 0.3:
            used = now
            rest(terminal, 2)
        for label, key, text in (("app: Day", "8", "not in"), ("app: a student", "\r", "Runs of absence")):
            used, began = cpu_seconds(terminal.process.pid), perf_counter()
            terminal.type(key)
            terminal.sees(text)
            cpu, wall = cpu_seconds(terminal.process.pid) - used, perf_counter() - began
            print(f"{label:26}{cpu:7.2f} s CPU{wall:7.2f} s wall")


def main(scale: int, keep: Path | None) -> None:
    print(f"{STUDENTS * scale} students; the median of {RUNS} runs")
    workspace = Workspace(keep or Path(tempfile.mkdtemp()))
    try:
        if not workspace.exists():
            with ProcessPoolExecutor(1) as elsewhere:  # a command would inherit this process's peak memory
                elsewhere.submit(fill, workspace, scale).result()
        (workspace.cache / "open-sessions.json").unlink(missing_ok=True)
        measure("status, the first time", workspace, "status", times=1)
        for words in ("room list", "status", "day --json", "day", "student 000001 --json", "student 000001"):
            measure(words, workspace, *words.split())
        for words in ("day --workbook", "school --group T1", "school")[: 3 if scale == 1 else 2]:
            measure(words, workspace, *words.split(), times=1)
        time_the_app(workspace)
    finally:
        if not keep:
            shutil.rmtree(workspace.root)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", type=int, nargs="?", default=1, help="How many times the school.")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Build the school here, or use the one that is.")
    main(**vars(parser.parse_args()))
