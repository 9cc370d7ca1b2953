"""How old the pictures are that a session gets from a real RTSP server, during and after each fault.

    python -m benchmarks.lag

It needs mediamtx and ffmpeg. Each frame shows its own number, so its age runs from before it was encoded until a reader
that takes 0.1 s over each frame is handed it. This is wall time, so run it on an idle machine.
"""

import argparse
import statistics
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

from tui_attend.native import configure_native_libraries

configure_native_libraries()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

import tests.conftest  # noqa: E402, F401  (says where the models are)
from tests.faults.servers import RtspCamera  # noqa: E402
from tui_attend.vision.sources.address import Address  # noqa: E402
from tui_attend.vision.sources.live import LiveSource  # noqa: E402

BITS, FRAMES_AFTER, ROUNDS = 16, 20, 3


def stall(seconds):
    def fault(camera):
        camera.stall()
        time.sleep(seconds)
        camera.go_on()

    return fault


def drop(camera):
    camera.switch_off()
    camera.switch_on()


def resize(camera):
    camera.size = (960, 720) if camera.size == (640, 480) else (640, 480)


FAULTS = {
    "none": lambda _: None,
    **{f"stall of {seconds} s": stall(seconds) for seconds in (0.4, 1, 2.5, 5)},
    "server restarts": drop,
    "resolution changes": resize,
}


def ages(source, made, fault):
    fault.start()
    left = FRAMES_AFTER
    while left:
        if (image := source.read(lambda _: True).image) is not None:
            now, bars = time.monotonic(), cv2.resize(image, (BITS, 1), interpolation=cv2.INTER_AREA)[0, :, 1]
            yield now - made[sum(int(bar > 127) << bit for bit, bar in enumerate(bars))]
            left -= not fault.is_alive()
            time.sleep(0.1)


def main():
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    made = []

    def numbered(_):
        bars = np.array([[[255 * (len(made) >> bit & 1)] * 3 for bit in range(BITS)]], np.uint8)
        made.append(time.monotonic())
        return cv2.resize(bars, (640, 480), interpolation=cv2.INTER_NEAREST)

    with tempfile.TemporaryDirectory() as folder, RtspCamera(Path(folder, "rtsp")) as camera:
        camera.picture = numbered
        camera.switch_on()
        with closing(LiveSource(Address.parse(camera.url), backlog=False)) as source:
            source.await_picture(required=True)
            for name, fault in FAULTS.items():
                faults = (threading.Thread(target=fault, args=(camera,)) for _ in range(ROUNDS))
                seen = [age for each in faults for age in ages(source, made, each)]
                print(f"{name:20}{len(seen):4} frames, median {statistics.median(seen):.2f} s, worst {max(seen):.2f} s")


if __name__ == "__main__":
    main()
