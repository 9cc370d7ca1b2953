"""Cutting scaled and straightened views out of a picture."""

import cmath
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Image

Transform = NDArray[np.float64]
"""Two rows of three: from a picture's coordinates to a view's, by turning, scaling and shifting alone."""


def similarity(source: tuple[float, float], target: tuple[float, float], scale: float, roll: float) -> Transform:
    """Takes `source` to `target`, and undoes a clockwise lean of `roll` degrees."""
    turn = cmath.rect(scale, -math.radians(roll))
    return _matrix(turn, complex(*target) - turn * complex(*source))


def resample(image: Image, transform: Transform, size: tuple[int, int], *, smooth: bool = False) -> Image:
    """Warp a picture into a view, black beyond its edge. It averages before shrinking, to avoid noise and aliasing.

    `smooth` enlarges with cubic interpolation, which keeps more of a tiny face.
    """
    (cos, _, right), (sin, _, down) = transform.tolist()
    turn, shift = complex(cos, sin), complex(right, down)
    if abs(turn) < 0.6:
        reach = [(complex(x, y) - shift) / turn for x in (0, size[0]) for y in (0, size[1])]
        xs, ys = [corner.real for corner in reach], [corner.imag for corner in reach]
        left, top, right, bottom = (max(0, int(edge)) for edge in (min(xs), min(ys), max(xs) + 2, max(ys) + 2))
        image, shift = image[top:bottom, left:right], shift + turn * complex(left, top)
        if not image.size:
            return np.zeros((size[1], size[0], *image.shape[2:]), np.uint8)
        while abs(turn) < 0.6 and min(image.shape[:2]) >= 2:
            image, shift, turn = halve(image), shift + turn * (0.5 + 0.5j), 2 * turn
        transform = _matrix(turn, shift)
    interpolation = cv2.INTER_CUBIC if smooth and abs(turn) > 2 else cv2.INTER_LINEAR
    return cv2.warpAffine(image, transform, size, flags=interpolation)


def _matrix(turn: complex, shift: complex) -> Transform:
    """Takes each point x + iy to its product with `turn`, plus `shift`."""
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def halve(image: Image) -> Image:
    """Halve a picture's size. OpenCV averages by exactly two many times faster than by any other factor."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
