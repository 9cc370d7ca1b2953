import os
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

from tests.support import STUDENTS, copy_photos, eventually, invoke, past_session, statuses
from tui_attend.backup import unpacking
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace


@pytest.fixture
def backup(lab):
    past_session(lab, 1.8e9, {"006": 5})
    lab.timetable_file.write_text("lab: Mon 9-10")
    return Path(invoke(lab, "backup").strip())


def admins_files(workspace):
    paths = (*workspace.faces.glob("*/*"), *workspace.rosters.iterdir(), workspace.settings_file)
    return {path.relative_to(workspace.root): path.read_bytes() for path in (*paths, workspace.timetable_file)}


def consents(workspace):
    return [row["given"] for row in invoke(workspace, "consent", "list", "--json")[:3]]


def test_a_backup_sets_up_a_new_pc(lab, backup, tmp_path):
    new = Workspace(tmp_path / "new")
    invoke(new, "restore", backup)
    assert (admins_files(new), statuses(new)) == (admins_files(lab), statuses(lab))
    private = [path for path in (backup, *new.root.rglob("*")) if not path.is_relative_to(new.reports)]
    assert not any(path.stat().st_mode & 0o077 for path in private)


def test_a_restore_keeps_what_it_replaces(lab, backup):
    before = admins_files(lab)
    invoke(lab, "mark", "lab", "005", "late")
    save_roster(lab, "lab", STUDENTS[:4])
    shutil.rmtree(lab.faces / "010")
    after = admins_files(lab)
    with lab.register() as open_in_the_app:
        invoke(lab, "restore", backup)
        assert open_in_the_app.roll(open_in_the_app.latest()).attended == 1
    assert admins_files(lab) == before
    invoke(lab, "restore", next(lab.backups.glob("before-restore*")))
    assert (admins_files(lab), statuses(lab)["005"]) == (after, "late")


def test_workbooks_follow_a_restore_which_tells_of_the_sessions_that_it_drops(lab, backup):
    def in_the_workbook(path):
        return {row[0]: row[2] for row in openpyxl.load_workbook(path).worksheets[0].values}["005"]

    invoke(lab, "mark", "lab", "005", "excused")
    (workbook,) = lab.reports.glob("lab/*.xlsx")
    past_session(lab, 1.8e9 + 86_400, {"005": 5})
    later = Path(invoke(lab, "report", "lab").strip())
    assert "1 session which the register now lacks" in invoke(lab, "restore", backup)
    assert (in_the_workbook(workbook), in_the_workbook(later)) == ("Absent", "Present")
    assert "lacks" not in invoke(lab, "restore", next(lab.backups.glob("before-restore*")))
    assert in_the_workbook(workbook) == "Excused"


@pytest.mark.parametrize("damaged", [False, True])
def test_a_restore_revives_no_erased_face_and_no_withdrawn_consent(lab, damaged):
    invoke(lab, "consent", "give", "006", "005")
    (lab.faces / "012").rename(lab.faces / "Emile Rousseau")
    invoke(lab, "forget", "016", "--yes")
    copy_photos("016", lab.faces / "016")
    backup = invoke(lab, "backup").strip()
    invoke(lab, "consent", "withdraw", "006")
    (lab.rosters / "more.csv").write_text("id,name,consent\n010,Clara Lindqvist,no\n")
    invoke(lab, "forget", "012", "018", "--yes")
    save_settings(lab.settings_file, require_consent=True, erase_leavers_after_days=30)
    if damaged:
        lab.register_file.write_bytes(b"spoilt" * 999)
    for _ in range(2):
        invoke(lab, "restore", backup)
        assert {path.name for path in lab.faces.glob("*/")} == {"005", "006", "010", "016", "022", "026"}
        assert (consents(lab), lab.settings().require_consent) == ([False, True, False], True)
        assert lab.settings().erase_leavers_after_days == 30


@pytest.mark.slow
def test_backing_up_works_during_a_session_and_restoring_does_not(lab, camera):
    camera.show("006")
    invoke(lab, "session", "start", "lab", "--source", camera.url)
    eventually(lambda: statuses(lab)["006"] == "present")
    backup = invoke(lab, "backup").strip()
    with pytest.raises(AttendError, match="session is running"):
        invoke(lab, "restore", backup)
    invoke(lab, "session", "stop")
    invoke(lab, "restore", backup)
    assert [statuses(lab)[person] for person in ("006", "005")] == ["present", "unmarked"]


def test_odd_names_and_dates_and_a_pipe_do_not_stop_a_backup(lab, tmp_path):
    (odd := lab.faces / "006" / os.fsdecode(b"\xe9.jpg")).write_bytes(b"photo")
    os.utime(odd, (0, 0))
    os.mkfifo(lab.faces / "006" / "pipe.jpg")
    invoke(new := Workspace(tmp_path / "new"), "restore", invoke(lab, "backup").strip())
    assert b"photo" in [path.read_bytes() for path in new.faces.glob("006/*")]


@pytest.mark.parametrize("command", [["backup"], ["export", "006"]])
def test_faces_never_go_where_teachers_read(lab, command):
    with pytest.raises(AttendError, match="no place"):
        invoke(lab, *command, lab.reports)


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def with_a_trigger(content, scratch):
    scratch.write_bytes(content)
    with closing(sqlite3.connect(scratch)) as db:
        db.execute("CREATE TRIGGER deaf BEFORE INSERT ON consents BEGIN SELECT RAISE(IGNORE); END")
    return scratch.read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("faces/../../../escaped", b"", "does not belong"),
        ("/faces/006/1.jpg", b"", "does not belong"),
        (".tui-attend/cache/model.npz", b"", "does not belong"),
        (link("faces/link"), b"..", "does not belong"),
        ("faces/006/1.pgm/below", b"", "not a usable backup"),
        ("faces/006/bomb.jpg", lambda *_: bytes(70_000_000), "would unpack to"),
        ("backup.json", b"[]", "damaged"),
        ("backup.json", b'{"format": 99}', "newer"),
        ("tui-attend.toml", b"engine = 3", "engine cannot be"),
        ("register.sqlite3", None, "has no register"),
        ("register.sqlite3", b"", "register is damaged"),
        ("register.sqlite3", lambda good, _: good[: len(good) // 2], "register is damaged"),
        ("register.sqlite3", with_a_trigger, "register is damaged"),
    ],
)
def test_a_bad_archive_is_refused_and_changes_nothing(lab, backup, tmp_path, name, content, cause):
    with zipfile.ZipFile(backup) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w", zipfile.ZIP_DEFLATED) as bad:
        members = {each: good.read(each) for each in good.namelist()}
        members[name] = content(members.get(name), tmp_path / "scratch") if callable(content) else content
        for each in (each for each in members if members[each] is not None):
            bad.writestr(each, members[each])
    before = admins_files(lab), set(tmp_path.rglob("*.*m"))
    with pytest.raises(AttendError, match=cause):
        invoke(lab, "restore", tmp_path / "bad.zip")
    assert (admins_files(lab), set(tmp_path.rglob("*.*m"))) == before
    assert (statuses(lab)["006"], list(tmp_path.rglob("escaped"))) == ("present", [])


def test_a_backup_that_was_cut_short_or_lists_too_much_is_refused(lab, backup, monkeypatch):
    (cut := backup.with_name("cut.zip")).write_bytes(backup.read_bytes()[:-200])
    with pytest.raises(AttendError, match="not a usable backup"):
        invoke(lab, "restore", cut)
    monkeypatch.setattr(unpacking, "LARGEST_LIST", 1000)
    with pytest.raises(AttendError, match="lists over"):
        invoke(lab, "restore", backup)
