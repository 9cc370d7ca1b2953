import csv
from pathlib import Path

import openpyxl
import pytest

from tests.reports.test_attendance import on, short_term
from tests.support import invoke, past_session
from tui_attend.errors import AttendError
from tui_attend.people.names import Student


def written(workspace, *words):
    return Path(invoke(workspace, *words).strip())


def values(sheet):
    return [list(row) for row in sheet.iter_rows(values_only=True)]


def csv_rows(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_the_term_workbook_has_the_grid_the_totals_the_low_list_and_a_chart(workspace):
    short_term(workspace)
    book = openpyxl.load_workbook(written(workspace, "term", "LAB"))
    assert values(book["Register"])[2:] == [
        ["ID", "Name", "Rate", "Mon 4 Jan", "Tue 5 Jan", "6 Jan cancelled", "Thu 7 Jan", "Fri 8 Jan", "Mon 11 Jan"],
        ["009", "=Cy", 1, None, None, None, "U", "E", "P"],
        ["007", "Ann Stone", 0.75, "P", "L", None, "U", "P", "A"],
        ["008", "Bob Stone (left)", 0, "A", "A?", None, None, None, None],
    ]
    ann, bob = ["007", "Ann Stone", 0.75, 2, 1, 1, 0, 1, 0], ["008", "Bob Stone (left)", 0, 0, 0, 2, 0, 0, 1]
    assert values(book["Students"])[-2:] == [ann, bob]
    summary = values(book["Summary"])
    assert summary[2][0] == "Attendance 66.7%: 3 present · 1 late · 3 absent (1 not confirmed) · 1 excused · 2 unmarked"
    assert (summary[-4][0], summary[-2:]) == ("2 students under 80%", [bob, ann])
    assert [row[1] for row in values(book["Weeks"])[2:]] == [0.75, 0.5]
    (chart,) = book["Summary"]._charts
    assert chart.series[0].val.numRef.f == "Sessions!$C$3:$C$8"
    assert all(cell.data_type != "f" for sheet in book for row in sheet.iter_rows() for cell in row)


def test_any_range_of_days(workspace):
    short_term(workspace)
    path = written(workspace, "term", "lab", "--from", "2021-01-07", "--to", "2021-01-08")
    assert path.name == "term_from_2021-01-07_to_2021-01-08.xlsx"
    assert [row[2:] for row in values(openpyxl.load_workbook(path)["Register"])[3:]] == [
        [None, "U", "E"],
        [1, "U", "P"],
    ]
    assert written(workspace, "term", "lab", "--from", "2021-01-06", "--to", "2021-01-06").exists()  # only cancelled
    assert [row["rate"] for row in invoke(workspace, "totals", "lab", "--to", "2021-01-05", "--json")] == [1, 0]
    with pytest.raises(AttendError, match="had no session from 2022-01-01"):
        invoke(workspace, "term", "lab", "--from", "2022-01-01")


def test_sessions_at_one_time_have_headings_of_their_own(workspace):
    for starts in (on(4), on(4), on(4) + 3600):
        past_session(workspace, starts, {"006": 5})
    headings = values(openpyxl.load_workbook(written(workspace, "term", "lab"))["Register"])[2][3:]
    assert headings == ["Mon 4 Jan 09:00", "Mon 4 Jan 09:00 (2)", "Mon 4 Jan 10:00"]


def test_csv_has_a_row_for_each_mark(workspace):
    short_term(workspace)
    header, *rows = csv_rows(written(workspace, "csv", "lab"))
    assert len(rows) == 10
    assert dict(zip(header, rows[2], strict=True)) == {
        "class": "lab",
        "session": "2",
        "date": "2021-01-05",
        "starts": "09:00",
        "id": "007",
        "name": "Ann Müller",
        "status": "late",
        "confirmed": "yes",
        "arrived": "09:15:00",
        "how": "camera",
        "note": "",
    }
    assert (rows[3][6:8], rows[-1][5]) == (["absent", "no"], "'=Cy")


def test_moodle_gets_only_what_is_known(workspace, tmp_path):
    short_term(workspace)
    assert csv_rows(written(workspace, "moodle", "lab")) == [["idnumber", "status"], ["007", "A"], ["009", "P"]]
    assert csv_rows(written(workspace, "moodle", "lab", "--date", "2021-01-05"))[1:] == [["007", "L"]]
    with pytest.raises(AttendError, match="Nobody has a status"):
        invoke(workspace, "moodle", "lab", "--date", "2021-01-07")
    past_session(workspace, on(12), {"a@example.edu": 900}, students=[Student("a@example.edu", "Al")])
    invoke(workspace, "moodle", "lab", "--acronyms", "A, V, E, F", "-o", tmp_path / "out.csv")
    assert csv_rows(tmp_path / "out.csv") == [["email", "status"], ["a@example.edu", "V"]]
