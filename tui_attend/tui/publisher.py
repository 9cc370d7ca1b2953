"""Keeps the workbooks in step with the register, without making a key wait for one."""

import logging
import threading
import time

from tui_attend.actions.reports import catch_up, publish
from tui_attend.errors import AttendError, explain
from tui_attend.register.events import Session
from tui_attend.workspace import Workspace

QUIET = 0.7
"""Seconds without a correction before writing, so that a run of them is written once."""
LOOK_EVERY = 15.0
"""Seconds between checks for teachers' edits, and between tries at a workbook that was open."""

log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._due: set[Session] = set()
        self._woken, self._ending = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="workbooks", daemon=True)
        self.failure: str | None = None

    def start(self) -> None:
        self._thread.start()

    def follow(self, session: Session) -> None:
        self._due.add(session)
        self._woken.set()

    def retry(self) -> None:
        self._woken.set()

    def finish(self) -> None:
        """Return once all that was due is written."""
        self._ending.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        next_look = time.monotonic() + 1
        while self._due or not self._ending.is_set():
            self._woken.wait(max(next_look - time.monotonic(), 0))
            while self._woken.is_set() and not self._ending.is_set():
                self._woken.clear()
                self._ending.wait(QUIET)
            try:
                while self._due:
                    publish(self._workspace, self._due.pop())
                if not self._ending.is_set() and (self.failure or time.monotonic() >= next_look):
                    next_look = time.monotonic() + LOOK_EVERY
                    self.failure = next(map(str, catch_up(self._workspace).problems), None)
            except Exception as error:
                if not isinstance(error, AttendError):
                    log.exception("A workbook was not written")
                self.failure = str(explain(error))
