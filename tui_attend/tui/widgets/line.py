"""One line of text, which is repainted only when it changes."""

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from tui_attend.tui.styles import PLAIN


class TextLine(Widget):
    DEFAULT_CSS = "TextLine { height: 1; padding: 0 1; }"

    _left, _right = Text(), Text()

    def set(self, left: Text, right: Text | None = None) -> None:
        """Set the text at each end. The right one is hidden when both do not fit."""
        if (left, right or Text()) != (self._left, self._right):
            self._left, self._right = left, right or Text()
            self.refresh()

    def render_line(self, y: int) -> Strip:
        width, text = self.size.width, self._left.copy()
        if (gap := width - text.cell_len - self._right.cell_len) >= 2:
            text += Text(" " * gap) + self._right
        text.truncate(width, overflow="ellipsis", pad=True)
        return Strip(text.render(self.app.console), width).apply_style(PLAIN)
