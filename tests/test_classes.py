import pytest

from tests.support import STUDENTS, invoke, past_session, statuses
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster


@pytest.fixture
def school(workspace):
    save_roster(workspace, "lab", STUDENTS)
    past_session(workspace, 1.8e9, {"006": 5})
    invoke(workspace, "report", "lab")
    return workspace


def states(workspace):
    return {row["class"]: row["state"] for row in invoke(workspace, "class", "list", "--json")}


@pytest.mark.parametrize("name", ["Physics 7.1", "LAB"])
def test_everything_follows_a_rename(school, name):
    invoke(school, "class", "rename", "lab", name)
    assert states(school) == {name: "active"}
    assert statuses(school, name)["006"] == "present"
    assert [path.parent.name for path in school.reports.glob("*/*.xlsx")] == [name]


@pytest.mark.parametrize(
    ("name", "cause"), [("OTHER", "a class called"), ("../up", "cannot be a class name"), ("taken", "taken")]
)
def test_a_refused_rename_changes_nothing(school, name, cause):
    save_roster(school, "other", STUDENTS)
    (school.reports / "taken").mkdir()
    with pytest.raises(AttendError, match=cause):
        invoke(school, "class", "rename", "lab", name)
    assert states(school) == {"lab": "active", "other": "active"}
    assert statuses(school)["006"] == "present"


def test_an_archived_class_keeps_its_attendance_and_can_come_back(school):
    invoke(school, "class", "archive", "LAB")
    assert (states(school), statuses(school)["006"]) == ({"lab": "archived"}, "present")
    invoke(school, "class", "unarchive", "lab")
    assert states(school) == {"lab": "active"}
    assert len(invoke(school, "roster", "show", "lab", "--json")) == len(STUDENTS)


def test_a_class_whose_id_went_to_someone_else_stays_archived(workspace):
    save_roster(workspace, "lab", STUDENTS)
    invoke(workspace, "class", "archive", "lab")
    save_roster(workspace, "new", [STUDENTS[0]])
    (workspace.archive / "lab.csv").write_text("id,name\n006,Someone Else\n")
    with pytest.raises(AttendError, match="006"):
        invoke(workspace, "class", "unarchive", "lab")
    assert states(workspace)["lab"] == "archived"
