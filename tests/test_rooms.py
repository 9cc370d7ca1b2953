"""The list of rooms, as commands and the admin's editor change it."""

import stat
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import invoke
from tui_attend.backup.keys import backup_keys
from tui_attend.errors import AttendError
from tui_attend.restore.restoring import restore
from tui_attend.rooms import add_room, read_rooms, resolve_camera
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace

CAMERA, OTHER = "rtsp://admin:hunter2 #x@127.0.0.1:1/door", "rtsp://127.0.0.1:1/hall"


def test_rooms_are_added_changed_and_removed_and_the_admins_comments_stay(workspace):
    workspace.rooms_file.write_text('\ufeff# Ground floor\r\nB1.04 = 2\r\n"Lab 10" = ""  # on order\r\n')
    invoke(workspace, "room", "add", "Lab 2", "--source", CAMERA)
    invoke(workspace, "room", "change", "lab 10", "--source", OTHER)
    assert invoke(workspace, "room", "list", "--json") == [
        {"room": "B1.04", "source": "2"},
        {"room": "Lab 2", "source": "rtsp://127.0.0.1:1/door"},
        {"room": "Lab 10", "source": OTHER},
    ]
    invoke(workspace, "room", "remove", "b1.04")
    assert read_rooms(workspace) == {"Lab 10": OTHER, "Lab 2": CAMERA}
    assert "# Ground floor" in workspace.rooms_file.read_text()
    assert "# on order" in workspace.rooms_file.read_text()
    assert stat.S_IMODE(workspace.rooms_file.stat().st_mode) == 0o600


def test_a_renamed_room_keeps_its_camera_and_its_lessons(workspace):
    add_room(workspace, "Lab", CAMERA)
    add_room(workspace, "Hall", OTHER)
    lines = [
        "art: Mon 09:00-09:50 in {}  # Ms Ito",
        "art: Tue 9-10 in Hall",
        "art: moved 2027-01-12 09:00 to Wed 2027-01-13 14:00-14:50 in {}",
        "# archived: chess: Fri 09:00-09:50 in {}",
    ]
    workspace.timetable_file.write_text(before := "\n".join(lines).replace("{}", "lab"))
    for refused in ("HALL", "", '6" # lab'):
        with pytest.raises(AttendError):
            invoke(workspace, "room", "rename", "lab", refused)
        assert workspace.timetable_file.read_text() == before
    invoke(workspace, "room", "rename", "lab", "Lab in the east")
    assert read_rooms(workspace) == {"Lab in the east": CAMERA, "Hall": OTHER}
    after = workspace.timetable_file.read_text("utf-8-sig").splitlines()
    assert after == [line.format('"Lab in the east"') for line in lines]


@settings(max_examples=30)
@given(st.text(max_size=70))
def test_any_name_is_refused_or_read_back(workspace, typed):
    workspace.rooms_file.unlink(missing_ok=True)
    try:
        name = add_room(workspace, typed, OTHER)
    except AttendError:
        assert not workspace.rooms_file.exists()
    else:
        assert read_rooms(workspace) == {name: OTHER}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("add", "lab 1", "--source", OTHER), "a room called Lab 1 already"),
        (("add", "Hall", "--source", "rtsp://127.0.0.1:1/door"), "is the camera of Lab 1"),
        (("add", "Hall", "--source", "nowhere.mp4"), "no source called"),
        (("add", CAMERA), "cannot be a room's name"),
        (("remove", "Lab 2"), "The rooms are Lab 1"),
    ],
)
def test_a_refusal_changes_nothing_and_shows_no_password(workspace, words, cause):
    add_room(workspace, "Lab 1", CAMERA)
    with pytest.raises(AttendError, match=cause) as refusal:
        invoke(workspace, "room", *words)
    assert "hunter2" not in str(refusal.value)
    assert read_rooms(workspace) == {"Lab 1": CAMERA}


@pytest.mark.parametrize("text", [f"Lab 1 = {CAMERA}", f'a = ["{CAMERA}"]', f'a = "{CAMERA}"\nA = ""'])
def test_a_slip_in_the_file_is_named_and_status_still_works(workspace, text):
    workspace.rooms_file.write_text(text)
    with pytest.raises(AttendError, match=r"rooms\.toml") as refusal:
        invoke(workspace, "room", "list")
    assert "hunter2" not in str(refusal.value)
    assert invoke(workspace, "status", "--json")["running"] is False


def test_which_camera_a_command_means(workspace):
    save_settings(workspace.settings_file, source=OTHER)
    add_room(workspace, "Lab 1", CAMERA)
    add_room(workspace, "Studio")
    assert resolve_camera(workspace, None, None) == ("", OTHER)
    assert resolve_camera(workspace, "LAB 1", None) == ("Lab 1", CAMERA)
    assert resolve_camera(workspace, None, CAMERA) == ("Lab 1", CAMERA)
    assert resolve_camera(workspace, "studio", "film.mp4") == ("Studio", "film.mp4")
    with pytest.raises(AttendError, match="Studio has no camera"):
        resolve_camera(workspace, "Studio", None)
    add_room(workspace, "Studio", OTHER)
    assert resolve_camera(workspace, None, None) == ("Studio", OTHER)


def test_rooms_survive_a_backup_whose_public_part_has_no_password(workspace, tmp_path):
    workspace.rooms_file.write_text(f'# was hunter2\n"Lab 1" = "{CAMERA}"\nHall = "admin:hunter2@127.0.0.1/x"\n')
    rooms, backup = read_rooms(workspace), Path(invoke(workspace, "backup", tmp_path).strip())
    with zipfile.ZipFile(backup) as archive:
        assert not any(b"hunter2" in archive.read(name) for name in archive.namelist())
    keyless, keyed = Workspace(tmp_path / "keyless"), Workspace(tmp_path / "keyed")
    restore(keyed, backup, key=str(backup_keys(workspace)[0]))
    assert read_rooms(keyed) == rooms
    restore(keyless, backup)
    assert read_rooms(keyless)["Lab 1"] == "rtsp://127.0.0.1:1/door"
    invoke(keyless, "room", "change", "Lab 1", "--source", CAMERA)
    restore(keyless, backup)
    assert read_rooms(keyless)["Lab 1"] == CAMERA, "a password that was typed in again is kept"
