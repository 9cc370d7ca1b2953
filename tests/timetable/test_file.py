from datetime import UTC, date, datetime

import pytest

from tests.school import at
from tests.support import STUDENTS, attend, invoke
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.timetable.file import load_timetable, read_timetable


@pytest.fixture
def school(workspace):
    for name in ("Química", "art"):
        save_roster(workspace, name, STUDENTS)
    workspace.timetable_file.write_text("# Room 4\nquímica: mondays 9-10  # Dr Ruiz\n\nart: Tue 9-10\n")
    return workspace


def entries(workspace):
    return [row["entry"] for row in invoke(workspace, "timetable", "list", "--json")]


def test_commands_change_their_own_line_and_no_other(school):
    invoke(school, "timetable", "add", "ART", "Mon,Wed", "10:00-10:50", "late", "5")
    invoke(school, "timetable", "holiday", "15-19", "Feb", "2027,", "half", "term")
    invoke(school, "timetable", "change", 1, "Mon 9:10-10:00")
    invoke(school, "timetable", "remove", 2)
    assert school.timetable_file.read_text("utf-8-sig").splitlines() == [
        "# Room 4",
        "Química: Mon 09:10-10:00  # Dr Ruiz",
        "",
        "art: Mon, Wed 10:00-10:50, late after 5",
        "Holiday: 2027-02-15 to 2027-02-19 (half term)",
    ]


def test_a_change_keeps_the_late_limit_or_name_that_it_does_not_give(school):
    school.timetable_file.write_text("art: Tue 9-10, late after 5\nTerm: 4-8 Jan 2027 (spring)")
    invoke(school, "timetable", "change", 1, "Wed 9-10")
    invoke(school, "timetable", "change", 2, "4-15 Jan 2027")
    assert entries(school) == ["art: Wed 09:00-10:00, late after 5", "Term: 2027-01-04 to 2027-01-15 (spring)"]
    invoke(school, "timetable", "change", 1, "Wed 9-10 late 0")
    invoke(school, "timetable", "change", 2, "4-15 Jan 2027, winter")
    assert entries(school) == ["art: Wed 09:00-10:00, late after 0", "Term: 2027-01-04 to 2027-01-15 (winter)"]


def test_what_comes_next_names_a_holiday_that_was_passed_over(school):
    school.timetable_file.write_text("art: Tue 9-10\nHoliday: 03/04/2027")
    assert "line 2" in attend(school, "timetable", "next").stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", "art", "Mon-Fri 9:59-11"], "overlaps"),
        (["change", 2, "Mon 8-12"], "overlaps"),
        (["add", "music", "Fri 9-10"], "no class called music"),
        (["remove", 0], "no entry 0"),
    ],
)
def test_a_refusal_changes_nothing(school, words, cause):
    before = school.timetable_file.read_bytes()
    with pytest.raises(AttendError, match=cause):
        invoke(school, "timetable", *words)
    assert school.timetable_file.read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(school, encoding):
    before = entries(school)
    school.timetable_file.write_text(school.timetable_file.read_text(), encoding, newline="\r\n")
    assert entries(school) == before


def test_a_bad_line_is_named_and_stops_no_other(school):
    school.timetable_file.write_text("art: Mon 9-10\nart: Mon 9:30-11\nart: Fri 9-10\n")
    failed = attend(school, "timetable", check=False)
    assert (failed.returncode, "line 2" in failed.stderr, "Fri 09:00" in failed.stdout) == (1, True, True)


def test_lessons_follow_their_class(school):
    invoke(school, "class", "rename", "Química", "Chemistry")
    invoke(school, "class", "archive", "chemistry")
    assert entries(school) == ["art: Tue 09:00-10:00"]
    invoke(school, "timetable", "add", "art", "Mon 9-10")
    with pytest.raises(AttendError, match="overlaps"):
        invoke(school, "class", "unarchive", "Chemistry")
    invoke(school, "timetable", "remove", 2)
    invoke(school, "class", "unarchive", "Chemistry")
    assert entries(school) == ["Chemistry: Mon 09:00-10:00", "art: Tue 09:00-10:00"]


def test_what_comes_next_skips_holidays_and_ends_with_the_term(school, london):
    invoke(school, "timetable", "term", "2 Mar to 16 Mar 2026")
    invoke(school, "timetable", "holiday", "2026-03-09")
    slots = load_timetable(school).upcoming(at("2026-03-02 09:30"), 9)
    assert [slot.day.day for slot in slots] == [2, 3, 10, 16]


def test_the_bell_keeps_its_local_time_when_the_clocks_change(london):
    timetable = read_timetable("art: daily 9-10")
    days = (date(2026, 3, 28), date(2026, 3, 29), date(2026, 10, 24), date(2026, 10, 25))
    assert [datetime.fromtimestamp(timetable.slots(d, d)[0].starts, UTC).hour for d in days] == [9, 8, 8, 9]
