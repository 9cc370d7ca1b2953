"""OpenCV's real V4L2 code on a simulated webcam. It says nothing of how hardware behaves."""

from itertools import count

import pytest

from tests.faults.checks import arrives, roll
from tests.faults.webcam import Webcam, needs_gcc
from tests.support import attend, eventually, invoke
from tui_attend.session import client

pytestmark = [pytest.mark.slow, needs_gcc]


@pytest.fixture
def webcam(lab, tmp_path, monkeypatch):
    with Webcam(tmp_path) as webcam:
        for name, value in webcam.environment.items():
            monkeypatch.setenv(name, value)
        attend(lab, "session", "start", "lab", "--source", "987")
        yield webcam


def trouble_becomes(workspace, reason):
    eventually(lambda: client.status(workspace).trouble == reason, 90)


def test_it_may_hang_or_be_unplugged_and_come_back_in_another_format(lab, webcam):
    for fault, state, person in (("hung", "MJPG", "006"), ("gone", "YUYV", "005")):
        webcam.become(fault)
        trouble_becomes(lab, "no picture")
        webcam.become(state)
        arrives(lab, webcam, person)
    invoke(lab, "session", "stop")
    assert roll(lab).attended == 2


def test_bad_frames_are_passed_over_and_nothing_but_bad_frames_is_an_outage(lab, webcam):
    numbers = count()
    webcam.spoil = lambda frame: (frame, b"", frame, b"noise" * 999)[next(numbers) % 4]
    arrives(lab, webcam, "006")
    # For a frame that is no JPEG, OpenCV hands over the one before it again.
    for bad, reason in ((b"noise" * 999, "frozen"), (b"", "no picture")):
        webcam.spoil = lambda _, bad=bad: bad
        trouble_becomes(lab, reason)
    webcam.spoil = lambda frame: frame
    arrives(lab, webcam, "005")
    invoke(lab, "session", "stop")
    assert roll(lab).attended == 2
