"""The frame that every dialog shares."""

from collections.abc import Iterable
from typing import TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from tui_attend.tui.commands import command
from tui_attend.tui.page import Page
from tui_attend.tui.styles import styled
from tui_attend.tui.widgets.key_bar import KeyBar

T = TypeVar("T")


class Dialog(Page[T | None], ModalScreen[T | None]):
    """A titled box over the screen. Its answer is None if Esc or Ctrl+C closes it."""

    def __init__(self, title: str, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._heading = title

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = Vertical(*self.body(), classes="frame")
        frame.border_title = styled(self._heading)
        yield frame
        yield KeyBar()

    @command("escape ctrl+c", "cancel", "Close this, changing nothing")
    async def close(self) -> None:
        self.dismiss(None)
