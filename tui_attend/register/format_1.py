"""Bringing into the register the facts that format 1 kept in JSON files beside it."""

import json
import logging
import sqlite3
from collections import defaultdict
from contextlib import suppress
from datetime import date
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import private_folder

PEOPLE, LEAVERS = "rosters/.people.json", ".tui-attend/leavers.json"
TIMETABLE_WATCH, RETENTION_APPLIED = ".tui-attend/timetable-watch.json", ".tui-attend/retention-applied"

log = logging.getLogger(__name__)


def import_files(connection: sqlite3.Connection, root: Path) -> None:
    """Import format 1's JSON files. It runs inside the migration's transaction, and changes no file."""
    names, classes = _id_history(root / PEOPLE)
    earlier = _earlier_names(connection, root)
    unnamed = [person for (person,) in connection.execute("SELECT id FROM people UNION SELECT person FROM consents")]
    names = {person: person for person in unnamed} | {person: list(had)[-1] for person, had in earlier.items()} | names
    # A format 1 backup is migrated apart from its workspace, so both must arrive at the same identities.
    connection.executemany(
        "INSERT INTO students (id, identity, name, former_names) VALUES (?1, ?1, ?2, ?3)",
        [(id, name, json.dumps([old for old in earlier.get(id, ()) if old != name])) for id, name in names.items()],
    )
    for name, members in classes.items():
        connection.execute("INSERT OR IGNORE INTO classes (name) VALUES (?)", (name,))
        connection.executemany(
            "INSERT INTO members SELECT number, ?, ? FROM classes WHERE name = ?",
            [(person, listed, name) for person, listed in members.items() if person in names],
        )
    connection.execute("UPDATE classes SET identity = name, roster = 'not read yet'")

    # Losing these only delays an erasure or leaves a missed lesson unrecorded, which is no reason to stop a school.
    for file in (LEAVERS, TIMETABLE_WATCH, RETENTION_APPLIED):
        try:
            _import_progress(connection, file, (root / file).read_text())
        except FileNotFoundError:
            pass
        except (ValueError, TypeError, KeyError, AttributeError):
            log.warning("%s is damaged, so what it counted starts again from today.", root / file)


def put_files_away(root: Path) -> None:
    """Move format 1's files aside once they are imported. They are never read again, so a kill does no harm."""
    for file in (root / name for name in (PEOPLE, LEAVERS, TIMETABLE_WATCH, RETENTION_APPLIED)):
        with suppress(OSError):
            if file.exists():
                file.replace(private_folder(root / ".tui-attend" / "format-1") / file.name.lstrip("."))


def _id_history(path: Path) -> tuple[dict[str, str], dict[str, dict[str, bool]]]:
    try:
        held = json.loads(path.read_bytes())
        classes = {name: {id: bool(listed) for id, listed in ids.items()} for name, ids in held["classes"].items()}
        return {id: str(name) for id, name in held["names"].items()}, classes
    except FileNotFoundError:
        return {}, {}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise AttendError(
            f"{path} is damaged.",
            "Restore it from a backup. Failing that, delete it, and give an ID column to any roster without one.",
        ) from None


def _earlier_names(connection: sqlite3.Connection, root: Path) -> dict[str, dict[str, None]]:
    """Every name that format 1 accepted for each ID, the newest last. Two rosters could differ on one."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for person, name in connection.execute("SELECT person, name FROM seats GROUP BY 1, 2 ORDER BY max(rowid)"):
        names[person][name] = None
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):  # only a cache
        for rows in json.loads((root / ".tui-attend/cache/rosters.json").read_bytes())[1].values():
            for person, name in rows if isinstance(rows, list) else ():
                names[person][name] = None
    return names


def _import_progress(connection: sqlite3.Connection, file: str, text: str) -> None:
    if file == LEAVERS:
        rows = [(date.fromisoformat(day).isoformat(), person) for person, day in json.loads(text).items()]
        connection.executemany("UPDATE students SET left_on = ? WHERE id = ?", rows)
    elif file == TIMETABLE_WATCH:
        held = json.loads(text)
        watch = {name: held[name] for name in ("since", "until", "timetable")}
        connection.execute("INSERT INTO facts VALUES ('restored', ?)", (json.dumps(held.get("restored", 0)),))
        connection.execute("INSERT INTO facts VALUES ('timetable watch', ?)", (json.dumps(watch),))
    else:
        connection.execute("INSERT INTO facts VALUES ('retention applied', ?)", (json.dumps(text),))
