"""A disk that fills up, and folders that turn read-only."""

import os
import re
import signal

import pytest

from tests.faults.checks import workbook_statuses
from tests.faults.disks import DISKS, Limited
from tests.support import NEWCOMER, copy_photos, eventually, invoke, past_session, statuses
from tui_attend.files import locked
from tui_attend.people.rosters.sync import save_roster
from tui_attend.settings import save_settings

pytestmark = pytest.mark.slow


@pytest.fixture(params=DISKS)
def disk(request, lab, camera):
    save_settings(lab.settings_file, source=camera.url)
    past_session(lab, 1.7e9, {"010": 5})
    save_roster(lab, "new", [NEWCOMER])
    invoke(lab, "report", "lab")
    with request.param(lab) as disk:
        yield disk
        if disk.runner and disk.status()["running"]:
            os.kill(disk.runner, signal.SIGKILL)


def a_mark_waits(disk):
    return "1 mark is waiting" in (disk.status()["problem"] or "")


@pytest.mark.parametrize("disk", [Limited], indirect=True)
def test_the_status_is_current_while_a_workbook_is_held_up(disk, lab, camera):
    with locked(lab.state / "reports.lock"):
        disk.start()
        disk.fill()
        camera.show("006")
        eventually(lambda: a_mark_waits(disk), 25)  # before the runner gives up on the workbook
        disk.free()
        eventually(lambda: not a_mark_waits(disk))
        assert disk.status()["present"] == 1


def test_marks_wait_for_room_also_past_the_end_of_the_session(disk, camera, tmp_path):
    disk.start()
    disk.fill()
    camera.show("006")
    eventually(lambda: a_mark_waits(disk), 90)
    assert disk.status()["present"] == 0, "what is not saved is not shown"
    disk.free()
    eventually(lambda: not a_mark_waits(disk))
    assert disk.status()["present"] == 1

    disk.fill()
    camera.show("005")
    eventually(lambda: a_mark_waits(disk), 90)
    refused = disk.attend("session", "stop", check=False)
    assert (refused.returncode, "room" in refused.stderr) == (1, True)
    disk.free()
    eventually(lambda: not disk.status()["running"], 60)
    eventually(lambda: not list(disk.files.glob(".tui-attend/*.socket")))
    marks = workbook_statuses(disk.copy(tmp_path / "copy"))
    assert [marks[person] for person in ("006", "005", "010")] == ["present", "present", "absent"]


def changes(folder):
    (export := folder / "export.csv").write_text("id,name\n900,Zoe Adams\n")
    return [
        ("mark", "lab", "005", "excused"),
        ("roster", "import", export, "--class", "other"),
        ("enroll", NEWCOMER.id, "--photos", copy_photos(NEWCOMER.id, folder / "photos")),
        ("settings", "bell", "true"),
        ("timetable", "add", "lab", "Mon 9-10"),
        ("term", "lab"),
        ("backup",),
        ("session", "start", "lab"),
    ]


def contents(disk):
    paths = (path for path in disk.files.rglob("*") if path.is_file() and ".tui-attend" not in path.parts)
    return {path: path.read_bytes() for path in paths if path.name != "filler" and "sqlite3-" not in path.name}


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_each_change_is_refused_with_a_remedy_and_works_afterwards(disk, tmp_path, fault):
    before = contents(disk)
    disk.fill() if fault == "full" else disk.make_read_only(".")
    for words in (*changes(tmp_path), ("doctor",)):
        refused = disk.attend(*words, check=False)
        assert refused.returncode == 1, words
        assert re.search("room|disk space|for writing|permissions", refused.stdout + refused.stderr), words
    assert contents(disk) == before
    disk.free() if fault == "full" else disk.make_writable(".")
    for words in (*changes(tmp_path), ("session", "stop")):
        disk.attend(*words)


@pytest.mark.parametrize("disk", [Limited], indirect=True)
@pytest.mark.parametrize("folder", ["reports", "faces", "rosters"])
def test_a_read_only_folder_costs_no_lesson(disk, camera, tmp_path, folder):
    disk.make_read_only(folder)
    disk.start()
    camera.show("006")
    eventually(lambda: disk.status()["present"] == 1, 90)
    stopped = disk.attend("session", "stop")
    assert ("The marks are saved" in stopped.stderr) == (folder == "reports")
    disk.make_writable(folder)
    disk.attend("register", "lab")
    copy = disk.copy(tmp_path / "copy")
    assert workbook_statuses(copy) == statuses(copy)
