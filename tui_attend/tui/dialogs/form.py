"""A dialog of text boxes. An error is shown beneath them, and what was typed stays."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple, TypeVar

from rich.cells import cell_len
from textual.containers import Horizontal
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Static

from tui_attend.dates import parse_date
from tui_attend.errors import AttendError, explain
from tui_attend.text import printable
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.dialog import Dialog
from tui_attend.tui.remedies import in_keys
from tui_attend.tui.styles import BAD, styled
from tui_attend.vision.sources.address import Address

T = TypeVar("T")


class Field(NamedTuple):
    label: str
    value: str = ""
    hint: str = ""
    path: bool = False
    """Whether to suggest the names of files."""
    needed: bool = False


class Form(Dialog[T]):
    def __init__(self, title: str, fields: Sequence[Field], submit: Callable[..., T], *, about: str = "") -> None:
        """`submit` gets each box's text, off the UI thread. Its result, which must not be None, is the dialog's."""
        super().__init__(title)
        self._fields, self._submit, self._about = fields, submit, about
        self._boxes = [
            Input(field.value, field.hint, suggester=_Paths(case_sensitive=True) if field.path else None, compact=True)
            for field in fields
        ]
        self._refusal = Static(classes="refusal")

    def body(self) -> Iterable[Widget]:
        if self._about:
            yield Static(styled(self._about), classes="about")
        for field, box in zip(self._fields, self._boxes, strict=True):
            label = Static(styled(field.label))
            label.styles.width = max(cell_len(field.label) for field in self._fields) + 2
            yield Horizontal(label, box, classes="field")
        yield self._refusal

    @command("enter down", "next", "Go to the next box", when=lambda self: self.focused is not self._boxes[-1])
    async def forward(self) -> None:
        self.focus_next()

    @command("up", "back", "Go to the box above", featured=lambda self: self.focused is not self._boxes[0])
    async def back(self) -> None:
        self.focus_previous()

    @command("enter", "OK", "Accept what is typed")
    async def accept(self) -> None:
        try:
            for field, box in zip(self._fields, self._boxes, strict=True):
                if field.needed and not box.value.strip():
                    self.set_focus(box)
                    raise AttendError(f"Fill in “{field.label}”, or cancel with Esc.")
            result = await asyncio.to_thread(self._submit, *(box.value.strip() for box in self._boxes))
        except (AttendError, OSError) as error:
            self._refusal.update(styled((in_keys(str(explain(error))), BAD)))
            self._refusal.display = True
        else:
            self.dismiss(result)

    @command("tab", "complete", "Take the suggested path", lambda s: s.focused and s.focused.suggester)
    async def complete(self) -> None:
        box = self.focused
        assert isinstance(box, Input)
        longer = await asyncio.to_thread(_completed, box.value)
        if box.value and longer and longer != box.value:
            box.value = longer
            box.cursor_position = len(longer)
        else:
            self.focus_next()

    def on_input_changed(self) -> None:
        self._refusal.display = False


def unquoted(text: str) -> str:
    """Remove the quotes that a terminal puts round the path of a file that is dragged onto it."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] in "'\"" else text


def typed_path(text: str) -> Path:
    return Path(os.path.expanduser(unquoted(text))).absolute()  # noqa: PTH111 (Path.expanduser raises on ~nobody)


def typed_date(text: str) -> date | None:
    return parse_date(text) if text else None


def existing_file(text: str) -> Path:
    path = typed_path(text)
    if path.is_dir():
        raise AttendError(f"{path} is a folder.", "Name a file in it. Tab completes its name.")
    path.stat()
    return path


class _Paths(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        return await asyncio.to_thread(_completed, value)


def _completed(value: str) -> str | None:
    start = value.rpartition("/")[2]
    with suppress(OSError, ValueError):
        folder = typed_path(value.removesuffix(start))
        fitting = (path for path in folder.iterdir() if path.name.startswith(start) and path.name[0] != ".")
        path = min(path for path in fitting if path.name == printable(path.name))
        return value + path.name.removeprefix(start) + "/" * path.is_dir()
    return None


def source_form(title: str, about: str, hint: str) -> Form[Address]:
    field = Field("Source", hint=hint, path=True, needed=True)
    return Form(title, [field], lambda typed: Address.parse(unquoted(typed)), about=about)
