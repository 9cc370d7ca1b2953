"""The base class of the views, and the loader of their data."""

import asyncio
from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.containers import Vertical
from textual.widget import Widget

from tui_attend.errors import explain
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.styles import BAD
from tui_attend.tui.widgets.table import Table

T = TypeVar("T")


class View(Vertical):
    NAME: ClassVar[str]
    HELP: ClassVar[str]
    app: BaseApp
    left_at: Widget | None = None
    """What had the focus when another view was chosen."""

    def show(self) -> None:
        """Draw `app.state`. Called when it has changed, and on coming to this view."""

    def tick(self) -> None:
        """Called a few times a second."""

    def detail(self) -> Text:
        """Return the status line's text about the row under the cursor."""
        return Text()

    def first_focus(self) -> Widget:
        return self.query(Table).first()

    async def loaded(self) -> None:
        """Return once all that the next key may act on is on screen."""


class Loader(Generic[T]):
    """Fetches a view's data off the UI thread. A newer request replaces one that is waiting."""

    def __init__(self, owner: Widget, deliver: Callable[[T], None]) -> None:
        self._owner, self._deliver = owner, deliver
        self._request: tuple[object, Callable[[], T]] | None = None
        self._lock = asyncio.Lock()
        self._started: object = None

    def want(self, key: object, fetch: Callable[[], T]) -> bool:
        """Start `fetch` and return True, unless `key` is the same as in the last request."""
        if self._request and key == self._request[0]:
            return False
        self._request = key, fetch
        self._owner.run_worker(self.wait, group="loading")  # type: ignore[arg-type]
        return True

    async def wait(self) -> None:
        async with self._lock:
            while (request := self._request) and request is not self._started:
                self._started = request
                try:
                    result = await asyncio.to_thread(request[1])
                except Exception as error:
                    app: BaseApp = self._owner.app  # type: ignore[assignment]
                    app.say((str(explain(error)), BAD))
                else:
                    if request is self._request:
                        self._deliver(result)
