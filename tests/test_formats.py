"""What a release stored opens, whole, in every later one. A fixture is never rewritten: a new format adds another."""

import shutil
from pathlib import Path

import pytest

from tests.support import invoke
from tui_attend.people.directory import read_directory
from tui_attend.people.withdrawals import withdrawals
from tui_attend.workspace import Workspace

FIXTURES = Path(__file__).with_name("fixtures")
# Each session's number, and its students' statuses in the order of its roll.
MARKS = {
    "Biology": {
        1: {"006": "present", "005": "present", "010": "absent", "012": "present"},
        3: dict.fromkeys(("006", "005", "010", "012"), "unmarked"),  # a dead camera
        5: {"006": "present", "005": "unmarked", "010": "present", "012": "unmarked"},  # two power cuts
        7: dict.fromkeys(("006", "005", "010", "012"), "unmarked"),  # the PC was off
        9: {"006": "present", "005": "present", "010": "unmarked", "012": "excused"},
    },
    "Old club": {10: {"018": "present", "026": "unmarked"}, 11: {"018": "unmarked", "026": "unmarked"}},
}


@pytest.fixture(params=["format-1", "format-2"])
def stored(request, tmp_path, london):
    """Format 2 is the same school after an upgrade, with a class of Physics that uses what was new."""
    return Workspace(shutil.copytree(FIXTURES / request.param, tmp_path / "stored"))


@pytest.fixture(params=["as it was left", "from its backup"])
def school(request, stored, tmp_path):
    if request.param == "as it was left":
        return stored
    restored = Workspace(tmp_path / "restored")
    invoke(restored, "restore", *stored.backups.iterdir())
    return restored


def marks(workspace, class_name, session):
    return {
        row["id"]: row["status"] for row in invoke(workspace, "register", class_name, "--session", session, "--json")
    }


def test_marks_and_their_history(school):
    assert {name: {number: marks(school, name, number) for number in each} for name, each in MARKS.items()} == MARKS
    assert "=Dentist [/]" in invoke(school, "register", "Biology")
    assert "undid “marked absent”" in invoke(school, "history", "Biology", "006")
    assert "cancelled" in invoke(school, "session", "list", "Old club")
    assert [match["candidates"][0]["id"] for match in invoke(school, "review", "list", "--json")] == ["010"]
    assert "Bruno Ferreira (005)" in invoke(school, "edits", "list")


def test_people_settings_and_timetable(school):
    assert [row["name"] for row in invoke(school, "roster", "show", "Chemistry", "--json")] == [
        "Émile Rousseau",
        "Felix Braun",
        "Hugo Muñoz",
    ]
    consents = invoke(school, "consent", "list")
    assert "consented on 2026-01-05 (Form 7, office)" in consents
    assert "opted out on 2026-01-13" in consents
    settings = school.settings()
    assert (settings.engine, settings.late_after_minutes, settings.low_attendance_percent) == ("lbph", 8, 75)
    assert "Chemistry: Tue 09:50-10:40, late after 5" in invoke(school, "timetable", "list")
    invoke(school, "class", "unarchive", "Old club")
    assert len(invoke(school, "roster", "show", "Old club", "--json")) == 2


def test_an_edit_that_waits_in_a_workbook_comes_in(stored):
    invoke(stored, "edits", "take")
    assert marks(stored, "Chemistry", 2) == {"012": "unmarked", "016": "present", "022": "excused"}


def test_it_takes_new_marks(school):
    invoke(school, "mark", "Biology", "010", "late")
    assert marks(school, "Biology", 9)["010"] == "late"
    assert Path(invoke(school, "term", "Biology").strip()).is_file()


@pytest.mark.parametrize("stored", ["format-2"], indirect=True)
def test_rooms_teachers_leave_and_earlier_names(school):
    assert "Physics: Thu 09:00-09:50 in Lab 2" in invoke(school, "timetable", "list")
    assert "rtsp://192.0.2.7/door" in invoke(school, "room", "list")
    assert "lee@school.example" in invoke(school, "class", "list")
    assert [leave["ids"] for leave in invoke(school, "leave", "list", "--all", "--json")] == [["P0001"]]
    assert marks(school, "Physics", 12)["P0001"] == "excused"
    assert "Sam Ode" in invoke(school, "register", "Physics")
    assert read_directory(school).records["P0001"].former_names == ("Katya Morozova",)
    assert {entry.person for entry in withdrawals(school)} == {"016", "026"}


@pytest.mark.parametrize("stored", ["format-2"], indirect=True)
def test_an_edit_in_a_workbook_of_format_2_comes_in(stored):
    invoke(stored, "edits", "take")
    assert marks(stored, "Physics", 12)["005"] == "late"
