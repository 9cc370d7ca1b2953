"""One student's marks in all their classes, with their rates, lateness and runs of absence."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tui_attend.register.events import Status
from tui_attend.register.records import PersonRecord
from tui_attend.reports.attendance import Mark, Tally, mark_of, marks_of
from tui_attend.text import natural_order, pluralise
from tui_attend.workspace import Workspace

SHORTEST_RUN = 2
"""Lessons. One absence is no run."""


@dataclass(frozen=True)
class AbsenceRun:
    """Confirmed absences with no attendance between them, in any class."""

    marks: tuple[Mark, ...]
    is_current: bool
    """They have not been seen since."""

    def __str__(self) -> str:
        days = sorted({mark.session.day for mark in self.marks})
        when = f"{len(days)} days, {days[0]} to {days[-1]}" if days[1:] else str(days[0])
        return f"{len(self.marks)} lessons on {when}" + ", not seen since" * self.is_current


@dataclass(frozen=True)
class StudentReport:
    person: PersonRecord
    marks: tuple[Mark, ...]
    """In order of time, without cancelled sessions."""

    @cached_property
    def total(self) -> Tally:
        return Tally.of(mark_of(mark.line) for mark in self.marks)

    @cached_property
    def by_class(self) -> dict[str, Tally]:
        letters = defaultdict(list)
        for mark in self.marks:
            letters[mark.session.class_name].append(mark_of(mark.line))
        return {name: Tally.of(letters[name]) for name in sorted(letters, key=natural_order)}

    @cached_property
    def runs(self) -> list[AbsenceRun]:
        """The latest first. A mark that counts for nothing neither lengthens a run nor ends it."""
        counted = (m for m in self.marks if m.line.attended or (m.line.status is Status.ABSENT and m.line.confirmed))
        spells = [tuple(marks) for _, marks in groupby(counted, lambda mark: mark.line.attended)]
        return [
            AbsenceRun(marks, is_current=marks is spells[-1])
            for marks in reversed(spells)
            if not marks[0].line.attended and len(marks) >= SHORTEST_RUN
        ]

    @property
    def lateness(self) -> str:
        """How often they came late, and how often they left early, as a sentence."""
        told = f"Late {pluralise(self.total.late, 'time')}" if self.total.late else "Never late"
        if minutes := [mark.minutes_late for mark in self.marks if mark.minutes_late is not None]:
            told += f", by {sum(minutes) / len(minutes):.0f} min on average"
        if left := sum(mark.line.left is not None for mark in self.marks):
            told += f"; left early {pluralise(left, 'time')}"
        return f"{told}."


def read_student(workspace: Workspace, person: PersonRecord) -> StudentReport:
    with workspace.register() as register, register.snapshot():
        return StudentReport(person, tuple(marks_of(register, person.id)))
