"""A session's events and seats, and the roll that they give."""

import json
from collections.abc import Iterable
from datetime import date
from typing import Any

from tui_attend.register.events import Event, Kind, Session
from tui_attend.register.roll import Line, Roll, State
from tui_attend.register.rules import derive_roll
from tui_attend.register.tables.database import Database
from tui_attend.text import printable


class EventTables(Database):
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
        roll = self._part_of_roll(session, "person = ?2", person)
        return roll.lines[0] if roll.lines and roll.state is not State.CANCELLED else None

    def roll_of_the_missing(self, session: Session) -> Roll:
        """The roll without those whom the camera saw in time, since nothing is left to decide about them."""
        in_time = "SELECT person FROM events WHERE session = ?1 AND kind = 'seen' AND at <= ?2"
        return self._part_of_roll(session, f"person NOT IN ({in_time})", session.late_limit)

    def _part_of_roll(self, session: Session, who: str, value: object) -> Roll:
        """`who` is an SQL test of `person`, which has the session's number as ?1 and `value` as ?2."""
        values = session.number, value
        seats = self._db.execute(f"SELECT person, name FROM seats WHERE session = ?1 AND {who} ORDER BY rowid", values)
        # Others' sightings matter to them only in showing that the camera saw a face, or in settling a doubt.
        events = self._events(
            f"session = ?1 AND (kind != 'seen' OR {who}"
            " OR number = (SELECT min(number) FROM events WHERE session = ?1 AND kind = 'seen')"
            " OR EXISTS (SELECT 1 FROM events WHERE session = ?1 AND kind = 'doubt'))",
            *values,
        )
        return derive_roll(session, dict(seats), events)
