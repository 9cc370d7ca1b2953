"""How much a look at a face is worth, judged before it is described and without regard to whom it resembles."""

from typing import NamedTuple

import cv2
import numpy as np

from tui_attend.vision.engine import QualityLimits
from tui_attend.vision.faces import Box, Face, Image, Vector, unit
from tui_attend.vision.geometry import grey

USABLE = 0.05
"""A look of lower quality is not worth describing."""
CRISP = 0.42  # the sharpness from which a stranger has no more in common with blurred photos than with good ones
_STEPS = np.sqrt([1, 1, 2, 2])  # across, down and along the diagonals


class Detail(NamedTuple):
    """How much of a face a look shows, whatever its pose."""

    clarity: float = 1.0
    """From 0 to 1. A small face is also a soft one, so only the worse of its size and sharpness counts."""
    crispness: float = 0.0
    """From 0 to 1: how far it goes beyond merely clear."""
    nearness: float = 1.0
    """How many distant looks it is worth. As someone walks up, the first small looks must not outweigh the last."""

    @classmethod
    def of(cls, limits: QualityLimits, face: Face, crop: Image) -> "Detail":
        width, sharp, enough = face.box.width, sharpness(crop), limits.width[1]
        return cls(
            min(_ramp(width, limits.width), _ramp(sharp, limits.sharpness)),
            _ramp(width, (enough, 2 * enough)) * _ramp(sharp, (limits.sharpness[1], CRISP)),
            max(1.0, min(width, limits.nearest) / enough) ** 2,
        )


def quality(quality_limits: QualityLimits, image: Image, face: Face, detail: Detail) -> float:
    """From 0 to 1."""
    height, width = image.shape[:2]
    inside = face.box.overlap(Box(0, 0, width, height))
    return (
        detail.clarity
        * _ramp(face.confidence, quality_limits.confidence)
        * _ramp(turn(face), quality_limits.turn)
        * _ramp(inside, (0.6, 0.9))
    )


def turn(face: Face) -> float:
    """How far the nose lies to one side of the face's midline, in distances between the eyes."""
    if face.landmarks is None:
        return 0.0
    right_eye, left_eye, nose, right_corner, left_corner = (complex(x, y) for x, y in face.landmarks.tolist())
    eyes, mouth = (right_eye + left_eye) / 2, (right_corner + left_corner) / 2
    if mouth == eyes:
        return float("inf")
    down = (mouth - eyes) / abs(mouth - eyes)
    apart = ((right_eye - left_eye) / down).imag
    return abs(((nose - eyes) / down).imag) / apart if apart > 0 else float("inf")


def sharpness(crop: Image) -> float:
    """How abruptly shades change, in the direction where they do so least: about 0.4 in focus, 0.2 when smeared.

    It is the second derivative over the first, so light and contrast cancel out.
    """
    small = cv2.GaussianBlur(_middle(crop, 32), (0, 0), 0.6)
    before = cv2.merge([small[1:-1, :-2], small[:-2, 1:-1], small[:-2, :-2], small[:-2, 2:]])
    after = cv2.merge([small[1:-1, 2:], small[2:, 1:-1], small[2:, 2:], small[2:, :-2]])
    bend = cv2.meanStdDev(before + after - 2 * small[1:-1, 1:-1, None])[1].ravel()
    slope = cv2.meanStdDev(after - before)[1].ravel() + 0.3
    return float((bend / slope / _STEPS).min())


def appearance(crop: Image) -> Vector:
    """A thumbnail as a unit vector: it tells at almost no cost whether a face still looks as it did."""
    small = _middle(crop, 16)
    return unit((small - cv2.GaussianBlur(small, (0, 0), 3)).ravel())


def _middle(crop: Image, side: int) -> Image:
    height, width = crop.shape[:2]
    middle = grey(crop[height // 6 : height - height // 12, width // 6 : width - width // 6])
    return cv2.resize(middle, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(1.0, max(0.0, (value - ends[0]) / (ends[1] - ends[0])))
