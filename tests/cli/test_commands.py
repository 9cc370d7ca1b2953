import subprocess
import sys

import cv2
import numpy as np
import pytest

from tests.support import (
    ENGINES,
    NEWCOMER,
    POSES,
    STRANGER,
    STUDENTS,
    attend,
    camera_photos,
    copy_photos,
    invoke,
    past_session,
    statuses,
)
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.workspace import Workspace


def test_a_folder_that_is_no_workspace_gets_a_remedy(tmp_path):
    failed = attend(Workspace(tmp_path), "status", check=False)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "tui-attend init" in failed.stderr
    assert not list(tmp_path.iterdir())


def test_light_commands_load_no_heavy_library(workspace):
    past_session(workspace, 1e9, {"006": 5})
    for words in (["status"], ["register", "lab", "--json"], ["--help"]):
        command = [sys.executable, "-X", "importtime", "-m", "tui_attend", "-w", workspace.root, *words]
        imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
        assert "click" in imported
        assert not {"cv2", "numpy", "textual", "openpyxl"} & set(imported)


@pytest.mark.parametrize("engine_name", ENGINES)
def test_identify_names_students_but_not_strangers(lab, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((99, 99), 200, np.uint8))
    images = [str(camera_photos("005")[0]), str(camera_photos(STRANGER)[0]), str(tmp_path / "wall.png")]
    found = invoke(lab, "identify", "--class", "lab", "--json", "--draw", tmp_path / "drawn", *images)
    assert [row["image"] for row in found] == images
    assert [[face["id"] for face in row["faces"]] for row in found] == [["005"], [None], []]
    assert len(list((tmp_path / "drawn").iterdir())) == 3


def test_enroll_adds_photos_once(lab, tmp_path):
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    phone = copy_photos(NEWCOMER.id, tmp_path / "phone")
    (phone / "notes.txt").write_text("hello")
    invoke(lab, "enroll", NEWCOMER.id, "--photos", phone)
    invoke(lab, "enroll", NEWCOMER.id, "--photos", phone)
    assert invoke(lab, "people", "--json")[-1]["poses"] == len(list((lab.faces / NEWCOMER.id).iterdir())) == POSES


def test_corrections_apply_whole_or_not_at_all_and_undo_as_one(workspace):
    past_session(workspace, 1e9, {"006": 5})
    before = statuses(workspace)
    with pytest.raises(AttendError, match="999 is not on the roll"):
        invoke(workspace, "mark", "lab", "005", "999", "late")
    invoke(workspace, "mark", "lab", "006", "005", "excused")
    assert statuses(workspace) == before | {"006": "excused", "005": "excused"}
    invoke(workspace, "undo", "lab")
    assert statuses(workspace) == before


def test_a_past_session_keeps_its_roster(lab):
    invoke(lab, "session", "roll-call", "lab")
    save_roster(lab, "lab", [NEWCOMER])
    assert list(statuses(lab)) == [student.id for student in STUDENTS]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("late_after_minute = 5", "Did you mean late_after_minutes"),
        ('late_after_minutes = "ten"', "a number from 0 to 1440"),
        ("late_after_minutes = nan", "a number from 0 to 1440"),
        ("poses_needed = true", "a whole number"),
        ('engine = "best"', "one of sface, lbph"),
        ("engine = sface", "not valid TOML"),
    ],
)
def test_a_mistyped_setting_is_named(workspace, line, message):
    workspace.settings_file.write_text(line)
    with pytest.raises(AttendError, match=message):
        invoke(workspace, "train")


def test_changing_a_setting_keeps_comments_and_hides_the_password(workspace):
    workspace.settings_file.write_text("# ask Pat first\nsource = 2\n")
    assert workspace.settings().source == "2"
    invoke(workspace, "settings", "late_after_minutes", "7.5")
    assert "p@ss" not in invoke(workspace, "settings", "source", "rtsp://admin:p@ss@cam.example/1")
    assert workspace.settings().late_after_minutes == 7.5
    assert "# ask Pat first" in workspace.settings_file.read_text()
