"""No pupil inherits another's face, consent or history, and no refusal is lost."""

from datetime import date, datetime

import pytest

from tests.support import attend, invoke, past_session, statuses
from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.people.photos import add_photo

BEFORE = "Roll No,Name\n1,Asha Verma\n2,Rahul Kumar\n3,Ravi Kumar\n4,Sunil Kumar\n"
AFTER = "Roll No,Name\n1,Asha Verma\n2,Ravi Kumar\n3,Sunil Kumar\n"


def imported(workspace, text, class_name="6a", *options):
    (path := workspace.root / "export.csv").write_text(text)
    invoke(workspace, "roster", "import", path, "--class", class_name, *options)
    return roster(workspace, class_name)


def saved_by_hand(workspace, text, class_name="6a"):
    (workspace.rosters / f"{class_name}.csv").write_text(text)
    return roster(workspace, class_name)


def roster(workspace, class_name="6a"):
    return {row["id"]: row["name"] for row in invoke(workspace, "roster", "show", class_name, "--json")}


def photograph(workspace, names):
    for person, name in names.items():
        add_photo(workspace, person, name.encode(), ".jpg")


def faces(workspace):
    directory = read_directory(workspace)
    return {s.name: [photo.read_text() for photo in directory.photos(id)] for id, s in directory.current.items()}


def matched(workspace):
    return {row["name"] for row in invoke(workspace, "consent", "list", "--json") if row["matched"]}


either_way = pytest.mark.parametrize("bring", [imported, saved_by_hand])


@either_way
def test_renumbered_roll_numbers_move_no_face(workspace, bring):
    photograph(workspace, bring(workspace, BEFORE))
    invoke(workspace, "consent", "withdraw", "3")
    for _ in range(2):
        assert bring(workspace, AFTER + "4,Tara Menon\n") == {
            "1": "Asha Verma",
            "3": "Ravi Kumar",
            "4": "Sunil Kumar",
            "P0001": "Tara Menon",
        }
    assert faces(workspace) == {name: [name] for name in ("Asha Verma", "Ravi Kumar", "Sunil Kumar")} | {
        "Tara Menon": []
    }
    assert matched(workspace) == {"Asha Verma", "Sunil Kumar", "Tara Menon"}


def test_renumbered_ids_are_refused_with_a_remedy_that_works(workspace):
    photograph(workspace, imported(workspace, BEFORE.replace("Roll No", "ID")))
    with pytest.raises(AttendError, match="--id-column none"):
        imported(workspace, AFTER.replace("Roll No", "ID"))
    assert list(imported(workspace, AFTER.replace("Roll No", "ID"), "6a", "--id-column", "none")) == ["1", "3", "4"]


@either_way
def test_a_shared_surname_is_no_evidence(workspace, bring):
    photograph(workspace, bring(workspace, "id,name\n1,Aarav Patel\n"))
    with pytest.raises(AttendError, match=r"Aarav Patel, but is Diya Patel.*--same-person 1.*--new-person 1"):
        bring(workspace, "id,name\n1,Diya Patel\n")
    assert imported(workspace, "id,name\n1,Diya Patel\n", "6a", "--new-person", "1") == {"P0001": "Diya Patel"}
    assert bring(workspace, "id,name\n1,Diya Patel\n") == {"P0001": "Diya Patel"}, "the answer holds"
    assert faces(workspace) == {"Diya Patel": []}


@pytest.mark.parametrize("header", ["id,name\n1,", ""])
@either_way
def test_a_corrected_spelling_needs_no_question(workspace, bring, header):
    photograph(workspace, bring(workspace, f"{header}Jon Smith\n"))
    bring(workspace, f"{header}John Smith\n")
    assert faces(workspace) == {"John Smith": ["Jon Smith"]}


def test_classmates_with_like_names_cannot_swap_numbers(workspace):
    photograph(workspace, imported(workspace, "id,name\n1,Jon Smith\n2,John Smith\n"))
    with pytest.raises(AttendError, match="on record as Jon Smith"):
        imported(workspace, "id,name\n1,John Smith\n2,Jon Smith\n")


def test_an_archived_pupil_keeps_her_id_and_is_a_leaver(workspace):
    imported(workspace, "id,name\n17,Ann Smith\n")
    invoke(workspace, "class", "archive", "6a")
    with pytest.raises(AttendError, match="Ann Smith, but is Ben Smith"):
        imported(workspace, "id,name\n17,Ben Smith\n", "7a")
    (workspace.faces / "17").mkdir()
    assert [row["name"] for row in invoke(workspace, "leavers", "--json")] == ["Ann Smith"]


@pytest.mark.parametrize("folder", ["17 Ann Smith", "17 Smith, Ann", "17 Bena Smith"])
def test_a_sisters_folder_is_not_her_brothers(workspace, folder):
    imported(workspace, "id,name\n17,Ben Smith\n")
    (workspace.faces / folder).mkdir()
    assert not read_directory(workspace).folders("17")


def test_a_newcomer_does_not_inherit_a_namesakes_folder(workspace):
    imported(workspace, "id,name\n17,Ann Smith\n")
    (workspace.faces / "Ann Smith").mkdir()
    imported(workspace, "id,name\n99,Ann Smith\n")
    directory = read_directory(workspace)
    assert (directory.folders("17"), directory.folders("99")) == ([workspace.faces / "17"], [])


@pytest.mark.parametrize("bring", [imported, saved_by_hand, "create"])
def test_a_new_class_with_an_archived_ones_name_has_its_own_history(workspace, bring):
    imported(workspace, "id,name\n17,Ann Smith\n", "DB110")
    past_session(workspace, 1.7e9, {"17": 5}, class_name="DB110", students=[Student("17", "Ann Smith")])
    invoke(workspace, "report", "DB110")
    workspace.timetable_file.write_text("DB110: Mon 09:00-09:50\n")
    invoke(workspace, "class", "archive", "DB110")
    if bring == "create":
        invoke(workspace, "roster", "create", "DB110")
    else:
        assert bring(workspace, "id,name\n18,Ben Stone\n", "DB110") == {"18": "Ben Stone"}

    with pytest.raises(AttendError, match="no session"):
        statuses(workspace, "DB110")
    old = f"DB110 (archived {date.today()})"
    assert statuses(workspace, old) == {"17": "present"}
    assert [path.parent.name for path in workspace.reports.glob("*/*.xlsx")] == [old]
    invoke(workspace, "class", "unarchive", old)
    assert f"{old}: Mon 09:00" in invoke(workspace, "timetable", "list")


def test_a_refused_import_leaves_an_archived_class_its_name(workspace):
    imported(workspace, "id,name\n17,Ann Smith\n")
    invoke(workspace, "class", "archive", "6a")
    with pytest.raises(AttendError, match="17"):
        imported(workspace, "id,name\n17,Ben Smith\n")
    assert [row["class"] for row in invoke(workspace, "class", "list", "--json")] == ["6a"]


@either_way
def test_roll_numbers_in_two_classes_are_different_people(workspace, bring):
    first = bring(workspace, BEFORE)
    for _ in range(2):
        second = bring(workspace, "Roll No,Name\n1,Meena Iyer\n2,Omar Shaikh\n", "6b")
        assert second == {"P0001": "Meena Iyer", "P0002": "Omar Shaikh"}
    assert roster(workspace) == first


@pytest.mark.parametrize("row", ["Ann Smith\n", "id,name\n1017,Ann Smith\n"])
@pytest.mark.parametrize(("answer", "is_matched"), [("--same-person", False), ("--new-person", True)])
def test_a_refusal_is_not_left_behind_under_an_old_id(workspace, row, answer, is_matched):
    imported(workspace, "id,name,Consent\n17,Ann Smith,No\n")
    invoke(workspace, "class", "archive", "6a")
    with pytest.raises(AttendError, match=r"opted out under the ID 17.*--same-person 'Ann Smith'"):
        imported(workspace, row, "7a")
    imported(workspace, row, "7a", answer, "Ann Smith")
    imported(workspace, row, "7a")
    assert bool(matched(workspace)) == is_matched


def test_an_opt_out_names_a_namesake_who_is_still_matched(workspace):
    imported(workspace, "Ann Smith\n")
    imported(workspace, "Ann Smith\n", "art")
    (path := workspace.root / "new.csv").write_text("Name,Consent\nAnn Smith,No\n")
    assert "Ann Smith (P0002) has the same name" in attend(workspace, "roster", "import", path, "--class", "6a").stderr
    assert "Ann Smith (P0002) has the same name" in attend(workspace, "consent", "withdraw", "P0001").stderr


def test_a_refusal_under_a_disputed_id_is_heeded_but_not_pinned_on_its_owner(workspace):
    imported(workspace, "id,name\n17,Ann Smith\n18,Cy Dunn\n")
    with pytest.raises(AttendError, match="Ann Smith in 6a"):
        saved_by_hand(workspace, "id,name,Consent\n17,Ann Stone,No\n18,Cy Dunn,No\n", "art")
    assert not matched(workspace)
    (workspace.rosters / "art.csv").unlink()
    assert matched(workspace) == {"Ann Smith"}


def test_namesakes_cannot_swap_consent_by_their_rows(workspace):
    imported(workspace, "Name,Consent\nSam Lee,No\nSam Lee,Yes\n")
    imported(workspace, "Name,Consent\nSam Lee,No\nSam Lee,Yes\n")
    with pytest.raises(AttendError, match="could be P0001 or P0002"):
        imported(workspace, "Name,Consent\nSam Lee,Yes\nSam Lee,No\n")


def test_a_correction_goes_to_the_latest_session_by_date_and_says_so(workspace):
    imported(workspace, BEFORE)
    invoke(workspace, "session", "roll-call", "6a")
    for day in ("2020-03-02", "2099-03-02"):
        past_session(
            workspace, datetime.fromisoformat(day).timestamp(), {}, class_name="6a", students=[Student("1", "A")]
        )
    assert f"6a, {date.today()}" in invoke(workspace, "mark", "6a", "1", "excused")
    for words in (("note", "6a", "1", "ill"), ("undo", "6a"), ("confirm", "6a")):
        assert "6a, 2020-03-02" in invoke(workspace, *words, "--date", "2020-03-02")
    assert statuses(workspace, "6a")["1"] == "excused"


def test_someone_who_joins_during_a_roll_call_can_be_marked(workspace):
    imported(workspace, BEFORE)
    invoke(workspace, "session", "roll-call", "6a")
    invoke(workspace, "roster", "add", "6a", "Tara Menon", "--id", "t5")
    assert statuses(workspace, "6a")["t5"] == "unmarked"
    imported(workspace, "id,name\nt6,Dev Sethi\n")
    invoke(workspace, "mark", "6a", "T5", "T6", "present")
    assert [statuses(workspace, "6a")[person] for person in ("t5", "t6")] == ["present", "present"]


@pytest.mark.parametrize("name", ["README", "readme.old", "~$x"])
def test_a_class_name_whose_file_would_be_passed_over_is_refused(workspace, name):
    imported(workspace, BEFORE)
    for words in (("roster", "create", name), ("class", "rename", "6a", name)):
        with pytest.raises(AttendError, match="cannot be a class name"):
            invoke(workspace, *words)
    assert [row["class"] for row in invoke(workspace, "class", "list", "--json")] == ["6a"]
