from datetime import date, datetime

import openpyxl
import pytest

from tests.support import invoke, past_session
from tui_attend.errors import AttendError
from tui_attend.people.names import Student, checked_class_name
from tui_attend.register.events import Event, Kind
from tui_attend.reports.publishing import Postponed, catch_up, write_day
from tui_attend.reports.school_day import write_school_day
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace

DAY, NINE = date(2026, 1, 5), datetime(2026, 1, 5, 9).timestamp()


def table(path, sheet="By student"):
    return {row[0]: row for row in openpyxl.load_workbook(path)[sheet].iter_rows(values_only=True)}


def test_once_written_it_follows_corrections(workspace):
    past_session(workspace, NINE, {"006": 5})
    invoke(workspace, "mark", "lab", "010", "late")
    assert [folder.name for folder in workspace.reports.iterdir()] == ["lab"]
    path = write_school_day(workspace, DAY)
    assert table(path)["005"][3:5] == ("Not in", "09:00 lab absent")
    invoke(workspace, "mark", "lab", "005", "excused", "--reason", "=dentist")
    assert table(path)["005"][3:] == ("Excused", "09:00 lab excused", "=dentist")
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(AttendError):
        checked_class_name(path.parent.name)


def test_it_follows_a_session_when_that_ends_and_not_at_each_arrival(workspace):
    path = write_school_day(workspace, DAY)
    with workspace.register() as register:
        session = register.begin("lab", {"a": "Ann", "b": "Ben"}, starts=NINE, late_after=600, source="0")
        for event, listed in [
            (Event(Kind.SEEN, NINE, "a", detail={"decided": NINE}), 0),
            (Event(Kind.ENDED, NINE + 99), 1),
        ]:
            register.append(session.number, event)
            write_day(workspace, "lab", DAY)
            assert ("b" in table(path)) == listed


def test_it_waits_while_it_is_open_and_what_was_typed_in_it_is_kept(workspace):
    past_session(workspace, NINE, {"006": 5})
    path = write_school_day(workspace, DAY)
    (lock := path.with_name(f"~${path.name}")).touch()
    invoke(workspace, "mark", "lab", "005", "present")
    assert "005" in table(path)
    with pytest.raises(Postponed, match="has it open"):
        write_school_day(workspace, DAY)
    book = openpyxl.load_workbook(path)
    book.active["A30"] = "rang home"
    book.save(path)
    lock.unlink()
    assert not catch_up(workspace).problems
    assert "005" not in table(path)
    (kept,) = (path.parent / "edited").iterdir()
    assert "rang home" in table(kept)


@pytest.mark.parametrize("shared", ["share", "school/reports"])
def test_two_workspaces_in_one_reports_folder_keep_their_own(workspace, tmp_path, shared):
    (annexe := Workspace(tmp_path / "annexe")).create("lbph")
    for each, person in ((workspace, "a"), (annexe, "b")):
        save_settings(each.settings_file, reports_folder=str(tmp_path / shared))
        past_session(each, NINE, {}, students=[Student(person, "=1+1")])
    for _ in range(2):
        ours, theirs = (table(path) for path in [write_school_day(each, DAY) for each in (workspace, annexe)])
        assert (ours["a"][1], "b" in ours, "a" in theirs, "b" in theirs) == ("=1+1", False, False, True)
