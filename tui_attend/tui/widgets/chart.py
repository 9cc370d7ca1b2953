"""A bar chart and a gauge, for shares from 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from tui_attend.tui.styles import DIM, PLAIN, Piece

_RISING = " ▁▂▃▄▅▆▇█"
_AXIS = 6


class Bar(NamedTuple):
    label: str
    share: float | None
    """None where there is nothing to count."""
    style: Style


def gauge(share: float, width: int, style: Style) -> list[Piece]:
    filled = round(share * width)
    return [("━" * filled, style), ("·" * (width - filled), DIM)]


class Chart(Widget):
    """Shows the last bars that fit."""

    _bars: Sequence[Bar] = ()

    @property
    def room(self) -> int:
        return max(self.size.width - _AXIS - 1, 1)

    def show(self, bars: Sequence[Bar]) -> None:
        self._bars = bars
        self.refresh()

    def render_line(self, y: int) -> Strip:
        bars, rows = self._bars[-self.room :], self.size.height - 1
        if not bars:
            return Strip.blank(self.size.width, PLAIN)
        pitch = min(self.room // len(bars), 7)
        if y == rows:
            labels = ""
            for index, bar in enumerate(bars):
                if (not labels or index * pitch > len(labels) + 2) and index * pitch + len(bar.label) <= self.room:
                    labels = labels.ljust(index * pitch) + bar.label
            drawn = [Segment(" " * _AXIS + labels, DIM)]
        else:
            drawn = [Segment({0: "100% ┤", rows - 1: "  0% ┤"}.get(y, "     │"), DIM)]
            for _, share, style in bars:
                eighths = min(max(round(8 * ((share or 0) * rows - (rows - 1 - y))), 0), 8)
                glyph = "?" if share is None and y == rows - 1 else _RISING[max(eighths, y == rows - 1)]
                drawn.append(Segment((glyph * max(pitch - 1, 1)).ljust(pitch), style))
        return Strip(drawn).adjust_cell_length(self.size.width, PLAIN)
