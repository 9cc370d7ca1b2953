"""Sessions in two rooms at once, on real runners and network cameras."""

import os
import signal
import time
from pathlib import Path

import openpyxl
import pytest

from tests.support import eventually, invoke, statuses
from tui_attend.doctor.rooms import check_cameras
from tui_attend.errors import AttendError
from tui_attend.service.scheduler import Scheduler
from tui_attend.session import client
from tui_attend.session.plan import NOT_ANSWERING


@pytest.fixture
def both(lab, two_rooms):
    invoke(lab, "session", "start", "lab", "--room", "east")
    invoke(lab, "session", "start", "art", "--room", "West")
    return two_rooms


def came(workspace, class_name):
    return {person for person, status in statuses(workspace, class_name).items() if status in ("present", "late")}


def overview(workspace):
    return {row["room"]: (row["class"], row.get("camera")) for row in invoke(workspace, "status", "--json")["rooms"]}


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def refused(workspace, cause, *words):
    with pytest.raises(AttendError, match=cause):
        invoke(workspace, *words)


@pytest.mark.slow
def test_each_room_marks_its_own_class_and_commands_say_how_to_choose(lab, both):
    both[0].show("006")
    both[1].show("005")
    backup = invoke(lab, "backup").strip()
    refused(lab, "West is busy", "session", "start", "lab", "--room", "West")
    refused(lab, "lab in East, art in West.*--room NAME, or --all", "session", "stop")
    refused(lab, "session pause lab", "session", "pause")
    refused(lab, "No session of lab in West", "session", "stop", "lab", "--room", "West")
    refused(lab, "running in West", "room", "remove", "West")
    refused(lab, "art is in session", "class", "rename", "art", "craft")
    eventually(lambda: (came(lab, "lab"), came(lab, "art")) == ({"006"}, {"005"}))

    invoke(lab, "session", "pause", "ART")
    eventually(lambda: overview(lab) == {"East": ("lab", "ok"), "West": ("art", "paused")})
    invoke(lab, "session", "resume")
    eventually(lambda: overview(lab)["West"] == ("art", "ok"))

    workbook = openpyxl.load_workbook(invoke(lab, "session", "stop", "--room", "East").strip())
    assert any("room East" in str(row[0]) for row in workbook.active.values)
    refused(lab, "art is in session in another room", "session", "start", "art", "--room", "East")
    refused(lab, "A session is running", "restore", backup)
    assert invoke(lab, "status", "--json")["class"] == "art"
    invoke(lab, "session", "cancel", "art")
    assert invoke(lab, "session", "stop", "--all") == ""


@pytest.mark.slow
def test_a_runner_or_launcher_that_hangs_or_dies_costs_the_other_room_nothing(lab, both):
    east, west = client.running(lab)
    launcher = parent_of(east.process)
    assert launcher == parent_of(west.process) != 1
    os.kill(east.process, signal.SIGSTOP)
    try:
        assert client.running(lab, 1)[0].trouble == NOT_ANSWERING
    finally:
        os.kill(east.process, signal.SIGKILL)
    os.kill(launcher, signal.SIGKILL)
    both[1].show("005")
    eventually(lambda: came(lab, "art") == {"005"} and overview(lab)["East"] == (None, None))
    invoke(lab, "session", "resume")
    assert [(live.room, live.session) for live in client.running(lab)] == [("East", 1), ("West", 2)]
    assert len(invoke(lab, "session", "stop", "--all").splitlines()) == 2
    assert invoke(lab, "session", "list", "art", "--json")[0]["state"] == "ended"


@pytest.mark.slow
def test_an_opt_out_and_an_erasure_reach_every_room(lab, both):
    invoke(lab, "consent", "withdraw", "006")
    invoke(lab, "forget", "005", "--yes")
    for person in ("006", "005", "010"):
        for camera in both:
            camera.show(person)
        time.sleep(3)  # as long as they take to pass
    eventually(lambda: "010" in came(lab, "lab") & came(lab, "art"))
    assert came(lab, "lab") == came(lab, "art") == {"010"}


@pytest.mark.slow
def test_enrolment_and_doctor_use_any_rooms_camera(lab, two_rooms):
    invoke(lab, "room", "add", "Studio")
    invoke(lab, "session", "start", "art", "--room", "West")
    two_rooms[1].show("005")
    findings = [(each.topic, each.level, each.found) for each in check_cameras(lab, None, None)]
    cameras = [(level, found.partition(":")[0], "in use" in found) for t, level, found in findings if t == "Camera"]
    assert cameras == [("ok", "East", False), ("warning", "Studio", False), ("ok", "West", True)]
    assert "can carry about" in findings[-1][2]
    invoke(lab, "settings", "poses_needed", "1")
    assert "Added 1 photo" in invoke(lab, "enroll", "005", "--room", "west")


def test_the_timetable_runs_every_room_and_leaves_a_class_where_someone_moved_it(lab, two_rooms, noon):
    invoke(lab, "room", "add", "Studio")
    lab.timetable_file.write_text("lab: daily 12:05-13:00 in Studio\nart: daily 12:05-13:00 in west")
    scheduler = Scheduler(lab, print)
    scheduler.step(time.time())
    assert "lab cannot start. Studio has no camera." in scheduler.problems[0]
    invoke(lab, "session", "start", "lab", "--room", "East")
    scheduler.step(time.time())
    assert [(live.room, live.class_name) for live in client.running(lab)] == [("East", "lab"), ("West", "art")]
    assert not scheduler.problems
