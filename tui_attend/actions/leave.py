"""Planned leave: excusing students ahead of time, listing it, and taking it back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from itertools import groupby

from tui_attend.actions.corrections import LONGEST_REASON
from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.register.events import Session, current_user
from tui_attend.register.leave import Leave
from tui_attend.reports.publishing import catch_up
from tui_attend.text import some_of
from tui_attend.timetable.spelling import parse_times
from tui_attend.workspace import Workspace

LONGEST_LEAVE = timedelta(366)
"""Anything longer is more likely a slip in the year."""


@dataclass(frozen=True)
class Grant:
    """Leave that was given to one or more students at once."""

    leaves: list[Leave]
    students: list[Student]

    @property
    def first(self) -> Leave:
        """Stands for all: they differ only in the student."""
        return self.leaves[0]

    @property
    def who(self) -> str:
        return some_of([student.name for student in self.students], 3)

    @property
    def when(self) -> str:
        return self.first.when + (f", {self.first.class_name} only" if self.first.class_name else "")

    def __str__(self) -> str:
        return f"{self.who}, {self.when}" + (f": {self.first.reason}" if self.first.reason else "")


def grant_leave(
    workspace: Workspace,
    people: Sequence[str],
    first: date,
    last: date | None = None,
    reason: str = "",
    *,
    whole_class: str = "",
    only: str = "",
    times: str = "",
) -> tuple[Grant, list[Session]]:
    """Excuse `people`, and everyone in `whole_class`, from every lesson on those days, past or to come.

    `only` names the one class whose lessons are meant, and `times`, such as 10:00-12:30, the part of one day.
    Also returns the sessions already held that it covers. Granting the same leave again changes nothing.
    """
    directory = read_directory(workspace)
    students = [*directory.find(people), *(directory.rosters.students(whole_class) if whole_class else ())]
    if not (students := list(dict.fromkeys(students))):
        raise AttendError("The leave is for nobody.", "Name students by ID, or a class that has some.")
    if len(reason) > LONGEST_REASON:
        raise AttendError("The reason is too long.", f"Keep it under {LONGEST_REASON} characters.")
    starts, ends = _span(first, last or first, times)
    class_name = directory.rosters.class_named(only) if only else None
    author, now = current_user(), time.time()
    with workspace.register() as register, register.transaction():
        terms = (starts, ends, reason, class_name)
        same = {
            old.person: old for old in register.leave() if (old.starts, old.ends, old.reason, old.class_name) == terms
        }
        leaves = [
            same.get(student.id)
            or register.grant_leave(Leave(student.id, starts, ends, reason, author, now, class_name))
            for student in students
        ]
        held = {session for leave in leaves for session in register.sessions_covered(leave)}
    return Grant(leaves, students), _publish(workspace, held)


def list_leave(workspace: Workspace, *, past: bool = False) -> list[Grant]:
    """By its start. Without `past`, only what is not over."""
    everyone = read_directory(workspace).everyone
    with workspace.register() as register:
        leaves = register.leave(0 if past else time.time())
    together = (list(group) for _, group in groupby(leaves, lambda leave: (leave.granted, leave.author)))
    grants = [Grant(group, [everyone[leave.person] for leave in group]) for group in together]
    return sorted(grants, key=lambda grant: grant.first.starts)


def cancel_leave(workspace: Workspace, number: int) -> tuple[Grant, list[Session]]:
    """Take back the grant with this number, for all its students. Their marks are again what they were without it."""
    grant = next((each for each in list_leave(workspace, past=True) if each.first.number == number), None)
    if not grant:
        raise AttendError(f"There is no leave {number}.", "`tui-attend leave list --all` shows the numbers.")
    with workspace.register() as register, register.transaction():
        for leave in grant.leaves:
            register.cancel_leave(leave, current_user())
        held = {session for leave in grant.leaves for session in register.sessions_covered(leave)}
    return grant, _publish(workspace, held)


def _span(first: date, last: date, times: str) -> tuple[float, float]:
    if not timedelta() <= last - first <= LONGEST_LEAVE or not 1970 < first.year < date.max.year:
        raise AttendError(f"Leave cannot run from {first} to {last}.", "Give the first day first, and a year at most.")
    if times and last != first:
        raise AttendError("Times go with a single day.", "Add the whole days and the part of a day separately.")
    if times:
        starts, ends = (datetime.combine(first, moment) for moment in parse_times(times))
    else:
        starts, ends = (datetime.combine(day, time_of_day()) for day in (first, last + timedelta(1)))
    return starts.timestamp(), ends.timestamp()


def _publish(workspace: Workspace, sessions: set[Session]) -> list[Session]:
    for class_name in {session.class_name for session in sessions}:
        catch_up(workspace, class_name)
    return sorted(sessions, key=lambda session: session.starts)
