"""The values that pass between the parts of the pipeline."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""8-bit pixels: BGR, unless a part says that it takes or gives grey."""
Vector = NDArray[np.float32]
Sample = NDArray[Any]
"""What an engine keeps of one enrolment photo."""

SAME_PLACE = 0.55  # two boxes that overlap by more hold one face


class Box(NamedTuple):
    """In pixels of the whole picture."""

    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def grown(self, factor: float) -> "Box":
        x, y = self.centre
        return Box(x - self.width * factor / 2, y - self.height * factor / 2, self.width * factor, self.height * factor)

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in the other."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        if width <= 0 or height <= 0:
            return 0.0
        return width * height / min(self.width * self.height, other.width * other.height)

    def slices(self, cell: int = 1) -> tuple[slice, slice]:
        """The rows and columns that the box touches, in a picture or in a grid of `cell` pixels."""
        x, y, width, height = self
        bottom, right = -int(-(y + height) // cell), -int(-(x + width) // cell)
        return slice(max(0, int(y // cell)), max(0, bottom)), slice(max(0, int(x // cell)), max(0, right))


@dataclass(frozen=True)
class Face:
    box: Box
    confidence: float
    """From 0 to 1."""
    roll: float = 0.0
    """Degrees by which the head leans, clockwise in the picture."""
    landmarks: Vector | None = None
    """Five (x, y) rows, where the detector gives them: the eyes, the nose and the corners of the mouth."""

    def moved(self, right: float, down: float) -> "Face":
        x, y, width, height = self.box
        landmarks = None if self.landmarks is None else self.landmarks + np.array([right, down], np.float32)
        return Face(Box(x + right, y + down, width, height), self.confidence, self.roll, landmarks)


def same_place(one: Face, other: Face) -> bool:
    return one.box.overlap(other.box) > SAME_PLACE


def distinct(faces: list[Face]) -> list[Face]:
    """The surest face in each place."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.confidence):
        if not any(same_place(face, other) for other in kept):
            kept.append(face)
    return kept


def unit(vectors: NDArray[Any]) -> Vector:
    """A vector, or each row, at length 1. Zeros stay zeros."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
