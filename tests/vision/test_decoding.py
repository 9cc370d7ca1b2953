"""Video files give the pictures that they hold, however few are wanted."""

import math
import subprocess
import wave
from contextlib import closing

import av
import numpy as np
import pytest

from tests.faults.servers import needs_ffmpeg
from tui_attend.errors import AttendError
from tui_attend.vision.sources.recorded import VideoSource

pytestmark = needs_ffmpeg


def make(path, coding):
    subprocess.run([*f"ffmpeg -v error -f lavfi -i testsrc2=160x120:25:3 {coding}".split(), path], check=True)
    return path


def pictures(path, apart):
    """By their frame's number."""
    found, last = {}, -math.inf

    def wants(at):
        return at - last >= apart

    with closing(VideoSource(path, paced=False)) as source:
        while frame := source.read(wants):
            assert frame.trouble is None
            if frame.image is not None:
                found[round(frame.at * 25)], last = frame.image, frame.at
        assert source.frames == 75
    return found


@pytest.mark.parametrize(
    ("name", "coding"),
    [("a.mp4", "-c:v libx264 -bf 3"), ("a.ts", "-c:v libx264 -bf 3"), ("a.avi", "-c:v mjpeg"), ("a.h264", "-bf 0")],
)
def test_skipping_frames_changes_none_that_is_wanted(tmp_path, name, coding):
    whole = pictures(path := make(tmp_path / name, coding), 0)
    assert list(whole) == list(range(75))
    for apart, step in ((0.19, 5), (1.99, 50)):
        some = pictures(path, apart)
        assert list(some) == list(range(0, 75, step))
        assert all(np.array_equal(image, whole[number]) for number, image in some.items())


def test_a_phones_film_is_turned_as_ffmpeg_turns_it(tmp_path):
    flat, turned = make(tmp_path / "flat.mp4", "-c:v libx264"), tmp_path / "turned.mp4"
    with av.open(flat) as film, av.open(turned, "w") as copy:
        stream = copy.add_stream_from_template(film.streams.video[0])
        stream.set_display_rotation(90)
        for packet in (packet for packet in film.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)
    words = f"ffmpeg -v error -i {turned} -frames 1 -pix_fmt bgr24 -f rawvideo -"
    raw = subprocess.check_output(words.split())
    image = pictures(turned, 1)[0]
    assert image.shape == (160, 120, 3)
    assert np.abs(image - np.frombuffer(raw, np.uint8).reshape(image.shape).astype(int)).mean() < 3


def test_a_file_with_no_video_is_refused(tmp_path):
    with wave.open(str(tmp_path / "sound.mp4"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    (tmp_path / "empty.mp4").touch()
    for name in ("sound.mp4", "empty.mp4"):
        with pytest.raises(AttendError, match="cannot be read as a video"):
            VideoSource(tmp_path / name, paced=False)
