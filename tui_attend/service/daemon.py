"""`serve`: the process that runs a term with nobody at the keyboard."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import date
from typing import Protocol

from tui_attend.classes import sync_classes
from tui_attend.errors import explain
from tui_attend.privacy.erasure import finish_erasures
from tui_attend.privacy.leavers import apply_retention
from tui_attend.reports.publishing import catch_up
from tui_attend.service.duties import Duties
from tui_attend.service.scheduler import Launch, Scheduler, launch_in_background
from tui_attend.service.status import only_server, post_problems
from tui_attend.text import pluralise
from tui_attend.workspace import Workspace

LOOK_EVERY = 5.0
CHORES_EVERY = 60.0
ROOM_TIMEOUT = 1.0
"""Seconds for which a room that is starting or stopping is waited for."""

log = logging.getLogger(__name__)


class Clock(Protocol):
    def now(self) -> float: ...

    def wait(self, until: float) -> bool:
        """Return by `until`, or sooner if anything may have changed. False means that it is time to stop."""


class WallClock:
    def __init__(self) -> None:
        self.stopping = threading.Event()

    def now(self) -> float:
        time.tzset()  # the admin may have corrected the time zone
        return time.time()

    def wait(self, until: float) -> bool:
        return not self.stopping.wait(min(max(until - time.time(), 0), LOOK_EVERY))


def serve(
    workspace: Workspace,
    clock: Clock,
    tell: Callable[[str], None],
    launch: Launch = launch_in_background,
    room_timeout: float | None = ROOM_TIMEOUT,
) -> None:
    """Each session runs in a process of its own, which the app attaches to as to any other."""
    from tui_attend.training.background import BackgroundTraining

    with only_server(workspace), ExitStack() as stack:
        training = BackgroundTraining(workspace, lambda _: None)
        training.start()
        stack.callback(training.stop)
        chores = _Chores(workspace, stack.enter_context(ThreadPoolExecutor(1, "chores")), tell)
        scheduler = Scheduler(workspace, tell, launch)
        duties = stack.enter_context(closing(Duties(workspace, tell)))
        told: list[str] = []
        tell(f"Following the timetable of {workspace.root}.")
        while True:
            wake = clock.now() + CHORES_EVERY
            try:
                sync_classes(workspace)
                wake, problems = scheduler.step(clock.now(), room_timeout), scheduler.problems
            except Exception as error:  # a full disk today must not cost tomorrow's classes
                problems = [str(explain(error))]
            chores.start_if_due(clock.now())
            wake = min(wake, duties.step(scheduler.timetable, clock.now(), blocking=room_timeout is None))
            problems = [*problems, *duties.problems]
            problems = list(dict.fromkeys([*problems, *chores.problems, *filter(None, [training.failure])]))
            if problems != told:
                for problem in (problem for problem in problems if problem not in told):
                    log.warning("%s", problem)
                    tell(problem)
                post_problems(workspace, problems)
                told = problems
            if not clock.wait(wake):
                return


class _Chores:
    """On a thread, so that a shared folder that hangs delays no class."""

    def __init__(self, workspace: Workspace, worker: ThreadPoolExecutor, tell: Callable[[str], None]) -> None:
        self._workspace, self._worker, self._tell = workspace, worker, tell
        self._running: Future[None] | None = None
        self._started = 0.0
        self.problems: list[str] = []

    def start_if_due(self, now: float) -> None:
        if not self._running or (self._running.done() and abs(now - self._started) >= CHORES_EVERY):
            self._running, self._started = self._worker.submit(self._run, date.fromtimestamp(now)), now

    def _run(self, today: date) -> None:
        problems = []
        for chore in (self._workbooks, lambda: self._retention(today)):
            try:
                problems += chore()
            except Exception as error:
                problems.append(str(explain(error)))
        self.problems = problems

    def _workbooks(self) -> list[str]:
        intake = catch_up(self._workspace)
        if intake.corrections:
            self._tell(f"Took in {pluralise(len(intake.corrections), 'edit')} from workbooks.")
        return list(map(str, intake.problems))

    def _retention(self, today: date) -> list[str]:
        for erased in filter(None, (finish_erasures(self._workspace), apply_retention(self._workspace, today))):
            for line in erased.lines():
                self._tell(line)
        return []
