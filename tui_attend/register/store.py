"""The register as the rest of the product uses it. Any number of processes may use the file at once."""

from collections.abc import Mapping
from datetime import date

from tui_attend.register.events import Session
from tui_attend.register.tables.consents import ConsentTables
from tui_attend.register.tables.leave import LeaveTables
from tui_attend.text import printable


class Register(LeaveTables, ConsentTables):
    """One connection, for one thread. Beginning a session is here, since it touches nearly every table."""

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
