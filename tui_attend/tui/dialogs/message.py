"""A dialog that shows a message."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.text import Text
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from tui_attend.errors import AttendError
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.dialog import Dialog
from tui_attend.tui.remedies import in_keys
from tui_attend.tui.styles import BOLD, Piece, key_hint, paragraphs

_USUAL_WIDTH, _MARGINS = 66, 6


class Prose(VerticalScroll):
    BINDINGS = [("j,down", "step(1)"), ("k,up", "step(-1)")]  # noqa: RUF012

    def __init__(self, text: Text, *, can_focus: bool = True) -> None:
        super().__init__(Static(text), can_focus=can_focus)

    def action_step(self, lines: int) -> None:
        """Scroll at once. Textual would wait for the next paint, and count a burst of keys as one."""
        self.scroll_relative(y=lines, animate=False, immediate=True)

    def watch_show_vertical_scrollbar(self, shown: bool) -> None:
        """Name the scroll keys on the border, since the scrollbar alone is easy to miss."""
        if isinstance(self.parent, Widget):
            self.parent.border_subtitle = key_hint("j k", "scroll") if shown else ""


class Message(Dialog[None]):
    def __init__(self, title: str, *lines: Piece | Text, classes: str = "") -> None:
        super().__init__(title, classes)
        self.text = paragraphs(*lines)

    @classmethod
    def of(cls, error: AttendError) -> "Message":
        remedy = ["", in_keys(error.remedy)] if error.remedy else []
        return cls("That did not work", (error.cause, BOLD), *remedy, classes="danger")

    def body(self) -> Iterable[Widget]:
        yield Prose(self.text)

    def on_mount(self) -> None:
        """Widen the dialog to its longest word, so that a path can be copied in one piece."""
        width = max(map(cell_len, self.text.plain.split()), default=0) + _MARGINS
        if width > _USUAL_WIDTH and not self.has_class("wide"):
            self.query_one(".frame").styles.width = width

    @command("escape ctrl+c enter ? q", "close", "Close this")
    async def close(self) -> None:
        self.dismiss(None)
