"""One day across all classes: who is in, who is not, and which registers cannot be relied on."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property

from tui_attend.register.events import Status
from tui_attend.register.roll import Roll, State
from tui_attend.reports.attendance import Mark
from tui_attend.text import folded, format_time, natural_order
from tui_attend.workspace import Workspace

ARRIVALS_ONLY = "The camera sees arrivals only: someone who was seen may have left since."
NOT_CONFIRMED = "With ?, an absence is not confirmed, and counts against nobody."


class Whereabouts(StrEnum):
    """What a student's marks of one day add up to, the most urgent first. With ?, no absence is confirmed."""

    MISSED_LATER = "seen, then absent"
    NOT_IN = "not in"
    MAYBE_MISSED_LATER = "seen, then absent?"
    MAYBE_NOT_IN = "not in?"
    LEFT_EARLY = "left early"
    EXCUSED = "excused"
    UNKNOWN = "no mark"
    CAME_LATER = "came later"
    IN = "in"


@dataclass(frozen=True)
class StudentDay:
    id: str
    name: str
    tutor_group: str
    marks: tuple[Mark, ...]
    """In order of time. Empty if they have had no lesson."""

    @cached_property
    def last_seen(self) -> Mark | None:
        return next((mark for mark in reversed(self.marks) if mark.line.attended), None)

    @cached_property
    def whereabouts(self) -> Whereabouts:
        absences = [mark for mark in self.marks if mark.line.status is Status.ABSENT]
        attended = [mark for mark in self.marks if mark.line.attended]
        if not attended:
            if absences:
                return Whereabouts.NOT_IN if _any_confirmed(absences) else Whereabouts.MAYBE_NOT_IN
            is_excused = any(mark.line.status is Status.EXCUSED for mark in self.marks)
            return Whereabouts.EXCUSED if is_excused else Whereabouts.UNKNOWN
        if attended[-1].line.left is not None:
            return Whereabouts.LEFT_EARLY
        if later := [mark for mark in absences if mark.session.starts > attended[0].session.starts]:
            return Whereabouts.MISSED_LATER if _any_confirmed(later) else Whereabouts.MAYBE_MISSED_LATER
        return Whereabouts.CAME_LATER if _any_confirmed(absences) else Whereabouts.IN

    @property
    def story(self) -> str:
        """Their lessons in words, such as “09:00 Art present; 10:00 Maths absent?”."""
        return "; ".join(f"{format_time(m.session.starts)} {m.session.class_name} {m.line.outcome}" for m in self.marks)

    @property
    def missed(self) -> str:
        """The lessons from which they were absent or excused, with ? after any that is not confirmed."""
        away = (mark for mark in self.marks if mark.line.status in (Status.ABSENT, Status.EXCUSED))
        return "; ".join(f"{format_time(s.starts)} {s.class_name}{'?' * (not line.confirmed)}" for s, line in away)

    @property
    def sighting(self) -> str:
        """When and where they were last seen, or else nothing."""
        if not (mark := self.last_seen):
            return ""
        session, left = mark.session, mark.line.left
        where = f"{format_time(mark.line.arrived or session.starts)} {session.class_name}"
        return ", ".join(filter(None, (where, session.room, f"left at {format_time(left)}" if left else "")))


@dataclass(frozen=True)
class SchoolDay:
    day: date
    rolls: tuple[Roll, ...]
    """In order of their start, without those that were cancelled."""
    students: tuple[StudentDay, ...]
    """Everyone on a roll or in a class, by tutor group and name. This is the list for a fire drill."""
    teachers: dict[str, str]
    """By class."""

    @cached_property
    def to_follow_up(self) -> list[StudentDay]:
        """Those who had a lesson and are not simply in, the most urgent first."""
        found = (each for each in self.students if each.marks and each.whereabouts is not Whereabouts.IN)
        return sorted(found, key=lambda student: list(Whereabouts).index(student.whereabouts))

    @property
    def open_registers(self) -> list[Roll]:
        return [roll for roll in self.rolls if roll.outstanding]

    def teacher_of(self, roll: Roll) -> str:
        return f"{roll.covered_by} (cover)" if roll.covered_by else self.teachers.get(roll.session.class_name, "")

    def totals(self) -> str:
        counts = Counter(student.whereabouts for student in self.students if student.marks)
        return " · ".join(f"{counts[each]} {each}" for each in Whereabouts if counts[each])


def read_school_day(workspace: Workspace, day: date) -> SchoolDay:
    with workspace.register() as register, register.snapshot():
        rolls = [register.roll(session) for session in register.sessions_on(day)]
        people, classes = register.person_records(), register.class_records()
    rolls = [roll for roll in rolls if roll.state is not State.CANCELLED]
    marks = defaultdict[str, list[Mark]](list)
    for roll in rolls:
        for line in roll.lines:
            marks[line.id].append(Mark(roll.session, line))
    # Someone whose first lesson is still to come may be in the building too.
    current = {person for record in classes.values() if record.roster for person in record.listed}
    students = [
        StudentDay(person, people[person].name, people[person].tutor_group, tuple(marks[person]))
        for person in marks.keys() | current
    ]
    order = {group: natural_order(group) for group in {student.tutor_group for student in students}}
    students.sort(key=lambda each: (order[each.tutor_group], each.tutor_group, folded(each.name), each.id))
    return SchoolDay(day, tuple(rolls), tuple(students), {name: each.teacher for name, each in classes.items()})


def _any_confirmed(absences: list[Mark]) -> bool:
    return any(mark.line.confirmed for mark in absences)
