"""An app in which each key's effect is complete before the next key is looked at.

A slow link delivers keys in bursts. Textual would send a whole burst to whatever had the focus when it came, so the
"a" of a name typed into a dialog that has yet to open would mark somebody absent.
"""

import asyncio
import logging
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.screen import Screen

from tui_attend.errors import AttendError, explain

T = TypeVar("T")
log = logging.getLogger(__name__)


class KeyQueueApp(App[None]):
    """Queues keys while a flow (a coroutine that a key began) is working, and delivers them while it is asking."""

    def __init__(self) -> None:
        super().__init__(ansi_color=True)
        self._typed: asyncio.Queue[events.Event] = asyncio.Queue()
        self._working = 0
        self._resting = asyncio.Event()
        self._resting.set()

    def launch(self, flow: Coroutine[Any, Any, object]) -> None:
        self._count_working(+1)
        self.run_worker(self._follow_through(flow), group="flows")

    async def ask(self, screen: Screen[T]) -> T:
        """Show `screen` and return its answer. Only a flow may call this."""
        answer = self.push_screen(screen, wait_for_dismiss=True)
        self._count_working(-1)
        try:
            return await answer
        finally:
            self._count_working(+1)

    async def settled(self) -> None:
        """Return once every key typed so far has had its effect."""
        await self._typed.join()
        await self._rest()

    async def report(self, error: AttendError) -> None:
        raise NotImplementedError

    def after_step(self) -> None:
        """Called whenever a key or a flow may have changed what can be done."""

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._typed.put_nowait(event)
        else:
            await super().on_event(event)

    def on_mount(self) -> None:
        self.run_worker(self._deliver_keys(), group="keys")

    async def _deliver_keys(self) -> None:
        while True:
            event = await self._typed.get()
            await self._rest()
            route = [*(self.focused or self.screen).ancestors_with_self]
            await super().on_event(event)
            # Twice, since a text box's editing keys climb to the app, whose answer then climbs in its turn.
            for node in 2 * route if _edits(event) else route:
                await _caught_up(node)
            self.after_step()
            self._typed.task_done()

    async def _rest(self) -> None:
        """Wait until no flow is working, and the screen on top has taken the focus."""
        while True:
            await self._resting.wait()
            screen = self.screen
            await _caught_up(screen)
            await _caught_up(self)
            if screen is self.screen and not self._working:
                return

    async def _follow_through(self, flow: Coroutine[Any, Any, object]) -> None:
        try:
            await flow
        except CancelledError:
            pass
        except Exception as error:
            if not isinstance(error, AttendError):
                log.exception("An action failed")
            await self.report(explain(error))
        finally:
            self._count_working(-1)
        self.after_step()

    def _count_working(self, change: int) -> None:
        self._working += change
        if self._working:
            self._resting.clear()
        else:
            self._resting.set()


def _edits(event: events.Event) -> bool:
    return isinstance(event, events.Key) and not event.is_printable


async def _caught_up(node: MessagePump) -> None:
    """Wait until `node` has handled the messages that it has now, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(lambda: reached.set_result(None)):  # Textual is slow to inspect a built-in method
        closed = [] if isinstance(node, App) else [node.task]
        await asyncio.wait([reached, *closed], return_when=asyncio.FIRST_COMPLETED)
