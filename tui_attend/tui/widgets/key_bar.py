"""The bottom line: the keys that work here, as many as fit."""

from collections.abc import Mapping

from rich.text import Text

from tui_attend.tui.styles import key_hint
from tui_attend.tui.widgets.line import TextLine

_GAP = Text("  ")
_PINNED = ("q", "Esc", "?")


class KeyBar(TextLine):
    DEFAULT_CSS = "KeyBar { dock: bottom; background: ansi_default; }"

    _labels: Mapping[str, str] = {}

    def show(self, labels: Mapping[str, str]) -> None:
        """Show the keys that fit. Quit, Esc and help always keep their place on the right."""
        self._labels = labels
        right = _GAP.join(key_hint(key, labels[key]) for key in _PINNED if key in labels)
        room, hints = self.size.width - right.cell_len, []
        for key, label in labels.items():
            hint = key_hint(key, label)
            if key not in _PINNED and (room := room - hint.cell_len - _GAP.cell_len) >= 0:
                hints.append(hint)
        self.set(_GAP.join(hints), right)

    def on_resize(self) -> None:
        self.show(self._labels)
