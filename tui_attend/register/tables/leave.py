"""Planned leave, and the events that it puts in the sessions that it covers."""

import time
from dataclasses import replace
from typing import Any

from tui_attend.register.events import Event, Kind, Session
from tui_attend.register.leave import Leave
from tui_attend.register.tables.events import EventTables
from tui_attend.register.tables.people import PeopleTables
from tui_attend.register.tables.sessions import SessionTables
from tui_attend.text import printable


class LeaveTables(SessionTables, EventTables, PeopleTables):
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
