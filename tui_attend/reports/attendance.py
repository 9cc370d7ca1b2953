"""Attendance over many sessions: who was there, and how often."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import date, timedelta
from typing import NamedTuple

from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.register.events import Session, Status
from tui_attend.register.roll import Line, Roll, State
from tui_attend.register.store import Register
from tui_attend.workspace import Workspace

UNCONFIRMED = "A?"
"""The mark of an absence that may be a miss. Any other mark is its status's initial."""
INITIALS = {status: status[0].upper() for status in Status}


def mark_of(line: Line) -> str:
    return INITIALS[line.status] if line.confirmed else UNCONFIRMED


class Mark(NamedTuple):
    """One student in one session."""

    session: Session
    line: Line

    @property
    def minutes_late(self) -> float | None:
        """From the bell to their arrival. None unless they were late, at a known time."""
        arrived = self.line.arrived
        return max(arrived - self.session.starts, 0) / 60 if arrived and self.line.status is Status.LATE else None


@dataclass(frozen=True, slots=True)
class Tally:
    present: int = 0
    late: int = 0
    absent: int = 0
    excused: int = 0
    unmarked: int = 0
    unconfirmed: int = 0
    """How many of the absences may be misses."""

    @classmethod
    def of(cls, marks: Iterable[str]) -> "Tally":
        return cls(*map("".join(marks).count, "PLAEU?"))

    @property
    def attended(self) -> int:
        return self.present + self.late

    @property
    def missed(self) -> int:
        """The confirmed absences."""
        return self.absent - self.unconfirmed

    @property
    def counted(self) -> int:
        """Excused and unmarked sessions, and absences that are not confirmed, count neither for nor against anyone."""
        return self.attended + self.missed

    @property
    def rate(self) -> float | None:
        """A share of 1, or None while nothing counts."""
        return self.attended / self.counted if self.counted else None

    @property
    def rank(self) -> float:
        """Sorts the lowest rate first, and no rate last."""
        return 2 if self.rate is None else self.rate

    def is_below(self, percent: float) -> bool:
        return 100 * self.attended < percent * self.counted

    def __str__(self) -> str:
        rate = "no rate yet" if self.rate is None else f"{self.rate:.0%} ({self.attended} of {self.counted})"
        caveats = [(self.unmarked, "unmarked"), (self.unconfirmed, "not confirmed")]
        return ", ".join([rate, *(f"{number} {what}" for number, what in caveats if number)])


@dataclass(frozen=True)
class StudentRecord:
    id: str
    name: str
    lines: tuple[Line | None, ...]
    """One for each session. None if they were not on its roll, or if it was cancelled."""
    tally: Tally
    left: bool


@dataclass(frozen=True)
class Attendance:
    class_name: str
    rolls: tuple[Roll, ...]
    students: tuple[StudentRecord, ...]
    """Everyone who was on a roll: in the roster's order, and then those who have left."""
    by_session: tuple[Tally, ...]
    total: Tally

    def by_week(self) -> dict[date, Tally]:
        """By its Monday, each week that had a session."""
        weeks = defaultdict(list)
        for roll, tally in zip(self.rolls, self.by_session, strict=True):
            weeks[roll.session.day - timedelta(roll.session.day.weekday())].append(astuple(tally))
        return {monday: Tally(*map(sum, zip(*tallies, strict=True))) for monday, tallies in weeks.items()}

    def below(self, percent: float) -> list[StudentRecord]:
        """The students whose attendance is under `percent`, the lowest first."""
        return sorted((s for s in self.students if s.tally.is_below(percent)), key=lambda s: s.tally.rate or 0)


def class_attendance(
    workspace: Workspace, class_name: str, first: date = date.min, last: date = date.max
) -> Attendance:
    """Total a class's attendance by student and by session. Empty if the class had no session."""
    return attendance_of(workspace, class_name, _rolls(workspace, class_name, first, last))


def held_rolls(workspace: Workspace, class_name: str, first: date, last: date) -> list[Roll]:
    """The class's rolls between two days, for a report. Raises AttendError if there are none."""
    if rolls := _rolls(workspace, class_name, first, last):
        return rolls
    span = (f" from {first}" if first > date.min else "") + (f" to {last}" if last < date.max else "")
    raise AttendError(
        f"{class_name} had no session{f' on {first}' if first == last else span}.",
        "`tui-attend session list CLASS` shows its days.",
    )


def _rolls(workspace: Workspace, class_name: str, first: date, last: date) -> list[Roll]:
    with workspace.register() as register:
        return [register.roll(session) for session in register.sessions(class_name, first, last)]


def attendance_of(workspace: Workspace, class_name: str, rolls: Sequence[Roll]) -> Attendance:
    roster = {student.id: student.name for student in read_directory(workspace).rosters.classes.get(class_name, ())}
    columns = [{line.id: line for line in _counting(roll)} for roll in rolls]
    seated = {person: line.name for column in columns for person, line in column.items()}
    names = {person: name for person, name in roster.items() if person in seated}
    names |= {person: name for person, name in seated.items() if person not in roster}
    students = []
    for person, name in names.items():
        lines = tuple(column.get(person) for column in columns)
        tally = Tally.of(mark_of(line) for line in lines if line)
        students.append(StudentRecord(person, name, lines, tally, left=bool(roster) and person not in roster))
    marks = ["".join(map(mark_of, column.values())) for column in columns]
    return Attendance(class_name, tuple(rolls), tuple(students), tuple(map(Tally.of, marks)), Tally.of(marks))


def attendance_so_far(workspace: Workspace) -> dict[str, Tally]:
    """Total each student's attendance over all their classes, by ID."""
    marks = defaultdict(list)
    with workspace.register() as register:
        for _, line in marks_between(register, date.min, date.max):
            marks[line.id].append(mark_of(line))
    return {person: Tally.of(theirs) for person, theirs in marks.items()}


def marks_between(register: Register, first: date, last: date) -> Iterator[Mark]:
    """Everyone's marks in all classes."""
    for name in register.class_names():
        for session in register.sessions(name, first, last):
            yield from (Mark(session, line) for line in _counting(register.roll(session)))


def marks_of(register: Register, person: str, first: date = date.min, last: date = date.max) -> Iterator[Mark]:
    """One student's marks in all classes, in order of time."""
    for session in register.sessions_of(person):
        if first <= session.day <= last and (line := register.line(session, person)):
            yield Mark(session, line)


def _counting(roll: Roll) -> tuple[Line, ...]:
    return () if roll.state is State.CANCELLED else roll.lines
