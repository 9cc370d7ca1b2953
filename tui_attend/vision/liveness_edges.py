"""A check for hand-held prints that needs no model: straight edges and hands that travel with a face.

A door frame boxes a face in too, but stays where it is, and a crowd's edges come and go.
Points are complex numbers, x + iy.
"""

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Box, Image
from tui_attend.vision.geometry import grey, resample, similarity
from tui_attend.vision.liveness import EVEN, FRAMES, Liveness, has_colour

FACE, PATCH = 40, 160  # pixels across the face, and across the patch that is searched
# In face widths.
SHORTEST = 0.35  # hair and collars have shorter straight stretches
NEAREST, FURTHEST, SIDEWAYS = 0.6, 1.8, 1.2  # where a print's edge lies, from the middle of the face
WHOLE_SIDE = 2.0
SAME_LINE = 0.02
KEEPS_UP = 0.3  # how far a print's edge strays from the face between frames, as it tilts and bends
HANDS = 0.8  # the area of skin that two hands show
MARGIN = 1 / 12  # the frame's own border is no edge
# In radians.
PARALLEL, SQUARE = 0.08, 0.13
TILTS = np.radians(np.arange(-30, 31, 5))
# Four whole sides score 5.7, and two hands 1.8.
HELD_UP, STEEPNESS = (3.6, 4.4, 5.2), 8.0
WALKED = (0.8, 1.5, 3.0)
"""Face widths from where a face came, over which `HELD_UP` rises: a walker passes doors and people, which add to it."""
FOR_HANDS, HANDS_UNKNOWN = 2.0, 0.9
MOSTLY = 0.5  # with more skin colour than this round a face, it is the wall's or the lamps'
COARSE = 4  # pixels of the patch to one that is judged as skin
_DOWN, _ACROSS = (np.mgrid[:PATCH:COARSE, :PATCH:COARSE] + (COARSE - PATCH) / 2) / FACE
_BESIDE = ((abs(_ACROSS) > 0.65) | (_DOWN > 1.15)) & (_DOWN > -1.2)  # clear of the face and the neck

Lines = NDArray[np.complex128]
"""A row for each line: its two ends, in the picture's pixels."""


class PrintEdges:
    """Serves one face."""

    def __init__(self) -> None:
        self._earlier: list[Lines] = []  # of the first frame and the last, since a head that moves uncovers more
        self._recent: list[Lines] = []  # of the last two frames, in face widths from the face
        self._skin = _BESIDE
        self._scores: deque[float] = deque(maxlen=FRAMES)

    def judge(self, image: Image, face: Box, walked: float) -> Liveness:
        """Take in a frame. The earlier ones are judged again, by how far the face has now walked."""
        patch = resample(image, similarity(face.centre, (PATCH / 2, PATCH / 2), FACE / face.width, 0), (PATCH, PATCH))
        lines, earlier, recent = _lines(image, face, grey(patch)), self._earlier, self._recent
        around = (lines - complex(*face.centre)) / face.width
        self._earlier, self._recent = [*earlier[:1], lines], [*recent[-1:], around]
        if earlier:
            of_the_room = _among(lines, np.concatenate(earlier), SAME_LINE * face.width)
            around = around[~of_the_room & _among(around, np.concatenate(recent), KEEPS_UP)]
        score, bar = _boxing(around) + self._hands(patch), float(np.interp(walked, WALKED, HELD_UP))
        self._scores.append(score if earlier else min(score, bar))  # at first, the edges may be the room's
        return Liveness(EVEN + STEEPNESS * (bar - score) for score in self._scores)

    def _hands(self, patch: Image) -> float:
        """Scores the skin that lies beside the face in this frame and the last."""
        if patch.ndim < 3 or not has_colour(patch):
            return HANDS_UNKNOWN
        earlier, self._skin = self._skin, _BESIDE & _skin(patch)
        if self._skin.sum() > MOSTLY * _BESIDE.sum():
            return HANDS_UNKNOWN
        return FOR_HANDS * float(np.sqrt(min((earlier & self._skin).sum() * (COARSE / FACE) ** 2, HANDS)))


def _skin(patch: Image) -> NDArray[np.bool_]:
    """Skin of any shade is redder than it is green, with about as much blue as green."""
    blue, green, red = cv2.resize(patch, _BESIDE.shape, interpolation=cv2.INTER_AREA).transpose(2, 0, 1)
    reddish = (red > 40) & (green < 0.86 * red) & (green > 0.5 * red)
    return np.asarray(reddish & (blue > 0.6 * green) & (blue < green + 0.12 * red))


def _lines(image: Image, face: Box, patch: Image) -> Lines:
    scale = FACE / face.width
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
