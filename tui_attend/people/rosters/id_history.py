"""Every ID and class that there has ever been, loaded for a change to the rosters."""

import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import count

from tui_attend.people.folders import find_folders
from tui_attend.people.names import Student, folder_name
from tui_attend.people.photos import undo_copies
from tui_attend.people.rosters.folder import archived_rosters
from tui_attend.people.rosters.rows import RosterRow, Teacher
from tui_attend.people.same_name import name_key, plainly_one_name
from tui_attend.register.records import DETAILS_SAVED, ClassRecord, PersonRecord
from tui_attend.register.store import Register
from tui_attend.text import find_caseless
from tui_attend.workspace import Workspace

GENERATED_ID = re.compile(r"P\d{4,}")
"""The letter keeps a spreadsheet from taking one for a number."""


@dataclass(frozen=True)
class Scope:
    """The classes that a file replaces, among whose people its rows are looked for."""

    classes: Collection[str]
    members: Mapping[str, bool]
    """Whether each past or present member is still listed."""
    classes_of: Mapping[str, set[str]] = field(default_factory=dict)
    """Each listed member's classes, which tell namesakes apart in a file of several."""


class IdHistory:
    """The register's people and classes, held in memory. Each change is saved at once."""

    def __init__(self, workspace: Workspace, register: Register) -> None:
        self._workspace, self.register = workspace, register
        self.people, self.classes = register.person_records(), register.class_records()

    def is_named(self, person: str, name: str) -> bool:
        """Whether `name` is plainly this person's, or one that they have had."""
        record = self.people[person]
        return any(plainly_one_name(known, name) for known in (record.name, *record.former_names))

    def members(self, class_name: str) -> dict[str, bool]:
        """Whether each past or present member is still listed. Empty for a new class, even with an archived name."""
        known = class_name in self.classes and not self.is_archived(class_name)
        return self.classes[class_name].members if known else {}

    def scope(self, class_name: str) -> Scope:
        return Scope([class_name], self.members(class_name))

    def is_archived(self, class_name: str) -> bool:
        has_roster = class_name in self.classes and self.classes[class_name].roster
        return not has_roster and bool(find_caseless(class_name, archived_rosters(self._workspace)))

    def classes_by_person(self, apart_from: Collection[str] = ()) -> dict[str, str]:
        """Map each current student's ID to one of their classes."""
        active = (record for name, record in self.classes.items() if record.roster and name not in apart_from)
        return {person: record.name for record in active for person in record.listed}

    def has_history(self, person: str) -> bool:
        """Whether an ID has attendance, consent or photos, which would pass to its next owner."""
        return (
            self.register.has_history(person)
            or person in self._folder_owners
            or any(undo_copies(self._workspace, person).glob("*"))
            or any(c.members.get(person) and self.is_archived(name) for name, c in self.classes.items())
        )

    @cached_property
    def _folder_owners(self) -> set[str]:
        return set(find_folders(self._workspace.faces, self._students().values()).by_person)

    def unused_ids(self, taken: Collection[str] = ()) -> Iterator[str]:
        used = {known.upper() for known in (*self.people, *taken, *self.register.labels())}
        used |= {re.split(r"[\W_]", folder.name)[0].upper() for folder in self._workspace.faces.glob("*")}
        return (new for number in count(1) if (new := f"P{number:04}") not in used)

    def enter_people(self, students: Sequence[Student], same_people: Collection[str] = ()) -> None:
        """Add or rename them. An ID under a wholly different name passes to a new person, unless in `same_people`."""
        changed: list[PersonRecord] = []
        for student in students:
            old = self.people.get(student.id)
            if old and old.name == student.name:
                continue
            if old and (student.id in same_people or self.is_named(student.id, student.name)):
                former = tuple(name for name in (*old.former_names, old.name) if name != student.name)
                changed.append(replace(old, name=student.name, former_names=former))
                continue
            changed.append(PersonRecord(student.id, student.name))
            for record in [each for each in self.classes.values() if student.id in each.members] if old else ():
                self.save_class(replace(record, members={p: m for p, m in record.members.items() if p != student.id}))
        self._rename_folders_to_ids(changed)
        self._save_people(changed)

    def enter_details(self, rows: Mapping[str, RosterRow]) -> None:
        """Keep the tutor group and address on each person's row. An empty cell leaves what is known."""
        pairs = ((self.people[person], row) for person, row in rows.items())
        new = (replace(p, tutor_group=r.tutor_group or p.tutor_group, email=r.email or p.email) for p, r in pairs)
        if changed := [record for record in new if record != self.people[record.id]]:
            self._save_people(changed)
            self.register.set_fact(DETAILS_SAVED, time.time())

    def set_teacher(self, class_name: str, teacher: Teacher) -> None:
        self.save_class(replace(self.classes[class_name], teacher=teacher.name, email=teacher.email))
        self.register.set_fact(DETAILS_SAVED, time.time())

    def enter_teacher(self, class_name: str, teacher: Teacher) -> None:
        """Keep the teacher that a file names. What the admin has set since holds until a file names another."""
        record = self.classes[class_name]
        fact = f"imported teacher of {record.identity}"
        if any(teacher) and self.register.fact(fact) != list(teacher):
            email = teacher.email or (record.email if record.teacher in ("", teacher.name) else "")
            with self.register.transaction():
                self.set_teacher(class_name, Teacher(teacher.name, email))
                self.register.set_fact(fact, teacher)

    def enter_class(self, class_name: str, students: Sequence[Student], roster: str) -> None:
        record = self.classes.get(class_name) or ClassRecord(class_name)
        listed = {student.id: True for student in students}
        former = {person: False for person in record.members if person not in listed}
        self.save_class(replace(record, roster=roster, members=listed | former))

    def save_class(self, record: ClassRecord) -> None:
        self.register.save_class(record)
        self.classes[record.name] = record

    def note_leavers(self) -> None:
        current = self.classes_by_person()
        self._save_people(
            [
                replace(record, left_on=None if id in current else date.today())
                for id, record in self.people.items()
                if (id in current) == bool(record.left_on)
            ]
        )

    def _save_people(self, records: Sequence[PersonRecord]) -> None:
        if records:
            self.register.save_people(records)
            self.people |= {record.id: record for record in records}
            vars(self).pop("_folder_owners", None)

    def _students(self) -> dict[str, Student]:
        return {id: Student(id, record.name) for id, record in self.people.items()}

    def _rename_folders_to_ids(self, changed: Sequence[PersonRecord]) -> None:
        """Put the ID on any face folder that a new name, or a new namesake, would part from its owner."""
        faces, before = self._workspace.faces, self._students() if changed else {}
        keys = {name_key(student.name) for student in before.values()}
        if not any(record.id in before or name_key(record.name) in keys for record in changed):
            return
        after = find_folders(faces, (before | {r.id: Student(r.id, r.name) for r in changed}).values()).owners
        for folder, person in find_folders(faces, before.values()).owners.items():
            if after.get(folder) != person:
                names = (folder_name(person) + (f" photos {n}" if n > 1 else "") for n in count(1))
                (faces / folder).rename(next(path for name in names if not (path := faces / name).exists()))
