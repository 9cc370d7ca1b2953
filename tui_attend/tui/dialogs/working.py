"""A dialog that shows the progress of long work."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError

from textual.widget import Widget

from tui_attend.text import duration
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.dialog import Dialog
from tui_attend.tui.styles import DIM, KEY, styled
from tui_attend.tui.widgets.line import TextLine


class ProgressMeter:
    """A progress callback that stores its figures for the dialog, so that work never waits for the terminal."""

    def __init__(self) -> None:
        self.done = self.total = 0
        self.stage, self.cancelled = "", False

    def __call__(self, done: int, total: int) -> None:
        if self.cancelled:
            raise CancelledError
        self.done, self.total = done, total

    def staged(self, stage: str, done: int, total: int) -> None:
        self.stage = stage
        self(done, total)


class Working(Dialog[None]):
    """Shows a progress bar, and closes when the work is over."""

    def __init__(self, title: str, progress: ProgressMeter, over: Callable[[], bool], *, cancellable: bool) -> None:
        super().__init__(title)
        self._progress, self._over, self._cancellable = progress, over, cancellable
        self._began = time.monotonic()
        self._stage, self._bar = TextLine(), TextLine()

    def body(self) -> Iterable[Widget]:
        yield self._stage
        yield self._bar

    def on_mount(self) -> None:
        self.set_interval(0.1, self._tick)

    @command("escape ctrl+c", "cancel", "Give up", when=lambda self: self._cancellable)
    async def close(self) -> None:
        self._progress.cancelled = True

    def _tick(self) -> None:
        if self._over() and self.is_active:
            self.dismiss(None)
        width, spent = max(self._bar.size.width - 13, 9), time.monotonic() - self._began
        if total := self._progress.total:
            share = min(self._progress.done / total, 1)
            start, length, figure = 0, round(share * width), f"{share:4.0%}"
        else:
            start, length, figure = int(spent * 20) % (width - 8), 8, ""
        bar = styled(("─" * start, DIM), ("━" * length, KEY), ("─" * (width - start - length), DIM))
        self._stage.set(styled("Giving up…" if self._progress.cancelled else self._progress.stage))
        self._bar.set(bar, styled(f"{figure} ", (duration(spent), DIM)))
