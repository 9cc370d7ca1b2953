"""The register's format. Its version is SQLite's `user_version`: the number of steps applied."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FILE, locked, private_folder
from tui_attend.register import format_1


def _append_only(*tables: str) -> str:
    return "".join(
        f"""
    CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table}
    BEGIN SELECT RAISE(ABORT, 'the register is append-only'); END;"""
        for table in tables
        for verb in ("update", "delete")
    )


# A released step never changes. Add another.
STEPS = [
    f"""
    CREATE TABLE classes (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    CREATE TABLE people (label INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
    CREATE TABLE consents (
        number INTEGER PRIMARY KEY, person TEXT NOT NULL, given INTEGER NOT NULL, day TEXT NOT NULL,
        reference TEXT NOT NULL, author TEXT NOT NULL, at REAL NOT NULL
    );
    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY, class INTEGER NOT NULL REFERENCES classes, day TEXT NOT NULL,
        starts REAL NOT NULL, opens REAL NOT NULL, late_after REAL NOT NULL, source TEXT NOT NULL, engine TEXT NOT NULL
    );
    CREATE INDEX sessions_by_day ON sessions (class, day);
    CREATE TABLE seats (session INTEGER NOT NULL REFERENCES sessions, person TEXT NOT NULL, name TEXT NOT NULL,
        UNIQUE (session, person));
    CREATE TABLE events (
        number INTEGER PRIMARY KEY, session INTEGER NOT NULL REFERENCES sessions, kind TEXT NOT NULL, at REAL NOT NULL,
        person TEXT, author TEXT NOT NULL, reason TEXT NOT NULL, detail TEXT
    );
    CREATE INDEX events_by_session ON events (session);
    CREATE INDEX doubts ON events (session) WHERE kind = 'doubt';
    CREATE INDEX disputes ON events (session) WHERE kind = 'disputed';
    -- One row for each session being captured. After a crash it tells when the session was last alive.
    CREATE TABLE pulses (session INTEGER PRIMARY KEY REFERENCES sessions, at REAL NOT NULL);
    {_append_only("sessions", "seats", "events", "people", "consents")}
    """,
    f"""
    -- Single values, as JSON: the workspace's identity, and how far the timetable and retention have been followed.
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    INSERT INTO facts VALUES ('workspace', '"' || lower(hex(randomblob(16))) || '"');
    CREATE TABLE students (
        id TEXT PRIMARY KEY, identity TEXT NOT NULL, name TEXT NOT NULL, former_names TEXT NOT NULL, left_on TEXT,
        tutor_group TEXT NOT NULL DEFAULT '', email TEXT NOT NULL DEFAULT ''
    );
    ALTER TABLE classes ADD COLUMN identity TEXT NOT NULL DEFAULT '';
    ALTER TABLE classes ADD COLUMN roster TEXT NOT NULL DEFAULT '';
    ALTER TABLE classes ADD COLUMN teacher TEXT NOT NULL DEFAULT '';
    ALTER TABLE classes ADD COLUMN email TEXT NOT NULL DEFAULT '';
    CREATE TABLE members (
        class INTEGER NOT NULL REFERENCES classes, person TEXT NOT NULL REFERENCES students, listed INTEGER NOT NULL,
        UNIQUE (class, person)
    );
    -- Empty for the workspace's own camera.
    ALTER TABLE sessions ADD COLUMN room TEXT NOT NULL DEFAULT '';
    CREATE INDEX seats_by_person ON seats (person);
    -- Planned leave, from every class or from one. A row is taken back by a later one that `cancels` it.
    CREATE TABLE leave (
        number INTEGER PRIMARY KEY, person TEXT NOT NULL, class INTEGER REFERENCES classes, starts REAL NOT NULL,
        ends REAL NOT NULL, reason TEXT NOT NULL, author TEXT NOT NULL, at REAL NOT NULL, cancels INTEGER
    );
    {_append_only("leave")}
    """,
]


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Bring the register to the current format, keeping a copy of any older one."""
    if _version(connection) == len(STEPS):
        return
    with locked(private_folder(path.parent / ".tui-attend", parents=0) / "migration.lock"):
        version = _version(connection)
        if version > len(STEPS):
            raise AttendError(f"{path} was written by a newer tui-attend (format {version}).", "Upgrade tui-attend.")
        if 0 < version < len(STEPS):
            copy = path.with_name(f"{path.name}.format-{version}")
            copy.touch(PRIVATE_FILE)
            with closing(sqlite3.connect(copy)) as target:
                connection.backup(target)
        connection.execute("PRAGMA journal_mode = WAL")
        for number, step in enumerate(STEPS[version:], version + 1):
            with connection:  # each step is one transaction, so a kill leaves the format before it or after it
                connection.executescript(f"BEGIN IMMEDIATE; {step}; PRAGMA user_version = {number}")
                if number == 2:
                    format_1.import_files(connection, path.parent)
        if version < 2:
            format_1.put_files_away(path.parent)


def has_own_tables(connection: sqlite3.Connection) -> bool:
    """False for a file with other tables, views or triggers than these steps make."""
    query = "SELECT sql FROM sqlite_master WHERE type != 'index' AND name NOT GLOB 'sqlite_*' ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(";".join(STEPS))
        return connection.execute(query).fetchall() == fresh.execute(query).fetchall()


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
