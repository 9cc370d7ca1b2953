"""The register's file: the connection, transactions, copies and single facts."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FILE
from tui_attend.register.schema import has_own_tables, migrate

HOW_TO_RESTORE = "Go back to a backup with `tui-attend restore FILE`."


class Revision(NamedTuple):
    """The newest row of each table. It changes whenever a roll or a consent does."""

    events: int
    seats: int
    consents: int


class Database:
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
