"""A check for hand-held prints that needs no model: straight edges that box a face in, and travel with it.

A door frame boxes a face in too, but stays where it is. Points are complex numbers, x + iy.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Box, Image
from tui_attend.vision.geometry import grey, resample, similarity
from tui_attend.vision.liveness import EVEN

FACE, PATCH = 40, 160  # pixels across the face, and across the patch that is searched
# In face widths.
SHORTEST = 0.35  # hair and collars have shorter straight stretches
NEAREST, FURTHEST, SIDEWAYS = 0.6, 1.8, 1.2  # where a print's edge lies, from the middle of the face
WHOLE_SIDE = 2.0
SAME_LINE = 0.02
MARGIN = 1 / 12  # the frame's own border is no edge
# In radians.
PARALLEL, SQUARE = 0.08, 0.13
TILTS = np.radians(np.arange(-30, 31, 5))
# Four whole sides score 5.7, most prints over 4, and most people under 3.
BOXED_IN, STEEPNESS = 3.5, 8.0

Lines = NDArray[np.complex128]
"""A row for each line: its two ends, in the picture's pixels."""


class PrintEdges:
    """Serves one face."""

    def __init__(self) -> None:
        self._earlier: list[Lines] = []  # of the first frame and the last, since a head that moves uncovers more

    def odds(self, image: Image, face: Box) -> float:
        """On the scale of the liveness model's."""
        lines, earlier = _lines(image, face), self._earlier
        self._earlier = [*earlier[:1], lines]
        if earlier:
            lines = lines[~_among(lines, np.concatenate(earlier), SAME_LINE * face.width)]
        odds = EVEN + STEEPNESS * (BOXED_IN - _boxing((lines - complex(*face.centre)) / face.width))
        return odds if earlier else max(odds, EVEN)  # at first, the edges may be the room's


def _lines(image: Image, face: Box) -> Lines:
    scale = FACE / face.width
    patch = grey(resample(image, similarity(face.centre, (PATCH / 2, PATCH / 2), scale, 0), (PATCH, PATCH)))
    found = cv2.createLineSegmentDetector().detect(patch)[0]
    ends = (np.reshape([] if found is None else found, (-1, 2, 2)) - PATCH / 2) / scale + face.centre
    middles, margin = ends.mean(axis=1), MARGIN * face.width
    inside = ((middles > margin) & (middles < np.array(image.shape[1::-1]) - margin)).all(axis=1)
    return np.asarray(ends[inside] @ np.array([1, 1j]), np.complex128)


def _among(lines: Lines, others: Lines, tolerance: float) -> NDArray[np.bool_]:
    """Which lines lie along one of the others."""
    span, other_span = np.diff(lines), np.diff(others).T
    offset = (others.mean(axis=1) - lines.mean(axis=1, keepdims=True)) / (span / abs(span))
    overlapping = (abs(offset.imag) < tolerance) & (abs(offset.real) < (abs(span) + abs(other_span)) / 2)
    return np.asarray((overlapping & (abs(np.angle(other_span / span)) < PARALLEL)).any(axis=1))


def _boxing(lines: Lines) -> float:
    """How well lines, in face widths from a face, make a rectangle round it. Four half sides beat two whole ones."""
    span = np.diff(lines).ravel()
    length = abs(span)
    middle = lines.mean(axis=1) / (span / length)  # along the line, and across it
    near = (abs(middle.imag) > NEAREST) & (abs(middle.imag) < FURTHEST) & (abs(middle.real) < SIDEWAYS)
    outwards = 1j * span * np.sign(middle.imag)
    sides = np.exp(1j * (TILTS[:, None, None] + np.pi / 2 * np.arange(4)[:, None]))
    on_side = (abs(np.angle(outwards / sides)) < SQUARE) & near & (length > SHORTEST)
    return float(np.sqrt(np.minimum(on_side @ length, WHOLE_SIDE)).sum(axis=1).max())
