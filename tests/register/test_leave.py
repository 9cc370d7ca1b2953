from datetime import datetime

import pytest

from tests.faults.checks import workbook_statuses
from tests.support import STUDENTS, invoke, past_session, statuses
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster


@pytest.fixture
def school(workspace):
    save_roster(workspace, "lab", STUDENTS[:3])
    save_roster(workspace, "art", STUDENTS[:4])
    return workspace


def lesson(school, when, class_name="lab", **arrivals):
    arrivals = {person.strip("_"): after for person, after in arrivals.items()} | {"010": 5}
    past_session(
        school, datetime.fromisoformat(when).timestamp(), arrivals, class_name=class_name, students=STUDENTS[:3]
    )
    return statuses(school, class_name)


def add(school, *words, first="2026-03-02", last="2026-03-03"):
    return invoke(school, "leave", "add", *words, "--from", first, "--to", last, "--reason", "=Dentist")


def test_it_covers_every_class_from_its_first_day_to_its_last(school):
    add(school, "006")
    times = ("2026-03-01 23:59", "2026-03-02 00:00", "2026-03-03 23:59", "2026-03-04 00:00")
    found = [lesson(school, when, name)["006"] for when, name in zip(times, ["lab", "art"] * 2, strict=True)]
    assert found == ["absent", "excused", "excused", "absent"]
    assert invoke(school, "register", "lab", "--json")[0]["note"] == "=Dentist"


@pytest.mark.parametrize("after", [5, 1500])
def test_someone_who_turns_up_is_present(school, after):
    add(school, "006")
    assert lesson(school, "2026-03-02 09:00", _006=after)["006"] == "present"


def test_it_reaches_past_sessions_and_their_workbooks_and_can_be_undone(school):
    before = lesson(school, "2026-03-02 09:00")
    invoke(school, "mark", "lab", "005", "absent")
    assert "lab, 2026-03-02 09:00" in add(school, "--class", "LAB")
    assert statuses(school) == {"006": "excused", "005": "excused", "010": "present"}
    assert workbook_statuses(school) == statuses(school)
    add(school, "--class", "lab")
    (grant,) = invoke(school, "leave", "list", "--all", "--json")
    assert (grant["ids"], invoke(school, "leave", "list", "--json")) == (["006", "005", "010"], [])

    invoke(school, "leave", "remove", grant["leave"])
    assert statuses(school) == before == lesson(school, "2026-03-03 09:00")
    assert workbook_statuses(school) == before
    assert not invoke(school, "leave", "list", "--all", "--json")


def test_a_later_mark_by_hand_outranks_it(school):
    add(school, "006")
    lesson(school, "2026-03-02 09:00")
    invoke(school, "mark", "lab", "006", "absent")
    assert statuses(school)["006"] == "absent"


def test_it_can_be_from_one_class_or_part_of_a_day(school):
    add(school, "006", "--only", "art", last="2026-03-02")
    assert "2026-03-02 10:00 to 11:00" in add(school, "005", "--times", "10:00-11:00", last="2026-03-02")
    invoke(school, "class", "rename", "art", "design")
    lessons = [lesson(school, f"2026-03-02 {at}", name) for at, name in (("10:00", "lab"), ("11:00", "design"))]
    assert [(each["006"], each["005"]) for each in lessons] == [("absent", "excused"), ("excused", "absent")]


@pytest.mark.parametrize(
    ("words", "days", "message"),
    [
        ([], {}, "for nobody"),
        (["006", "999"], {}, "Nobody has, or had, the ID 999"),
        (["006"], {"last": "2026-03-01"}, "first day first"),
        (["006"], {"last": "2062-03-03"}, "a year at most"),
        (["006", "--times", "10:00-11:00"], {}, "single day"),
    ],
)
def test_bad_leave_is_refused_whole(school, words, days, message):
    with pytest.raises(AttendError, match=message):
        add(school, *words, **days)
    assert not invoke(school, "leave", "list", "--all", "--json")
