"""A table's columns, and how they share its width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from rich.cells import cell_len
from rich.segment import Segment

from tui_attend.text import printable
from tui_attend.tui.styles import PLAIN, Piece

T = TypeVar("T")
GAP = 2


@dataclass(frozen=True)
class Column(Generic[T]):
    title: str
    cell: Callable[[T], Piece | list[Piece]]
    width: int
    """The least width. Optional columns are dropped before it is cut."""
    widest: int = 0
    """The width that it grows to when there is room. Columns on the left grow first."""
    optional: bool = False
    """Left out, last first, when the table is too narrow."""
    right: bool = False
    hug: Callable[[T], str] | None = None
    """Gives each row's text, for a column that need be no wider than the longest."""

    def sized_for(self, rows: Sequence[T]) -> "Column[T]":
        if not self.hug:
            return self
        longest = max((cell_len(text) for text in map(self.hug, rows)), default=0)
        needed = max(min(longest, self.widest), len(self.title))
        return replace(self, width=min(self.width, needed), widest=needed)


def fit(columns: Sequence[Column[T]], width: int) -> list[tuple[Column[T], int]]:
    shown = list(columns)

    def spare() -> int:
        return width - sum(column.width + GAP for column in shown) + GAP

    for column in reversed(columns):
        if column.optional and spare() < 0:
            shown.remove(column)
    widths = [column.width for column in shown]
    for _ in range(-spare()):
        widest = widths.index(max(widths))
        widths[widest] = max(widths[widest] - 1, 1)
    left = max(spare(), 0)
    for index, column in enumerate(shown):
        growth = min(max(column.widest - column.width, 0), left)
        widths[index], left = widths[index] + growth, left - growth
    return list(zip(shown, widths, strict=True))


def segments(cell: Piece | list[Piece], width: int, *, right: bool = False) -> list[Segment]:
    """Render a cell, padded or cut to exactly `width`."""
    pieces = [(p, PLAIN) if isinstance(p, str) else p for p in (cell if isinstance(cell, list) else [cell])]
    drawn = [Segment(printable(words), style) for words, style in pieces]
    spare = width - sum(cell_len(segment.text) for segment in drawn)
    if spare < 0:
        return [*Segment.adjust_line_length(drawn, width - 1, PLAIN), Segment("…", drawn[-1].style)]
    padding = Segment(" " * spare, PLAIN)
    return [padding, *drawn] if right else [*drawn, padding]
