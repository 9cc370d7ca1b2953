"""Boxes and names, laid over a picture so that no name covers another."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.style import Style

from tui_attend.text import printable
from tui_attend.tui.styles import BOLD, GOOD, WARNING
from tui_attend.vision.preview import Outline

_STYLES = {"recognised": GOOD + BOLD, "doubtful": WARNING + BOLD}
_UNNAMED = Style(color="cyan", bold=True)
_REVERSE = Style(reverse=True)
_LABELS = {"doubtful": "unsure", "unrecognised": "?"}


class Stamp(NamedTuple):
    x: int
    y: int
    text: str
    style: Style


def stamps(outlines: Sequence[Outline], names: Mapping[str, str], columns: int, rows: int) -> list[Stamp]:
    """Lay out the faces' boxes and labels, in the order in which they are to be drawn."""
    boxes: list[Stamp] = []
    labels: list[list[Stamp]] = [[] for _ in range(rows)]
    for outline in sorted(outlines, key=lambda outline: (outline.person is None, outline.left - outline.right)):
        left, right = (min(max(int(x * columns), 0), columns - 1) for x in (outline.left, outline.right))
        top, bottom = (min(max(int(y * rows), 0), rows - 1) for y in (outline.top, outline.bottom))
        style = _STYLES.get(outline.state, _UNNAMED)
        boxes += _box(left, top, right, bottom, style)
        name = names.get(outline.person, outline.person) if outline.person else _LABELS.get(outline.state, "")
        crowd = len(outlines) > 3 and right - left < 8
        places = (
            Stamp(min(max((left + right + 1 - cell_len(text)) // 2, 0), columns - cell_len(text)), y, text, style)
            for text in _spellings(name, columns, whole=not crowd)
            for y in (bottom + 1, top - 1, bottom)
            if 0 <= y < rows
        )
        if place := next(
            (place for place in places if not any(_touch(place, other) for other in labels[place.y])), None
        ):
            labels[place.y].append(place._replace(style=style + _REVERSE))
    return [*boxes, *(label for row in labels for label in row)]


def _box(left: int, top: int, right: int, bottom: int, style: Style) -> list[Stamp]:
    if bottom - top < 2 or right - left < 2:  # a frame would hide so small a face
        y = (top + bottom) // 2
        return [Stamp(left, y, "[", style), Stamp(right, y, "]", style)]
    edge = f"+{'-' * (right - left - 1)}+"
    sides = [Stamp(x, y, "|", style) for y in range(top + 1, bottom) for x in (left, right)]
    return [Stamp(left, top, edge, style), Stamp(left, bottom, edge, style), *sides]


@lru_cache(maxsize=512)
def _spellings(name: str, columns: int, *, whole: bool) -> list[str]:
    """Return ways to write a name, from the fullest to the initials."""
    if not (words := printable(name).split()):
        return []
    short = words[0] if len(words) == 1 else f"{words[0]} {words[-1][0]}"
    initials = "".join(word[0] for word in words[:3])
    texts = (" ".join(words), short, initials) if whole else (short, initials)
    return [set_cell_size(text, min(cell_len(text), columns, 24)) for text in texts if cell_len(text)]


def _touch(one: Stamp, other: Stamp) -> bool:
    return one.y == other.y and one.x <= other.x + cell_len(other.text) and other.x <= one.x + cell_len(one.text)
