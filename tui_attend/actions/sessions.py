"""Starting, resuming, stopping and cancelling sessions."""

import time
from contextlib import suppress

from tui_attend.people.directory import read_directory
from tui_attend.register.events import Event, Kind, Session
from tui_attend.reports.publishing import Postponed, write_day
from tui_attend.session.lifecycle import seats_of
from tui_attend.workspace import Workspace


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
