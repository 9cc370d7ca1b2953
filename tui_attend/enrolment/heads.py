"""Comparing two views of a head from one enrolment: how far it has turned, and whether it is the same head.

It needs no landmarks, so it serves every engine. When a head turns, its middle moves further than its outline.
The optical flow between two views is therefore fitted as a shift, a rotation and scale, and the movement of a dome.
"""

import cmath
import math
from dataclasses import dataclass

import cv2
import cv2.data
import numpy as np

from tui_attend.enrolment.face_finder import DetectedFace
from tui_attend.vision.faces import Image, Vector, unit
from tui_attend.vision.geometry import grey

SIDE, MARGIN, SPANS = 64, 16, 2.0  # pixels, pixels, and faces to a side
DEGREES = 118.0
"""Of turn, as the dome's top moves by half the view. Measured on Pointing'04, where it holds for steps up to 15."""
SAME_PICTURE = 0.97
"""The `HeadMovement.sameness` from which two views differ by little more than noise."""

_GRID = np.dstack(np.meshgrid(np.arange(SIDE), np.arange(SIDE))).astype(np.float32)
_PLACES = (_GRID / (SIDE / 2) - 1) @ np.array([1, 1j])
_RADII = (_PLACES.real / 0.72) ** 2 + (_PLACES.imag / 0.87) ** 2
_HEAD = _RADII < 1
_TERMS = np.stack([np.ones(_HEAD.sum()), _PLACES[_HEAD], (1 - _RADII[_HEAD]) ** 2.5], axis=1)
_RIGID_FIT, _DOME_FIT = np.linalg.pinv(_TERMS[:, :2]), np.linalg.pinv(_TERMS)


class Head:
    """A small upright view, with hair and neck."""

    def __init__(self, detected: DetectedFace) -> None:
        self.wide = detected.upright(SPANS * (1 + 2 * MARGIN / SIDE), SIDE + 2 * MARGIN)
        self.colour = self.wide[MARGIN:-MARGIN, MARGIN:-MARGIN]
        self.shape, self.palette = _shape(self.colour), _palette(self.colour)
        self.mouth = grey(detected.upright(1.0, 96))[52:, 8:-8]
        self.roll, self.span = detected.face.roll, detected.span
        self.outline = _centred(cv2.resize(self.shape[12:-12, 12:-12], (16, 16), interpolation=cv2.INTER_AREA))
        """A unit vector that finds similar views cheaply."""


@dataclass(frozen=True)
class HeadMovement:
    turn: complex
    """In degrees, towards the right of the picture (real) and downwards (imaginary)."""
    roll: float
    growth: float
    likeness: float
    """Up to 1: how well features, hair and colours agree once the movement is undone."""
    sameness: float
    """Up to 1: how well the features agree as they are, with only the view's place, lean and size undone."""


class HeadComparer:
    """Measures a head's movement between two views by optical flow. Not safe to share between threads."""

    def __init__(self) -> None:
        self._optical = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._optical.setFinestScale(0)
        self._optical.setPatchSize(12)
        self._optical.setPatchStride(4)
        self._smiles = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_smile.xml")

    def change(self, before: Head, after: Head) -> HeadMovement:
        # A detector's box jumps about, so a first pass only puts one view on the other.
        shift, stretch = _RIGID_FIT @ _moves(self._flow(before.shape, after.shape))
        placed = (_PLACES * (1 + stretch) + shift + 1 + 1j) * SIDE / 2
        colour = _sampled(after.wide, np.dstack([placed.real, placed.imag]) + MARGIN)
        shape = _shape(colour)
        flow = self._flow(before.shape, shape)
        _, rest, dome = _DOME_FIT @ _moves(flow)
        scale = complex((1 + stretch) * (1 + rest))
        features = _features(before.shape) @ _features(_sampled(shape, _GRID + flow))
        colours = _centred(before.colour[_HEAD]) @ _centred(_sampled(colour, _GRID + flow)[_HEAD])
        return HeadMovement(
            turn=complex(DEGREES * dome),
            roll=after.roll - before.roll + math.degrees(cmath.phase(scale)),
            growth=after.span / before.span * abs(scale),
            likeness=float(features + colours + 2 * before.palette @ _palette(colour)) / 4,
            sameness=float(_features(before.shape) @ _features(shape)),
        )

    def smile(self, head: Head) -> int:
        """How many windows of OpenCV's smile cascade find one."""
        return len(self._smiles.detectMultiScale(head.mouth, 1.12, 0, minSize=(44, 22)))

    def _flow(self, before: Image, after: Image) -> Image:
        return np.asarray(self._optical.calc(before, after, np.zeros((SIDE, SIDE, 2), np.float32)))


def _moves(flow: Image) -> Image:
    """The flow of the head's pixels, as complex numbers in the units of `_PLACES`."""
    return np.asarray(flow[_HEAD] @ np.array([1, 1j]) / (SIDE / 2))


def _sampled(image: Image, places: Image) -> Image:
    x, y = cv2.split(places.astype(np.float32))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _shape(colour: Image) -> Image:
    """Grey, with the light evened out."""
    light = np.log(grey(colour).astype(np.float32) + 10)
    detail = cv2.GaussianBlur(light, (0, 0), 0.7) - cv2.GaussianBlur(light, (0, 0), 6)
    return np.asarray(np.clip(128 + 45 * detail / (detail[12:-12, 12:-12].std() + 1e-6), 0, 255), np.uint8)


def _features(shape: Image) -> Vector:
    values = shape.astype(np.float32)
    return _centred((values - cv2.GaussianBlur(values, (0, 0), 2))[_HEAD])


def _palette(colour: Image) -> Vector:
    shades = cv2.cvtColor(colour, cv2.COLOR_BGR2YCrCb)
    counts = cv2.calcHist([shades], [0, 1, 2], _HEAD.astype(np.uint8), [12, 16, 16], [0, 256, 112, 176, 96, 160])
    return unit(np.sqrt(counts.ravel()))


def _centred(values: Image) -> Vector:
    return unit((values.ravel() - values.mean()).astype(np.float32))
