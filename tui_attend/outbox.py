"""What waits to be sent, and what was sent. It lies outside the register, so a restore repeats and loses nothing."""

import base64
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FILE, locked
from tui_attend.workspace import Workspace

_TABLES = """
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS sent (topic TEXT PRIMARY KEY, version TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS queue (
        topic TEXT PRIMARY KEY, version TEXT NOT NULL, audience TEXT NOT NULL, class TEXT NOT NULL,
        content BLOB NOT NULL, due REAL NOT NULL, cause TEXT, remedy TEXT
    );
    PRAGMA secure_delete = ON;
"""


IN_BACKUP = "outbox"
"""The fact, in a backup's copy of the register, that holds `export_outbox`."""
RESTORED = "restored"
"""The outbox's fact that it came from a backup, and that delivery has not been set up here since."""


class Audience(StrEnum):
    TEACHER = "teacher"
    OFFICE = "office"
    ADMIN = "admin"
    HOOK = "hook"


@dataclass(frozen=True)
class Queued:
    topic: str
    audience: Audience
    class_identity: str
    """For a teacher. The address is looked up when it is sent, so that putting it right is enough."""
    due: float
    failure: tuple[str, str] | None
    """The cause and the remedy, if the last try failed."""


class Outbox:
    """Each topic, such as one lesson's sheet, has at most one message waiting, and is sent once in each version."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def transaction(self) -> sqlite3.Connection:
        """Use it in a `with` block. Nothing is saved outside one."""
        return self._db

    def fact(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row and json.loads(row[0])

    def set_fact(self, name: str, value: object) -> None:
        if value != self.fact(name):
            self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def sent_version(self, topic: str) -> str | None:
        row = self._db.execute("SELECT version FROM sent WHERE topic = ?", (topic,)).fetchone()
        return row and str(row[0])

    def offer(
        self, topic: str, version: str, audience: Audience, content: Callable[[], bytes], due: float, group: str = ""
    ) -> None:
        """Queue a message in place of any other on its topic, unless this version was sent or is waiting."""
        if version == self.sent_version(topic):
            self.withdraw(topic)
        elif not self._db.execute("SELECT 1 FROM queue WHERE topic = ? AND version = ?", (topic, version)).fetchone():
            row = (topic, version, audience, group, content(), due)
            self._db.execute("INSERT OR REPLACE INTO queue VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)", row)

    def withdraw(self, topic: str) -> None:
        self._db.execute("DELETE FROM queue WHERE topic = ?", (topic,))

    def note_sent(self, topic: str) -> None:
        version = self._db.execute("SELECT ifnull(max(version), '') FROM queue WHERE topic = ?", (topic,)).fetchone()
        self._db.execute("INSERT OR REPLACE INTO sent VALUES (?, ?)", (topic, *version))
        self.withdraw(topic)

    def postpone(self, topic: str, until: float, error: AttendError) -> None:
        row = (until, error.cause, error.remedy, topic)
        self._db.execute("UPDATE queue SET due = ?, cause = ?, remedy = ? WHERE topic = ?", row)

    def queued(self) -> list[Queued]:
        rows = self._db.execute("SELECT topic, audience, class, due, cause, remedy FROM queue ORDER BY rowid")
        return [
            Queued(topic, Audience(to), group, due, cause and (cause, remedy))
            for topic, to, group, due, cause, remedy in rows
        ]

    def content(self, topic: str) -> bytes:
        return bytes(self._db.execute("SELECT content FROM queue WHERE topic = ?", (topic,)).fetchone()[0])

    def take_over(self, exported: dict[str, Any]) -> None:
        """Go on where another PC's outbox stood. Waiting mail keeps its Message-ID, in case that PC sent it."""
        self._db.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", exported["facts"])
        self._db.executemany("INSERT OR IGNORE INTO sent VALUES (?, ?)", exported["sent"])
        for topic, version, audience, group, content in exported["queue"]:
            if Audience(audience) is not Audience.HOOK:  # a backup must not choose what a program is given
                self.offer(topic, version, audience, partial(base64.b64decode, content), 0, group)
        self.set_fact(RESTORED, True)


def export_outbox(workspace: Workspace) -> dict[str, Any] | None:
    """Return the outbox as JSON values, or None if there is none that can be read. It waits for no mail server."""
    if not workspace.outbox_file.exists():
        return None
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(workspace.outbox_file, timeout=15)) as db:
        db.execute("BEGIN")
        queue = db.execute("SELECT topic, version, audience, class, content FROM queue ORDER BY rowid")
        return {
            "queue": [[*about, base64.b64encode(content).decode()] for *about, content in queue],
            **{table: db.execute(f"SELECT * FROM {table}").fetchall() for table in ("facts", "sent")},
        }
    return None


@contextmanager
def open_outbox(workspace: Workspace) -> Iterator[Outbox]:
    """Lock the outbox, so that two senders never send the same message."""
    with locked(workspace.outbox_lock, timeout=120):
        workspace.outbox_file.touch(PRIVATE_FILE)
        try:
            with closing(sqlite3.connect(workspace.outbox_file)) as db:
                db.executescript(_TABLES)
                yield Outbox(db)
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # its subclasses are for a full or busy disk
                raise
            remedy = "Delete it. Mail that was waiting is lost, and today's is sent again."
            raise AttendError(f"{workspace.outbox_file} is damaged: {error}.", remedy) from None
