"""A school day in little: `serve` follows a timetable in several rooms, while cameras and a runner are killed.

`pytest --rooms 12` sets the number of rooms.
"""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.faults.servers import RtspCamera, needs_rtsp
from tests.support import COMMAND, STUDENTS, eventually, invoke
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.events import Status
from tui_attend.rooms import add_room
from tui_attend.session import client

pytestmark = [pytest.mark.slow, needs_rtsp]
TIMEOUT = 120
LEARNING_THE_VIEW = 2  # seconds of empty doorway. Someone who stood there from the start could be learnt as part of it


@pytest.fixture
def cameras(lab, tmp_path, request):
    with ExitStack() as stack:
        numbers = range(request.config.getoption("--rooms"))
        cameras = [stack.enter_context(RtspCamera(tmp_path / f"camera{number}")) for number in numbers]
        for number, camera in enumerate(cameras):
            add_room(lab, f"Lab {number}", camera.url)
            for period in ("first", "second"):
                save_roster(lab, f"{period} {number}", STUDENTS)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(RtspCamera.switch_on, cameras))
        yield cameras


def test_no_mark_is_lost(lab, cameras, noon):
    rooms = range(len(cameras))
    expected = {f"{period} {number}": set() for period in ("first", "second") for number in rooms}

    def roll(class_name):
        with lab.register() as register:
            (session,) = register.sessions(class_name)
            return register.roll(session)

    def came(class_name):
        return {line.id for line in roll(class_name).lines if line.attended}

    def watching():
        return {live.class_name: live for live in client.running(lab) if live.frame_rate and not live.trouble}

    def ring_the_bell(period):
        """A new timetable stands in for an hour passing."""
        lab.timetable_file.write_text("".join(f"{period} {n}: daily 12:08-13:00 in Lab {n}\n" for n in rooms))
        eventually(lambda: watching().keys() == {f"{period} {n}" for n in rooms}, TIMEOUT)

    def arrive(period, turn, where):
        """Neighbouring rooms get different students, so a mark in the wrong room would show."""
        time.sleep(LEARNING_THE_VIEW)
        for number in where:
            cameras[number].show(person := STUDENTS[(turn + number) % len(STUDENTS)].id)
            expected[f"{period} {number}"].add(person)
        eventually(lambda: all(came(f"{period} {n}") >= expected[f"{period} {n}"] for n in where), TIMEOUT)
        for number in where:
            cameras[number].show(None)

    with subprocess.Popen([COMMAND, "-w", lab.root, "serve"]) as server:
        try:
            ring_the_bell("first")
            arrive("first", 0, rooms)
            killed_cameras, killed = rooms[1::3], eventually(lambda: watching().get("first 0"))
            for number in killed_cameras:
                cameras[number].switch_off()
            os.kill(killed.process, signal.SIGKILL)
            arrive("first", 1, [number for number in rooms[1:] if number not in killed_cameras])
            eventually(lambda: not watching().keys() & {f"first {number}" for number in killed_cameras})
            for number in killed_cameras:
                cameras[number].switch_on()
            eventually(lambda: len(watching()) == len(rooms), TIMEOUT)
            arrive("first", 2, rooms)
            ring_the_bell("second")
            arrive("second", 3, rooms)
        finally:
            server.terminate()
    assert len(invoke(lab, "session", "stop", "--all").splitlines()) == len(rooms)

    assert {class_name: came(class_name) for class_name in expected} == expected
    for number in (0, *killed_cameras):
        interrupted = roll(f"first {number}")
        assert interrupted.outages
        assert not any(line.status is Status.ABSENT and line.confirmed for line in interrupted.lines)
    assert all(any(lab.reports.glob(f"{class_name}/*.xlsx")) for class_name in expected)
