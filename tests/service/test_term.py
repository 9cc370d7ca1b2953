"""Twelve weeks of `serve`, with nobody at the keyboard but for the errands below."""

from datetime import date, timedelta

import openpyxl
import pytest

from tests.school import School, at
from tests.support import STUDENTS, invoke
from tui_attend.people.rosters.sync import save_roster
from tui_attend.settings import save_settings

TIMETABLE = """
Term: 12 Jan to 3 Apr 2026
Holiday: 16-20 Feb 2026, half term
Biology: Tuesdays 9-9:50
Chemistry: Tuesdays 9:50-10:40, late after 5
"""
BELLS = {"Biology": "09:00", "Chemistry": "09:50"}
HOLIDAY, DEAD_CAMERA, PC_OFF = 6, 8, 10
# Minutes after the bell at which each student walks in, week by week. The clocks change before week 12.
_ = None
ARRIVALS = {
    "Biology": {
        #        1   2   3   4   5   6   7   8   9  10  11  12
        "006": [-9, -2,  0,  _,  7,  0, -5,  0, 12,  0,  _, -8],
        "005": [ 1,  _, 20,  3,  0,  0,  _,  _,  _,  _,  _,  4],  # leaves after week 7, and visits
        "010": [ _,  _,  _,  _,  2,  0, 11,  0,  _,  0, -1,  9],  # joins before week 5
    },
    "Chemistry": {
        "012": [-8,  7,  _, -1,  _,  0,  4,  0,  6,  0,  2, -9],  # the teacher excuses week 3
        "016": [ 0, -3,  1,  8,  _,  0,  _,  0,  _,  0,  0,  6],  # opts out before week 9; marked by hand in week 11
    },
}  # fmt: skip
# Nobody comes to Chemistry in week 5, and a camera that sees no face at all makes nobody absent.
# Counted from the table above, not by the product: present, late, absent, excused, unmarked, and the rate.
EXPECTED = {
    "Biology": {"006": (6, 1, 2, 0, 2, 7 / 9), "005": (3, 1, 2, 0, 0, 4 / 6), "010": (3, 1, 1, 0, 2, 4 / 5)},
    "Chemistry": {"012": (5, 2, 0, 1, 3, 7 / 7), "016": (4, 1, 1, 0, 5, 5 / 6)},
}


def tuesday(week):
    return date(2026, 1, 13) + timedelta(weeks=week - 1)


def students(*ids):
    return [student for student in STUDENTS if student.id in ids]


def table(sheet):
    rows = list(sheet.iter_rows(values_only=True))
    header = next(number for number, row in enumerate(rows) if row[0] in ("ID", "Date"))
    return [dict(zip(rows[header], row, strict=True)) for row in rows[header + 1 :]]


def excuse(path, person):
    workbook = openpyxl.load_workbook(path)
    next(row for row in workbook.active.iter_rows() if row[0].value == person)[2].value = "excused"
    workbook.save(path)


@pytest.mark.slow
def test_a_whole_term(lab, london):
    invoke(lab, "class", "rename", "lab", "Biology")
    save_roster(lab, "Biology", students("006", "005"))
    save_roster(lab, "Chemistry", students("012", "016"))
    save_roster(lab, "Not timetabled", students("010", "018", "022", "026"))
    save_settings(lab.settings_file, erase_leavers_after_days=14)
    lab.timetable_file.write_text(TIMETABLE)

    school = School(lab)
    school.passes = [
        (at(f"{tuesday(week)} {BELLS[name]}") + 60 * minutes, person)
        for name, people in ARRIVALS.items()
        for person, weeks in people.items()
        for week, minutes in enumerate(weeks, 1)
        if minutes is not None
    ]
    school.dead_camera = at(f"{tuesday(DEAD_CAMERA)} 00:00"), at(f"{tuesday(DEAD_CAMERA)} 23:00")
    errands = {
        3: lambda: excuse(lab.reports / "Chemistry" / f"{tuesday(3)}.xlsx", "012"),
        4: lambda: save_roster(lab, "Biology", students("006", "005", "010")),
        7: lambda: save_roster(lab, "Biology", students("006", "010")),
        8: lambda: invoke(lab, "consent", "withdraw", "016"),
        11: lambda: invoke(lab, "mark", "Chemistry", "016", "present"),
    }
    school.errands = {at(f"{tuesday(week)} 16:00"): errand for week, errand in errands.items()}
    school.switch_on("2026-01-05 08:00", f"{tuesday(PC_OFF)} 06:00")
    school.switch_on(f"{tuesday(PC_OFF)} 15:00", "2026-04-20 08:00")

    for name, expected in EXPECTED.items():
        workbook = openpyxl.load_workbook(invoke(lab, "term", name).strip())
        columns = ("Present", "Late", "Absent", "Excused", "Unmarked", "Rate")
        found = {row["ID"]: tuple(row[column] for column in columns) for row in table(workbook["Students"])}
        assert found == {person: pytest.approx(figures) for person, figures in expected.items()}
        sessions = {row["Date"].date(): row for row in table(workbook["Sessions"])}
        assert list(sessions) == [tuesday(week) for week in range(1, 13) if week != HOLIDAY]
        assert {row["Time"] for row in sessions.values()} == {BELLS[name]}
        assert "no picture" in sessions[tuesday(DEAD_CAMERA)]["Remarks"]
        assert "not taken" in sessions[tuesday(PC_OFF)]["Remarks"]
    assert [(lab.faces / person).exists() for person in ("005", "006")] == [False, True]
