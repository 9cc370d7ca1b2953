"""`forget` names every photo of the person that it leaves, and nobody else's."""

import shutil
from pathlib import Path

import pytest

from tests.support import enrolment_photos, invoke
from tui_attend.people.privacy_log import COPY, format_1_files


def put(workspace, name, content=b"a picture"):
    (path := workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def named(told):
    return {line.split(": ")[1] for line in told.splitlines() if line.startswith("Not erased")}


def test_what_has_their_id_or_name_is_named_and_left(lab):
    theirs = {
        "faces/old/006/a.jpg": "faces/old/006",
        "faces/6/a.jpg": "faces/6",
        "faces/old/2025/Haddad, Amir/a.jpg": "faces/old/2025/Haddad, Amir",
        "faces/005/006/a.jpg": "faces/005/006",
        "faces/.hidden/006/a.jpg": "faces/.hidden/006",
        "incoming/0006/a.jpg": "incoming/0006",
    }
    loose = ["faces/006.jpg", "faces/old/IMG006.png", "faces/old/AmirHaddad.jpg", "faces/old/amirhaddad.jpg"]
    theirs |= {name: name for name in (*loose, "faces/haddad.jpg", "faces/005/amir haddad 2.jpg")}
    others = ["faces/005/006.jpg", "faces/old/005/6.jpg", "faces/old/060/a.jpg", "faces/Amir Khan/a.jpg", "006.txt"]
    paths = [put(lab, name) for name in (*theirs, *others)]
    assert named(invoke(lab, "forget", "006", "--yes")) == set(theirs.values())
    assert all(path.exists() for path in paths)


def test_identical_copies_are_named(lab):
    copies = {"faces/005/x.pgm", "faces/unsorted/y", "z.bak"}
    for name, photo in zip(copies, enrolment_photos("006"), strict=False):
        put(lab, name, photo.read_bytes())
    assert named(invoke(lab, "forget", "006", "--yes")) == copies


@pytest.mark.parametrize("command", [["backup"], ["export", "006"]])
def test_a_zip_that_was_moved_into_the_workspace_is_looked_into(lab, tmp_path, command):
    moved = shutil.move(invoke(lab, *command, tmp_path).strip(), put(lab, "backups/last year/keep.bak"))
    anothers = shutil.move(invoke(lab, "export", "005", tmp_path).strip(), lab.root / "other.zip")
    put(lab, "backups/cut.zip", moved.read_bytes()[:500])
    told = invoke(lab, "forget", "006", "--yes")
    assert (str(moved) in told, str(anothers) in told, named(told)) == (True, False, {"backups/cut.zip"})


@pytest.mark.parametrize("plugged_in", [True, False])
def test_a_backup_that_holds_only_a_stray_folder_is_named(lab, tmp_path, plugged_in):
    (lab.faces / "old").mkdir()
    (lab.faces / "006").rename(lab.faces / "old" / "006")
    (stick := tmp_path / "stick").mkdir()
    backup = Path(invoke(lab, "backup", stick).strip())
    shutil.rmtree(lab.faces / "old")
    backup = backup.rename(lab.root / "renamed.zip") if plugged_in else backup
    shutil.rmtree(stick)
    assert str(backup) in invoke(lab, "forget", "006", "--yes")
    if plugged_in:
        assert "erased: faces/old/006" in invoke(lab, "restore", backup)


def test_a_damaged_list_of_copies_is_told_of_even_after_its_repair(lab):
    backup = invoke(lab, "backup").strip()
    for path in (lab.privacy_log, lab.spare_privacy_log):
        path.unlink()
    format_1_files(lab)[COPY].write_text('{"/media/usb/a.zip": {"made": 1.0, "fa')
    for person in ("006", "005"):
        told = invoke(lab, "forget", person, "--yes")
        assert (backup in told, "on other disks may hold" in told) == (True, True)
        invoke(lab, "repair")
