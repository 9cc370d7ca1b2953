"""A workbook that contradicts what was written changes nothing until the admin has seen it."""

import random
import shutil
import subprocess
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest

from tests.reports.test_edits import cell_of, edit, event_count, line, opened
from tests.support import STUDENTS, attend, invoke, past_session
from tui_attend.errors import AttendError
from tui_attend.register.events import Event, Kind
from tui_attend.reports.disputes import open_disputes
from tui_attend.reports.publishing import catch_up, take_returned, write_day, write_term
from tui_attend.reports.workbooks import alignment
from tui_attend.workspace import Workspace

MONDAY, TUESDAY, WEDNESDAY = (datetime(2021, 1, day, 9) for day in (4, 5, 6))
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def book(workspace):
    """Monday's workbook, of a class that has met three times."""
    past_session(workspace, MONDAY.timestamp(), {"006": 5, "010": 15, "012": 700, "022": 40})
    past_session(workspace, TUESDAY.timestamp(), {"005": 5, "010": 25, "026": 35})
    past_session(workspace, WEDNESDAY.timestamp(), {"006": 700, "005": 5, "018": 35})
    past_session(workspace, MONDAY.timestamp() + 7200, {"005": 5}, class_name="art")
    write_day(workspace, "lab", TUESDAY.date())
    write_day(workspace, "art", MONDAY.date())
    return write_day(workspace, "lab", MONDAY.date())


def marks(workspace):
    with workspace.register() as register:
        sessions = [session for name in register.class_names() for session in register.sessions(name)]
        return {(s.number, each.id): (each.status, each.note) for s in sessions for each in register.roll(s).lines}


def body(sheet, columns):
    """The cells under the header in these columns, such as "AB", by row."""
    top = cell_of(sheet, "ID", "ID").row + 1
    return [[sheet[f"{column}{row}"] for column in columns] for row in range(top, sheet.max_row + 1)]


def sort(sheet, columns, reverse=False):
    rows = body(sheet, columns)
    ordered = sorted(([cell.value for cell in row] for row in rows), key=lambda row: str(row[0]), reverse=reverse)
    for row, values in zip(rows, ordered, strict=True):
        for cell, value in zip(row, values, strict=True):
            cell.value = value


def shift(sheet, first, last, *, rows=0, cols=0):
    """Move the cells from `first` to `last`, each a column and a place in the list of students."""
    top = body(sheet, "A")[0][0].row
    sheet.move_range(f"{first[0]}{top + first[1]}:{last[0]}{top + last[1]}", rows=rows, cols=cols)


def retitle(sheet, title="lab · Tuesday 5 January 2021"):
    sheet["A1"] = title


def copy_in(sheet, path):
    copy = sheet.parent.create_sheet("Copied")
    for row in openpyxl.load_workbook(path).active.iter_rows(values_only=True):
        copy.append(row)
    return copy


def put(sheet, person, value, heading="Status"):
    cell_of(sheet, person, heading).value = value


def the_held(workspace, before):
    (dispute,) = open_disputes(workspace)
    assert dispute.held
    assert marks(workspace) == before
    return dispute


DAILY_SLIPS = {
    "re-dated": lambda s: (retitle(s), put(s, "005", "Present")),
    "re-dated only": retitle,
    "another weekday added": lambda s: (retitle(s, s["A1"].value + " and Tuesday"), put(s, "005", "P")),
    "another class": lambda s: (retitle(s, "art · Monday 4 January 2021"), put(s, "005", "P")),
    "another time": lambda s: (setattr(s["A2"], "value", s["A2"].value.replace("09:00", "14:00")), put(s, "005", "P")),
    "tab of another day": lambda s: (setattr(s, "title", "5 Jan"), put(s, "005", "P")),
    "duplicated": lambda s: put(s.parent.copy_worksheet(s), "005", "P"),
    "IDs and names sorted": lambda s: sort(s, "AB", reverse=True),
    "IDs sorted": lambda s: sort(s, "A", reverse=True),
    "statuses sorted": lambda s: sort(s, "C"),
    "all but IDs and names sorted": lambda s: sort(s, "CDEF", reverse=True),
    "sorted and then edited": lambda s: (sort(s, "BA", reverse=True), put(s, "005", "E"), put(s, "016", "E")),
    "status inserted": lambda s: shift(s, ("C", 1), ("C", 7), rows=1),
    "status deleted": lambda s: shift(s, ("C", 2), ("C", 7), rows=-1),
    "ID and name deleted": lambda s: shift(s, ("A", 2), ("B", 7), rows=-1),
    "cell inserted in a row": lambda s: shift(s, ("D", 0), ("F", 0), cols=1),
    "cell inserted before an ID": lambda s: shift(s, ("A", 0), ("F", 0), cols=1),
    "cell deleted in a row": lambda s: shift(s, ("D", 0), ("F", 0), cols=-1),
}
TERM_SLIPS = {
    "retitled": lambda s: (retitle(s, "art · 4 January 2021 to 6 January 2021"), put(s, "005", "P", "Mon 4 Jan")),
    "column re-dated": lambda s: put(s, "ID", "Mon 11 Jan", "Mon 4 Jan"),
    "day added": lambda s: (setattr(s["G3"], "value", "Thu 7 Jan"), put(s, "005", "P", "Thu 7 Jan")),
    "duplicated": lambda s: put(s.parent.copy_worksheet(s), "005", "P", "Mon 4 Jan"),
    "IDs and names sorted": lambda s: sort(s, "AB", reverse=True),
    "IDs, names and rates sorted": lambda s: sort(s, "ABC", reverse=True),
    "marks sorted": lambda s: sort(s, "DEF"),
    "mark inserted in a column": lambda s: shift(s, ("E", 1), ("E", 7), rows=1),
    "mark deleted in a row": lambda s: shift(s, ("E", 0), ("F", 0), cols=-1),
    "headings swapped": lambda s: (setattr(s["D3"], "value", "Tue 5 Jan"), setattr(s["E3"], "value", "Mon 4 Jan")),
}


@pytest.mark.parametrize(("term", "slip"), [(False, s) for s in DAILY_SLIPS] + [(True, s) for s in TERM_SLIPS])
def test_a_slip_is_held_once_and_the_file_is_kept(workspace, book, term, slip):
    path, before = write_term(workspace, "lab") if term else book, marks(workspace)
    with opened(path) as sheet:
        (TERM_SLIPS if term else DAILY_SLIPS)[slip](sheet)
    saved = path.read_bytes()
    catch_up(workspace, "lab")
    dispute = the_held(workspace, before)
    assert Path(dispute.held.kept).read_bytes() == saved
    invoke(workspace, "edits", "dismiss", dispute.number)
    take_returned(workspace, Path(dispute.held.kept))
    assert (marks(workspace), open_disputes(workspace)) == (before, [])


ORDINARY = {
    "whole rows sorted": lambda s: sort(s, "BACDEF", reverse=True),
    "sorted by status": lambda s: sort(s, "CABDEF"),
    "tab renamed": lambda s: setattr(s, "title", "Mr Lee, period 1"),
    "title added to": lambda s: retitle(s, s["A1"].value + " (room 12)"),
    "title shortened": lambda s: retitle(s, "Lab, Mon 4 Jan"),
    "name corrected": lambda s: put(s, "005", "Bruno Fereira", "Name"),
    "column added": lambda s: s.insert_cols(3),
    "arrival typed": lambda s: put(s, "005", "09:03", "Arrived"),
    "row deleted": lambda s: s.delete_rows(cell_of(s, "012").row),
    "row inserted": lambda s: s.insert_rows(cell_of(s, "012").row),
    "own sheet": lambda s: s.parent.create_sheet("Fees").append(["ID", "Status"]),
}


@pytest.mark.parametrize("change", ORDINARY)
def test_ordinary_changes_raise_no_question(workspace, book, change):
    before = marks(workspace)
    with opened(book, book.with_name("2021-01-04 (1).xlsx")) as sheet:
        put(sheet, "005", "Present")
        put(sheet, "010", "Absent")
        ORDINARY[change](sheet)
    catch_up(workspace, "lab")
    assert marks(workspace) == before | {(1, "005"): ("present", ""), (1, "010"): ("absent", "")}
    assert open_disputes(workspace) == []


@pytest.mark.parametrize(
    "name", ["lab/2021-01-05.xlsx", "lab/Tuesday.xlsx", "lab/art 4 Jan.xlsx", "art/2021-01-04.xlsx"]
)
def test_a_file_name_or_folder_that_says_otherwise_is_held(workspace, book, name):
    before = marks(workspace)
    edit(book, "005", "Late", save_as=workspace.reports / name)
    catch_up(workspace)
    the_held(workspace, before)


def test_a_redated_workbook_is_shown_and_goes_whole_to_the_day_that_the_admin_names(workspace, book, tmp_path):
    before = marks(workspace)
    with opened(book, copy := tmp_path / "2021-01-05.xlsx") as sheet:
        retitle(sheet)
        put(sheet, "016", "Excused")
    done = attend(workspace, "edits", "take", copy, check=False)
    assert (done.returncode, "--date" in done.stderr, "--as-written" in done.stderr) == (1, True, True)
    assert "is titled “lab · Tuesday 5 January 2021”" in attend(workspace, "status").stdout
    number = the_held(workspace, before).number
    with pytest.raises(AttendError, match="--date"):
        invoke(workspace, "edits", "accept", number)
    invoke(workspace, "edits", "accept", number, "--date", "2021-01-05")
    tuesday = {(2, student.id): before[1, student.id] for student in STUDENTS} | {(2, "016"): ("excused", "")}
    assert (marks(workspace), open_disputes(workspace)) == (before | tuesday, [])
    assert cell_of(openpyxl.load_workbook(book.with_name(copy.name)).active, "016").value == "Excused"


def test_a_held_workbook_is_taken_as_written_in_one_step(workspace, book, tmp_path):
    with opened(book, copy := tmp_path / "copy.xlsx") as sheet:
        sort(sheet, "A", reverse=True)
        shown = {(1, row[0].value): (row[1].value.lower(), "") for row in body(sheet, "AC")}
    before = marks(workspace)
    invoke(workspace, "edits", "take", copy, "--as-written")
    assert (marks(workspace), open_disputes(workspace)) == (before | shown, [])


@pytest.mark.parametrize(("other", "session"), [("lab/2021-01-05.xlsx", 2), ("art/2021-01-04.xlsx", 4)])
def test_a_sheet_from_another_workbook_is_asked_about_once_it_is_edited(workspace, book, other, session):
    before = marks(workspace)
    with opened(book) as sheet:
        copy_in(sheet, workspace.reports / other)
    catch_up(workspace)
    assert open_disputes(workspace) == []
    with opened(book) as sheet:
        put(sheet.parent["Copied"], "016", "Late")
        put(sheet, "018", "Excused")
    catch_up(workspace)
    invoke(workspace, "edits", "accept", the_held(workspace, before).number)
    assert marks(workspace) == before | {(session, "016"): ("late", ""), (1, "018"): ("excused", "")}


def test_random_edits_of_a_class_are_not_mistaken_for_slips():
    chance = random.Random(1)
    for _ in range(500):
        written = chance.choices(["Present", "Late", "Absent"], [8, 1, 2], k=28)
        typed = list(written)
        for row in chance.sample(range(28), chance.randint(1, 14)):
            typed[row] = chance.choice(["Present", "Late", "Absent", "Excused"])
        assert not alignment.was_shifted(written, typed)
        assert not alignment.was_sorted(written, typed)


def test_losing_the_index_loses_no_edit_and_applies_none_again(workspace, book):
    def lose_the_index():
        shutil.rmtree(workspace.cache)
        catch_up(workspace)

    book.with_name(f"~${book.name}").touch()
    edit(book, "016", "Late", save_as=book.with_name("copy.xlsx"))
    for typed in ("Late", "Excused", "Absent"):
        edit(book, "005", typed)
        lose_the_index()
        assert line(workspace, "005").status == typed.lower()
    invoke(workspace, "mark", "lab", "016", "excused", "--date", "2021-01-04")
    before = event_count(workspace)
    book.with_name(f"~${book.name}").unlink()
    lose_the_index()
    assert (event_count(workspace), cell_of(openpyxl.load_workbook(book).active, "016").value) == (before, "Excused")


def test_the_index_notices_a_register_that_went_back(workspace, book, tmp_path):
    with workspace.register() as register:
        register.copy_to(earlier := tmp_path / "earlier")
    for status in ("late", "excused"):
        invoke(workspace, "mark", "lab", "005", status, "--date", "2021-01-04")
    catch_up(workspace)
    shutil.copy(earlier, workspace.register_file)
    with workspace.register() as register:
        register.append(2, Event(Kind.MARKED, 1.0, "016", "admin", detail={"status": "late"}))
    catch_up(workspace)
    assert cell_of(openpyxl.load_workbook(book.with_name("2021-01-05.xlsx")).active, "016").value == "Late"


@pytest.mark.parametrize("slip", ["another class", "IDs and names sorted"])
def test_a_workbook_of_format_1_is_held_too(tmp_path, london, slip):
    catch_up(stored := Workspace(shutil.copytree(FORMAT_1, tmp_path / "stored")))
    before, waiting = marks(stored), len(open_disputes(stored))
    with opened(FORMAT_1 / "reports/Biology/2026-01-13.xlsx", copy := tmp_path / "copy.xlsx") as sheet:
        if slip == "another class":
            retitle(sheet, sheet["A1"].value.replace("Biology", "Physics"))
            put(sheet, "010", "Late")
        else:
            sort(sheet, "AB", reverse=True)
    assert take_returned(stored, copy).held
    assert (marks(stored), len(open_disputes(stored))) == (before, waiting + 1)
    assert not (stored.state / "workbooks").exists()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_slips_are_found_after_libreoffice(workspace, book, tmp_path, kind):
    term, before = write_term(workspace, "lab", date(2021, 1, 1)), marks(workspace)
    slips = [(book, DAILY_SLIPS[slip]) for slip in ("re-dated", "all but IDs and names sorted")]
    for number, (path, slip) in enumerate([*slips, (term, TERM_SLIPS["IDs and names sorted"])]):
        with opened(path, tmp_path / f"slip{number}.xlsx") as sheet:
            slip(sheet)
    profile, out = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}", tmp_path / "out"
    files = tmp_path.glob("slip*.xlsx")
    subprocess.run(["soffice", profile, "--headless", "--convert-to", kind, "--outdir", out, *files], check=True)
    assert [len(take_returned(workspace, path).held) for path in out.iterdir()] == [1, 1, 1]
    assert marks(workspace) == before
