"""What `serve` does around the lessons: delivery, camera checks, summary workbooks and the nightly backup."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from tui_attend.delivery.sending import deliver
from tui_attend.errors import AttendError, explain
from tui_attend.reports.summaries import refresh_summaries
from tui_attend.service.camera_checks import CameraChecks, next_check
from tui_attend.service.nightly_backups import back_up_nightly
from tui_attend.service.open_sessions import open_sessions
from tui_attend.session import client
from tui_attend.timetable.calendar import Timetable
from tui_attend.workspace import Workspace

EVERY = 60.0
BACKUP_FROM = time(2)
"""A PC that is off at night makes its backup at the first quiet moment after this."""
QUIET_FOR = 900.0
"""No backup begins this soon before a lesson opens."""
BACKUP_RETRY = 3600.0


@dataclass
class _Duty:
    run: Callable[[Timetable, float], float]
    """Does the work, and returns the time at which it next has any."""
    job: Future[float] | None = None
    started: float = -math.inf
    wake: float = math.inf
    problem: str = ""


class Duties:
    """Each has a thread, so that a share or a mail server that hangs delays neither a lesson nor another duty."""

    def __init__(self, workspace: Workspace, tell: Callable[[str], None]) -> None:
        self._workspace, self._tell = workspace, tell
        self._cameras = CameraChecks(workspace)
        self._backup_tried = -math.inf
        self._duties = [_Duty(self._back_up), _Duty(self._write_summaries), _Duty(self._deliver)]
        self._workers = ThreadPoolExecutor(len(self._duties), "duty")

    @property
    def problems(self) -> list[str]:
        return [duty.problem for duty in self._duties if duty.problem]

    def step(self, timetable: Timetable, now: float, *, blocking: bool) -> float:
        """Start what is due, and return the time at which something next is."""
        for duty in self._duties:
            if not duty.job and (abs(now - duty.started) >= EVERY or duty.wake <= now):
                duty.job, duty.started, duty.wake = self._workers.submit(duty.run, timetable, now), now, math.inf
            if duty.job and wait([duty.job], None if blocking else 0).done:
                job, duty.job = duty.job, None
                try:
                    duty.wake, duty.problem = job.result(), ""
                except Exception as error:
                    duty.problem = str(explain(error))
        return min((duty.wake for duty in self._duties if duty.wake > now), default=math.inf)

    def close(self) -> None:
        self._workers.shutdown()

    def _deliver(self, timetable: Timetable, now: float) -> float:
        cameras, wake = {}, math.inf
        if self._workspace.settings().alerts_are_on:
            in_use = [live.room for live in client.running(self._workspace)]
            cameras, wake = self._cameras.run_due(timetable, now, in_use), next_check(timetable, now)
        result = deliver(self._workspace, now, cameras=cameras)
        if result.sent:
            self._tell(str(result))
        return min(wake, result.next_due)

    def _write_summaries(self, timetable: Timetable, now: float) -> float:
        open_sessions(self._workspace)  # fills its cache, so that `status` has little to catch up on
        refresh_summaries(self._workspace, date.fromtimestamp(now))
        return math.inf

    def _back_up(self, timetable: Timetable, now: float) -> float:
        today = date.fromtimestamp(now)
        if now < (tonight := datetime.combine(today, BACKUP_FROM).timestamp()):
            return tonight
        slots = timetable.slots(today, today)
        is_quiet = not any(slot.opens - QUIET_FOR <= now < slot.closes for slot in slots)
        if is_quiet and abs(now - self._backup_tried) >= BACKUP_RETRY and not client.running(self._workspace):
            self._backup_tried = now
            try:
                if made := back_up_nightly(self._workspace, today):
                    self._tell(f"Backed up to {made.path}.")
            except (AttendError, OSError) as error:  # it is on the to-do list, and the admin is told
                self._tell(f"The backup failed. {explain(error)}")
        return datetime.combine(today + timedelta(1), BACKUP_FROM).timestamp()
