"""Whether a camera can vouch for its door, on pictures and on real recordings."""

import shutil
import subprocess
from contextlib import closing
from functools import cache

import cv2
import numpy as np
import pytest

from tests.spoiling import SPOILT, noisy, shifted, with_clock
from tests.support import SHARED, enrolment_photos, needs_shared
from tui_attend.demo.doorway import Arrival, film, record
from tui_attend.vision.sources.frame import Frame, Trouble
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.recorded import VideoSource

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
ROOM = next(film([], 1))


@cache
def empty(seconds):
    """Two pictures a second."""
    return tuple(noisy(ROOM) for _ in range(2 * seconds))


def troubles(pictures, monitor=None):
    monitor = monitor or HealthMonitor()
    return [monitor.check(Frame(n / 2, picture, signal=picture is not None)) for n, picture in enumerate(pictures)]


def troubles_in(path):
    """Each trouble, with when it was last told."""
    monitor, found = HealthMonitor(), {}
    with closing(VideoSource(path, paced=False)) as source:
        while frame := source.read(monitor.wants):
            if trouble := monitor.check(frame):
                found[trouble] = frame.at
    return found


def encode(path, pictures, coding):
    words = f"ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s 640x480 -r 5 -i - -pix_fmt yuv420p -threads 1 {coding}"
    subprocess.run([*words.split(), path], input=b"".join(picture.tobytes() for picture in pictures), check=True)
    return path


@pytest.mark.parametrize(("spoil", "reason"), SPOILT.values(), ids=SPOILT)
def test_a_spoilt_view_is_named_dated_from_its_start_and_outlived(spoil, reason):
    spoilt = [with_clock(spoil(picture), n) for n, picture in enumerate(empty(3))]
    told = troubles([*(with_clock(picture, 0) for picture in empty(2)), *spoilt, *empty(2)])
    assert (told[:4], told[9].reason, told[-1]) == ([None] * 4, reason, None)
    assert 1.5 <= told[9].since <= 2


@pytest.mark.parametrize("name", ["black", "paper", "hand", "glare", "defocus"])
def test_an_unusable_picture_needs_no_earlier_one_to_tell(name):
    spoil, reason = SPOILT[name]
    assert troubles(map(spoil, empty(3)))[-1] == Trouble(reason, 0)


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: noisy(picture * 0.55),
        lambda picture: noisy(picture * 1.8),
        lambda picture: shifted(picture, 0.02),
        lambda picture: cv2.resize(picture, (800, 450)),
    ],
    ids=["dimmer", "brighter", "nudged", "resized"],
)
def test_the_same_view_is_known_again(change):
    assert not any(troubles([*empty(2), *map(change, empty(4))]))


def test_people_filling_the_doorway_and_someone_brushing_the_lens_are_no_trouble():
    crowd = [Arrival(enrolment_photos("006")[:3], 1 + n * 0.7, lane=n % 3 - 1) for n in range(6)]
    assert not any(troubles(list(film(crowd, 8))[::6]))
    assert not any(troubles([*empty(2), *map(SPOILT["hand"][0], empty(1)), *empty(2)]))


def test_a_view_that_differs_from_earlier_sessions_is_trouble_from_the_start():
    troubles(empty(2), earlier := HealthMonitor())
    assert not any(troubles(empty(3), HealthMonitor(earlier.view)))
    for name in ("ceiling", "coat on the right"):
        assert troubles(map(SPOILT[name][0], empty(3)), HealthMonitor(earlier.view))[-1].reason == SPOILT[name][1]


def test_a_freeze_under_a_clock_is_thawed_only_by_a_new_picture():
    frozen = [with_clock(empty(1)[0], n / 2) for n in range(10)]
    assert troubles([*frozen, None, frozen[0]])[-1] == Trouble("frozen", 0)
    assert troubles([*frozen, None, empty(1)[1]])[-1] is None
    assert troubles([frozen[0], *[None] * 12, frozen[0]])[-1] is None


X264 = "-c:v libx264 -preset veryfast"


@pytest.mark.slow
@needs_ffmpeg
@pytest.mark.parametrize("coding", [f"{X264} -g 10", f"{X264} -g 10 -b:v 500k", f"{X264} -crf 18", "-c:v mpeg4 -q:v 4"])
def test_a_freeze_is_found_through_a_codec(tmp_path, coding):
    live = [noisy(ROOM) for _ in range(30)]
    pictures = (with_clock(picture, n / 5) for n, picture in enumerate(live + live[-1:] * 100))
    found = troubles_in(encode(tmp_path / "frozen.mp4", pictures, coding))
    assert ({trouble.reason for trouble in found}, max(found.values()) > 25) == ({"frozen"}, True)


@pytest.mark.slow
@needs_ffmpeg
@pytest.mark.parametrize("key_frames", [10, 60, 250])
def test_a_still_room_with_a_quiet_codec_is_healthy(tmp_path, key_frames):
    pictures = (with_clock(noisy(ROOM), n / 5) for n in range(150))
    assert not troubles_in(encode(tmp_path / "still.mp4", pictures, f"{X264} -crf 30 -g {key_frames}"))


@pytest.mark.slow
@needs_ffmpeg
@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "clip.ts"])
def test_a_recording_must_be_whole(tmp_path, name):
    fast_start = "-movflags faststart" * name.endswith("mp4")
    path = encode(tmp_path / name, (noisy(ROOM) for _ in range(100)), f"{X264} -g 10 -b:v 150k {fast_start}")
    whole, middle = path.read_bytes(), path.stat().st_size // 2
    assert not troubles_in(path)
    path.write_bytes(whole[:middle] + bytes(65536) + whole[middle + 65536 :])
    assert any(until - trouble.since >= 1.5 for trouble, until in troubles_in(path).items())
    if name != "clip.ts":  # which declares no length
        path.write_bytes(whole[:middle])
        assert max(troubles_in(path).values()) == pytest.approx(20, abs=1)


def test_a_recording_is_read_on_past_its_damage(tmp_path):
    path = record(tmp_path / "clip.mp4", [], 8)
    content = np.fromfile(path, np.uint8)
    content[len(content) // 4 : len(content) // 2] = 0
    content.tofile(path)
    ((trouble, until),) = troubles_in(path).items()
    assert (trouble.reason, trouble.since < 1.5, 3.5 < until < 6) == ("recording damaged", True, True)


@pytest.mark.slow
@needs_shared
def test_real_footage_is_healthy():
    clips = [*(SHARED / "data" / "videos").rglob("*.*"), SHARED / "data" / "chokepoint" / "crowd.mp4"]
    assert {clip.name: found for clip in clips if (found := troubles_in(clip))} == {}
