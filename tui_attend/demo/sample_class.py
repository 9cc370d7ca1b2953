"""Who is in the sample class, and who comes when. The names are made up."""

import tempfile
from pathlib import Path

from tui_attend.demo.doorway import Arrival, record
from tui_attend.errors import AttendError
from tui_attend.people.names import Student
from tui_attend.people.photos import add_photo
from tui_attend.people.rosters.sync import save_roster
from tui_attend.session.plan import Plan
from tui_attend.settings import save_settings
from tui_attend.vision.att_faces import camera_photos, enrolment_photos, photographs
from tui_attend.workspace import Workspace

CLASS_NAME = "Physics lab"
POSES = 7
LATE_AFTER, LENGTH = 18.0, 25.0

# The AT&T subject, their name here, and the second at which they walk in.
CAST: list[tuple[int, str, float | None]] = [
    (5, "Amir Haddad", 1.0),
    (6, "Bruno Ferreira", 2.7),
    (10, "Clara Lindqvist", 7.8),
    (11, "Daniel Okafor", None),
    (12, "Émile Rousseau", 6.1),
    (16, "Felix Braun", 11.2),
    (18, "Gareth O'Neill", 4.4),
    (22, "Hugo Muñoz", 20.0),
    (26, "Ivan Petrov", 12.9),
    (27, "Jonas Weber", None),
    (34, "Karim Mansour", 14.6),
]
STRANGER, STRANGER_ENTERS = 40, 9.5


def scratch_workspace(folder: Path | None) -> Workspace:
    photographs(STRANGER)  # fails early if they are not installed
    if folder and folder.exists() and any(folder.iterdir()):
        raise AttendError(
            f"{folder} is not empty, and the demo never touches real data.", "Leave out -w, or name an empty folder."
        )
    return Workspace(folder or Path(tempfile.mkdtemp(prefix="tui-attend-demo-")))


def prepare(workspace: Workspace, *, paced: bool) -> Plan:
    """Enrol the class and film its arrival."""
    students = [Student(f"{subject:04}", name) for subject, name, _ in CAST]
    save_roster(workspace, CLASS_NAME, students)
    for student, (subject, _, _) in zip(students, CAST, strict=True):
        for photo in enrolment_photos(subject):
            add_photo(workspace, student.id, photo.read_bytes(), photo.suffix)
    comers = sorted([(STRANGER_ENTERS, STRANGER), *((enters, subject) for subject, _, enters in CAST if enters)])
    arrivals = [Arrival(camera_photos(who), enters, lane=(-1) ** turn) for turn, (enters, who) in enumerate(comers)]
    video = record(workspace.state / "arrivals.mp4", arrivals, LENGTH)
    video.chmod(0o600)
    save_settings(workspace.settings_file, source=str(video), late_after_minutes=LATE_AFTER / 60, poses_needed=POSES)
    return Plan(CLASS_NAME, str(video), paced)
