"""Starting, resuming, stopping and cancelling sessions."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.names import tidy
from tui_attend.register.events import Event, Kind, Session
from tui_attend.reports.publishing import Postponed, write_day
from tui_attend.rooms import resolve_camera
from tui_attend.session.channel import NoRunner
from tui_attend.session.client import pause, running, start, status, stop, watch
from tui_attend.session.lifecycle import resumable, seats_of
from tui_attend.session.plan import PAUSED, Plan, RunnerStatus
from tui_attend.text import some_of
from tui_attend.workspace import Workspace

__all__ = ["pause", "resumable", "running", "start", "status", "stop", "watch"]

AnySession = TypeVar("AnySession", bound=RunnerStatus | Session)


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
    room: str | None = None,
) -> Plan:
    """Plan a new session of a class, named in any letter case. The source defaults to the room's camera."""
    name = read_directory(workspace).rosters.class_named(class_name)
    room, source = resolve_camera(workspace, room, source)
    return Plan(name, source, paced, at.timestamp() if at else None, minutes, room=room)


def plan_resume(workspace: Workspace, session: Session, source: str | None = None) -> Plan:
    """Plan to go on with a session that was stopped or interrupted, in the room that it had."""
    _, source = resolve_camera(workspace, session.room, source)
    return Plan(session.class_name, source, resume=session.number, room=session.room)


def find_running(workspace: Workspace, verb: str, class_name: str | None, room: str | None) -> RunnerStatus:
    """Return the one running session that someone means to `verb`."""
    everywhere = running(workspace)
    if found := _matching(everywhere, class_name, room):
        return _only(found, verb)
    if not everywhere:
        raise NoRunner
    which = (f" of {class_name}" if class_name else "") + (f" in {room}" if room else "")
    raise AttendError(f"No session{which} is running.", f"These are: {describe(everywhere)}.")


def find_resumable(workspace: Workspace, class_name: str | None, room: str | None) -> RunnerStatus | Session:
    """Return the one session that someone means to resume: a runner's status if it runs, and so is only paused."""
    live = _matching(running(workspace), class_name, room)
    paused = [each for each in live if each.trouble == PAUSED]
    waiting: list[RunnerStatus | Session] = [*paused, *_matching(resumable(workspace, stopped=True), class_name, room)]
    if not (waiting or live):
        raise AttendError(
            "No session is paused, was stopped in this lesson, or was interrupted in the last three hours.",
            "Start a new one.",
        )
    return _only(waiting, "resume") if waiting else live[0]


def stop_all(workspace: Workspace, remark: Callable[[str], None]) -> Iterator[Path]:
    """Stop every session at once, and yield each workbook. One that fails keeps no other from ending."""
    sessions, failures = running(workspace), []
    with ThreadPoolExecutor(max(len(sessions), 1)) as pool:
        for live, stopping in [(live, pool.submit(stop, workspace, live.room, remark=remark)) for live in sessions]:
            try:
                yield stopping.result()
            except NoRunner:
                continue  # it ended by itself
            except AttendError as error:
                failures.append(f"{describe([live])}: {error}")
    if failures:
        raise AttendError(" ".join(failures))


def describe(sessions: Sequence[RunnerStatus | Session]) -> str:
    """Name sessions by their class and room, as in "Biology in Lab 1, Art in Studio"."""
    return some_of([each.class_name + (each.room and f" in {each.room}") for each in sessions])


def _matching(sessions: Sequence[AnySession], class_name: str | None, room: str | None) -> list[AnySession]:
    def fits(name: str, typed: str | None) -> bool:
        return typed is None or name.casefold() == tidy(typed).casefold()

    return [each for each in sessions if fits(each.class_name, class_name) and fits(each.room, room)]


def _only(sessions: Sequence[AnySession], verb: str) -> AnySession:
    if len(sessions) > 1:
        every = ", or --all" if verb == "stop" else ""
        raise AttendError(
            f"That could mean any of {len(sessions)} sessions: {describe(sessions)}.",
            f"Name the class, as in `tui-attend session {verb} {shlex.quote(sessions[0].class_name)}`, "
            f"or give --room NAME{every}.",
        )
    return sessions[0]
