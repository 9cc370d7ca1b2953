"""Classes, their members, and who is who."""

import json
from collections.abc import Iterable, Mapping
from datetime import date

from tui_attend.register.records import ClassRecord, PersonRecord, new_identity
from tui_attend.register.tables.database import Database


class PeopleTables(Database):
    def class_names(self) -> list[str]:
        """Every class that has had a session."""
        rows = self._db.execute("SELECT name FROM classes WHERE number IN (SELECT class FROM sessions) ORDER BY name")
        return [name for (name,) in rows]

    def rename_class(self, old: str, new: str) -> None:
        """A deleted class that never had a session gives up its name."""
        unused = "SELECT number FROM classes WHERE name = ? AND number NOT IN (SELECT class FROM sessions)"
        with self.transaction():
            self._db.execute(f"DELETE FROM members WHERE class IN ({unused})", (new,))
            self._db.execute(f"DELETE FROM classes WHERE number IN ({unused})", (new,))
            self._db.execute("UPDATE classes SET name = ? WHERE name = ?", (new, old))

    def roster_versions(self) -> dict[str, str]:
        """Each class's `ClassRecord.roster`, without the cost of its members."""
        return dict(self._db.execute("SELECT name, roster FROM classes"))

    def class_records(self) -> dict[str, ClassRecord]:
        rows = self._db.execute("SELECT number, name, identity, roster, teacher, email FROM classes ORDER BY name")
        classes = {
            number: ClassRecord(name, identity, roster, {}, teacher, email)
            for number, name, identity, roster, teacher, email in rows
        }
        for number, person, listed in self._db.execute("SELECT class, person, listed FROM members ORDER BY rowid"):
            classes[number].members[person] = bool(listed)
        return {record.name: record for record in classes.values()}

    def save_class(self, record: ClassRecord) -> None:
        with self.transaction():
            number = self._class_number(record.name)
            self._db.execute(
                "UPDATE classes SET identity = ?, roster = ?, teacher = ?, email = ? WHERE number = ?",
                (record.identity, record.roster, record.teacher, record.email, number),
            )
            self._db.execute("DELETE FROM members WHERE class = ?", (number,))
            self._db.executemany("INSERT INTO members VALUES (?, ?, ?)", [(number, *m) for m in record.members.items()])

    def _class_number(self, name: str) -> int:
        self._db.execute("INSERT OR IGNORE INTO classes (name, identity) VALUES (?, ?)", (name, new_identity()))
        return int(self._db.execute("SELECT number FROM classes WHERE name = ?", (name,)).fetchone()[0])

    def person_records(self) -> dict[str, PersonRecord]:
        """Everyone who was ever on a roster."""
        rows = self._db.execute(
            "SELECT id, name, identity, former_names, left_on, tutor_group, email FROM students ORDER BY rowid"
        )
        return {
            id: PersonRecord(
                id,
                name,
                identity,
                () if had == "[]" else tuple(json.loads(had)),
                left and date.fromisoformat(left),
                *more,
            )
            for id, name, identity, had, left, *more in rows
        }

    def save_people(self, records: Iterable[PersonRecord]) -> None:
        rows = [
            (r.id, r.identity, r.name, json.dumps(r.former_names), r.left_on and str(r.left_on), r.tutor_group, r.email)
            for r in records
        ]
        with self.transaction():
            self._db.executemany(
                "INSERT INTO students (id, identity, name, former_names, left_on, tutor_group, email)"
                " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (id) DO UPDATE"
                " SET identity = ?2, name = ?3, former_names = ?4, left_on = ?5, tutor_group = ?6, email = ?7",
                rows,
            )

    def has_history(self, person: str) -> bool:
        """Whether they were ever on a roll, or have a consent, an opt-out or leave."""
        tests = (f"EXISTS (SELECT 1 FROM {table} WHERE person = ?1)" for table in ("seats", "consents", "leave"))
        return bool(self._db.execute(f"SELECT {' OR '.join(tests)}", (person,)).fetchone()[0])

    def labels(self) -> dict[str, int]:
        """Everyone's numeric label, by their ID."""
        return dict(self._db.execute("SELECT id, label FROM people"))

    def assign_labels(self, people: Iterable[str]) -> None:
        """Give a label to each of `people` who has none. Labels are never reused."""
        known = self.labels()
        if new := [(person,) for person in people if person not in known]:
            with self.transaction():
                self._db.executemany("INSERT OR IGNORE INTO people (id) VALUES (?)", new)

    def adopt_labels(self, labels: Mapping[str, int]) -> None:
        """Those of a newer copy of this register, so that none passes to someone else."""
        with self.transaction():
            self._db.executemany("INSERT OR IGNORE INTO people (id, label) VALUES (?, ?)", labels.items())
