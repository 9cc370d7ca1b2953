import shutil
from datetime import date, timedelta

import openpyxl
import pytest

from tests.support import invoke, load_rosters, past_session
from tui_attend.errors import AttendError
from tui_attend.people.folders import find_folders
from tui_attend.people.names import Student
from tui_attend.people.rosters.editing import add_person, create_class, move_roster, remove_person, rename_person
from tui_attend.people.rosters.importing import apply_import, preview_import
from tui_attend.people.rosters.questions import Answers, IdentityQuestion
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.events import Consent

ANN, BOB = Student("007", "Ann Müller"), Student("008", "Bob Stone")


def names(workspace, class_name="lab"):
    return {student.id: student.name for student in load_rosters(workspace).students(class_name)}


def imported(workspace, text, class_name="lab", **options):
    (path := workspace.root / "export.csv").write_text(text)
    return apply_import(workspace, preview_import(workspace, path, class_name, **options))


def saved_by_hand(workspace, text, class_name="lab"):
    (workspace.rosters / f"{class_name}.csv").write_text(text)
    load_rosters(workspace)


either_way = pytest.mark.parametrize("bring", [imported, saved_by_hand])


def test_commands_build_and_edit_classes(workspace):
    for words in (
        ("create", "lab"),
        ("create", "art"),
        ("add", "LAB", "Ann Müller"),
        ("add", "lab", "Bob", "--id", "b1"),
        ("add", "art", "--id", "p0001"),
        ("rename", "p0001", "Ann Stone"),
        ("remove", "lab", "B1"),
    ):
        invoke(workspace, "roster", *words)
    assert names(workspace) == names(workspace, "art") == {"P0001": "Ann Stone"}
    assert [row["students"] for row in invoke(workspace, "roster", "list", "--json")] == [1, 1]
    with pytest.raises(AttendError, match="already a class called lab"):
        create_class(workspace, "Lab")
    with pytest.raises(AttendError, match="already in lab"):
        add_person(workspace, "lab", "Cy", "P0001")


@pytest.mark.parametrize("folder", ["muller_ann", "007 - Ann Müller", "007"])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_rename_orphans_no_face_folder(workspace, folder, by_hand):
    save_roster(workspace, "lab", [ANN, BOB])
    for name in {folder, "007"}:
        (workspace.faces / name).mkdir()
        (workspace.faces / name / "1.jpg").touch()
    if by_hand:
        saved_by_hand(workspace, "id,name\n007,Anne Mueller\n")
    else:
        rename_person(workspace, "007", "Ann Stone")
    found = find_folders(workspace.faces, load_rosters(workspace).people.values())
    assert (found.problems, len(found.by_person["007"])) == ([], len({folder, "007"}))


def test_a_preview_shows_the_changes_and_makes_none(workspace):
    save_roster(workspace, "lab", [ANN, BOB])
    (path := workspace.root / "new.csv").write_text("id,name\n007,Anne Müller\n009,Cy Young\n")
    preview = preview_import(workspace, path, "LAB")
    assert (preview.joining, preview.leaving) == ([Student("009", "Cy Young")], [BOB])
    assert preview.renamed == [(ANN, Student("007", "Anne Müller"))]
    assert "Anne Müller (was Ann Müller)" in invoke(workspace, "roster", "import", path, "--class", "lab", "--dry-run")
    assert names(workspace) == {"007": "Ann Müller", "008": "Bob Stone"}
    apply_import(workspace, preview)
    assert names(workspace) == {"007": "Anne Müller", "009": "Cy Young"}


def test_a_duplicate_id_is_refused_with_its_rows(workspace):
    save_roster(workspace, "lab", [ANN])
    with pytest.raises(AttendError, match="ID a1 is on rows 2 and 4"):
        imported(workspace, "id,name\na1,Bo\nb2,Cy\nA1,Di\n")
    assert names(workspace) == {"007": "Ann Müller"}


@pytest.mark.parametrize("past", ["photos", "attendance"])
@pytest.mark.parametrize("left", [False, True])
@either_way
def test_an_id_never_passes_silently_to_another_person(workspace, bring, past, left):
    save_roster(workspace, "lab", [ANN, BOB])
    if past == "photos":
        (workspace.faces / "Ann Müller").mkdir()
    else:
        past_session(workspace, 1e9, {}, students=[ANN])
    if left:
        remove_person(workspace, "lab", "007")
    text = "id,name\n007,Zed Quill\n008,Yan Tso\n"

    def attempt():
        bring(workspace, text)
        return names(workspace)

    with pytest.raises(AttendError, match="as Ann Müller, but is Zed Quill") as refusal:
        attempt()
    assert "008" not in str(refusal.value)  # nothing hangs on 008 yet
    if bring is imported:
        imported(workspace, text, answers=Answers(same=["007"]))
    else:
        rename_person(workspace, "007", "Zed Quill")
    assert names(workspace) == {"007": "Zed Quill", "008": "Yan Tso"}


def test_an_id_from_another_class_must_bring_its_name(workspace):
    save_roster(workspace, "art", [ANN])
    with pytest.raises(IdentityQuestion, match="Ann Müller in art"):
        imported(workspace, "id,name\n007,Ann Stone\n")
    assert list(load_rosters(workspace).classes) == ["art"]
    imported(workspace, "id,name\n007,Ann Stone\n", answers=Answers(same=["007"]))
    assert names(workspace, "art") == {"007": "Ann Stone"}
    saved_by_hand(workspace, "id,name\n007,Zed Quill\n", "gym")
    assert list(load_rosters(workspace).broken) == ["gym"]


@either_way
def test_generated_ids_are_stable_and_never_reused(workspace, bring):
    bring(workspace, "Ann Müller\nSam Lee\nBob Stone\nSam Lee\n")
    first = names(workspace)
    assert len(first) == 4
    shutil.rmtree(workspace.cache)
    bring(workspace, "Cy Young\nSam Lee\nSam Lee\nmuller ann\n")
    assert names(workspace) == {"P0005": "Cy Young", "P0002": "Sam Lee", "P0004": "Sam Lee", "P0001": "muller ann"}
    bring(workspace, "Bob Stone\n", "art")
    assert names(workspace, "art") == {"P0006": "Bob Stone"}
    assert move_roster(workspace, "art", "gym") == "gym"
    assert names(workspace, "gym") == {"P0006": "Bob Stone"}
    with pytest.raises(AttendError, match="could be P0002 or P0004"):
        imported(workspace, "Sam Lee\n")


def test_editing_keeps_the_admins_columns_and_file(workspace):
    book = openpyxl.Workbook()
    for row in (["Lab, spring"], ["Surname", "Forename", "Locker"], ["Müller", "Ann", "by the door"]):
        book.active.append(row)
    book.save(workspace.rosters / "lab.xlsx")
    original = (workspace.rosters / "lab.xlsx").read_bytes()
    assert names(workspace) == {"P0001": "Ann Müller"}
    add_person(workspace, "lab", "Bob")
    rename_person(workspace, "P0002", "Bob Stone")
    lines = (workspace.rosters / "lab.csv").read_text("utf-8-sig").splitlines()
    assert lines == ["id,name,Locker", "P0001,Ann Müller,by the door", "P0002,Bob Stone,"]
    assert [path.read_bytes() for path in (workspace.rosters / "originals").iterdir()] == [original]


def test_two_files_for_one_class_stop_no_other(workspace):
    save_roster(workspace, "lab", [ANN])
    save_roster(workspace, "art", [BOB])
    (workspace.rosters / "LAB.txt").write_text("Cy Young\n")
    rosters = load_rosters(workspace)
    assert list(rosters.classes) == ["art"]
    with pytest.raises(AttendError, match="for one class"):
        rosters.students("lab")


def test_the_file_is_safe_in_excel_and_survives_it(workspace):
    students = [ANN, Student("123456789012345", "Zoë Long"), Student("-9", "=1+1")]
    content = save_roster(workspace, "lab", students).read_bytes()
    assert content.startswith(b"\xef\xbb\xbfid,name")
    assert b"'-9,'=1+1" in content
    (workspace.rosters / "lab.csv").write_text("id;name\n7;Ann Müller\n1,23457E+14;Zoë Long\n'-9;'=1+1\n", "cp1252")
    assert load_rosters(workspace).students("lab") == students
    saved_by_hand(workspace, "id,name\n1.23457E+14,Someone New\n")
    with pytest.raises(AttendError, match="Row 2: A spreadsheet program has rounded the ID"):
        names(workspace)


@either_way
def test_consent_comes_from_a_column_and_a_stale_file_undoes_nothing(workspace, bring):
    def given():
        with workspace.register() as register:
            return {person: consent.given for person, consent in register.consents().items()}

    header, yesterday = "id,name,Parental consent,Consent date\n", date.today() - timedelta(1)
    text = f"{header}1,Ann,Yes,2020-09-01\n2,Bob,NO,\n3,Cy,,\n"
    bring(workspace, text)
    assert given() == {"1": True, "2": False}
    with workspace.register() as register:
        assert register.consents()["1"].day == date(2020, 9, 1)
        register.record_consent(Consent("1", False, yesterday, "phoned", "pat"))
        register.record_consent(Consent("2", True, yesterday, "form", "pat"))
    bring(workspace, text + "4,Di,,\n")
    assert given() == {"1": False, "2": True}
    bring(workspace, f"{header}1,Ann,yes,{date.today()}\n")
    assert given()["1"]


def test_an_unchanged_folder_is_not_parsed_again(workspace, monkeypatch):
    saved_by_hand(workspace, "Ann\n")
    saved_by_hand(workspace, "%PDF-1.7", "art")
    monkeypatch.setattr("tui_attend.people.rosters.editor.edit_rosters", None)
    rosters = load_rosters(workspace)
    assert (list(rosters.classes), list(rosters.broken)) == (["lab"], ["art"])


@pytest.mark.parametrize("bad", ["../x", "/etc/x", "..", ".hidden", "a\\..\\b"])
def test_no_class_name_reaches_outside_the_folder(workspace, bad):
    with pytest.raises(AttendError, match="cannot be a class name"):
        imported(workspace, "Ann\n", bad)


def test_a_leavers_id_does_not_pass_to_a_sibling(workspace):
    save_roster(workspace, "lab", [ANN, BOB])
    (workspace.faces / "007").mkdir()
    remove_person(workspace, "lab", "007")
    with pytest.raises(IdentityQuestion):
        add_person(workspace, "lab", "Max Müller", "007")
    assert add_person(workspace, "lab", id="007") == ANN
