import os
import shutil
import subprocess
from contextlib import contextmanager
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import STUDENTS, invoke, past_session
from tui_attend.actions import corrections
from tui_attend.errors import AttendError
from tui_attend.people.names import Student
from tui_attend.register.events import Event, Kind, Status
from tui_attend.reports import publishing
from tui_attend.reports.disputes import open_disputes
from tui_attend.reports.publishing import Postponed, catch_up, take_returned, write_day, write_term
from tui_attend.reports.typed_status import parse_status
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace

NINE = datetime(2021, 1, 4, 9)
DAY = NINE.date()


@pytest.fixture
def book(workspace):
    """The daily workbook of a session that only 006 came to."""
    past_session(workspace, NINE.timestamp(), {"006": 5})
    return write_day(workspace, "lab", DAY)


@contextmanager
def opened(path, save_as=None):
    workbook = openpyxl.load_workbook(path)
    yield workbook["Register"] if "Register" in workbook.sheetnames else workbook.active
    workbook.save(save_as or path)


def cell_of(sheet, person, heading="Status"):
    header = next(row for row in sheet.iter_rows() if "ID" in [cell.value for cell in row])
    columns = {cell.value: cell.column - 1 for cell in header}
    return next(row for row in sheet.iter_rows() if row[columns["ID"]].value == person)[columns[heading]]


def edit(path, person, value, heading="Status", save_as=None):
    with opened(path, save_as) as sheet:
        cell_of(sheet, person, heading).value = value
    return save_as or path


def shown(path, person, heading="Status"):
    return cell_of(openpyxl.load_workbook(path).active, person, heading).value


def line(workspace, person, session=1):
    with workspace.register() as register:
        return next(line for line in register.roll(register.session(session)).lines if line.id == person)


def event_count(workspace):
    with workspace.register() as register:
        return register.revision().events


def test_an_edit_in_place_comes_back_before_anything_replaces_it(workspace, book):
    with opened(book) as sheet:
        cell_of(sheet, "005").value = " excused"
        cell_of(sheet, "005", "Note").value = "dentist"
        sheet["H9"] = "a column of my own"
    saved = book.read_bytes()
    invoke(workspace, "mark", "lab", "010", "late")
    assert (line(workspace, "005").status, line(workspace, "005").note) == ("excused", "dentist")
    assert [shown(book, person) for person in ("005", "010")] == ["Excused", "Late"]
    assert shown(book, "005", "How decided") == "by hand (workbook)"
    assert [copy.read_bytes() for copy in (book.parent / "edited").iterdir()] == [saved]


def test_the_register_command_shows_an_edit_at_once(workspace, book):
    edit(book, "005", "P")
    assert invoke(workspace, "register", "lab", "--json")[1]["status"] == "present"


def test_an_untouched_folder_is_not_parsed_and_leaves_no_copy(workspace, book, monkeypatch):
    monkeypatch.setattr(publishing, "read_back", None)
    book.touch()
    assert catch_up(workspace) == publishing.SyncResult()
    write_day(workspace, "lab", DAY)
    assert list(book.parent.iterdir()) == [book]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_stale_copy_never_undoes_a_newer_correction(workspace, book, tmp_path, in_place):
    def bring_back():
        return invoke(workspace, "edits", "take", *([] if in_place and shutil.copy(stale, book) else [stale]))

    stale = edit(book, "005", "Late", save_as=tmp_path / "from the teacher.xlsx")
    invoke(workspace, "mark", "lab", "010", "excused", "--reason", "trip")
    assert "Took in 1 edit" in bring_back()
    assert (line(workspace, "005").status, line(workspace, "010").status) == ("late", "excused")
    invoke(workspace, "mark", "lab", "005", "present")
    before = event_count(workspace)
    bring_back()
    assert (event_count(workspace), line(workspace, "010").note) == (before, "trip")
    assert shown(book, "005") == "Present"


def test_an_undone_edit_does_not_return(workspace, book, tmp_path):
    copy = edit(book, "005", "Late", save_as=tmp_path / "copy.xlsx")
    take_returned(workspace, copy)
    invoke(workspace, "undo", "lab")
    take_returned(workspace, copy)
    assert line(workspace, "005").status == "absent"


@pytest.mark.parametrize(("verb", "outcome"), [("accept", "late"), ("dismiss", "excused")])
def test_a_true_conflict_is_shown_and_can_be_settled(workspace, book, tmp_path, verb, outcome):
    copy = edit(book, "005", "Late", save_as=tmp_path / "copy.xlsx")
    invoke(workspace, "mark", "lab", "005", "excused")
    assert "“Late”, but the register has had a newer correction, to excused" in invoke(workspace, "edits", "take", copy)
    assert line(workspace, "005").status == "excused"
    assert any("1 edit not applied" in str(cell.value) for cell in openpyxl.load_workbook(book).active["A"])
    (waiting,) = invoke(workspace, "edits", "list", "--json")
    invoke(workspace, "edits", verb, waiting["number"])
    take_returned(workspace, copy)
    assert (line(workspace, "005").status, shown(book, "005").lower(), open_disputes(workspace)) == (
        outcome,
        outcome,
        [],
    )


def test_notes_conflict_apart_from_statuses(workspace, book, tmp_path):
    copy = edit(book, "005", "ill", "Note", tmp_path / "copy.xlsx")
    invoke(workspace, "mark", "lab", "005", "excused", "--reason", "trip")
    take_returned(workspace, copy)
    (dispute,) = open_disputes(workspace)
    invoke(workspace, "edits", "accept", dispute.number)
    assert (line(workspace, "005").status, line(workspace, "005").note) == ("excused", "ill")
    edit(edit(book, "005", "Late"), "010", "Late (bus)")
    catch_up(workspace)
    assert [line(workspace, person).note for person in ("005", "010")] == ["ill", "bus"]
    edit(book, "005", None, "Note")
    catch_up(workspace)
    assert line(workspace, "005").note == ""


def test_a_teacher_outranks_what_the_camera_saw_since(workspace, book):
    edit(book, "005", "Excused")
    with workspace.register() as register:
        register.append(1, Event(Kind.SEEN, NINE.timestamp(), "005", detail={"decided": NINE.timestamp()}))
    catch_up(workspace)
    assert line(workspace, "005").status == "excused"


@pytest.mark.parametrize("typed", ["X", None, 1, "present?", "absent - sick"])
def test_what_cannot_be_understood_is_shown_and_not_guessed(workspace, book, typed):
    edit(book, "006", typed)
    catch_up(workspace)
    (dispute,) = open_disputes(workspace)
    assert (line(workspace, "006").status, dispute.can_accept) == ("present", False)
    edit(book, "006", "Late")
    catch_up(workspace)
    assert (line(workspace, "006").status, open_disputes(workspace)) == ("late", [])


def test_edits_are_found_after_sorting_renaming_and_inserting(workspace, book):
    past_session(workspace, NINE.timestamp() + 7200, {"006": 5})
    with opened(write_day(workspace, "lab", DAY)) as sheet:
        cell_of(sheet, "005").value = "Late"
        top = cell_of(sheet, "006").row
        rows = sorted(sheet.iter_rows(min_row=top, values_only=True), reverse=True)
        sheet.delete_rows(top, len(rows))
        for offset, row in enumerate(rows[1:]):
            for column, value in enumerate(row, 1):
                sheet.cell(top + offset, column, value)
        sheet.insert_cols(1)
        sheet.title = "Afternoon"
    assert len(catch_up(workspace).corrections) == 1
    assert [line(workspace, "005", session).status for session in (1, 2)] == ["absent", "late"]


def test_a_row_that_may_be_someone_elses_marks_nobody(workspace, book):
    with opened(book) as sheet:
        cell_of(sheet, "005").value = "Present"
        cell_of(sheet, "005", "Name").value = "Clara Lindqvist"
        sheet.append([None, "A Visitor", "Present"])
        sheet.append(["Total", None, 8])
    assert catch_up(workspace).corrections == []
    assert [dispute.why for dispute in open_disputes(workspace)] == [
        "the row has the name Clara Lindqvist beside the ID “005”",
        "they were not on that session's roll",
    ]


@pytest.mark.parametrize("lock", ["~$2021-01-04.xlsx", ".~lock.2021-01-04.xlsx#"])
def test_an_open_workbook_is_left_alone_and_written_later(workspace, book, lock):
    (book.parent / lock).touch()
    corrections.mark(workspace, corrections.find_session(workspace, "lab"), ["010"], Status.LATE)
    for typed in ("Present", "Excused", "Absent", "Present", "Absent"):  # the teacher saves, and thinks again
        saved = edit(book, "005", typed).read_bytes()
        with pytest.raises(Postponed, match="Someone has it open"):
            write_day(workspace, "lab", DAY)
        assert (book.read_bytes(), line(workspace, "005").status) == (saved, typed.lower())
    (book.parent / lock).unlink()
    assert catch_up(workspace).written == [str(book)]
    assert (shown(book, "010"), open_disputes(workspace)) == ("Late", [])


def test_what_a_crash_left_behind_stops_nothing(workspace, book):
    lock, draft = book.with_name(f"~${book.name}"), book.with_name(".tui-attend-abcd1234.part")
    for path in (lock, draft):
        path.touch()
        os.utime(path, (0, 0))
    write_day(workspace, "lab", DAY)
    assert set(book.parent.iterdir()) == {book, lock}


def test_a_save_in_the_middle_of_writing_is_not_overwritten(workspace, book, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "open_disputes", lambda *_: edit(book, "005", "Late") and [])
        with pytest.raises(Postponed):
            write_day(workspace, "lab", DAY)
    catch_up(workspace)
    assert (line(workspace, "005").status, shown(book, "005")) == ("late", "Late")


def test_a_damaged_workbook_is_kept_and_replaced(workspace, book):
    book.write_bytes(half := book.read_bytes()[:900])
    assert "damaged" in str(catch_up(workspace).problems[0])
    assert shown(write_day(workspace, "lab", DAY), "006") == "Present"
    assert [copy.read_bytes() for copy in (book.parent / "edited").iterdir()] == [half]


@pytest.mark.parametrize(
    ("lost", "cause"), [("heading", "statuses cannot be found"), ("sheet", "lost its hidden sheet")]
)
def test_edits_that_cannot_be_found_are_reported(workspace, book, lost, cause):
    with opened(book) as sheet:
        if lost == "heading":
            cell_of(sheet, "ID").value = "Here?"
        else:
            del sheet.parent["tui-attend"]
    assert cause in str(catch_up(workspace).problems[0])


def test_a_workbook_from_elsewhere_changes_nothing(workspace, book, tmp_path):
    (other := Workspace(tmp_path / "other")).create("lbph")
    past_session(other, NINE.timestamp() + 60, {"006": 5})
    with pytest.raises(AttendError, match="not in this register"):
        take_returned(other, edit(book, "005", "Late"))
    openpyxl.Workbook().save(plain := tmp_path / "plain.xlsx")
    with pytest.raises(AttendError, match="not a workbook that tui-attend wrote"):
        take_returned(workspace, plain)


def test_the_terms_grid_can_be_edited_too(workspace, book):
    unsure = [Event(Kind.UNRECOGNISED, 0)]
    past_session(workspace, NINE.timestamp() + 86_400, {"006": 5}, students=STUDENTS[:3], events=unsure)
    with opened(term := write_term(workspace, "lab")) as sheet:
        cell_of(sheet, "005", "Mon 4 Jan").value = "e"
        cell_of(sheet, "010", "Tue 5 Jan").value = "A"
        cell_of(sheet, "026", "Tue 5 Jan").value = "P"
    catch_up(workspace)
    assert (shown(book, "005"), line(workspace, "010", 2).confirmed) == ("Excused", True)
    assert not line(workspace, "005", 2).confirmed
    assert [dispute.person for dispute in open_disputes(workspace)] == ["026"]
    assert cell_of(openpyxl.load_workbook(term)["Students"], "005", "Excused").value == 1


def test_a_shared_folder_stays_writable_for_those_who_share_it(workspace, book, tmp_path):
    (share := tmp_path / "share").mkdir()
    share.chmod(0o2770)
    save_settings(workspace.settings_file, reports_folder=str(share))
    path = write_day(workspace, "lab", DAY)
    assert (path.parent.stat().st_mode & 0o7777, path.stat().st_mode & 0o777) == (0o2770, 0o660)
    assert sorted(share.rglob("*")) == [share / "lab", share / "lab" / ".tui-attend-owner", share / "lab" / book.name]


@pytest.mark.parametrize(
    ("typed", "meant"),
    {
        "p": ("present", ""),
        "✔️": ("present", ""),
        "Presnt": ("present", ""),
        "TARDY.": ("late", ""),
        "late 10 min": ("late", "10 min"),
        "Not present": ("absent", ""),
        "unexused": ("absent", ""),
        "Absent (excused)": ("excused", ""),
        "Excused – a trip": ("excused", "a trip"),
        "Sick": ("excused", "Sick"),
        "absent, came late": None,
        "resent": None,
        "left": None,
    }.items(),
)
def test_statuses_as_teachers_type_them(typed, meant):
    assert parse_status(typed) == meant


@settings(max_examples=12)
@given(st.lists(st.text(min_size=1, max_size=12) | st.sampled_from(["=1+1", "_x0041_", "<r>a</r>", "1e5"]), max_size=6))
def test_a_workbook_that_was_only_saved_again_changes_nothing(tmp_path_factory, texts):
    (workspace := Workspace(tmp_path_factory.mktemp("school"))).create("lbph")
    students = [Student(f"0{number}", text) for number, text in enumerate(["Ann", *texts])]
    notes = [Event(Kind.NOTED, 0, student.id, reason=student.name) for student in students]
    past_session(workspace, NINE.timestamp(), {"00": 5}, students=students, events=notes)
    with (path := write_day(workspace, "lab", DAY)).open("ab") as file:
        file.write(b"\0")
    assert take_returned(workspace, path) == publishing.SyncResult()


steps = st.tuples(
    st.sampled_from(["admin marks", "teacher takes a copy", "teacher edits", "teacher edits", "copy returns"]),
    st.sampled_from(["005", "006"]),
    st.sampled_from([Status.PRESENT, Status.LATE, Status.ABSENT]),
)


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(steps, min_size=6, max_size=14))
def test_no_order_of_marks_and_copies_loses_a_decision(tmp_path_factory, steps):
    (workspace := Workspace(tmp_path_factory.mktemp("school"))).create("lbph")
    session, copy = (
        past_session(workspace, NINE.timestamp(), {"006": 5}, students=STUDENTS[:2]),
        workspace.root / "c.xlsx",
    )
    now, decided_since = {"005": "absent", "006": "present"}, set()
    for step, person, status in [("teacher takes a copy", "", ""), *steps]:
        if step == "admin marks":
            corrections.mark(workspace, session, [person], status)
            now[person] = status
            decided_since.add(person)
        elif step == "teacher takes a copy":
            shutil.copy(write_day(workspace, "lab", DAY), copy)
            written, typed, decided_since, heard = dict(now), {}, set(), set()
        elif step == "teacher edits":
            typed[person] = status
            edit(copy, person, status.value)
        else:
            take_returned(workspace, copy)
            waiting = {(dispute.person, dispute.typed) for dispute in open_disputes(workspace)}
            for change in typed.items() - written.items() - now.items() - heard:
                heard.add(change)
                if change[0] in decided_since:
                    assert change in waiting
                else:
                    now.update([change])
                    decided_since.add(change[0])
        assert {person: line(workspace, person).status for person in now} == now


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_edits_survive_libreoffice(workspace, book, tmp_path, kind):
    invoke(workspace, "mark", "lab", "012", "late", "--reason", "=1+1  _x0041_ 李")
    edit(book, "005", "Late", save_as=(day := tmp_path / "day.xlsx"))
    edit(write_term(workspace, "lab"), "010", "E", "Mon 4 Jan", term := tmp_path / "term.xlsx")
    profile, out = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}", tmp_path / "out"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", kind, "--outdir", out, day, term], check=True)
    taken = [take_returned(workspace, out / f"{name}.{kind}") for name in ("day", "term")]
    assert [(c.person, c.value) for intake in taken for c in intake.corrections] == [
        ("005", "late"),
        ("010", "excused"),
    ]
    assert open_disputes(workspace) == []
