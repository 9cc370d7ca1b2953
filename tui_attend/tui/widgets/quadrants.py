"""Draws a photo four pixels to a cell. Without true colour it uses greys, since smaller palettes have no skin tones."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.style import Style

from tui_attend.tui.widgets.shading import LEAST_CONTRAST, ScreenCell

_BLOCKS = " ▘▝▀▖▌▞▛"
_INKED = np.array([[block >> corner & 1 for corner in range(4)] for block in range(len(_BLOCKS))])
"""Which corners each block fills. The other eight are these with ink and paper swapped."""
_LUMA = np.array([0.3, 0.59, 0.11])
GREYS = {
    "256": {16: 0, **{232 + step: 8 + 10 * step for step in range(24)}, 231: 255},
    "standard": {0: 0, 8: 105, 7: 200, 15: 255},
}
"""The brightness of each grey by its number, in each of Rich's colour systems. The last four vary with the theme."""


class Quadrants:
    def __init__(self, colour_system: str) -> None:
        self._greys = GREYS.get(colour_system)
        self._rows: list[list[ScreenCell]] = []

    def update(self, pixels: NDArray[Any]) -> NDArray[np.bool_]:
        """Take RGB pixels, two across and two down for each cell. Every cell counts as changed."""
        rows, columns = len(pixels) // 2, pixels.shape[1] // 2
        dark, bright = np.percentile(pixels @ _LUMA, [2, 99])
        stretched = ((pixels - dark) * 255 / max(bright - dark, LEAST_CONTRAST)).clip(0, 255)
        corners = stretched.reshape(rows, 2, columns, 2, 3).swapaxes(1, 2).reshape(-1, 4, 3)
        cells = _in_greys(corners @ _LUMA, self._greys) if self._greys else _in_colour(corners)
        self._rows = [cells[y * columns : (y + 1) * columns] for y in range(rows)]
        return np.ones((rows, columns), bool)

    def row(self, y: int) -> list[ScreenCell]:
        return list(self._rows[y])


def _means(corners: NDArray[Any]) -> NDArray[Any]:
    """The mean under the ink and under the paper, by cell, block and channel."""
    sides = (_INKED, 1 - _INKED)
    return np.stack([side / side.sum(axis=1, keepdims=True).clip(1) @ corners for side in sides])


def _errors(corners: NDArray[Any], ink: NDArray[Any], paper: NDArray[Any]) -> NDArray[Any]:
    """How far each block is from each cell's corners."""
    drawn = np.where(_INKED[..., None], ink[:, :, None], paper[:, :, None])
    return np.asarray(np.square(drawn - corners[:, None]).sum(axis=(2, 3)))


def _in_colour(corners: NDArray[Any]) -> list[ScreenCell]:
    ink, paper = _means(corners)
    return [
        (_BLOCKS[block], Style.from_color(Color.from_rgb(*ink[cell, block]), Color.from_rgb(*paper[cell, block])))
        for cell, block in enumerate(_errors(corners, ink, paper).argmin(axis=1).tolist())
    ]


def _in_greys(corners: NDArray[Any], greys: dict[int, int]) -> list[ScreenCell]:
    """Choose for each cell the nearest block or, where greys are few, a stipple of two neighbouring ones."""
    numbers, levels = list(greys), np.array(list(greys.values()))
    ink, paper = np.abs(_means(corners[..., None]) - levels).argmin(axis=-1)
    errors = _errors(corners[..., None], levels[ink][..., None], levels[paper][..., None])
    stipples = [
        ((shade, _greys(numbers[low + 1], numbers[low])), levels[low] + share * (levels[low + 1] - levels[low]))
        for low in range(len(levels) - 1)
        for shade, share in zip("░▒▓", (0.25, 0.5, 0.75), strict=True)
    ] * (greys is GREYS["standard"])
    errors = np.column_stack([errors, *(np.square(corners - level).sum(axis=1) for _, level in stipples)])
    return [
        (_BLOCKS[best], _greys(numbers[ink[cell, best]], numbers[paper[cell, best]]))
        if best < len(_BLOCKS)
        else stipples[best - len(_BLOCKS)][0]
        for cell, best in enumerate(errors.argmin(axis=1).tolist())
    ]


@lru_cache(maxsize=1024)
def _greys(ink: int, paper: int) -> Style:
    return Style.from_color(Color.from_ansi(ink), Color.from_ansi(paper))
