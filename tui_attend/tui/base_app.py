"""The app without its views. It follows the workspace, and lets views ask, do work and show messages."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar

from rich.text import Text
from textual.theme import BUILTIN_THEMES

from tui_attend.actions.app_state import AppState, StateReader
from tui_attend.actions.rooms import RoomState
from tui_attend.actions.start_up import erase_what_is_due
from tui_attend.errors import AttendError
from tui_attend.register.events import Session
from tui_attend.session.plan import RunnerStatus
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.dialogs.working import ProgressMeter, Working
from tui_attend.tui.key_queue import KeyQueueApp
from tui_attend.tui.page import Page
from tui_attend.tui.publisher import Publisher
from tui_attend.tui.styles import Piece, styled
from tui_attend.tui.textual_patches import QuietCrashApp
from tui_attend.workspace import Workspace

if TYPE_CHECKING:
    from tui_attend.training.background import BackgroundTraining

T = TypeVar("T")
P = ParamSpec("P")
READ_EVERY = 0.4
SHOW_PROGRESS_AFTER = 0.25
"""Seconds of work after which its progress is shown."""


class HomeScreen(Protocol):
    """What the app and the views need of `Home`, which imports them and so cannot be imported by them."""

    def follow(self, before: AppState) -> None: ...
    async def switch_to(self, kind: Any) -> Any: ...
    def say(self, message: Text) -> None: ...
    def forget_message(self) -> None: ...
    def show_keys(self) -> None: ...
    async def open_session(self, session: Session) -> None: ...


class BaseApp(KeyQueueApp, QuietCrashApp):
    home: HomeScreen

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.register_theme(replace(BUILTIN_THEMES["ansi-dark"], name="terminal", primary="ansi_cyan"))
        self.theme, self.animation_level = "terminal", "none"
        self.workspace = workspace
        self.publisher = Publisher(workspace)
        self.retraining: BackgroundTraining | None = None
        self.state = AppState()
        self.rooms: list[RoomState] = []
        self.room: RoomState | None = None
        """The one that is open, or the only one. None while the Live view shows the overview."""
        self._reader, self._opened = StateReader(workspace), False
        self._pool = ThreadPoolExecutor(thread_name_prefix="work")

    @property
    def live(self) -> RunnerStatus | None:
        return self.room.live if self.room else None

    async def open_room(self, name: str | None) -> None:
        """Have the Live view show this room, or with None the overview."""
        self._reader.chosen_room = name
        await self.reread()

    @property
    def failure(self) -> str | None:
        """The first problem in background work. The banner shows it until it is put right."""
        problems = [self._reader.failure, self.retraining.failure if self.retraining else None, self.publisher.failure]
        problems += map(str, self.state.rosters.broken.values())
        return next(filter(None, [*problems, *(self.state.serving.problems if self.state.serving else ())]), None)

    async def do(self, quick: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        """Call `quick` off the UI thread, then read the workspace again so that the views show its effect."""
        try:
            return await asyncio.to_thread(quick, *args, **options)
        finally:
            await self.reread()

    async def work(self, title: str, long: Callable[[ProgressMeter], T], *, cancellable: bool = False) -> T:
        """Like `do`, with a progress bar."""
        progress = ProgressMeter()
        future = self._pool.submit(long, progress)
        if not (await asyncio.to_thread(wait, [future], SHOW_PROGRESS_AFTER)).done:
            await self.ask(Working(title, progress, future.done, cancellable=cancellable))
        await self.reread()
        return future.result()

    async def reread(self) -> None:
        if not self._opened:
            return
        failed = self._reader.failure
        await asyncio.to_thread(self._reader.read)
        before, self.state = self.state, self._reader.state
        self.rooms, self.room = self._reader.rooms, self._reader.room
        if mended := failed and not self._reader.failure:  # the others may have failed for the same reason
            self.publisher.retry()
        changed = (before.consents, before.settings) != (self.state.consents, self.state.settings)
        if self.retraining and (mended or changed):
            self.retraining.poke()
        self.home.follow(before)

    def say(self, *pieces: Piece | Text) -> None:
        self.home.say(Text().join(piece if isinstance(piece, Text) else styled(piece) for piece in pieces))

    async def report(self, error: AttendError) -> None:
        await self.ask(Message.of(error))

    def after_step(self) -> None:
        if isinstance(self.screen, Page):
            self.screen.show_keys()

    async def open_workspace(self) -> None:
        await asyncio.to_thread(self.workspace.open)
        self._opened = True
        await self.reread()
        self.publisher.start()
        if self.state.settings.erase_leavers_after_days:
            due = await self.work("Looking for leavers", lambda _: erase_what_is_due(self.workspace))
        else:
            due = await asyncio.to_thread(erase_what_is_due, self.workspace)
        self.run_worker(self._follow(), group="following")
        for why, erased in due.items():
            await self.ask(Message(why, *erased.lines()))

    def finish(self) -> None:
        """Wait for background work to end. Called once the app has left the screen."""
        self.publisher.finish()
        self._pool.shutdown()
        if self.retraining:
            self.retraining.stop()

    async def _follow(self) -> None:
        await asyncio.sleep(0.1)  # lets the first screen be painted
        self._pool.submit(self._start_training)
        while True:
            await self.reread()
            await asyncio.sleep(READ_EVERY)

    def _start_training(self) -> None:
        from tui_attend.training.background import BackgroundTraining  # loads OpenCV

        self.retraining = BackgroundTraining(self.workspace, self._reader.trained)
        self.retraining.start()
