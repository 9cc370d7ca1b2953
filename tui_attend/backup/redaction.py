"""Copies of files without their passwords, for the part of a backup that anyone can read."""

import re
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path
from typing import Any

import tomlkit

from tui_attend.mail_server import MailServer
from tui_attend.outbox import IN_BACKUP
from tui_attend.vision.sources.address import without_secrets

# A password may hold spaces, so a login runs to the last @ before the end of the line or of a cell.
_ADDRESS = re.compile(r'\b[a-zA-Z]+://(?:[^\s/@:]*:[^\r\n,"]*@|\S*@)?[^\s,"]*')


def redact_text(text: str) -> str:
    return _ADDRESS.sub(lambda found: without_secrets(found[0]), text)


def redact_settings(content: bytes, name: str = "") -> bytes | None:
    """Return the settings without passwords or comments, where an old one may lie. None if they are not TOML.

    With a `name`, every value in the file is taken for that setting.
    """
    try:
        return tomlkit.dumps(redact_setting(name, tomllib.loads(content.decode("utf-8-sig")))).encode()
    except ValueError:
        return None


def redact_setting(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: redact_setting("source" if name == "source" else key, each) for key, each in value.items()}
    if isinstance(value, list):
        return [redact_setting(name, each) for each in value]
    if name == "mail_server" and value:
        return str(MailServer.parse(str(value)) or "")
    if name == "alert_command" and value:  # any argument may be a token
        program, _, arguments = str(value).strip().partition(" ")
        return re.sub("[\"'\\\\]", "", program) + " …" * bool(arguments)
    is_address = isinstance(value, str) and ("://" in value or (name == "source" and not value.startswith("/")))
    return without_secrets(value.strip()) if is_address else value


def redact_register(path: Path) -> bool:
    """Take passwords out of a copy of the register, as in an address pasted into a note. False if it had none."""
    with closing(sqlite3.connect(path)) as db:
        db.create_function("redact", 1, redact_text)
        columns = db.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.type = 'TEXT'"
        ).fetchall()
        triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
        for name, _ in triggers:
            db.execute(f'DROP TRIGGER "{name}"')
        for table, column in columns:
            has_one = f"""CASE WHEN instr("{column}", '://') THEN redact("{column}") != "{column}" END"""
            db.execute(f'UPDATE "{table}" SET "{column}" = redact("{column}") WHERE {has_one}')
        if changed := bool(db.total_changes):  # a sheet that waits to be mailed may hold the same note
            db.execute("DELETE FROM facts WHERE name = ?", (IN_BACKUP,))
        for _, sql in triggers:
            db.execute(sql)
        db.commit()
        db.execute("VACUUM")  # free pages keep old text
    return changed
