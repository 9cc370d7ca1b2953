"""Workspaces that share a `reports_folder` leave each other's files alone."""

import shutil
from pathlib import Path

import pytest

from tests.reports.test_edits import DAY, NINE, edit, line, shown
from tests.support import STUDENTS, invoke, past_session
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.reports import owners
from tui_attend.reports.class_folders import reclaim_folders
from tui_attend.reports.publishing import catch_up, take_returned, write_day
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace


def school(root, arrivals):
    (workspace := Workspace(root)).create("lbph")
    save_settings(workspace.settings_file, reports_folder=str(root.parent / "share"))
    save_roster(workspace, "lab", STUDENTS)
    past_session(workspace, NINE.timestamp(), arrivals)
    return workspace


def write_all(workspace, class_name="lab"):
    return [Path(invoke(workspace, command, class_name).strip()) for command in ("report", "term", "csv", "moodle")]


def contents(paths):
    return {path: path.read_bytes() for path in paths}


@pytest.fixture
def first(tmp_path):
    return school(tmp_path / "first", {"006": 5})


@pytest.mark.parametrize("second_is", ["unrelated", "a copy", "a copy on another PC"])
@pytest.mark.parametrize("claim_lost", [False, True])
def test_neither_replaces_moves_or_reads_the_others_files(first, tmp_path, monkeypatch, second_is, claim_lost):
    book, *_ = theirs = write_all(first)
    edit(book, "005", "Excused")
    before = contents(theirs)
    if second_is == "unrelated":
        second = school(tmp_path / "second", {"006": 5})
    else:
        second = Workspace(shutil.copytree(first.root, tmp_path / "second"))
    with monkeypatch.context() as patch:
        if second_is == "a copy on another PC":
            patch.setattr(owners, "_machine", lambda: "another")
            assert take_returned(second, book).held
        else:
            if claim_lost:
                (book.parent / owners.CLAIM).unlink()
            with pytest.raises(AttendError, match="another workspace"):
                take_returned(second, book)
        ours = write_all(second)
        assert {path.parent for path in ours} == {tmp_path / "share" / "lab (second)"}
        edit(ours[0], "010", "Late")
        invoke(second, "class", "rename", "lab", "art")
        assert {path.parent.name for path in write_all(second, "art")} == {"art"}
    assert contents(theirs) == before
    catch_up(first)
    assert [line(each, person).status for each in (first, second) for person in ("005", "010")] == [
        *("excused", "absent"),
        *("absent", "late"),
    ]


def test_anothers_file_in_the_folder_is_written_round_and_left_by_a_rename(first, tmp_path):
    other = school(tmp_path / "elsewhere" / "other", {"005": 5})
    book = write_day(first, "lab", DAY)
    shutil.copy(edit(write_day(other, "lab", DAY), "010", "Late"), book)
    before = book.read_bytes()
    own = write_day(first, "lab", DAY)
    edit(own, "012", "Late")
    invoke(first, "class", "rename", "lab", "art")
    assert (book.read_bytes(), shown(write_day(first, "art", DAY), "012")) == (before, "Late")
    assert line(first, "010").status == "absent"


@pytest.mark.parametrize("how", ["moved", "moved, with a new one in its place", "restored", "restored on a new PC"])
def test_a_workspace_keeps_its_workbooks(first, tmp_path, monkeypatch, how):
    book = edit(write_day(first, "lab", DAY), "005", "Late")
    later = Workspace(tmp_path / "later")
    if how.startswith("moved"):
        first.root.rename(later.root)
        if how != "moved":
            assert write_day(school(first.root, {"010": 5}), "lab", DAY) != book
    else:
        invoke(first, "backup", backup := tmp_path / "backup.zip")
        shutil.rmtree(first.root)
        invoke(later, "restore", backup)
        if how != "restored":
            monkeypatch.setattr(owners, "_machine", lambda: "another")
            reclaim_folders(later)
    assert (write_day(later, "lab", DAY), line(later, "005").status) == (book, "late")


def test_workbooks_under_an_old_title_are_read_after_the_name_goes_to_a_new_class(first, tmp_path):
    copy = edit(write_day(first, "lab", DAY), "005", "Late", save_as=tmp_path / "lab 2021-01-04.xlsx")
    edit(write_day(first, "lab", DAY), "010", "Excused")
    invoke(first, "class", "archive", "lab")
    invoke(first, "roster", "create", "lab")
    past_session(first, NINE.timestamp() + 60, {"006": 5})
    catch_up(first)
    take_returned(first, copy)
    assert [line(first, person, n).status for n in (1, 2) for person in ("005", "010")] == [
        *("late", "excused"),
        *("absent", "absent"),
    ]
