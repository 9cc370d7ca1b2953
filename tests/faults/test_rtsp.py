"""Sessions on a real RTSP server that misbehaves."""

import os
import signal
import subprocess
import time
import zipfile
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.faults.checks import arrives, roll, start, workbook_rows, workbook_statuses
from tests.faults.servers import RATE, RtspCamera, needs_rtsp
from tests.spoiling import SPOILT, noisy, with_clock
from tests.support import COMMAND, attend, eventually, invoke
from tests.terminal import Terminal
from tui_attend.register.rules import LARGEST_BLIND_SHARE
from tui_attend.session import client
from tui_attend.settings import save_settings
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.opening import open_source

pytestmark = [pytest.mark.slow, needs_rtsp]

PASSWORD = "Kx7q@Wm2z/Rt9b#Hj4v?Np6c!Fd8s%zz Lg3y+ü&Bv5n"  # mediamtx takes no colon
PIECES = [b"Kx7q", b"Wm2z", b"Rt9b", b"Hj4v", b"Np6c", b"Fd8s", b"Lg3y", b"Bv5n"]


@pytest.fixture
def rtsp(lab, tmp_path, request):
    with RtspCamera(tmp_path / "rtsp", getattr(request, "param", "secret")) as camera:
        save_settings(lab.settings_file, source=camera.url)
        yield camera


def width_of_picture(workspace):
    jpeg = client.picture(workspace)
    return jpeg and cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).shape[1]


def blind_share(workspace):
    so_far, now = roll(workspace), time.time()
    return sum((outage.ends or now) - outage.starts for outage in so_far.outages) / (now - so_far.session.opens)


def assert_nobody_is_absent(workspace, came):
    written = workbook_statuses(workspace)
    assert {person for person, status in written.items() if status == "present"} == came
    assert {line.how for line in roll(workspace).lines if line.id not in came} == {"camera gap"}
    assert set(written.values()) == {"present", "unmarked"}


FAULTS = {
    "stalls": (RtspCamera.stall, RtspCamera.go_on, "no picture"),
    "drops": (RtspCamera.switch_off, RtspCamera.switch_on, "no picture"),
    "freezes": (RtspCamera.freeze, lambda camera: camera.show(None), "frozen"),
    "goes black": (lambda camera: camera.show("dark"), lambda camera: camera.show(None), "too dark"),
}


@pytest.mark.parametrize(("fail", "mend", "reason"), FAULTS.values(), ids=FAULTS)
def test_an_outage_is_shown_outlived_and_makes_nobody_absent(lab, rtsp, fail, mend, reason):
    rtsp.switch_on()
    start(lab)
    with Terminal(COMMAND, "-w", lab.root) as app:
        arrives(lab, rtsp, "006")
        app.sees("camera ok")
        fail(rtsp)
        app.sees(reason)
        mend(rtsp)
        arrives(lab, rtsp, "005")
        app.sees("camera ok")
    if blind_share(lab) < 2 * LARGEST_BLIND_SHARE:  # a short outage is only noted
        fail(rtsp)
        eventually(lambda: client.status(lab).trouble and blind_share(lab) > 1.1 * LARGEST_BLIND_SHARE, 300)
    invoke(lab, "session", "stop")
    assert any("Please take the register" in str(row) and reason in str(row) for row in workbook_rows(lab))
    assert_nobody_is_absent(lab, {"006", "005"})


@pytest.mark.parametrize("name", ["paper", "coat on the right", "ceiling", "frozen"])
def test_a_spoilt_view_under_a_ticking_clock_confirms_no_absence(lab, rtsp, name):
    rtsp.switch_on()
    start(lab)
    eventually(lambda: client.status(lab).elapsed > 4)  # it learns the empty doorway first, as before any lesson
    arrives(lab, rtsp, "006")
    room = rtsp.picture(0)
    spoil, reason = SPOILT.get(name, (lambda picture: picture, "frozen"))
    rtsp.picture = lambda number: with_clock(spoil(room), number / 12 % 60)
    eventually(lambda: client.status(lab).trouble == reason, 90)
    rtsp.picture = lambda _: noisy(room)
    eventually(lambda: not client.status(lab).trouble, 90)
    invoke(lab, "session", "stop")
    assert not [line for line in roll(lab).lines if line.status == "absent" and line.confirmed]


def test_a_starved_pc_says_so_and_makes_nobody_absent_who_came_meanwhile(lab, rtsp):
    rtsp.size = (1280, 720)
    rtsp.switch_on()
    runner = start(lab)
    arrives(lab, rtsp, "006")
    for moment in range(40):
        rtsp.show("005" if 10 <= moment < 20 else None)
        os.kill(runner, signal.SIGSTOP)
        time.sleep(0.5)
        os.kill(runner, signal.SIGCONT)
        time.sleep(0.002)
    assert client.status(lab).camera != "ok"
    invoke(lab, "session", "stop")
    assert not [line for line in roll(lab).lines if line.id == "005" and line.status == "absent" and line.confirmed]


def test_frames_that_a_slow_reader_loses_are_a_gap(rtsp):
    rtsp.switch_on()
    with open_source(Address.parse(rtsp.url), paced=True) as source:
        time.sleep(6)
        trouble = source.read(lambda _: True).trouble
    assert (trouble.reason, trouble.since) == ("PC too slow", 0)


def test_a_reader_that_is_held_up_loses_no_frame(rtsp):
    rtsp.switch_on()
    with open_source(Address.parse(rtsp.url), paced=True, backlog=True) as source:
        time.sleep(4)
        frames = list(takewhile(lambda frame: frame.at < 4, iter(lambda: source.read(lambda _: True), None)))
    pictures = [frame for frame in frames if frame.image is not None]
    assert (pictures[0].age > 2, len(pictures) > 2 * RATE) == (True, True)


def test_the_resolution_may_change_within_a_stream_and_between_two(lab, rtsp):
    rtsp.switch_on()
    start(lab)
    arrives(lab, rtsp, "006")
    for size, person in (((960, 720), "005"), ((480, 360), "010")):
        rtsp.size = size
        arrives(lab, rtsp, person)
    rtsp.switch_off()
    rtsp.size = (800, 450)
    rtsp.switch_on()
    eventually(lambda: width_of_picture(lab) == 800, 60)
    invoke(lab, "session", "stop")
    assert roll(lab).attended == 3


def test_a_camera_that_is_down_refuses_a_start_by_hand_but_not_by_the_timetable(lab, rtsp, wall_clock):
    wall_clock.set("2027-03-01 08:59")
    lab.timetable_file.write_text("lab: Mon 09:00-09:50")
    refused = attend(lab, "session", "start", "lab", check=False)
    assert (refused.returncode, "No picture came from rtsp://127.0.0.1" in refused.stderr) == (1, True)
    with wall_clock.serving(lab):
        eventually(lambda: (live := client.status(lab)) and live.trouble == "no picture", 60)
        rtsp.switch_on()
        arrives(lab, rtsp, "006")
        invoke(lab, "session", "stop")
    assert "no picture" in [outage.reason for outage in roll(lab).outages]
    assert_nobody_is_absent(lab, {"006"})


@pytest.mark.parametrize("rtsp", [PASSWORD], indirect=True, ids=["awkward"])
def test_a_password_works_as_typed_and_is_shown_nowhere(lab, rtsp, tmp_path):
    shown = []

    def run(*words):
        done = attend(lab, *words, check=False)
        shown.append((done.stdout + done.stderr).encode())
        return done.returncode

    assert run("session", "start", "lab") == 1
    rtsp.switch_on()
    assert run("session", "start", "lab", "--source", rtsp.url.replace("admin", "nobody")) == 1
    assert run("session", "start", "lab", "--source", rtsp.url.replace("rtsp://", "rtps://")) == 1
    words = [COMMAND, "-w", lab.root, "session", "run", "lab", "--source", rtsp.url]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as session:
        try:
            eventually(lambda: (live := client.status(lab)) and live.session, 60)
            shown.append(Path(f"/proc/{session.pid}/cmdline").read_bytes())
        finally:
            session.terminate()
        shown.append(session.stdout.read())

    with Terminal(COMMAND, "-w", lab.root, size=(200, 50)) as app:
        app.sees("s resumes it")
        app.type("s\r")
        app.sees("camera ok")
        arrives(lab, rtsp, "006")
        shown += [Path(f"/proc/{each}/cmdline").read_bytes() for each in (app.process.pid, client.status(lab).process)]
        assert run("session", "start", "lab") == 1
        run("doctor")
        rtsp.switch_off()
        app.sees("no picture")
        app.type("7")
        app.sees("Face models")
        app.sees("rtsp://127.0.0.1")
        shown.append(bytes(app.received))
    for words in ("status", "status --json", "session stop", "settings", "term lab", "csv lab", "moodle lab"):
        assert run(*words.split()) == 0, words
    assert run("export", "006", tmp_path) == 0
    run("doctor", "--json")

    for path in (*lab.root.rglob("*"), *tmp_path.glob("*.zip")):
        if zipfile.is_zipfile(path) and path.suffix != ".npz":
            with zipfile.ZipFile(path) as archive:
                shown += map(archive.read, archive.namelist())
        elif path.is_file() and path != lab.settings_file and not path.is_relative_to(lab.cache):
            shown.append(path.read_bytes())
    assert any(b"rtsp://127.0.0.1" in each for each in shown)
    assert [(piece, each[:300]) for each in shown for piece in PIECES if piece in each] == []
    assert lab.settings_file.stat().st_mode & 0o077 == 0
