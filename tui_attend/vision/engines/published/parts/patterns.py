"""Local pattern operators, and their histograms. LBP, LGS and SLGS differ only in which pixels they compare."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from tui_attend.vision.faces import Image, Sample, Vector

Offset = tuple[int, int]
"""Rows down and columns right of the pixel that is coded."""
Graph = tuple[tuple[Offset, Offset], ...]
"""Eight edges, the highest bit first. A bit is 1 where its edge starts on a pixel at least as bright as its end."""


def _walk(*stops: Offset) -> Graph:
    return tuple(pairwise(stops))


_RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
LBP: Graph = tuple((neighbour, (0, 0)) for neighbour in _RING)
LGS = _walk((0, 0), (-1, -1), (1, -1), (0, 0), (0, 1), (-1, 2), (1, 2), (0, 1), (0, 0))
SLGS = _walk((0, 0), (0, -1), (-1, -2), (1, -2), (0, -1)) + _walk((0, 0), (0, 1), (-1, 2), (1, 2), (0, 1))


def codes(image: Image, graph: Graph) -> Image:
    """A byte for each pixel of a grey picture whose whole graph lies inside it."""
    offsets = np.reshape(graph, (-1, 2))
    (top, left), (height, width) = -offsets.min(axis=0), image.shape - np.ptp(offsets, axis=0)

    def at(down: int, right: int) -> Image:
        return image[top + down : top + down + height, left + right : left + right + width]

    coded = np.zeros((height, width), np.uint8)
    for start, end in graph:
        coded = coded << 1 | (at(*start) >= at(*end))
    return coded


def histograms(coded: Image, grid: int) -> Vector:
    """The share of each code in each cell of a grid, cell by cell along its rows."""
    rows, columns = (np.arange(side) * grid // side for side in coded.shape)
    cells = rows[:, None] * grid + columns
    counts = np.bincount((cells * 256 + coded).ravel(), minlength=grid * grid * 256).reshape(-1, 256)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True), np.float32).ravel()


@dataclass(frozen=True)
class PatternHistograms:
    graph: Graph
    grid: int = 5

    def describe(self, crop: Image) -> Vector:
        return histograms(codes(crop, self.graph), self.grid)

    def sample(self, crop: Image) -> Sample:
        return self.describe(crop)[None]


class OpenCVHistograms:
    """The histograms of OpenCV's LBPHFaceRecognizer at its defaults: 8 points on a circle of 1, an 8 by 8 grid."""

    def describe(self, crop: Image) -> Vector:
        recogniser = cv2.face.LBPHFaceRecognizer.create()
        recogniser.train([crop], np.zeros(1, np.int32))
        return np.asarray(recogniser.getHistograms()[0], np.float32).ravel()

    def sample(self, crop: Image) -> Sample:
        return self.describe(crop)[None]
