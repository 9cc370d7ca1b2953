"""A dialog for choosing one option from a list."""

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from rich.cells import cell_len
from textual.widget import Widget
from textual.widgets import Static

from tui_attend.tui.commands import Offer, command, offers
from tui_attend.tui.dialogs.dialog import Dialog
from tui_attend.tui.styles import DIM, styled
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.table import Table

T = TypeVar("T")


class Option(NamedTuple, Generic[T]):
    value: T
    label: str
    detail: str = ""
    synonym: str = ""
    """More words that the filter finds. They are not shown."""


class Choose(Dialog[T]):
    def __init__(
        self, title: str, options: Sequence[Option[T]], *, about: str = "", start: T | None = None, typing: bool = False
    ) -> None:
        """With `typing`, keys filter the list from the start."""
        super().__init__(title)
        self._about = about
        label = max(cell_len(option.label) for option in options)
        detail = max(cell_len(option.detail) for option in options)
        self.table = Table[Option[T]](
            [
                Column("", lambda option: option.label, min(label, 30), label),
                Column("", lambda option: (option.detail, DIM), min(detail, 16), detail, optional=True),
            ],
            key=id,
            words=lambda option: f"{option.label} {option.detail} {option.synonym}",
        )
        self.table.set_rows(options)
        self.table.select(next((id(option) for option in options if option.value == start), None))
        self.table.typing = typing
        self.table.styles.height = min(len(options), 14) + 1

    def body(self) -> Iterable[Widget]:
        if self._about:
            yield Static(styled(self._about), classes="about")
        yield self.table

    def offers(self) -> list[Offer]:
        return offers(self) if self.table.typing else super().offers()

    @command("enter", "choose", "Choose this one", when=lambda self: self.table.current)
    async def choose(self) -> None:
        if option := self.table.current:
            self.dismiss(option.value)
