"""Training that follows the face folders by itself."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress

from tui_attend.errors import explain
from tui_attend.files import locked
from tui_attend.training.outcome import OUT_OF_REACH, Training
from tui_attend.training.trainer import Trainer
from tui_attend.training.watcher import Watcher
from tui_attend.workspace import Workspace

FOLDERS_AT_A_TIME = 10
"""Of other classes, in a session: so that the class's own changes never wait behind a whole school's photos."""
LONGEST_TURN = 30.0

log = logging.getLogger(__name__)


class BackgroundTraining:
    """Retrains as files change, and calls `trained` on the watcher's thread. `status` suits a status line."""

    def __init__(
        self,
        workspace: Workspace,
        trained: Callable[[Training], None],
        *,
        class_name: str | None = None,
        engine_name: str | None = None,
    ) -> None:
        """Without `engine_name` it follows the settings."""
        self._workspace, self._trained = workspace, trained
        self._class_name, self._engine_name = class_name, engine_name
        self._trainer: Trainer | None = None
        self._watcher = Watcher(workspace, self._train)
        self._stopping = self._paused = self._skipped = False
        self._unextracted: tuple[str, ...] = ()
        self.status, self.busy = "checking", False
        self.failure: str | None = None

    def start(self) -> None:
        self._watcher.start()

    def stop(self) -> None:
        self._stopping = True
        self._watcher.stop()

    def poke(self) -> None:
        self._watcher.poke()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Start no training during the block, which trains by itself, and look at every folder afterwards."""
        self._paused = True
        try:
            yield
        finally:
            self._paused = False
            self.poke()

    def _train(self, touched: set[str], rescan: bool) -> None:
        rescan, self._skipped = rescan or self._skipped, self._paused
        if self._skipped:
            return
        try:
            settings = self._workspace.settings()
            engine_name = self._engine_name or settings.engine
            if not self._trainer or self._trainer.engine.name != engine_name:
                self._trainer, rescan = Trainer(self._workspace, engine_name), True
            # One class's folders cost little to scan, and after a failure earlier hints may not have been followed up.
            rescan = rescan or bool(self._class_name or self.failure)
            hurry = bool(self._class_name) and not self._trainer.learns_slowly
            also = touched.union(self._unextracted[:FOLDERS_AT_A_TIME])
            with self._turn():
                training = self._trainer.train(
                    settings, self._class_name, also, self._progress, rescan=rescan, hurry=hurry
                )
            self._trained(training)
            if training.unstudied and (len(training.unstudied) < len(self._unextracted) or not self._unextracted):
                self.poke()
            self._unextracted = training.unstudied
            if training.out_of_reach:
                self.status, self.failure = "waiting for faces/", f"faces/ is {OUT_OF_REACH}."
            else:
                self.status, self.failure = "up to date", None
        except CancelledError:
            pass
        except Exception as error:  # the last good gallery stays in use, and the next change tries again
            log.exception("Training failed")
            self.status, self.failure = "failed", str(explain(error))
        finally:
            self.busy = False

    def _turn(self) -> ExitStack:
        """Wait for other rooms' sessions to finish training, but not for one that hangs."""
        turn, deadline = ExitStack(), time.monotonic() + LONGEST_TURN
        while self._class_name and time.monotonic() < deadline:
            if self._stopping:
                raise CancelledError
            with suppress(BlockingIOError):
                turn.enter_context(locked(self._workspace.retraining_lock, timeout=0.2))
                break
        return turn

    def _progress(self, done: int, total: int) -> None:
        if self._stopping:
            raise CancelledError
        self.status, self.busy = f"{done / total:.0%} done", True
