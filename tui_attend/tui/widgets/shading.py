"""Turns pixels into characters. A cell is two pixels high, and ignores changes as small as a camera's noise."""

from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.style import Style

from tui_attend.tui.styles import PLAIN

ScreenCell = tuple[str, Style]

_RAMP = [(character, PLAIN) for character in " .,:;=*#%@"]
LEAST_CONTRAST = 80  # so that a dark room still looks dark


class Shading(Protocol):
    def update(self, pixels: NDArray[Any]) -> NDArray[np.bool_]:
        """Take RGB pixels, an even number of rows, and say which cells changed."""

    def row(self, y: int) -> list[ScreenCell]: ...


class Ascii:
    def __init__(self, rows: int, columns: int) -> None:
        self._levels = np.full((rows, columns), -9)
        self._range: NDArray[Any] | None = None

    def update(self, pixels: NDArray[Any]) -> NDArray[np.bool_]:
        grey = (pixels[::2] @ [0.15, 0.295, 0.055]) + (pixels[1::2] @ [0.15, 0.295, 0.055])
        ordered = np.sort(grey, axis=None)
        now = ordered[[ordered.size // 50, -1 - ordered.size // 50]]
        self._range = now if self._range is None else 0.9 * self._range + 0.1 * now
        dark, bright = self._range
        levels = ((grey - dark) / max(bright - dark, LEAST_CONTRAST)).clip(0, 1) * (len(_RAMP) - 1)
        changed: NDArray[np.bool_] = np.abs(levels - self._levels) > 0.85  # a camera's noise would flip every cell
        self._levels[changed] = levels[changed].round()
        return changed

    def row(self, y: int) -> list[ScreenCell]:
        return [_RAMP[level] for level in self._levels[y].tolist()]


class HalfBlocks:
    def __init__(self, rows: int, columns: int) -> None:
        self._colours = np.full((rows, columns, 6), -99, np.int16)

    def update(self, pixels: NDArray[Any]) -> NDArray[np.bool_]:
        colours = np.concatenate([pixels[::2], pixels[1::2]], axis=2).astype(np.int16)
        changed: NDArray[np.bool_] = np.abs(colours - self._colours).max(axis=2) > 16
        self._colours[changed] = colours[changed] & ~7 | 4
        return changed

    def row(self, y: int) -> list[ScreenCell]:
        return [("▀", _two_colours(*colours)) for colours in self._colours[y].tolist()]


@lru_cache(maxsize=8192)
def _two_colours(*channels: int) -> Style:
    return Style.from_color(Color.from_rgb(*channels[:3]), Color.from_rgb(*channels[3:]))
