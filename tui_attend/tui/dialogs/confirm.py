"""A dialog that asks a yes-or-no question."""

from collections.abc import Iterable

from rich.text import Text
from textual.widget import Widget

from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.dialog import Dialog
from tui_attend.tui.dialogs.message import Prose
from tui_attend.tui.styles import CURSOR, PLAIN, Piece, paragraphs, styled
from tui_attend.tui.widgets.line import TextLine


class Confirm(Dialog[bool]):
    def __init__(self, title: str, *lines: Piece | Text, yes: str, no: str = "Cancel", safe: bool = False) -> None:
        """Highlight `no` at first, so that Enter declines, unless agreeing is `safe`."""
        super().__init__(title, "" if safe else "danger")
        self.text = paragraphs(*lines)
        self._labels, self._agreed = {True: yes, False: no}, safe
        self._buttons = TextLine(classes="buttons")

    def body(self) -> Iterable[Widget]:
        self._draw()
        yield Prose(self.text)
        yield self._buttons

    @command("y", "yes", "Agree")
    async def agree(self) -> None:
        self.dismiss(True)

    @command("n", "no", "Decline")
    async def decline(self) -> None:
        self.dismiss(False)

    @command("tab shift+tab left right h l", "switch", "Go to the other answer")
    async def switch(self) -> None:
        self._agreed = not self._agreed
        self._draw()

    @command("enter", "choose", "Give the highlighted answer")
    async def choose(self) -> None:
        self.dismiss(self._agreed)

    def _draw(self) -> None:
        yes, no = (
            (f"[ {self._labels[answer]} ]", CURSOR if answer == self._agreed else PLAIN) for answer in (True, False)
        )
        self._buttons.set(Text(), styled(yes, "  ", no))
