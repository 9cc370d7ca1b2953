import os
import shutil
from pathlib import Path

import pytest

from tests.support import ENGINES, STRANGER, attend, camera_photos, enrolment_photos, invoke, statuses
from tui_attend.demo.doorway import Arrival, record
from tui_attend.demo.sample_class import CLASS_NAME
from tui_attend.errors import AttendError
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace


@pytest.mark.parametrize("engine_name", ENGINES)
@pytest.mark.slow
def test_the_demo_is_right(tmp_path, engine_name):
    scratch = Workspace(tmp_path / "demo")
    printed = attend(scratch, "demo", "--engine", engine_name).stdout.splitlines()
    on_time = dict.fromkeys(["0006", "0005", "0010", "0012", "0016", "0018", "0026", "0034"], "present")
    assert statuses(scratch, CLASS_NAME) == on_time | {"0022": "late", "0011": "absent", "0027": "absent"}
    assert any(line.startswith("8 present · 1 late · 2 absent") for line in printed)
    assert engine_name != "sface" or all(row["confirmed"] for row in invoke(scratch, "register", CLASS_NAME, "--json"))
    assert Path(printed[-1]).is_file()


def test_the_demo_never_touches_real_data(lab):
    with pytest.raises(AttendError, match="not empty"):
        invoke(lab, "demo")


def test_a_video_runs_on_its_own_clock_and_marks_each_student_once(lab, tmp_path):
    save_settings(lab.settings_file, late_after_minutes=0.05)
    arrivals = [Arrival(enrolment_photos(who)[:3], at, 2) for who, at in (("006", 0.5), ("005", 4), ("006", 7))]
    video = record(tmp_path / "clip.mp4", arrivals, 10).rename(tmp_path / os.fsdecode(b"door: 100%d \xe9.mp4"))
    attend(lab, "session", "run", "LAB", "--source", video, "--at", "2026-03-02 09:00")
    amir, bruno, *others = invoke(lab, "register", "lab", "--json")
    assert (amir["status"], bruno["status"], {row["status"] for row in others}) == ("present", "late", {"absent"})
    assert 0.5 <= amir["seconds"] <= 2.5 < 4 <= bruno["seconds"] <= 6
    assert bruno["arrived"].startswith("2026-03-02T09:00:04")
    assert invoke(lab, "history", "lab", "006").count("recognised them") == 1
    assert (lab.reports / "lab" / "2026-03-02.xlsx").is_file()


@pytest.mark.parametrize("engine_name", ENGINES)
def test_a_folder_of_photos_is_a_source(lab, tmp_path):
    for person in ("005", "010", STRANGER):
        for photo in camera_photos(person):
            shutil.copyfile(photo, tmp_path / f"{person}-{photo.name}")
    attend(lab, "session", "run", "lab", "--source", tmp_path)
    assert [person for person, status in statuses(lab).items() if status == "present"] == ["005", "010"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nowhere.mp4", "no source called"),
        ("250", "no camera at /dev/video250"),
        (__file__, "cannot be read as a video"),
    ],
)
def test_a_bad_source_is_named(lab, source, message):
    failed = attend(lab, "session", "run", "lab", "--source", source, check=False)
    assert failed.returncode == 1
    assert message in failed.stderr
