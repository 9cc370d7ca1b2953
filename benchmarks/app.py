"""How quickly the app answers, as a real process on a real terminal.

    python -m benchmarks.app DATA FOLDER [--people 3000]

The workspace is built as in scale.py, in classes of 30 that have each met 60 times. A second run reuses FOLDER.
A key is timed from being typed until the first bytes of its answer have come.
"""

import argparse
import os
import random
import statistics
import time
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np

from benchmarks.product import COMMAND
from benchmarks.scale import CLASS, build, real_people
from tests.enrolment.filming import RATE, write_video
from tests.terminal import Terminal
from tui_attend.demo.doorway import Arrival, record
from tui_attend.people.directory import read_directory
from tui_attend.register.events import Event, Kind
from tui_attend.session import client
from tui_attend.session.plan import Plan
from tui_attend.vision.att_faces import camera_photos
from tui_attend.workspace import Workspace

SESSIONS = 60


def hold_a_term(workspace, sessions=SESSIONS):
    chance = random.Random(1)
    classes = read_directory(workspace).rosters.classes
    with workspace.register() as register, register.transaction():
        for number in range(sessions):
            starts = (datetime(2020, 9, 7, 9) + timedelta(weeks=number // 5, days=number % 5)).timestamp()
            for name, students in classes.items():
                session = register.begin(
                    name, {s.id: s.name for s in students}, starts=starts, late_after=600, source="0"
                )
                came = {s.id: starts + chance.uniform(0, 700) for s in students if chance.random() < 0.9}
                seen = [Event(Kind.SEEN, at, id, detail={"decided": at + 1, "score": 0.8}) for id, at in came.items()]
                doubt = Event(Kind.DOUBT, starts, detail={"candidates": [[next(iter(came)), 0.4]]})
                register.append(session.number, doubt, *seen, Event(Kind.ENDED, starts + 3000))


def full_room(people, seconds):
    """Thirty faces that sway, at 1280x720."""
    heads = [cv2.resize(cv2.imread(str(photos[7])), (200, 140), interpolation=cv2.INTER_AREA) for photos in people]
    for number in range(seconds * RATE):
        frame = np.full((720, 1280, 3), 60, np.uint8)
        for seat, head in enumerate(heads):
            x, y = 10 + seat % 6 * 210 + round(5 * np.sin(number / 9 + seat)), 4 + seat // 6 * 143
            frame[y : y + 140, x : x + 200] = head
        yield frame


def cpu_seconds(process):
    return sum(map(int, Path(f"/proc/{process}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def rest(terminal, seconds):
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        terminal.read(left)


def time_keys(what, terminal, keys, answer):
    """`answer` is in the bytes of a key's answer, and never in those of the preview or the clock."""
    waits = []
    for key in keys:
        rest(terminal, random.uniform(0.1, 0.2))
        waits.append(terminal.time_until(key, answer))
    waits.sort()
    print(f"  {what:44}{1000 * statistics.median(waits):6.0f} ms median {1000 * waits[-len(waits) // 20]:5.0f} ms 95%")


def time_text(what, terminal, keys, text):
    began = time.monotonic()
    terminal.type(keys)
    terminal.sees(text)
    print(f"  {what:44}{1000 * (time.monotonic() - began):6.0f} ms")


def first_paint(workspace):
    waits = []
    for _ in range(5):
        began = time.monotonic()
        with Terminal(COMMAND, "-w", workspace.root) as terminal:
            terminal.sees("s starts a session")
            waits.append(time.monotonic() - began)
    print(f"  {'first paint, with the last roll':44}{1000 * statistics.median(waits):6.0f} ms median")


def views(workspace, people):
    with Terminal(COMMAND, "-w", workspace.root) as terminal:
        terminal.sees("s starts a session")
        time_text("open People", terminal, "2", "Consent")
        terminal.type("\r")
        time_keys("  move, while training and tallying", terminal, "j" * 40, b"Student")
        time_text("  wait for everyone's poses", terminal, "", "15/15")
        time_text("  wait for everyone's attendance", terminal, "", "%")
        time_keys(f"  move among {people} people", terminal, "j" * 40, b"Student")
        terminal.type("/")
        time_keys("  filter", terminal, "001\x7f\x7f\x7f" * 6, b" /")
        terminal.type("\r")
        time_text("open Register", terminal, "3", "present ·")
        time_keys("  go to another session", terminal, "j" * 20, b"present")
        terminal.type("\r")
        time_keys("  mark, until it is on disk and shown", terminal, "le" * 10, b"undoes")
        time_text("open Review", terminal, "4", "Waiting")
        time_text("open Reports", terminal, "5", "sessions ·")
        time_text("  write the term workbook", terminal, "t", "The term workbook")
        time_text("open Timetable", terminal, "\r6", "The timetable is empty")
        time_text("open Upkeep", terminal, "7", "late_after_minutes")


def live(workspace, video, what):
    client.start(workspace, Plan("class0", str(video)), lambda *_: None)
    try:
        with Terminal(COMMAND, "-w", workspace.root) as terminal:
            terminal.sees("camera ok")
            rest(terminal, 12)  # the start-up's training and tallying
            before, cpu, began = len(terminal.received), cpu_seconds(terminal.process.pid), time.monotonic()
            rest(terminal, 15)
            spent = time.monotonic() - began
            rate, share = (len(terminal.received) - before) / spent, (cpu_seconds(terminal.process.pid) - cpu) / spent
            print(f"  {what:44}{rate / 1000:6.1f} kB/s {share:6.1%} of a core")
            time_keys("  move", terminal, "jk" * 20, b"Student 0000")
            time_keys("  mark, until it is on disk and shown", terminal, "le" * 10, b"undoes")
    finally:
        client.stop(workspace)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--people", type=int, default=3000)
    options = parser.parse_args()
    workspace, real = Workspace(options.folder.absolute() / str(options.people)), real_people(options.data)
    room, door = workspace.root / "room.mp4", workspace.root / "door.mp4"
    if not door.exists():
        build(workspace, "sface", options.people, real)
        hold_a_term(workspace)
        write_video(room, full_room(real[:CLASS], 60))
        walkers = [Arrival(camera_photos(5 + turn % 2), 1.5 * turn, lane=(-1) ** turn) for turn in range(40)]
        record(door, walkers, 60)
    print(f"{options.people} people, at 80x24")
    first_paint(workspace)
    views(workspace, options.people)
    live(workspace, room, "ASCII preview, 30 faces in view")
    live(workspace, door, "ASCII preview, a busy doorway")


if __name__ == "__main__":
    main()
