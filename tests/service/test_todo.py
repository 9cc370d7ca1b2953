import shlex
import shutil
import time

import pytest

from tests.support import NEWCOMER, STUDENTS, invoke, past_session
from tui_attend.doctor.examine import check_tasks
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.events import Event, Kind
from tui_attend.register.store import Register
from tui_attend.service.missed_lessons import record_missed
from tui_attend.service.todo import SESSIONS_LISTED, list_tasks

START = time.time() - 200 * 86_400
IDS = [student.id for student in STUDENTS]


def kinds(workspace):
    """`status` and `doctor` must agree."""
    todo, text = invoke(workspace, "status", "--json")["todo"], invoke(workspace, "status")
    found = [finding.found for finding in check_tasks(workspace)]
    assert found == ([task["about"] for task in todo] or ["Nothing needs doing."])
    assert all(about in text for about in found)
    return [task["kind"] for task in todo]


def follow_remedy(workspace, words=""):
    command = list_tasks(workspace)[0].command.replace("ID STATUS", words)
    invoke(workspace, *shlex.split(command)[1:])


def dead_camera(workspace, starts=START):
    return past_session(workspace, starts, {}, events=[Event(Kind.OUTAGE, starts, reason="no picture")])


def test_a_dead_camera_is_listed_until_everyone_is_marked(lab):
    past_session(lab, START - 86_400, {"006": 5})
    assert kinds(lab) == []
    dead_camera(lab)
    past_session(lab, START + 86_400, {"006": 5})
    assert kinds(lab) == ["camera_failed"]
    follow_remedy(lab, " ".join([*IDS[1:], "present"]))
    assert "the camera failed; 1 unmarked" in invoke(lab, "status")
    follow_remedy(lab, f"{IDS[0]} absent")
    assert kinds(lab) == []
    invoke(lab, "undo", "lab", "--session", 2)
    assert kinds(lab) == ["camera_failed"]
    invoke(lab, "session", "cancel", "lab", "--session", 2)
    assert kinds(lab) == []


def test_each_kind_in_order_of_urgency(lab, tmp_path):
    doubt = Event(Kind.DOUBT, START + 9, detail={"candidates": [["005", 0.4]]})
    past_session(lab, START, {"006": 5}, events=[doubt, Event(Kind.UNRECOGNISED, START + 20)])
    record_missed(lab, "lab", START + 86_400)
    save_roster(lab, "art", [NEWCOMER])
    (lab.rosters / "junk.csv").write_bytes(b"\0\1\2")
    with pytest.raises(AttendError):
        invoke(lab, "backup", tmp_path / "unplugged")
    assert kinds(lab) == ["broken_roster", "not_taken", "backup_failed", "review", "unconfirmed", "no_photos"]
    invoke(lab, "backup")
    assert "backup_failed" not in kinds(lab)


def test_confirming_as_told_clears_it(lab):
    past_session(lab, START, {"006": 5}, events=[Event(Kind.UNRECOGNISED, START + 20)])
    assert kinds(lab) == ["unconfirmed"]
    follow_remedy(lab)
    assert kinds(lab) == []


def test_a_long_list_is_cut_and_only_changed_sessions_are_read_again(lab, monkeypatch):
    for day in range(SESSIONS_LISTED + 3):
        dead_camera(lab, START + day * 86_400)
    tasks = list_tasks(lab)
    assert len(tasks) == SESSIONS_LISTED
    assert tasks[-1].about.endswith("Also 3 earlier sessions.")
    read, roll = [], Register.roll_of_the_missing
    monkeypatch.setattr(Register, "roll_of_the_missing", lambda self, one: read.append(one) or roll(self, one))
    newest = dead_camera(lab, START + 99 * 86_400)
    assert list_tasks(lab)[0].session == newest
    assert read == [newest]
    cached = list_tasks(lab)
    shutil.rmtree(lab.cache)
    assert list_tasks(lab) == cached


def test_a_restore_is_followed(lab):
    backup = invoke(lab, "backup").strip()
    dead_camera(lab)
    assert kinds(lab) == ["camera_failed"]
    invoke(lab, "restore", backup)
    past_session(lab, START + 60, {"006": 5})
    assert kinds(lab) == []
