from datetime import datetime, time

import openpyxl

from tests.support import invoke, past_session
from tui_attend.people.names import Student
from tui_attend.register.events import Event, Kind

NINE = datetime(2021, 1, 4, 9).timestamp()


def workbook(workspace):
    invoke(workspace, "report", "lab")
    return openpyxl.load_workbook(workspace.reports / "lab" / "2021-01-04.xlsx")


def rows(sheet):
    return {row[0].value: row for row in sheet.iter_rows()}


def test_the_sheet_says_all_that_a_teacher_needs(workspace):
    past_session(workspace, NINE, {"006": 65, "005": 700}, events=[Event(Kind.UNRECOGNISED, NINE)])
    invoke(workspace, "mark", "lab", "010", "EXCUSED", "--reason", "dentist")
    sheet = workbook(workspace).active
    top = [cell.value for cell in sheet["A"][:5]]
    assert top[:3] == [
        "lab · Monday 4 January 2021",
        "From 09:00 to 09:50 · late after 09:10 · 8 on the roll · ref. 1",
        "1 present · 1 late · 5 absent (5 not confirmed) · 1 excused · 0 unmarked",
    ]
    assert top[3].startswith("Absent, not confirmed: Émile Rousseau; Felix Braun")
    assert "5 absences are not confirmed" in top[4]
    table = rows(sheet)
    assert [cell.value for cell in table["006"][:5]] == ["006", "Amir Haddad", "Present", time(9, 1, 5), "camera"]
    assert (table["010"][2].value, table["010"][5].value) == ("Excused", "dentist")
    assert len({table[person][2].fill.fgColor.rgb for person in ("006", "005", "010", "012")}) == 4
    header = table["ID"][0].row
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == (f"A{header + 1}", f"A{header}:F{header + 8}")
    assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight) == (True, 0)


def test_two_sessions_on_a_day_both_appear_unless_one_is_cancelled(workspace):
    past_session(workspace, NINE, {"006": 5})
    past_session(workspace, NINE + 7200, {"005": 5})
    assert [rows(sheet)["006"][2].value for sheet in workbook(workspace) if sheet.sheet_state == "visible"] == [
        "Present",
        "Absent",
    ]
    invoke(workspace, "session", "cancel", "lab")
    assert [sheet.title for sheet in workbook(workspace) if sheet.sheet_state == "visible"] == ["Session 1 at 09.00"]


def test_users_text_stays_text(workspace):
    names = {"=1+1": "=SUM(A1)", "007": "#N/A", "1e5": "Bell\x07 \uffff"}
    past_session(workspace, NINE, {}, students=[Student(*pair) for pair in names.items()])
    table = rows(workbook(workspace).active)
    assert [table[person][1].value for person in names] == ["=SUM(A1)", "#N/A", "Bell\ufffd \ufffd"]
    assert {cell.data_type for person in names for cell in table[person][:2]} == {"s"}


def test_a_workbook_that_cannot_be_written_costs_no_mark(workspace):
    past_session(workspace, NINE, {"006": 5})
    (workspace.reports / "lab").write_text("a file in the folder's place")
    invoke(workspace, "mark", "lab", "005", "late")
    (workspace.reports / "lab").unlink()
    assert rows(workbook(workspace).active)["005"][2].value == "Late"


def test_an_unconfirmed_absence_looks_different_and_is_confirmed_from_the_list(workspace):
    past_session(workspace, NINE, {"006": 5}, events=[Event(Kind.UNRECOGNISED, NINE)])
    invoke(workspace, "mark", "lab", "010", "absent")
    book = workbook(workspace)
    unsure, sure = (rows(book.active)[person][2] for person in ("005", "010"))
    assert (unsure.value, sure.value) == ("Absent?", "Absent")
    assert unsure.fill.fgColor.rgb != sure.fill.fgColor.rgb
    assert any("You may change any Status or Note" in str(text) for text in rows(book.active))
    assert ",Absent," in book.active.data_validations.dataValidation[0].formula1
    unsure.value = "Absent"
    book.save(workspace.reports / "lab" / "2021-01-04.xlsx")
    assert [rows(workbook(workspace).active)[person][2].value for person in ("005", "012")] == ["Absent", "Absent?"]
