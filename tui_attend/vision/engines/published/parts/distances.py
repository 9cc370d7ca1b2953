"""From one vector to each row of a gallery. The names are those of `evaluate --distance`."""

from collections.abc import Callable

import cv2
import numpy as np

from tui_attend.vision.faces import Vector


def euclidean(rows: Vector, vector: Vector) -> Vector:
    return np.array([cv2.norm(row, vector) for row in rows], np.float32)


def correlation(rows: Vector, vector: Vector) -> Vector:
    """One less Pearson's coefficient."""
    return 1 - _compared(rows, vector, cv2.HISTCMP_CORREL)


def chi_square(rows: Vector, vector: Vector) -> Vector:
    """The sum of (a - b)² / (a + b), which is half of what OpenCV's LBPH reports."""
    return _compared(rows, np.maximum(vector, 0), cv2.HISTCMP_CHISQR_ALT) / np.float32(2)


def _compared(rows: Vector, vector: Vector, method: int) -> Vector:
    # A row at a time in OpenCV is several times faster than NumPy, which makes whole-gallery temporaries.
    return np.array([cv2.compareHist(row, vector, method) for row in rows], np.float32)


DISTANCES: dict[str, Callable[[Vector, Vector], Vector]] = {
    "chi-square": chi_square,
    "euclidean": euclidean,
    "correlation": correlation,
}
