"""What many tests share: real photos, and running the product as a user does."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from tui_attend.cli.root import cli
from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.register.events import Event, Kind
from tui_attend.vision import att_faces

SHARED = Path(__file__).resolve().parents[2] / "shared"
MODELS = Path(os.environ["TUI_ATTEND_MODELS"])
COMMAND = str(Path(sys.executable).with_name("tui-attend"))

needs_models = pytest.mark.skipif(not any(MODELS.glob("*.onnx")), reason="the face models are not installed")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not there")
ENGINES = ["lbph", pytest.param("sface", marks=needs_models)]

# Each ID is an AT&T subject's number. POSES of their photos enrol them, and the others appear on camera.
POSES = 7
STUDENTS = [
    Student("006", "Amir Haddad"),
    Student("005", "Bruno Ferreira"),
    Student("010", "Clara Lindqvist"),
    Student("012", "Émile Rousseau"),
    Student("016", "Felix Braun"),
    Student("018", "Gareth O'Neill"),
    Student("022", "Hugo Muñoz"),
    Student("026", "Ivan Petrov"),
]
NEWCOMER, STRANGER = Student("035", "Katya Morozova"), "040"


def enrolment_photos(person):
    return att_faces.enrolment_photos(int(person))


def camera_photos(person):
    return att_faces.camera_photos(int(person))


def copy_photos(person, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for photo in enrolment_photos(person):
        shutil.copyfile(photo, folder / photo.name)
    return folder


def attend(workspace, *words, check=True):
    """Run a command in a real process."""
    done = subprocess.run(
        [COMMAND, "-w", workspace.root, *words], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    assert "Traceback" not in done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def invoke(workspace, *words):
    """Run a command in this process, which is much quicker. A failure raises its AttendError."""
    result = CliRunner().invoke(cli, ["-w", str(workspace.root), *map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in words else result.stdout


def load_rosters(workspace):
    """As any command finds them, with the files that were edited by hand taken in."""
    sync_rosters(workspace)
    return read_directory(workspace).rosters


def statuses(workspace, class_name="lab"):
    return {row["id"]: row["status"] for row in invoke(workspace, "register", class_name, "--json")}


def eventually(condition, timeout=30):
    """The timeout only ends a failing test. It measures nothing."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def past_session(workspace, starts, arrivals, *, class_name="lab", students=STUDENTS, events=(), minutes=50):
    """Put an ended session in the register. `arrivals` gives each ID's seconds after the start."""
    with workspace.register() as register:
        seats = {student.id: student.name for student in students}
        session = register.begin(class_name, seats, starts=starts, late_after=600, source="/dev/video0", engine="lbph")
        seen = [
            Event(Kind.SEEN, starts + after, person, detail={"decided": starts + after + 0.5, "score": 0.8})
            for person, after in arrivals.items()
        ]
        register.append(session.number, *seen, *events, Event(Kind.ENDED, starts + 60 * minutes))
    return session
