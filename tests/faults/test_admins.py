"""Two admins at once, and a workspace that one of them moves."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.checks import arrives, roll, start, workbook_statuses
from tests.support import STUDENTS, attend, eventually, invoke, load_rosters, past_session, statuses
from tui_attend.errors import AttendError
from tui_attend.files import is_locked
from tui_attend.register.roll import State
from tui_attend.settings import save_settings
from tui_attend.timetable.file import load_timetable
from tui_attend.workspace import Workspace

pytestmark = pytest.mark.slow


def at_once(workspace, *commands):
    with ThreadPoolExecutor(len(commands)) as admins:
        return list(admins.map(lambda words: attend(workspace, *words, check=False), commands))


def test_no_change_is_lost_to_another(lab):
    past_session(lab, 1.7e9, {})
    days, settings = ("Mon", "Tue", "Wed", "Thu"), {"bell": True, "poses_needed": 3, "late_after_minutes": 4}
    for commands in (
        [("mark", "lab", student.id, "excused") for student in STUDENTS],
        [("roster", "add", "lab", f"Newcomer {day}") for day in days],
        [("timetable", "add", "lab", f"{day} 9-10") for day in days],
        [("settings", name, str(value)) for name, value in settings.items()],
        [("train",), ("train",), ("backup",), ("term", "lab")],
    ):
        assert [done.stderr for done in at_once(lab, *commands) if done.returncode] == []
    assert set(workbook_statuses(lab).values()) == {"excused"}
    assert len(load_rosters(lab).people) == len(STUDENTS) + len(days)
    assert len(load_timetable(lab).lessons) == len(days)
    assert vars(lab.settings()).items() >= settings.items()


def test_of_two_starts_one_wins_and_two_stops_end_it_once(lab, camera):
    starts = at_once(lab, *[("session", "start", "lab", "--source", camera.url)] * 3)
    assert sorted("already running" in done.stderr for done in starts) == [False, True, True]
    arrives(lab, camera, "006")
    stops = at_once(lab, *[("session", "stop")] * 3)
    assert any(done.returncode == 0 for done in stops)
    assert all(done.returncode == 0 or "No session is running" in done.stderr for done in stops)
    assert [row["state"] for row in invoke(lab, "session", "list", "lab", "--json")] == ["ended"]
    assert workbook_statuses(lab) == statuses(lab)


def test_root_is_kept_out_of_another_users_workspace(lab, monkeypatch):
    past_session(lab, 1.7e9, {})
    backup = invoke(lab, "backup").strip()
    if os.geteuid() == 0:
        os.chown(lab.state, 1, -1)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    for words in (("mark", "lab", "006", "late"), ("init",), ("restore", backup)):
        with pytest.raises(AttendError, match="sudo -u"):
            invoke(lab, *words)


def test_a_workspace_works_under_another_path(lab, camera, tmp_path):
    past_session(lab, 1.7e9, {"005": 5})
    invoke(lab, "report", "lab")
    backup = invoke(lab, "backup").strip()
    moved = Workspace(shutil.copytree(lab.root, tmp_path / ("Schülerdaten 2027 %d " + "x" * 100)))
    shutil.rmtree(lab.root)
    try:
        attend(moved, "session", "start", "lab", "--source", camera.url)
        arrives(moved, camera, "006")
    finally:
        attend(moved, "session", "stop")
    assert workbook_statuses(moved) == statuses(moved)
    assert len(invoke(moved, "session", "list", "lab", "--json")) == 2
    assert backup.replace(str(lab.root), str(moved.root)) + "\n" in attend(moved, "forget", "006", "--yes").stdout
    assert not lab.root.exists()


def test_a_move_in_mid_session_interrupts_it_and_it_can_be_resumed(lab, camera, tmp_path):
    save_settings(lab.settings_file, source=camera.url)
    start(lab)
    arrives(lab, camera, "006")
    moved = Workspace(lab.root.rename(tmp_path / "moved"))
    try:
        eventually(lambda: not is_locked(moved.session_lock, shared=True))
        assert (statuses(moved), roll(moved).state) == (workbook_statuses(moved), State.INTERRUPTED)
        attend(moved, "session", "resume")
        arrives(moved, camera, "005")
    finally:
        attend(moved, "session", "stop", check=False)
    assert (roll(moved).attended, lab.root.exists()) == (2, False)
