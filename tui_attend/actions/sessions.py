"""Starting, resuming, stopping and cancelling sessions."""

import time
from contextlib import suppress
from datetime import datetime

from tui_attend.people.directory import read_directory
from tui_attend.register.events import Event, Kind, Session
from tui_attend.reports.publishing import Postponed, write_day
from tui_attend.session.client import pause, start, status, stop, watch
from tui_attend.session.lifecycle import resumable, seats_of
from tui_attend.session.plan import Plan
from tui_attend.workspace import Workspace

__all__ = [
    "begin_roll_call",
    "pause",
    "plan_resume",
    "plan_session",
    "start",
    "status",
    "stop",
    "watch",
]


def begin_roll_call(workspace: Workspace, class_name: str, at: float | None = None) -> Session:
    """A session with no camera: everyone is unmarked until called."""
    rosters, at = read_directory(workspace).rosters, time.time() if at is None else at
    name = rosters.class_named(class_name)
    with workspace.register() as register, register.transaction():
        session = register.begin(name, seats_of(name, rosters.students(name)), starts=at, late_after=0)
        register.append(session.number, Event(Kind.ENDED, at))
    with suppress(Postponed):
        write_day(workspace, name, session.day)
    return session


def plan_session(
    workspace: Workspace,
    class_name: str,
    source: str | None = None,
    at: datetime | None = None,
    minutes: float | None = None,
    *,
    paced: bool = True,
) -> Plan:
    """Plan a new session of a class, named in any letter case. The source defaults to the setting."""
    name = read_directory(workspace).rosters.class_named(class_name)
    source = workspace.settings().source if source is None else source
    return Plan(name, source, paced, at.timestamp() if at else None, minutes)


def plan_resume(workspace: Workspace, source: str | None = None, *, stopped: bool = False) -> tuple[Session, Plan]:
    """Find the session that was interrupted or, with `stopped`, stopped in this lesson, and plan to go on with it."""
    last = resumable(workspace, stopped=stopped)
    return last, Plan(last.class_name, source or workspace.settings().source, resume=last.number)
