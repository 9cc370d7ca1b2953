"""All of the register's SQL. Any number of processes may use the file at once."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self

from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FILE
from tui_attend.register.events import Consent, Event, Kind, Session
from tui_attend.register.leave import Leave
from tui_attend.register.records import ClassRecord, PersonRecord, new_identity
from tui_attend.register.roll import Line, Roll, State
from tui_attend.register.rules import derive_roll
from tui_attend.register.schema import has_own_tables, migrate
from tui_attend.text import printable

HOW_TO_RESTORE = "Go back to a backup with `tui-attend restore FILE`."
_SESSIONS = """
    SELECT sessions.number, name, day, starts, opens, late_after, source, engine, room
    FROM sessions JOIN classes ON classes.number = class
"""


class Revision(NamedTuple):
    """The newest row of each table. It changes whenever a roll or a consent does."""

    events: int
    seats: int
    consents: int


class Register:
    """One connection, for one thread."""

    def __init__(self, path: Path) -> None:
        # Closing any descriptor of the file would drop the locks that other threads' connections hold on it.
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, PRIVATE_FILE))
        self._path, self._db = path, sqlite3.connect(path, timeout=15, isolation_level=None)
        try:
            migrate(self._db, path)
            self._db.execute("PRAGMA synchronous = FULL")  # a mark is on disk before it is shown
            self._db.execute("PRAGMA foreign_keys = ON")
        except BaseException as error:
            self.__exit__(type(error), error)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, *_: object) -> None:
        self.close()
        # Its subclasses are for a disk that is full or busy, and for mistakes in the SQL.
        if type(error) is sqlite3.DatabaseError:
            raise AttendError(f"{self._path} is damaged: {error}.", HOW_TO_RESTORE) from None

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with no other writer in between. An inner block joins the outer one."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several reads that agree with each other. It holds up no writer."""
        self._db.execute("BEGIN")
        with self._db:
            yield

    def copy_to(self, path: Path) -> None:
        """The register as it stands at one moment, while others go on writing."""
        if not self.is_sound():  # pages are copied unread, and the copy would pass for a good backup
            raise sqlite3.DatabaseError("its pages do not agree")
        with closing(sqlite3.connect(path, timeout=15)) as target:
            self._db.backup(target)

    def is_sound(self) -> bool:
        return has_own_tables(self._db) and self._db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)

    def revision(self) -> Revision:
        newest = ", ".join(f"(SELECT ifnull(max(rowid), 0) FROM {table})" for table in Revision._fields)
        return Revision(*self._db.execute(f"SELECT {newest}").fetchone())

    def workspace_id(self) -> str:
        """The workspace's lasting identity. It follows the register through a move, a copy and a restore."""
        return str(self.fact("workspace"))

    def fact(self, name: str) -> Any:
        """A single stored value, or None."""
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_fact(self, name: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    # Sessions

    def begin(
        self,
        class_name: str,
        seats: Mapping[str, str],
        *,
        starts: float,
        late_after: float,
        opens: float | None = None,
        source: str = "",
        engine: str = "",
        room: str = "",
    ) -> Session:
        """Record a new session, with its own copy of the roster (names by ID)."""
        day = date.fromtimestamp(starts).isoformat()
        with self.transaction():
            about = (day, starts, starts if opens is None else opens, late_after, printable(source), engine, room)
            added = self._db.execute(  # RETURNING would need SQLite 3.35
                "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (self._class_number(class_name), *about)
            )
            number = added.lastrowid or 0
            self.seat(number, seats)
        return self.session(number)

    def seat(self, session: int, seats: Mapping[str, str]) -> None:
        """Put people on a session's roll, with any leave that they have from it."""
        if not seats:
            return
        with self.transaction():
            new, about = seats.keys() - self.seats(session).keys(), self.session(session)
            covering = self._leave(
                "? BETWEEN starts AND ends - 1 AND ? = ifnull(name, ?2)", about.starts, about.class_name
            )
            self.append(session, *(leave.event() for leave in covering if leave.person in new))
            self._db.executemany("INSERT OR IGNORE INTO seats VALUES (?, ?, ?)", [(session, *s) for s in seats.items()])
            self._db.executemany(
                "INSERT OR IGNORE INTO students (id, identity, name, former_names) VALUES (?1, ?1, ?2, '[]')",
                seats.items(),
            )

    def append(self, session: int, *events: Event) -> list[int]:
        """Return the numbers that the events were given."""
        numbers = []
        with self.transaction():
            for event in events:
                detail = json.dumps(event.detail) if event.detail else None
                row = (session, event.kind, event.at, event.person, event.author, printable(event.reason), detail)
                numbers.append(
                    self._db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
                )
                if event.kind in (Kind.ENDED, Kind.INTERRUPTED):
                    self._db.execute("DELETE FROM pulses WHERE session = ?", (session,))
        return numbers

    def heartbeat(self, session: int, at: float) -> None:
        self._db.execute("INSERT OR REPLACE INTO pulses VALUES (?, ?)", (session, at))

    def heartbeats(self) -> dict[int, float]:
        """The sessions that have not ended, and when each was last alive."""
        return dict(self._db.execute("SELECT session, at FROM pulses"))

    def session(self, number: int) -> Session:
        for session in self._sessions("WHERE sessions.number = ?", number):
            return session
        raise AttendError(f"There is no session {number}.", "`tui-attend session list CLASS` shows the numbers.")

    def sessions(self, class_name: str, first: date = date.min, last: date = date.max) -> list[Session]:
        """In order of their start."""
        where = "WHERE name = ? AND day BETWEEN ? AND ? ORDER BY starts, sessions.number"
        return self._sessions(where, class_name, first.isoformat(), last.isoformat())

    def sessions_on(self, day: date) -> list[Session]:
        """Every class's, in order of their start."""
        where = "WHERE class IN (SELECT number FROM classes) AND day = ?"  # naming the classes lets it use the index
        return self._sessions(f"{where} ORDER BY starts, name, sessions.number", day.isoformat())

    def latest(self, class_name: str | None = None, room: str | None = None) -> Session | None:
        """The running session, or else the latest by date, of a class or room or of any. Future days rank last."""
        where = (
            "WHERE ? IN (name, '') AND room = ifnull(?, room)"
            " ORDER BY sessions.number IN (SELECT session FROM pulses) DESC, day <= ? DESC, starts DESC,"
            " sessions.number DESC LIMIT 1"
        )
        return next(iter(self._sessions(where, class_name or "", room, date.today().isoformat())), None)

    def rooms(self) -> list[str]:
        """Every room that has had a session."""
        return [room for (room,) in self._db.execute("SELECT DISTINCT room FROM sessions")]

    def sessions_of(self, person: str) -> list[Session]:
        return self._sessions(
            "WHERE sessions.number IN (SELECT session FROM seats WHERE person = ?) ORDER BY starts", person
        )

    def newest_session(self) -> int:
        """The number of the last session to be recorded, or 0."""
        return self._db.execute("SELECT max(number) FROM sessions").fetchone()[0] or 0

    def first_start(self) -> float | None:
        """When the first session to be recorded began."""
        return next((starts for (starts,) in self._db.execute("SELECT starts FROM sessions WHERE number = 1")), None)

    def last_capture(self) -> float:
        """When a camera last began to watch, or 0."""
        return float(self._db.execute("SELECT ifnull(max(opens), 0) FROM sessions WHERE source != ''").fetchone()[0])

    def sessions_with_doubts(self) -> list[Session]:
        return self._sessions(
            "WHERE sessions.number IN (SELECT session FROM events WHERE kind = 'doubt') ORDER BY starts"
        )

    def sessions_with_disputes(self) -> list[Session]:
        return self._sessions(
            "WHERE sessions.number IN (SELECT session FROM events WHERE kind = 'disputed') ORDER BY starts"
        )

    def session_of(self, event: int) -> int | None:
        # As text, since a number that was typed may be too large for SQLite.
        row = self._db.execute("SELECT session FROM events WHERE number = ?", (str(event),)).fetchone()
        return row and int(row[0])

    def sessions_changed_since(self, event: int) -> set[int]:
        return {session for (session,) in self._db.execute("SELECT session FROM events WHERE number > ?", (event,))}

    def days_with(self, kinds: Iterable[Kind], since: int) -> set[date]:
        """The days, in any class, that have an event of one of these kinds after event number `since`."""
        rows = self._db.execute(
            "SELECT kind, day FROM events JOIN sessions ON sessions.number = session WHERE events.number > ?", (since,)
        )
        wanted = set(kinds)
        return {date.fromisoformat(day) for kind, day in rows if kind in wanted}

    def days_changed_since(self, class_name: str, event: int) -> dict[date, int]:
        """The newest event of each of the class's days that has one after `event`."""
        rows = self._db.execute(
            "SELECT day, max((SELECT max(number) FROM events WHERE session = sessions.number)) AS newest"
            " FROM sessions JOIN classes ON classes.number = class WHERE name = ? GROUP BY day HAVING newest > ?",
            (class_name, event),
        )
        return {date.fromisoformat(day): newest for day, newest in rows}

    def newest_event(self, session: int) -> int:
        """The number of the session's last event, or 0."""
        return self._db.execute("SELECT max(number) FROM events WHERE session = ?", (session,)).fetchone()[0] or 0

    def events(self, session: int) -> list[Event]:
        return self._events("session = ?", session)

    def _events(self, test: str, *values: Any) -> list[Event]:
        rows = self._db.execute(
            f"SELECT kind, at, person, author, reason, detail, number FROM events WHERE {test} ORDER BY number", values
        )
        return [
            Event(Kind(kind), at, person, author, reason, json.loads(detail) if detail else {}, number)
            for kind, at, person, author, reason, detail, number in rows
        ]

    def seats(self, session: int) -> dict[str, str]:
        return dict(self._db.execute("SELECT person, name FROM seats WHERE session = ? ORDER BY rowid", (session,)))

    def roll(self, session: Session) -> Roll:
        return derive_roll(session, self.seats(session.number), self.events(session.number))

    def line(self, session: Session, person: str) -> Line | None:
        """One line of the roll, at a fraction of its cost. None if the session was cancelled or they are not on it."""
        seat = self._db.execute(
            "SELECT person, name FROM seats WHERE session = ? AND person = ?", (session.number, person)
        )
        # Others' sightings matter to them only in showing that the camera saw a face, or in settling a doubt.
        events = self._events(
            "session = ?1 AND (kind != 'seen' OR person = ?2"
            " OR number = (SELECT min(number) FROM events WHERE session = ?1 AND kind = 'seen')"
            " OR EXISTS (SELECT 1 FROM events WHERE session = ?1 AND kind = 'doubt'))",
            session.number,
            person,
        )
        roll = derive_roll(session, dict(seat), events)
        return roll.lines[0] if roll.lines and roll.state is not State.CANCELLED else None

    def _sessions(self, where: str, *values: Any) -> list[Session]:
        rows = self._db.execute(_SESSIONS + where, values)
        return [Session(number, name, date.fromisoformat(day), *rest) for number, name, day, *rest in rows]

    # Classes and people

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

    def labels(self, people: Iterable[str] = ()) -> dict[str, int]:
        """Everyone's numeric label, after giving one to each of `people` who has none. Labels are never reused."""
        known: dict[str, int] = dict(self._db.execute("SELECT id, label FROM people"))
        if new := [(person,) for person in people if person not in known]:
            with self.transaction():
                self._db.executemany("INSERT OR IGNORE INTO people (id) VALUES (?)", new)
            return self.labels()
        return known

    def adopt_labels(self, labels: Mapping[str, int]) -> None:
        """Those of a newer copy of this register, so that none passes to someone else."""
        with self.transaction():
            self._db.executemany("INSERT OR IGNORE INTO people (id, label) VALUES (?, ?)", labels.items())

    def record_consent(self, consent: Consent) -> None:
        row = (consent.person, consent.given, consent.day.isoformat(), printable(consent.reference), consent.author)
        self._db.execute("INSERT INTO consents VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*row, time.time()))

    def consent_history(self) -> list[Consent]:
        rows = self._db.execute("SELECT person, given, day, reference, author FROM consents ORDER BY number")
        return [Consent(person, bool(given), date.fromisoformat(day), *rest) for person, given, day, *rest in rows]

    def consents(self) -> dict[str, Consent]:
        """What was last recorded of each person."""
        return {consent.person: consent for consent in self.consent_history()}

    # Planned leave

    def leave(self, ending_after: float = 0) -> list[Leave]:
        """All that has not been taken back, in the order granted."""
        return self._leave("ends > ?", ending_after)

    def grant_leave(self, leave: Leave) -> Leave:
        """Return it with its number. Sessions that have begun get it now, and later ones as they begin."""
        with self.transaction():
            group = leave.class_name and self._class_number(leave.class_name)
            row = (leave.person, group, leave.starts, leave.ends, printable(leave.reason), leave.author, leave.granted)
            added = self._db.execute("INSERT INTO leave VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)", row)
            leave = replace(leave, number=added.lastrowid or 0)
            for session in self.sessions_covered(leave):
                self.append(session.number, leave.event())
        return leave

    def cancel_leave(self, leave: Leave, author: str) -> None:
        with self.transaction():
            self._db.execute(
                "INSERT INTO leave SELECT NULL, person, class, starts, ends, '', ?, ?, number FROM leave"
                " WHERE number = ?",
                (author, now := time.time(), leave.number),
            )
            for session in self.sessions_covered(leave):
                numbers = [e.number for e in self.events(session.number) if e.detail.get("leave") == leave.number]
                self.append(session.number, Event(Kind.UNDONE, now, author=author, detail={"events": numbers}))

    def sessions_covered(self, leave: Leave) -> list[Session]:
        theirs = (
            session for session in self.sessions_of(leave.person) if leave.class_name in (None, session.class_name)
        )
        return [session for session in theirs if leave.starts <= session.starts <= leave.ends - 1]

    def _leave(self, test: str, *values: Any) -> list[Leave]:
        rows = self._db.execute(
            "SELECT person, starts, ends, reason, author, at, name, leave.number FROM leave"
            f" LEFT JOIN classes ON classes.number = class WHERE {test} AND cancels IS NULL"
            " AND leave.number NOT IN (SELECT cancels FROM leave WHERE cancels NOT NULL) ORDER BY leave.number",
            values,
        )
        return [Leave(*row) for row in rows]
