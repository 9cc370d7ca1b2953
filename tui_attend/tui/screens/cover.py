"""The base class of full-screen pages, and the thread that feeds one with camera frames."""

import asyncio
import threading
from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.commands import command
from tui_attend.tui.help import show_help
from tui_attend.tui.page import Page
from tui_attend.tui.widgets.picture import Picture

T = TypeVar("T")
R = TypeVar("R")


class Cover(Page[T | None]):
    NAME: ClassVar[str]
    HELP: ClassVar[str]
    app: BaseApp

    @command("escape ctrl+c q", "back", "Go back")
    async def close(self) -> None:
        self.dismiss(None)

    @command("?", "help", "Show these keys")
    async def help(self) -> None:
        await show_help(self.app, self, self.offers())


class PictureCover(Cover[T]):
    picture: Picture

    @command("v", "colour", "Switch between ASCII and colour", lambda self: self.picture.can_colour)
    async def colour(self) -> None:
        self.picture.toggle_colour()


class Feed(Generic[T, R]):
    """Runs work that holds a camera on a thread of its own. The page reads `latest` when it is ready to draw."""

    def __init__(self, work: Callable[[Callable[[T], None], threading.Event], R]) -> None:
        self.latest: T | None = None
        self.stop = threading.Event()
        self.outcome: asyncio.Future[R] = asyncio.ensure_future(asyncio.to_thread(work, self._show, self.stop))
        self.outcome.add_done_callback(lambda done: done.cancelled() or done.exception())  # it may never be asked for

    def _show(self, value: T) -> None:
        self.latest = value
