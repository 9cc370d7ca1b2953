"""Judging whether a picture is usable, and whether it shows the view that is expected of its camera.

A picture is reduced to a grid of cells. Cells that people fill are left out of every comparison.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from statistics import median
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Box, Image, Vector, unit
from tui_attend.vision.geometry import grey, halve
from tui_attend.vision.sources.frame import Fault

ROWS, COLUMNS, CELL = 6, 8, 10
SIGNATURE = 24
"""Numbers kept of a cell's 100 pixels: enough to know it again, and too few to draw it."""
DIMMEST_HIGHLIGHT, LIGHTEST_SHADOW, WHITE = 24, 160, 245
FAINTEST_DETAIL = 0.02
"""Local contrast, as a share of brightness. Noise and the shading on a sheet of paper stay below it."""
LEAST_SHARPNESS = 0.65
"""Of 1 for a perfect edge. This is a blur of about 3 pixels in 640, which leaves little of a face at the door."""
ALIKE = 0.65
"""The correlation at which a cell shows the same thing as before."""
NUDGES = sorted(product(range(-4, 5, 2), repeat=2), key=lambda nudge: math.hypot(*nudge))
"""Shifts of up to 5% of the picture, which leave the door in view."""

Grid = NDArray[Any]
"""A value for each cell."""

_PROJECTION = np.random.RandomState(0).randn(CELL * CELL, SIGNATURE).astype(np.float32)  # the same in every NumPy
_SIDES = ((np.s_[:, :3], 0.7), (np.s_[:, -3:], 0.7), (np.s_[:2], 0.7), (np.s_[-2:], 0.9))
"""Left, right, top and bottom, with the share that hides each. Passing bodies fill most of the bottom."""
_INSIDE = np.s_[1:-1]
"""The rows that a recorder's clock and caption leave alone."""


def _cells(image: Image) -> Grid:
    """Each cell's pixels, along the last axis."""
    return image.reshape(ROWS, -1, COLUMNS, image.shape[1] // COLUMNS).swapaxes(1, 2).reshape(ROWS, COLUMNS, -1)


def _share(flags: Grid) -> float:
    """Of those that are set. Their mean would cost ten times as much."""
    return float(np.count_nonzero(flags) / flags.size)


def _means(image: Image) -> Grid:
    return cv2.resize(image, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)


def _detail(texture: Image) -> tuple[Grid, Vector]:
    """How much each cell has, and its signature."""
    variance = _means(texture * texture) - _means(texture) ** 2
    return np.sqrt(np.abs(variance)), unit(_cells(texture) @ _PROJECTION)


def _people(faces: Sequence[Box], shape: tuple[int, ...]) -> Grid:
    """The cells that these faces' heads and bodies touch."""
    covered, across, down = np.zeros((ROWS, COLUMNS), bool), COLUMNS / shape[1], ROWS / shape[0]
    for x, y, width, height in faces:
        covered[Box((x - width) * across, (y - height / 2) * down, 3 * width * across, 6 * height * down).slices()] = 1
    return covered


def _steepest(image: Image) -> Grid:
    return np.asarray(_cells(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))).max(-1))


class ViewMeasurements:
    """The measurements of one picture."""

    def __init__(self, image: Image, faces: Sequence[Box] = (), before: "ViewMeasurements | None" = None) -> None:
        fine = halve(grey(cv2.resize(image, (8 * CELL * COLUMNS, 8 * CELL * ROWS))))
        self._coarse = halve(halve(fine))
        # On a log scale the same room has the same detail in any light. The offset keeps dark noise from counting.
        light = cv2.log(self._coarse.astype(np.float32) + 12)
        self._texture = light - cv2.GaussianBlur(light, (0, 0), 2)
        self._light, self.brightness = light, _means(light)
        self.white: Grid = _means(self._coarse) > WHITE
        self.contrast, self.signatures = _detail(self._texture)
        self.people = _people(faces, image.shape)
        self.still = np.zeros((ROWS, COLUMNS), bool)
        if before:
            self.still = _means(cv2.absdiff(light, before._light)) < 0.06
        # A sharp edge is as steep across a few pixels as across four times as many. A small source is all it can be.
        wide, narrow = _steepest(self._coarse)[_INSIDE], _steepest(fine)[_INSIDE]
        steepness = np.sort(np.minimum(narrow[wide >= 16] / wide[wide >= 16], 1))
        measurable = len(steepness) >= 4 and max(image.shape[:2]) >= fine.shape[1]
        self.sharpness = float(steepness[len(steepness) * 2 // 3]) if measurable else None

    def detail(self, nudge: tuple[int, ...]) -> tuple[Grid, Vector]:
        """Each cell's contrast and signature, in the picture shifted by `nudge`."""
        return _detail(np.roll(self._texture, nudge, (0, 1))) if any(nudge) else (self.contrast, self.signatures)

    def fault(self) -> Fault | None:
        """What would make any camera's picture unusable."""
        # A share, not the brightest pixel: a covered lens still shows the camera's own clock.
        inside = self._coarse[CELL:-CELL]
        if _share(inside > DIMMEST_HIGHLIGHT) < 0.01:
            return Fault.DARK
        if _share(inside > WHITE) > 0.65:
            return Fault.GLARE
        detailed = self.contrast > FAINTEST_DETAIL
        if detailed[_INSIDE].sum() < 3:
            return Fault.COVERED
        if _share(inside < LIGHTEST_SHADOW) < 0.01:
            return Fault.GLARE
        black = ~detailed & ~self.people & (self.brightness < self.brightness[detailed].mean() - np.log(3))
        left, right, top, bottom = (_share(black[side]) >= share + 0.1 for side, share in _SIDES)
        if (left and not black[:, -1].all()) or (right and not black[:, 0].all()) or top or bottom:
            return Fault.COVERED  # on one side only: an upright film has black bars on both
        return Fault.BLURRED if self.sharpness and self.sharpness < LEAST_SHARPNESS else None


@dataclass
class ExpectedView:
    """What a camera is expected to show: each cell as it first was with nobody in it and nothing moving."""

    known: Grid = field(default_factory=lambda: np.zeros((ROWS, COLUMNS), bool))
    brightness: Grid = field(default_factory=lambda: np.zeros((ROWS, COLUMNS)))
    contrast: Grid = field(default_factory=lambda: np.zeros((ROWS, COLUMNS)))
    signatures: Grid = field(default_factory=lambda: np.zeros((ROWS, COLUMNS, SIGNATURE)))

    def learn(self, survey: ViewMeasurements) -> None:
        if (new := survey.still & ~survey.people & ~self.known).any():
            self.known |= new
            self.brightness[new], self.contrast[new] = survey.brightness[new], survey.contrast[new]
            self.signatures[new] = survey.signatures[new]

    def fault(self, survey: ViewMeasurements) -> Fault | None:
        """How a picture falls short of this view, if it does."""
        fault = self._compare(survey, NUDGES[0])
        return fault if fault and all(self._compare(survey, nudge) for nudge in NUDGES[1:]) else None

    def _compare(self, survey: ViewMeasurements, nudge: tuple[int, ...]) -> Fault | None:
        contrast, signatures = survey.detail(nudge)
        landmarks = self.known & (self.contrast > 1.5 * FAINTEST_DETAIL)
        faded = contrast < 0.35 * self.contrast
        found = landmarks & ~faded & ((signatures * self.signatures).sum(-1) > ALIKE)
        # What moves may be people with their backs turned, so long as something of the room still shows.
        lost = landmarks & ~found & ~survey.people & (survey.still | ~found.any())
        if lost.sum() >= max(3, 0.4 * landmarks.sum(), 3 * found.sum()):
            return Fault.COVERED if (lost & faded).sum() > 0.8 * lost.sum() else Fault.MOVED
        # A plain wall has no landmarks to lose, but something in front of it is lighter or darker.
        change = survey.brightness - self.brightness
        exposure = median((change[found] if found.any() else change.ravel()).tolist())
        shaded = self.known & ~landmarks & (np.abs(change - exposure) > np.log(1.4))
        blank = contrast < FAINTEST_DETAIL
        hidden = ((landmarks & ~found) | shaded) & survey.still & (blank | ~survey.people)
        if _share(hidden & survey.white) >= 0.12:
            return Fault.GLARE
        if _share(hidden & (faded | blank)) >= 0.4:
            return Fault.COVERED
        # An open door or a seated class changes the middle. What hangs over a lens reaches a whole edge.
        found[[0, -1]] = False  # a recorder's clock shows on top of anything
        if any(_share(hidden[side]) >= share and found[side].sum() <= 1 for side, share in _SIDES):
            return Fault.COVERED
        return None
