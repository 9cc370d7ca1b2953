"""What the frame asks of a view."""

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
        """For the status line: more about the row under the cursor."""
        return Text()

    def first_focus(self) -> Widget:
        return self.query(Table).first()

    async def loaded(self) -> None:
        """Return once all that the next key may act on is on screen."""


class Loader(Generic[T]):
    """Fetches what a view needs beyond the app's state. A newer wish replaces one that is waiting."""

    def __init__(self, owner: Widget, deliver: Callable[[T], None]) -> None:
        self._owner, self._deliver = owner, deliver
        self._wish: tuple[object, Callable[[], T]] | None = None
        self._turn = asyncio.Lock()
        self._granted: object = None

    def want(self, key: object, fetch: Callable[[], T]) -> bool:
        """False, and nothing happens, if `key` is that of the last wish."""
        if self._wish and key == self._wish[0]:
            return False
        self._wish = key, fetch
        self._owner.run_worker(self.wait, group="loading")  # type: ignore[arg-type]
        return True

    async def wait(self) -> None:
        async with self._turn:
            while (wish := self._wish) and wish is not self._granted:
                self._granted = wish
                try:
                    result = await asyncio.to_thread(wish[1])
                except Exception as error:
                    app: BaseApp = self._owner.app  # type: ignore[assignment]
                    app.say((str(explain(error)), BAD))
                else:
                    if wish is self._wish:
                        self._deliver(result)
