"""Measures importing and reading a made-up school's timetable, in processor time.

python -m benchmarks.timetable [--scale 10] [--keep DIR]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from tui_attend.actions import timetable as actions
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.timetable.lines import parse_line
from tui_attend.workspace import Workspace

CLASSES, ROOMS, LESSONS, WEEKS = 60, 12, 400, 39
T = TypeVar("T")


def lessons(scale: int) -> Iterator[tuple[str, str, datetime]]:
    """Yield each weekly lesson's class, room and first start."""
    monday = datetime.combine(date.today() + timedelta(7 - date.today().weekday()), datetime.min.time())
    for number in range(LESSONS * scale):
        period, room = divmod(number, ROOMS * scale)
        starts = monday + timedelta(days=period % 5, hours=9 + period // 5)
        yield f"Class {(number + period) % (CLASSES * scale)}", f"Room {room}", starts


def table(scale: int) -> str:
    rows = (f"{name},{at:%a},{at:%H}:00,{at:%H}:50,{room}\n" for name, room, at in lessons(scale))
    return "Class,Day,Start,End,Room\n" + "".join(rows)


def calendar(scale: int, *, repeating: bool) -> str:
    rule = f"RRULE:FREQ=WEEKLY;COUNT={WEEKS}\n" * repeating
    events = (
        f"BEGIN:VEVENT\nUID:{number}-{week}\nSUMMARY:{name}\nLOCATION:{room}\n"
        f"DTSTART:{at + timedelta(weeks=week):%Y%m%dT%H%M%S}\nDURATION:PT50M\n{rule}END:VEVENT\n"
        for number, (name, room, at) in enumerate(lessons(scale))
        for week in range(1 if repeating else WEEKS)
    )
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n"


def timed(label: str, work: Callable[[], T]) -> T:
    began = time.process_time()
    result = work()
    print(f"{label:<40}{time.process_time() - began:8.3f} s", flush=True)
    return result


def measure(folder: Path, scale: int) -> None:
    workspace = Workspace(folder)
    workspace.create("lbph")
    for number in range(CLASSES * scale):
        (workspace.rosters / f"Class {number}.csv").write_text(f"id,name\n{number},Student {number}\n")

    sync_rosters(workspace)

    def take_in(path: Path) -> None:
        listing = actions.read_lessons(workspace, path, lambda done, total: None)
        actions.import_timetable(workspace, actions.preview_import(workspace, listing))

    files = {"table.csv": table(scale), "repeating.ics": calendar(scale, repeating=True)}
    if scale == 1:  # ten times that is past the limit
        files["single-events.ics"] = calendar(scale, repeating=False)
    for name, text in files.items():
        (path := folder / name).write_text(text)
        timed(f"Import {name}", lambda path=path: take_in(path))
    parse_line.cache_clear()
    assert len(timed("First read", lambda: actions.load_timetable(workspace)).lessons) == LESSONS * scale
    timetable = timed("Read again, unchanged", lambda: actions.load_timetable(workspace))
    day = timetable.lessons[0].first_day + timedelta(7)
    timed("Three days' slots, as `serve` asks", lambda: timetable.slots(day - timedelta(1), day + timedelta(1)))
    timed("The next 50, as the app asks", lambda: timetable.upcoming(time.time(), 50))
    timed("Cancel one lesson", lambda: actions.cancel_lesson(workspace, timetable.lessons[0].class_name, str(day)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=1, help="Times 60 classes, 12 rooms and 400 lessons a week.")
    parser.add_argument("--keep", type=Path, help="Build the workspace in this new folder, and leave it there.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.keep or Path(scratch), options.scale)
