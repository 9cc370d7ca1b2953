"""How much a look at a face is worth, judged before it is described and without regard to whom it resembles."""

import cv2
import numpy as np

from tui_attend.vision.engine import QualityLimits
from tui_attend.vision.faces import Box, Face, Image, Vector, unit
from tui_attend.vision.geometry import grey

USABLE = 0.05
"""A look of lower quality is not worth describing."""
_STEPS = np.sqrt([1, 1, 2, 2])  # across, down and along the diagonals


def quality(quality_limits: QualityLimits, image: Image, face: Face, crop: Image) -> float:
    """From 0 to 1."""
    height, width = image.shape[:2]
    inside = face.box.overlap(Box(0, 0, width, height))
    return (
        clarity(quality_limits, face, crop)
        * _ramp(face.confidence, quality_limits.confidence)
        * _ramp(turn(face), quality_limits.turn)
        * _ramp(inside, (0.6, 0.9))
    )


def clarity(quality_limits: QualityLimits, face: Face, crop: Image) -> float:
    """From 0 to 1: how much detail there is. A small face is also a soft one, so only the worse of the two counts."""
    return min(_ramp(face.box.width, quality_limits.width), _ramp(sharpness(crop), quality_limits.sharpness))


def nearness(quality_limits: QualityLimits, face: Face) -> float:
    """From 1 up. As someone walks up to the camera, the first small looks must not outweigh the last large ones."""
    return max(1.0, min(face.box.width, quality_limits.nearest) / quality_limits.width[1]) ** 2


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
