"""Sessions in real processes, on a real network camera."""

import os
import pty
import signal
from pathlib import Path

import openpyxl
import pytest

from tests.support import (
    COMMAND,
    ENGINES,
    NEWCOMER,
    STRANGER,
    STUDENTS,
    attend,
    copy_photos,
    eventually,
    invoke,
    statuses,
)
from tui_attend.actions import corrections
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.session import client
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace


def start(workspace, camera):
    invoke(workspace, "session", "start", "lab", "--source", camera.url)


def arrives(workspace, camera, person):
    camera.show(person)
    eventually(lambda: statuses(workspace).get(person) == "present")


def roll(workspace):
    return corrections.read_roll(workspace, corrections.find_session(workspace, "lab"))


def workbook_statuses(workspace):
    books = [openpyxl.load_workbook(path) for path in workspace.reports.glob("lab/*.xlsx")]
    return {row[0]: row[2] for book in books for row in book.active.iter_rows(values_only=True)}


@pytest.mark.slow
def test_a_session_survives_its_terminals_hang_up(lab, camera):
    shell, terminal = pty.fork()
    if not shell:
        script = '"$0" -w "$1" session start lab --source "$2"; sleep 600'
        os.execv("/bin/sh", ["sh", "-c", script, COMMAND, str(lab.root), camera.url])
    eventually(lambda: invoke(lab, "status", "--json")["running"])
    os.close(terminal)
    assert os.WTERMSIG(os.waitpid(shell, 0)[1]) == signal.SIGHUP

    arrives(lab, camera, "006")
    assert invoke(lab, "status", "--json").items() >= {"running": True, "class": "lab", "present": 1}.items()
    eventually(lambda: workbook_statuses(lab).get("006") == "Present")
    invoke(lab, "mark", "lab", "005", "excused")
    assert Path(invoke(lab, "session", "stop").strip()).is_file()
    assert [workbook_statuses(lab)[person] for person in ("006", "005", "010")] == ["Present", "Excused", "Absent"]
    assert invoke(lab, "status", "--json")["running"] is False


@pytest.mark.parametrize("engine_name", ENGINES)
def test_watchdog_retrains_in_mid_session(lab, camera):
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    camera.show(NEWCOMER.id)
    start(lab, camera)
    eventually(lambda: (preview := client.watch(lab, (80, 48))[1]) and preview.outlines)
    assert roll(lab).lines[-1].how == "no usable photos"
    copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
    eventually(lambda: statuses(lab)[NEWCOMER.id] == "present")
    eventually(lambda: [o.person for o in client.watch(lab, (80, 48))[1].outlines] == [NEWCOMER.id])
    assert "035/1.pgm" in (lab.faces / "index.csv").read_text()
    invoke(lab, "session", "stop")
    assert roll(lab).attended == 1


@pytest.mark.slow
def test_a_busy_camera_is_refused_here_and_in_another_workspace(lab, camera, tmp_path):
    start(lab, camera)
    other = Workspace(tmp_path / "other")
    other.create("lbph")
    save_roster(other, "lab", STUDENTS)
    for workspace in (lab, other):
        refused = attend(workspace, "session", "start", "lab", "--source", camera.url, check=False)
        assert refused.returncode == 1
        assert "is busy" in refused.stderr
    assert len(invoke(lab, "session", "list", "lab", "--json")) == 1
    assert invoke(lab, "status", "--json")["running"]


@pytest.mark.slow
def test_a_killed_session_keeps_its_marks_and_can_be_resumed(lab, camera):
    save_settings(lab.settings_file, source=camera.url)
    invoke(lab, "session", "start", "lab")
    arrives(lab, camera, "006")
    os.kill(client.status(lab).process, signal.SIGKILL)
    eventually(lambda: invoke(lab, "session", "list", "lab", "--json")[0]["state"] == "interrupted")
    assert [workbook_statuses(lab)[person] for person in ("006", "005")] == ["Present", "Unmarked"]
    invoke(lab, "session", "resume")
    arrives(lab, camera, "005")
    invoke(lab, "session", "stop")
    assert (roll(lab).attended, [outage.reason for outage in roll(lab).outages]) == (2, ["interrupted"])


@pytest.mark.slow
def test_pauses_and_camera_faults_are_recorded_and_outlived(lab, camera):
    start(lab, camera)
    invoke(lab, "session", "pause")
    eventually(lambda: client.status(lab).trouble == "paused")
    camera.show("005")
    eventually(lambda: client.watch(lab, (80, 48))[1])
    camera.show("dark")
    eventually(lambda: max(client.watch(lab, (80, 48))[1].rgb) < 20)
    invoke(lab, "session", "resume")
    eventually(lambda: client.status(lab).trouble == "too dark")
    camera.stalled = True
    eventually(lambda: client.status(lab).trouble == "no picture")
    camera.show("006")
    camera.stalled = False
    arrives(lab, camera, "006")
    invoke(lab, "session", "stop")
    assert [outage.reason for outage in roll(lab).outages] == ["paused", "too dark", "no picture"]
    assert {line.how for line in roll(lab).lines[1:]} == {"camera gap"}


@pytest.mark.slow
def test_a_stranger_is_counted_and_not_pictured(lab, camera):
    camera.show(STRANGER)
    start(lab, camera)
    eventually(lambda: roll(lab).unrecognised)
    invoke(lab, "session", "stop")
    assert (roll(lab).attended, roll(lab).unconfirmed) == (0, len(STUDENTS))
    assert not list(lab.root.rglob("*.jpg"))


def test_a_dead_camera_starts_no_session_and_shows_no_password(lab, camera):
    address = camera.url.replace("http://", "rtsp://admin:hunter2@")
    failed = attend(lab, "session", "start", "lab", "--source", address, check=False)
    assert failed.returncode == 1
    assert "No picture came from rtsp://127.0.0.1" in failed.stderr
    assert "hunter2" not in failed.stdout + failed.stderr + lab.log_file.read_text()
    with pytest.raises(AttendError, match="no session"):
        statuses(lab)
