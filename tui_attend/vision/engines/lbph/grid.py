"""The part of a crop that is described, and the filters and cells that every description shares.

Only the face counts: hair, clothes and backdrop change from day to day. Its right half is mirrored onto its
left, which halves the numbers and makes a mirrored picture, or a head turned the other way, match.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Vector

CROP = 80
"""The side of a crop in pixels."""
SQUARE = 64
"""The side of the cascade's square within a crop."""
ROWS, COLUMNS = np.arange(12, 78, 2), np.arange(11, CROP // 2, 2)
"""From the forehead to the chin, and from an ear to the middle. The filters are smooth enough to skip pixels."""
FACE = np.s_[14:74, 16:-16]
"""What is surely skin, on both halves."""
CELLS_DOWN, CELLS_ACROSS = 7, 3
CELLS = CELLS_DOWN * CELLS_ACROSS
CELL_SPREAD = 0.45  # cells overlap, so that a small shift changes little

Kernel = NDArray[np.floating]


class Filters:
    """Separable filters as banded matrices. On so small a picture, two products beat a call for each filter."""

    def __init__(self, kernels: Sequence[Kernel], pairs: Sequence[tuple[int, int]]) -> None:
        """Each pair names the kernel to apply across, and the one to apply down."""
        self._across, self._down = (np.array(each) for each in zip(*pairs, strict=True))
        self._rows = np.stack([_banded(kernel, ROWS) for kernel in kernels])[self._down]
        left = np.stack([_banded(kernel, COLUMNS).T for kernel in kernels])
        self._columns = np.concatenate([left, left[:, ::-1]], axis=2)

    def __call__(self, picture: Vector) -> Vector:
        """A row for each pair: its response at each point of the left half and of the mirrored right half."""
        return np.asarray(self._rows @ (picture @ self._columns)[self._across]).reshape(len(self._rows), -1)


@cache
def cells() -> Vector:
    """Each cell's weight on each point."""

    def weights(count: int, points: int) -> Kernel:
        offsets = (np.arange(points) + 0.5) * count / points - (np.arange(count)[:, None] + 0.5)
        return np.exp(-0.5 * (offsets / CELL_SPREAD) ** 2)

    return np.kron(weights(CELLS_DOWN, len(ROWS)), np.tile(weights(CELLS_ACROSS, len(COLUMNS)), 2)).astype(np.float32)


def _banded(kernel: Kernel, places: NDArray[np.integer]) -> Vector:
    matrix = np.zeros((len(places), CROP), np.float32)
    taps = np.clip(places[:, None] + np.arange(len(kernel)) - len(kernel) // 2, 0, CROP - 1)
    np.add.at(matrix, (np.arange(len(places))[:, None], taps), kernel)
    return matrix
