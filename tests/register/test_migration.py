"""The change from format 1, whenever it is cut off."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date

import pytest

from tests.support import invoke
from tests.test_formats import FIXTURES
from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.withdrawals import withdrawals
from tui_attend.workspace import Workspace

# Kills itself just before the file operation or SQL statement with the given number. It forks once for each.
KILLER = """
import os, shutil, signal, sqlite3, sys
from itertools import count
from pathlib import Path
from tui_attend.workspace import Workspace

for fatal in count(1):
    root = Path(shutil.copytree(sys.argv[1], f"{sys.argv[2]}/{fatal}"))
    if not os.fork():
        numbers, connect = count(1), sqlite3.connect
        def tick(*_):
            if next(numbers) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
        def traced(*words, **options):
            (connection := connect(*words, **options)).set_trace_callback(tick)
            return connection
        sqlite3.connect = traced
        sys.addaudithook(lambda event, _: event in ("open", "os.rename", "os.remove", "os.mkdir") and tick())
        Workspace(root).open().register().close()
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.fixture
def old(tmp_path):
    workspace = Workspace(shutil.copytree(FIXTURES / "format-1", tmp_path / "old"))
    (workspace.state / "leavers.json").write_text('{"026": "2026-02-01"}')
    return workspace


def contents(workspace):
    workspace.open().register().close()
    with closing(sqlite3.connect(workspace.register_file)) as database:
        return [line for line in database.iterdump() if "'workspace'" not in line]


def test_the_json_files_facts_are_in_the_register(old):
    directory = read_directory(old)
    assert directory.class_records["Biology"].members["016"] is False
    assert (directory.everyone["026"].name, directory.records["026"].left_on) == ("Ivan Petrov", date(2026, 2, 1))
    with old.register() as register:
        assert register.fact("timetable watch")["since"] == 1768204800
    assert not (old.rosters / ".people.json").exists()


def test_a_name_that_format_1_accepted_is_still_theirs(old):
    (old.rosters / ".people.json").write_text((old.rosters / ".people.json").read_text().replace("Amir", "Sam"))
    assert invoke(old, "roster", "show", "Biology", "--json")[0] == {"id": "006", "name": "Amir Haddad"}


def test_a_damaged_list_of_people_stops_the_migration_and_loses_nothing(old):
    whole = (old.rosters / ".people.json").read_bytes()
    (old.rosters / ".people.json").write_bytes(whole[:40])
    with pytest.raises(AttendError, match=r"\.people\.json is damaged"):
        old.register()
    (old.rosters / ".people.json").write_bytes(whole)
    assert len(read_directory(old).everyone) == 8


@pytest.mark.slow
def test_a_kill_at_any_point_loses_nothing(old, tmp_path):
    subprocess.run([sys.executable, "-c", KILLER, old.root, tmp_path / "killed"], check=True, timeout=600)
    expected, killed = contents(old), list((tmp_path / "killed").iterdir())
    assert len(killed) > 50
    for root in killed:
        assert contents(Workspace(root)) == expected, root.name
        assert {entry.person for entry in withdrawals(Workspace(root))} == {"016", "026"}
