import sqlite3
from contextlib import closing

import pytest

from tests.support import past_session
from tui_attend.errors import AttendError
from tui_attend.register import schema
from tui_attend.register.events import Event, Kind


@pytest.mark.parametrize("statement", ["DELETE FROM events", "UPDATE events SET at = 0", "UPDATE seats SET name = ''"])
def test_the_register_is_append_only(workspace, statement):
    past_session(workspace, 1e9, {"006": 5})
    with closing(sqlite3.connect(workspace.register_file)) as db, pytest.raises(sqlite3.IntegrityError):
        db.execute(statement)


def test_a_failed_transaction_leaves_nothing(workspace):
    session = past_session(workspace, 1e9, {})
    with workspace.register() as register:
        good, bad = Event(Kind.UNRECOGNISED, 1), Event(Kind.SEEN, 1, detail={"bad": object()})
        with pytest.raises(TypeError, match="not JSON serializable"):
            register.append(session.number, good, bad)
        assert [event.kind for event in register.events(session.number)] == [Kind.ENDED]


def test_a_newer_format_is_refused(workspace):
    with closing(sqlite3.connect(workspace.register_file)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(AttendError, match="newer tui-attend"):
        workspace.register()


def test_a_damaged_register_is_named_and_left_alone(workspace):
    workspace.register_file.write_bytes(b"not a database" * 100)
    with pytest.raises(AttendError, match="damaged"):
        workspace.register()
    assert workspace.register_file.read_bytes() == b"not a database" * 100


def test_a_migration_keeps_the_data_and_a_copy_of_the_old_format(workspace, monkeypatch):
    session, version = past_session(workspace, 1e9, {"006": 5}), len(schema.STEPS)
    monkeypatch.setattr(schema, "STEPS", [*schema.STEPS, "CREATE TABLE later (x)"])
    with workspace.register() as register:
        assert register.roll(session).attended == 1
    with closing(sqlite3.connect(f"{workspace.register_file}.format-{version}")) as copy:
        assert copy.execute("PRAGMA user_version").fetchone() == (version,)
        assert copy.execute("SELECT count(*) FROM events").fetchone() == (2,)
