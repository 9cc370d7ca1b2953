"""Tells a person from a print or a screen, along a track.

MiniFASNetV2 (Minivision, 2020) gives each frame its odds. A print gets lucky frames and a person unlucky ones,
so the odds of the latest frames are added up.
"""

from collections import deque
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from tui_attend.errors import AttendError
from tui_attend.vision.engines.runtime import Network
from tui_attend.vision.faces import Box, Face, Image

SIDE, SURROUNDINGS = 80, 2.7  # the network sees this many times the face's box, at this many pixels
UPRIGHT = 20  # degrees of lean that it takes in its stride
DIM = 70  # a darker crop is brightened to this mean grey level
COLOURLESS = 3  # grey levels by which noise and video coding set the channels of a grey area apart

# All of these are log-odds that the face is live.
LOWEST, HIGHEST = -7.0, 3.0  # of one frame, so that no frame decides alone
EVEN = -3.0  # prints lie below this, and people above it, even small and badly lit ones
PROOF = 7.5  # the sum over EVEN that makes a face live: two sure frames, or more less sure. The best print reached 6
PICTURE = -2.0  # the mean below which a face that is not live is said to look like a picture
FRAMES = 10  # the latest count, so that a student can take the place of their picture


class MiniFASNet:
    def __init__(self, model: Path) -> None:
        self._model = model

    @cached_property
    def _network(self) -> Network | None:
        try:
            return Network(self._model)
        except AttendError:  # no lesson is lost for want of it, and `status` and `doctor` say so
            return None

    def odds(self, image: Image, face: Face) -> float | None:
        """The log-odds that the face is live. None if the model file is missing or damaged."""
        if self._network is None:
            return None
        one_fake, live, other_fake = self._network.run(_surroundings(image, face))[0][0]
        return float(live - np.logaddexp(one_fake, other_fake))


def _surroundings(image: Image, face: Face) -> Image:
    """The face and what is round it, upright and well lit as in the network's training, and kept inside the frame."""
    (height, width), box = image.shape[:2], face.box
    x, y, across, down = box.grown(min(SURROUNDINGS, width / box.width, height / box.height))
    inside = Box(min(max(x, 0), width - across), min(max(y, 0), height - down), across, down)
    rows, columns = inside.slices()
    part = image[rows, columns]
    if abs(face.roll) > UPRIGHT:
        turn = cv2.getRotationMatrix2D(box.centre, face.roll, 1)
        turn[:, 2] -= (columns.start, rows.start)
        part = cv2.warpAffine(image, turn, (part.shape[1], part.shape[0]), borderMode=cv2.BORDER_REFLECT)
    crop = cv2.resize(part, (SIDE, SIDE))
    return cv2.convertScaleAbs(crop, alpha=max(1.0, DIM / max(float(crop.mean()), 1.0)))


def has_colour(image: Image) -> bool:
    """False for a monochrome or infrared camera, to which the network takes many a person for a print."""
    areas = cv2.resize(image[::4, ::4], (8, 6), interpolation=cv2.INTER_AREA)
    return bool(np.ptp(areas, axis=2).max() > COLOURLESS)


class Liveness:
    """What the latest frames of one face add up to. With no frames judged, nothing speaks against it."""

    def __init__(self, odds: Iterable[float] = ()) -> None:
        self._odds: deque[float] = deque(maxlen=FRAMES)
        for each in odds:
            self.add(each)

    def add(self, odds: float) -> None:
        self._odds.append(min(max(odds, LOWEST), HIGHEST))

    @property
    def proved(self) -> bool:
        return sum(odds - EVEN for odds in self._odds) >= PROOF and self._odds[-1] > EVEN

    @property
    def live(self) -> bool:
        return not self._odds or self.proved

    @property
    def picture(self) -> bool:
        return not self.live and sum(self._odds) < PICTURE * len(self._odds)
