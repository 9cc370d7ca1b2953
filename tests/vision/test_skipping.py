"""A still corridor goes mostly undecoded, and nothing that happens in it is missed. On real H.264."""

from contextlib import closing

import cv2
import numpy as np
import pytest

from tests.recordings import encode_h264, with_noise
from tests.spoiling import with_clock
from tests.support import enrolment_photos
from tui_attend.demo.doorway import film
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.sources import stillness
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.recorded import VideoSource

RATE = 15
ROOM = next(film([], 1))
SMALL_ROOM = cv2.resize(ROOM, (320, 240), interpolation=cv2.INTER_AREA)
HEAD = read_photo(enrolment_photos("006")[0])
FIXED_RATE = {"b": "200k", "maxrate": "200k", "bufsize": "200k", "g": "30"}


@pytest.fixture
def settles_soon(monkeypatch):
    monkeypatch.setattr(stillness, "SETTLING", 3)


def record(path, seconds, coding, visits=(), rate=RATE):
    """In each visit, a head, 64 pixels wide at first and with no body, comes nearer from one frame until another."""
    scenes = [SMALL_ROOM.copy() for _ in range(seconds * rate)]
    for first, last in visits:
        for step, scene in enumerate(scenes[first:last]):
            head = cv2.resize(HEAD, (64 + step, 78 + step), interpolation=cv2.INTER_AREA)
            scene[100:, 130 + 5 * step :][: len(head), : head.shape[1]] = head
    return encode_h264(path, with_noise(scenes, 3), rate, coding)


def pictures(path, *, idle, rate=RATE):
    """By their frames' numbers."""
    with closing(VideoSource(path, paced=False)) as source:
        frames = list(iter(lambda: source.read(lambda _: True, idle=idle), None))
    assert not any(frame.trouble for frame in frames)
    return {round(frame.at * rate): frame.image for frame in frames if frame.image is not None}


@pytest.mark.parametrize("coding", [FIXED_RATE, {"crf": "23", "g": "15"}], ids=["fixed rate", "fixed quality"])
def test_a_still_view_is_mostly_skipped(tmp_path, settles_soon, coding):
    given = pictures(record(tmp_path / "still.mp4", 30, coding), idle=True)
    assert (sum(240 <= number < 420 for number in given) < 0.2 * 180, max(given)) == (True, 449)


@pytest.mark.parametrize("seed", range(3))
def test_whoever_passes_between_two_key_frames_is_seen_in_every_frame(tmp_path, settles_soon, seed):
    firsts = np.random.default_rng(seed).integers(1, 20, size=3) + np.array([240, 360, 480])
    visits = [(first, first + 10) for first in firsts]
    path = record(tmp_path / "visits.mp4", 36, FIXED_RATE, visits)
    given, whole = pictures(path, idle=True), pictures(path, idle=False)
    assert len(whole) == 540 > len(given) + 80
    assert all(number in given for first, last in visits for number in range(first, last))
    assert all(np.array_equal(image, whole[number]) for number, image in given.items())


@pytest.mark.parametrize(
    ("coding", "rate"),
    [({"g": "15", "tune": "film", "bf": "2"}, RATE), ({"g": "50"}, RATE), ({"g": "10"}, 5)],
    ids=["B-frames", "rare key frames", "few frames"],
)
def test_other_streams_are_decoded_whole(tmp_path, settles_soon, coding, rate):
    assert len(pictures(record(tmp_path / "still.mp4", 20, coding, rate=rate), idle=True, rate=rate)) == 20 * rate


@pytest.mark.slow
@pytest.mark.parametrize("key_frames", ["15", "30"])
@pytest.mark.parametrize("coding", [{"b": "750k", "maxrate": "750k", "bufsize": "750k"}, {"crf": "23"}], ids=str)
def test_a_freeze_under_a_clock_is_not_taken_for_a_still_view(tmp_path, coding, key_frames):
    live = list(with_noise([ROOM] * 30 * RATE, 3))
    filmed = (with_clock(picture, number // RATE) for number, picture in enumerate(live + live[-1:] * 20 * RATE))
    path, health, found = encode_h264(tmp_path / "f.mp4", filmed, RATE, coding | {"g": key_frames}), HealthMonitor(), []
    with closing(VideoSource(path, paced=False)) as source:
        while frame := source.read(health.wants, idle=not health.trouble):
            found += filter(None, [health.check(frame)])
    assert (found[0].reason, 28 < found[0].since < 42) == ("frozen", True)
