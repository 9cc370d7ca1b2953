"""Outside the workspace, a backup's photos and passwords are encrypted."""

import io
import re
import shutil
import zipfile
from pathlib import Path

import pyrage
import pytest

from tests.support import attend, enrolment_photos, invoke, past_session, statuses
from tui_attend.backup import unpacking
from tui_attend.backup.keys import backup_keys
from tui_attend.backup.writing import ENCRYPTED_FILES
from tui_attend.errors import AttendError
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace

CAMERA = "rtsp://admin:hunter2 #x@127.0.0.1:1/door"


@pytest.fixture
def backup(lab, tmp_path):
    past_session(lab, 1.8e9, {"006": 5})
    invoke(lab, "mark", "lab", "005", "late", "--reason", "seen on http://127.0.0.1:1/a?password=hunter2")
    save_settings(lab.settings_file, source=CAMERA)
    lab.settings_file.write_text(f"{lab.settings_file.read_text()}# The old one was hunter2\n")
    lab.timetable_file.write_text(f"# {CAMERA}\nlab: Mon 9-10")
    (lab.faces / "006").rename(lab.faces / "006 Sparrow")
    (lab.faces / "Sparrow.jpg").write_bytes(b"loose")
    shutil.copy(enrolment_photos("006")[0], lab.rosters / "Sparrow.pgm")
    invoke(lab, "backup", tmp_path / "earlier.zip")
    return Path(invoke(lab, "backup", tmp_path).strip())


@pytest.fixture
def new(tmp_path):
    return Workspace(tmp_path / "new")


def private_files(workspace):
    paths = (*workspace.faces.rglob("*.[pj][gp][mg]"), *workspace.rosters.glob("*.pgm"), workspace.timetable_file)
    return {path.relative_to(workspace.root): path.read_bytes() for path in (*paths, workspace.settings_file)}


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as good, zipfile.ZipFile(path := backup.with_name("bad.zip"), "w") as bad:
        for name in good.namelist():
            bad.writestr(name, change(good.read(name)) if name == ENCRYPTED_FILES else good.read(name))
    return path


def test_no_photo_password_folder_name_or_key_can_be_read(backup):
    with zipfile.ZipFile(backup) as archive:
        readable = backup.read_bytes() + b"".join(map(archive.read, archive.namelist()))
    secrets = [b"hunter2", b"Sparrow", b"AGE-SECRET-KEY", *(p.read_bytes()[900:960] for p in enrolment_photos("006"))]
    assert [secret for secret in secrets if secret in readable] == []


def test_the_key_is_shown_with_the_first_backup_and_on_request(lab, tmp_path):
    first, second = (attend(lab, "backup", tmp_path) for _ in range(2))
    key = invoke(lab, "backup-key").strip()
    assert re.fullmatch(r"AGE-SECRET-KEY-1\w{58}", key)
    assert (key in first.stderr, key in second.stderr, Path(first.stdout.strip()).is_file()) == (True, False, True)


def test_a_backups_folder_that_links_to_a_stick_is_outside(lab, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    lab.backups.symlink_to(stick)
    with zipfile.ZipFile(invoke(lab, "backup").strip()) as archive:
        assert not any(name.startswith("faces/") for name in archive.namelist())


def test_its_own_workspace_needs_no_key(lab, backup):
    before = private_files(lab)
    shutil.rmtree(lab.faces / "005")
    invoke(lab, "restore", backup)
    assert private_files(lab) == before


@pytest.mark.parametrize("way", ["file", "variable"])
def test_a_new_pc_restores_all_with_the_key_and_keeps_it(lab, backup, new, tmp_path, monkeypatch, way):
    key = invoke(lab, "backup-key")
    (tmp_path / "key").write_text(f"Our key:\r\n{key[:40].lower()}\r\n{key[40:]}", encoding="utf-16")
    if way == "variable":
        monkeypatch.setenv("TUI_ATTEND_BACKUP_KEY", key)
    invoke(new, "restore", backup, *(["--key-file", tmp_path / "key"] if way == "file" else []))
    assert (private_files(new), invoke(new, "backup-key")) == (private_files(lab), key)
    assert invoke(new, "history", "lab", "005") == invoke(lab, "history", "lab", "005")
    assert str(tmp_path / "earlier.zip") in invoke(new, "forget", "005", "--yes")


def test_without_the_key_all_else_is_restored(lab, backup, new):
    assert "Photos and camera passwords were not restored" in invoke(new, "restore", backup)
    assert (statuses(new), new.settings().source) == (statuses(lab), "rtsp://127.0.0.1:1/door")
    assert "lab: Mon" in invoke(new, "timetable", "list")


def test_without_the_key_photos_and_passwords_that_are_there_stay(lab, backup):
    photos = {name: content for name, content in private_files(lab).items() if name.parent.name}
    lab.backup_key_file.unlink()
    assert "were not restored" in invoke(lab, "restore", backup)
    assert (private_files(lab).items() >= photos.items(), lab.settings().source) == (True, CAMERA)


def test_photos_that_stay_do_not_pass_to_the_backups_holder_of_their_id(backup, new):
    new.create("lbph")
    (new.rosters / "art.csv").write_text("id,name\n005,Zoe Quill\n010,Clara Lindqvist\n")
    for person in ("005", "010"):
        shutil.copytree(enrolment_photos("018")[0].parent, new.faces / person)
    invoke(new, "status")
    assert "the photos of Zoe Quill are now in" in invoke(new, "restore", backup)
    assert [(new.faces / person).exists() for person in ("005", "010")] == [False, True]
    assert list(new.faces.glob("before-restore*/005/*"))


@pytest.mark.parametrize("key", ["hunter2", str(pyrage.x25519.Identity.generate())], ids=["no key", "another"])
def test_a_wrong_key_changes_nothing(backup, new, monkeypatch, key):
    monkeypatch.setenv("TUI_ATTEND_BACKUP_KEY", key)
    with pytest.raises(AttendError, match="That is not"):
        invoke(new, "restore", backup)
    assert not new.root.exists()


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("faces/../../../escaped", 1, "does not belong"),
        (".tui-attend/backup.key", 1, "does not belong"),
        ("faces/006/bomb.jpg", 70_000_000, "would unpack to"),
    ],
)
def test_the_encrypted_part_is_checked_like_the_rest(lab, backup, name, size, cause):
    with zipfile.ZipFile(inner := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, bytes(size))
    bad = rewritten(backup, lambda _: pyrage.encrypt(inner.getvalue(), [backup_keys(lab)[0].to_public()]))
    with pytest.raises(AttendError, match=cause):
        invoke(lab, "restore", bad)


def test_an_encrypted_part_that_is_damaged_or_lists_too_much_is_refused(lab, backup, monkeypatch):
    before = private_files(lab)
    for damage in (lambda c: c[:-1], lambda c: c[:30], lambda c: c[:-99] + bytes([c[-99] ^ 1]) + c[-98:]):
        with pytest.raises(AttendError, match="not a usable backup"):
            invoke(lab, "restore", rewritten(backup, damage))
    monkeypatch.setattr(unpacking, "MOST_FILES", 20)
    with pytest.raises(AttendError, match="lists over"):
        invoke(lab, "restore", backup)
    assert private_files(lab) == before
