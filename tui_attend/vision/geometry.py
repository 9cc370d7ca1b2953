"""Cutting scaled and straightened views out of a picture."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Image

Transform = NDArray[np.float64]
"""Two rows of three: from a picture's coordinates to a view's."""


def similarity(source: tuple[float, float], target: tuple[float, float], scale: float, roll: float) -> Transform:
    """Takes `source` to `target`, and undoes a clockwise lean of `roll` degrees."""
    transform = np.asarray(cv2.getRotationMatrix2D(source, roll, scale), np.float64)
    transform[:, 2] += (target[0] - source[0], target[1] - source[1])
    return transform


def resample(image: Image, transform: Transform, size: tuple[int, int], *, smooth: bool = False) -> Image:
    """Warp a picture into a view, black beyond its edge. It averages before shrinking, to avoid noise and aliasing.

    `smooth` enlarges with cubic interpolation, which keeps more of a tiny face.
    """
    scale = math.hypot(transform[0, 0], transform[0, 1])
    if scale < 0.6:
        corners = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]])
        reach = corners @ cv2.invertAffineTransform(transform).T
        start, end = np.maximum(reach.min(0), 0).astype(int), np.maximum(reach.max(0) + 2, 0).astype(int)
        image = image[start[1] : end[1], start[0] : end[0]]
        if not image.size:
            return np.zeros((size[1], size[0], *image.shape[2:]), np.uint8)
        transform = transform.copy()
        transform[:, 2] += transform[:, :2] @ start
        while scale < 0.6 and min(image.shape[:2]) >= 2:
            image = halve(image)
            transform[:, 2] += transform[:, :2] @ (0.5, 0.5)
            transform[:, :2] *= 2
            scale *= 2
    return cv2.warpAffine(image, transform, size, flags=cv2.INTER_CUBIC if smooth and scale > 2 else cv2.INTER_LINEAR)


def halve(image: Image) -> Image:
    """Halve a picture's size. OpenCV averages by exactly two many times faster than by any other factor."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
