"""Lays real images over the photos' blocks, on a terminal that can show them.

Nothing waits for the terminal's answers. The blocks are always drawn, and stay if it gives none or a dialog opens.
"""

import fcntl
import os
import struct
import termios
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from textual.geometry import Region, Size

from tui_attend.tui.widgets.picture import Picture
from tui_attend.vision.preview import Preview

_ASK_FEATURES, _ASK_CELL_SIZE = "\x1b[c", "\x1b[16t"
_SIXEL_FEATURE = "4"
_LEAST_MODEL = 61
"""tmux gives its model as 1, and claims Sixel even if the terminal round it has none."""
_KITTY_TERMINALS = ("xterm-kitty", "xterm-ghostty")
"""By TERM, which SSH passes on and tmux replaces. Some other terminals would print the protocol's own question."""
_DELETE_KITTY_IMAGES = "\x1b_Ga=d,d=A,q=2\x1b\\"
_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"


class _Placed(NamedTuple):
    preview: Preview
    region: Region
    cell: Size


def _cell_size_by_driver() -> Size:
    """Debian's xterm tells it in no other way. Some SSH clients make it up, so an answer outranks it."""
    with suppress(OSError, ZeroDivisionError):
        rows, columns, width, height = struct.unpack("4H", fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8)))
        return Size(width // columns, height // rows)
    return Size()


class RealImages:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._has_kitty, self._has_sixel = os.environ.get("TERM") in _KITTY_TERMINALS, False
        self._cell = Size()
        """In pixels."""
        self._placed: list[_Placed] = []

    def ask(self) -> None:
        """Ask what the terminal can do. Do so again after a resize, which may come from another size of font."""
        self._cell = _cell_size_by_driver()
        self._write(_ASK_CELL_SIZE + _ASK_FEATURES)

    def take_answer(self, answer: str) -> None:
        """Take one that matches `textual_patches.TERMINAL_ANSWER`."""
        first, *rest = answer[2:-1].removeprefix("?").split(";")
        if answer.endswith("t"):
            self._cell = Size(int(rest[1]), int(rest[0]))
        else:
            self._has_sixel = int(first) >= _LEAST_MODEL and _SIXEL_FEATURE in rest

    @property
    def possible(self) -> bool:
        return bool(self._cell.area and (self._has_kitty or self._has_sixel))

    def draw(self, pictures: Iterable[Picture]) -> None:
        """Bring the images in line with the pictures of the screen on top. Call it after each repaint."""
        shown = {picture: _Placed(*photo, self._cell) for picture in pictures if (photo := picture.photo_on_screen)}
        before, self._placed = self._placed, list(shown.values())
        if self._has_kitty and self._placed != before:  # its images stay until they are deleted
            self._write(_DELETE_KITTY_IMAGES + "".join(map(self._sequence, self._placed)))
        for picture, placed in shown.items():
            if not self._has_kitty and (picture.was_repainted or placed not in before):  # text wipes a Sixel image
                self._write(self._sequence(placed))
            picture.was_repainted = False

    def _sequence(self, placed: _Placed) -> str:
        from tui_attend.tui.image_protocols import kitty, sixel  # numpy would delay the first paint

        preview, (x, y, columns, rows), cell = placed
        pixels = columns * cell.width, rows * cell.height
        image = kitty(preview, *pixels, columns, rows) if self._has_kitty else sixel(preview, *pixels)
        return f"{_SAVE_CURSOR}\x1b[{y + 1};{x + 1}H{image}{_RESTORE_CURSOR}"
