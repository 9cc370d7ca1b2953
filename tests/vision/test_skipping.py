"""A still corridor goes mostly undecoded, and nothing that happens in it is missed. On real H.264."""

from contextlib import closing
from itertools import pairwise

import cv2
import numpy as np
import pytest

from tests.recordings import encode_h264, with_noise
from tests.spoiling import with_clock
from tui_attend.demo.doorway import film
from tui_attend.vision.sources import skipping
from tui_attend.vision.sources.frame import LONGEST_STEP
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.recorded import VideoSource

RATE = 10
ROOM = next(film([], 1))
SMALL_ROOM = cv2.resize(ROOM, (320, 240), interpolation=cv2.INTER_AREA)
FIXED_RATE = {"b": "200k", "maxrate": "200k", "bufsize": "200k", "g": "20"}


@pytest.fixture
def settles_soon(monkeypatch):
    monkeypatch.setattr(skipping, "SETTLING", 3)


def record(path, seconds, coding, visits=()):
    """In each visit, something of the size of a distant head is in view from one frame until another."""
    scenes = [SMALL_ROOM.copy() for _ in range(seconds * RATE)]
    for first, last in visits:
        for scene in scenes[first:last]:
            cv2.circle(scene, (160, 120), 10, (20, 20, 20), cv2.FILLED)
    return encode_h264(path, with_noise(scenes, 3), RATE, coding)


def pictures(path, *, idle):
    """By their frames' numbers."""
    with closing(VideoSource(path, paced=False)) as source:
        frames = list(iter(lambda: source.read(lambda _: True, idle=idle), None))
    assert not any(frame.trouble for frame in frames)
    return {round(frame.at * RATE): frame.image for frame in frames if frame.image is not None}


@pytest.mark.parametrize("coding", [FIXED_RATE, {"crf": "23", "g": "10"}], ids=["fixed rate", "fixed quality"])
def test_a_still_view_is_mostly_skipped_but_never_for_long_enough_to_walk_through(tmp_path, settles_soon, coding):
    given = pictures(record(tmp_path / "still.mp4", 30, coding), idle=True)
    assert sum(number >= 160 for number in given) < 0.35 * 140
    assert max(later - earlier for earlier, later in pairwise(given)) < LONGEST_STEP * RATE
    assert max(given) == 299


@pytest.mark.parametrize("seed", range(4))
def test_whoever_is_in_view_for_that_long_is_seen_in_every_frame(tmp_path, settles_soon, seed):
    firsts = np.random.default_rng(seed).integers(20, size=3) + np.array([160, 240, 320])
    visits = [(first, first + round(LONGEST_STEP * RATE)) for first in firsts]
    path = record(tmp_path / "visits.mp4", 37, FIXED_RATE, visits)
    given, whole = pictures(path, idle=True), pictures(path, idle=False)
    assert len(whole) == 370 > len(given) + 30
    assert all(number in given for first, last in visits for number in range(first, last))
    assert all(np.array_equal(image, whole[number]) for number, image in given.items())


@pytest.mark.parametrize("coding", [{"g": "10", "tune": "film", "bf": "2"}, {"g": "40"}], ids=["B-frames", "rare keys"])
def test_other_streams_are_decoded_whole(tmp_path, settles_soon, coding):
    assert len(pictures(record(tmp_path / "still.mp4", 24, coding), idle=True)) == 240


@pytest.mark.slow
@pytest.mark.parametrize("key_frames", ["10", "20"])
@pytest.mark.parametrize("coding", [{"b": "500k", "maxrate": "500k", "bufsize": "500k"}, {"crf": "23"}], ids=str)
def test_a_freeze_under_a_clock_is_not_taken_for_a_still_view(tmp_path, coding, key_frames):
    live = list(with_noise([ROOM] * 30 * RATE, 3))
    filmed = (with_clock(picture, number // RATE) for number, picture in enumerate(live + live[-1:] * 20 * RATE))
    path, health, found = encode_h264(tmp_path / "f.mp4", filmed, RATE, coding | {"g": key_frames}), HealthMonitor(), []
    with closing(VideoSource(path, paced=False)) as source:
        while frame := source.read(health.wants, idle=not health.trouble):
            found += filter(None, [health.check(frame)])
    assert (found[0].reason, 28 < found[0].since < 42) == ("frozen", True)
