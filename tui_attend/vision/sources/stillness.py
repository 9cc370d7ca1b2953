"""Judging whether a video's frames show the same still view, through the same working sensor."""

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from tui_attend.vision.faces import Image
from tui_attend.vision.motion import Motion, clustered

MARGIN = 8  # the pixels of the top and bottom eighth are left out, where a recorder's clock ticks
SAMPLE_NOISE = 6  # how far noise smears a sample, in multiples of the noise between key frames
BLOCK = 16  # pixels; the side of a macroblock
# Something moves if this many touching squares of four blocks each go one way, by a pixel or more.
FEWEST_SQUARES, SPREAD = 5, 0.3
CHANCE = 1 / 730  # or this share of a large picture's, since noise makes a few agree
# A freeze looks still, and only unbroken video can show it. It changes the size of key frames or the noise in them.
SIZE_RATIO, NOISE_RATIO = 1.15, 1.3
SETTLING = 10  # still key frames of unbroken, healthy video, after which their size and noise count as usual


class Stillness:
    def __init__(self) -> None:
        self._motion, self._reformatter = Motion(), VideoReformatter()
        self._grey: Image = np.zeros((0, 0), np.uint8)
        self._last_key: Image | None = None
        self._usual = np.zeros(2)  # size and noise
        self._unusual = 0  # key frames in a row

    def disturb(self) -> None:
        """The view is not still, or not healthy."""
        self._unusual = 0

    def unmoved(self, frame: av.VideoFrame) -> bool:
        """A codec tells of a change either by moving blocks or by changing their pixels, so both are checked."""
        grey = _middle(self._reformatter.reformat(frame, format="gray", threads=1).to_ndarray())
        if grey.shape != self._grey.shape:
            self._motion = Motion()
        self._grey = grey
        if moved := clustered(self._motion.changes(grey, SAMPLE_NOISE * self._usual[1])).any() or _blocks_move(frame):
            self.disturb()
        return not moved

    def as_usual(self, size: int) -> bool:
        """Whether the last frame, an unmoved key frame of this many bytes, is like those of the healthy camera."""
        sample = cv2.resize(self._grey, (160, 90), interpolation=cv2.INTER_NEAREST)
        last, self._last_key = self._last_key, sample
        measures = np.array([size, 0 if last is None else cv2.absdiff(sample, last).mean()])
        ratios = np.array([SIZE_RATIO, NOISE_RATIO])
        if ((self._usual / ratios < measures) & (measures < self._usual * ratios)).all():
            self._usual, self._unusual = 0.95 * self._usual + 0.05 * measures, 0  # the light changes over a lesson
            return True
        self._unusual += 1
        if self._unusual >= SETTLING:
            self._usual, self._unusual = measures, 0
        return False


def _blocks_move(frame: av.VideoFrame) -> bool:
    if (side_data := frame.side_data.get("MOTION_VECTORS")) is None:
        return False
    vectors = side_data.to_ndarray()
    flow = np.zeros((frame.height // BLOCK + 2, frame.width // BLOCK + 2), np.complex64)
    moves = (vectors["motion_x"] + 1j * vectors["motion_y"]) / vectors["motion_scale"]
    flow[vectors["dst_y"] // BLOCK, vectors["dst_x"] // BLOCK] = moves
    squares = np.stack([flow[:-1, :-1], flow[1:, :-1], flow[:-1, 1:], flow[1:, 1:]])
    speed = np.abs(mean := squares.mean(0))
    agreed = (speed >= 1) & (np.abs(squares - mean).max(0) < SPREAD * speed)
    areas = cv2.connectedComponentsWithStats(agreed.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return bool((areas >= max(FEWEST_SQUARES, CHANCE * agreed.size)).any())


def _middle(image: Image) -> Image:
    return image[len(image) // MARGIN : len(image) - len(image) // MARGIN]
