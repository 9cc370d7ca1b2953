"""Fetching data for a view or a screen without holding up the keys."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.widget import Widget

from tui_attend.errors import explain
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.styles import BAD

T = TypeVar("T")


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
