"""Finding sessions, and following those that are running."""

from datetime import date
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.register.events import Session
from tui_attend.register.tables.database import Database

_SESSIONS = """
    SELECT sessions.number, name, day, starts, opens, late_after, source, engine, room
    FROM sessions JOIN classes ON classes.number = class
"""


class SessionTables(Database):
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

    def _sessions(self, where: str, *values: Any) -> list[Session]:
        rows = self._db.execute(_SESSIONS + where, values)
        return [Session(number, name, date.fromisoformat(day), *rest) for number, name, day, *rest in rows]
