"""Keeps a live camera's frames in memory while the CPU is short, so that people are named late and not missed.

A recogniser that gets every second frame loses most of a crowd, and keeping a frame costs a tenth of studying it.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Image
from tui_attend.vision.motion import Motion

MOST_BYTES = 32_000_000  # over half a minute of movement at 1080p
JPEG = [cv2.IMWRITE_JPEG_QUALITY, 88]  # finer than a camera's own coding
FEWEST_CELLS = 3  # that must change for a picture to have moved
# In seconds.
SLOW = 0.25  # to study a frame for longer than this costs the next one
RESPITE = 3.0  # after that, frames that move are only kept, which also leaves the CPU to the other rooms
CATCH_UP = 0.08  # spent on the backlog at each new frame
STILL_STEP = 1.0  # between the frames that are kept of a still picture


class Backlog:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._frames: deque[tuple[NDArray[np.uint8], float]] = deque()
        self._motion, self._shape = Motion(), tuple[int, ...]()
        self._bytes = 0
        self._slow_at = -math.inf

    def __len__(self) -> int:
        return len(self._frames)

    def due(self, image: Image, at: float, *, hurry: bool) -> Iterator[tuple[Image, float]]:
        """Take in a frame, and give those to study now, oldest first. The time that each takes decides the rest."""
        began = self._clock()
        resting = hurry and began - self._slow_at < RESPITE
        if not resting and not self._frames:
            yield from self._timed(image, at)
            return
        moving = self._moved(image)
        if moving or not self._frames or not 0 <= at - self._frames[-1][1] < STILL_STEP:
            self._frames.append((jpeg := cv2.imencode(".jpg", image, JPEG)[1], at))
            self._bytes += jpeg.nbytes
        time_left = not (resting and moving)
        while self._frames and (time_left or self._bytes > MOST_BYTES):
            yield from self._timed(*self._oldest())
            time_left = time_left and self._clock() - began < CATCH_UP

    def drain(self) -> Iterator[tuple[Image, float]]:
        while self._frames:
            yield self._oldest()

    def _timed(self, image: Image, at: float) -> Iterator[tuple[Image, float]]:
        began = self._clock()
        yield image, at
        if (now := self._clock()) - began > SLOW:
            self._slow_at = now

    def _moved(self, image: Image) -> bool:
        if image.shape != self._shape:
            self._motion, self._shape = Motion(), image.shape
        return bool(np.count_nonzero(self._motion.changes(image)) >= FEWEST_CELLS)

    def _oldest(self) -> tuple[Image, float]:
        jpeg, at = self._frames.popleft()
        self._bytes -= jpeg.nbytes
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), at
