"""Attendance over a term for the whole school, or for one tutor group."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from tui_attend.errors import AttendError
from tui_attend.register.records import PersonRecord
from tui_attend.reports.attendance import Tally, mark_of, marks_between, marks_of
from tui_attend.text import find_caseless, folded, natural_order, some_of
from tui_attend.workspace import Workspace


@dataclass(frozen=True)
class StudentTotal:
    person: PersonRecord
    tally: Tally


@dataclass(frozen=True)
class SchoolTotals:
    group: str
    """The tutor group. Empty for the whole school."""
    first: date
    last: date
    """The days of the first and the last mark."""
    students: tuple[StudentTotal, ...]
    """By tutor group and name."""
    by_group: dict[str, Tally]
    by_class: dict[str, Tally]
    total: Tally

    @property
    def title(self) -> str:
        return f"Tutor group {self.group}" if self.group else "Whole school"


def tutor_groups(workspace: Workspace) -> list[str]:
    with workspace.register() as register:
        return sorted({each.tutor_group for each in register.person_records().values()} - {""}, key=natural_order)


def read_school_totals(workspace: Workspace, first: date, last: date, group: str = "") -> SchoolTotals:
    """Total everyone's marks, or those of the tutor group as it is now. Raises AttendError if there are none."""
    group = group and _group_named(workspace, group)
    by_student, by_class, days = defaultdict(list), defaultdict(list), set()
    with workspace.register() as register, register.snapshot():
        people = {id: each for id, each in register.person_records().items() if group in ("", each.tutor_group)}
        theirs = (mark for person in people for mark in marks_of(register, person, first, last))
        for session, line in theirs if group else marks_between(register, first, last):
            by_student[line.id].append(letter := mark_of(line))
            by_class[session.class_name].append(letter)
            days.add(session.day)
    if not days:
        raise AttendError(
            f"{group or 'The school'} has no mark on those days.", "Choose other days, or hold a session."
        )
    marked = [people[id] for id in by_student]
    marked.sort(key=lambda each: (natural_order(each.tutor_group), folded(each.name), each.id))
    by_group = defaultdict[str, list[str]](list)
    for each in marked:
        by_group[each.tutor_group] += by_student[each.id]
    return SchoolTotals(
        group,
        min(days),
        max(days),
        tuple(StudentTotal(each, Tally.of(by_student[each.id])) for each in marked),
        {name: Tally.of(letters) for name, letters in by_group.items()},
        {name: Tally.of(by_class[name]) for name in sorted(by_class, key=natural_order)},
        Tally.of(map("".join, by_class.values())),
    )


def _group_named(workspace: Workspace, typed: str) -> str:
    if group := find_caseless(typed.strip(), groups := tutor_groups(workspace)):
        return group
    remedy = f"The groups are {some_of(groups, 20)}." if groups else "Import a roster that has a tutor group column."
    raise AttendError(f"There is no tutor group called {typed}.", remedy)
