"""One export gives every class, and a new year replaces them. Nobody's face or refusal goes astray."""

import random
import time
import zipfile

import pytest

from tests.people.test_identity import faces, photograph
from tests.people.test_roster_reading import xlsx
from tests.support import invoke, past_session
from tui_attend.actions import new_year
from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.names import checked_new_class_name, usable_class_name

ROWS = """Student ID,Name,Tutor group,Email,Class,Teacher,Teacher email
007,Ann Lee,7A,ann@example.edu,7A/Ma1,Mr Roy,roy@example.edu
008,Bo Chen,7B,bo@example.edu,7A/Ma1,Mr Roy,roy@example.edu
007,Ann Lee,7A,ann@example.edu,"Art, Design",Ms Ito,ito@example.edu
"""
ONEROSTER = {
    "users.csv": "sourcedId,role,givenName,familyName,identifier,email,password\n"
    "u1,student,Ann,Lee,007,ann@example.edu,x\n"
    "u2,student,Bo,Chen,008,,x\nt1,teacher,Mr,Roy,,roy@example.edu,x\n",
    "classes.csv": 'sourcedId,title\nc1,7A/Ma1\nc2,"Art, Design"\n',
    "enrollments.csv": "classSourcedId,userSourcedId,role\n"
    "c1,t1,teacher\nc1,u1,student\nc1,u2,student\nc2,u1,student\n",
}
SDS_2 = ONEROSTER | {
    "users.csv": "sourcedId,username,givenName,familyName,activeDirectoryMatchId,userNumber\n"
    "u1,ann@example.edu,Ann,Lee,,007\nu2,bo,Bo,Chen,,008\nt1,roy@example.edu,Mr,Roy,,\n"
}
SDS_CLASSIC = {
    "x/Student.csv": "SIS ID,School SIS ID,Username,First Name,Last Name,ELL Status,Status\n"
    "007,1,ann@example.edu,Ann,Lee,Yes,Active\n008,1,bo,Bo,Chen,No,Active\n009,1,cy,Cy,Gone,No,Inactive\n",
    "x/Section.csv": 'SIS ID,School SIS ID,Section Name\nc1,1,7A/Ma1\nc2,1,"Art, Design"\n',
    "x/StudentEnrollment.csv": "Section SIS ID,SIS ID\nc1,007\nc1,008\nc1,009\nc2,007\n",
    "x/Teacher.csv": "SIS ID,School SIS ID,Username,First Name,Last Name\n007,1,roy@example.edu,Mr,Roy\n",
    "x/TeacherRoster.csv": "Section SIS ID,SIS ID\nc1,007\n",
}


def saved(workspace, content):
    path = workspace.root / "export"
    if isinstance(content, dict):
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in content.items():
                archive.writestr(name, text)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def imported(workspace, content, *options, command=("roster", "import")):
    invoke(workspace, *command, saved(workspace, content), *options)
    return classes(workspace)


def next_year(workspace, content, *options):
    return imported(workspace, content, "--yes", *options, command=["new-year"])


def classes(workspace):
    return {name: [s.id for s in students] for name, students in read_directory(workspace).rosters.classes.items()}


def held_lesson(workspace, name):
    students = read_directory(workspace).rosters.students(name)
    past_session(workspace, time.time() - 7200, {students[0].id: 5}, class_name=name, students=students)


def files(workspace):
    return {path: path.stat().st_mtime_ns for path in workspace.rosters.rglob("*")}


@pytest.mark.parametrize("export", [ROWS, ONEROSTER, SDS_2, SDS_CLASSIC])
def test_each_kind_of_export_gives_the_same_school_each_week(workspace, export):
    assert imported(workspace, export, "--dry-run") == {}
    assert imported(workspace, export) == {"7A-Ma1": ["007", "008"], "Art, Design": ["007"]}
    directory, before = read_directory(workspace), files(workspace)
    assert (directory.records["007"].name, directory.records["007"].email) == ("Ann Lee", "ann@example.edu")
    first = invoke(workspace, "class", "list", "--json")[0]
    assert (first["teacher"], first["email"]) == ("Mr Roy", "roy@example.edu")
    imported(workspace, export)
    assert (files(workspace), read_directory(workspace).records) == (before, directory.records)


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        ('ID,Name,Classes\n7,Ann Lee,"Art, Lab"\n8,Bo Chen,\n9,Cy Dow,Lab\n', {"Art": ["7"], "Lab": ["7", "9"]}),
        ("Name,Classes\nAnn Lee,Art;Lab\nAnn Lee,PE\n", {"Art": ["P0001"], "Lab": ["P0001"], "PE": ["P0002"]}),
        ("Name,Class\nAnn Lee,Art\nAnn Lee,Lab\n", {"Art": ["P0001"], "Lab": ["P0001"]}),
        ("Name,Form,Class\nAnn Lee,7A,Art\nAnn Lee,9B,Lab\n", {"Art": ["P0001"], "Lab": ["P0002"]}),
        ("ID,Name,Class\n7,Ann Lee,1-11\n8,Bo Chen,11-1\n", {"1-11": ["7"], "11-1": ["8"]}),
        ("ID,Name,Form\n7,Ann Lee,7A\n8,Bo Chen,7B\n9,Cy Dow,７ b.\n", {"7A": ["7"], "7B": ["8", "9"]}),
        ("Roll No,Name,Class,Section\n1,Ann Lee,6,A\n1,Bo Chen,6,B\n", {"6 A": ["P0001"], "6 B": ["P0002"]}),
        (
            xlsx(
                Art=[["ID", "Name"], [9, "Cy"]], Lab=[["ID", "Name"], [7, "Ann"], [9, "Cy"]], Staff=[["Name"], ["Roy"]]
            ),
            {"Art": ["009"], "Lab": ["007", "009"]},
        ),
    ],
    ids=range(8),
)
def test_layouts(workspace, export, expected):
    assert imported(workspace, export) == imported(workspace, export) == expected


@pytest.mark.parametrize(
    ("export", "told"),
    [
        ("ID,Name\n7,Ann Lee\n", "Pass --class"),
        ("ID,Name,Class\n1,Cy Dow,A\n2,Di Fox,A\n2,Ed Gil,B\n", "both Di Fox .Row 3. and Ed Gil"),
        ("ID,Name,Class\n1,Cy Dow,A\n008,Di Fox,B\n", "ID 008 is Bo Chen"),
        ("ID,Name,Class,Consent\n1,Cy Dow,A,yes\n2,Di Fox,B,perhaps later on\n", "Row 3 says"),
        ("Name,Class\nCy Dow,A\nDi Fox,A\nEd Gil,B\nCy Dow,B\n", "--same-person 'Cy Dow in A'"),
        (xlsx(Art=[["Name", "Class"], ["Cy", "7A"]], PE=[["Name", "Class"], ["Di", "7A"]]), "Is each sheet one class"),
        (xlsx(Art=[["ID", "Name"], [1, "Cy Dow"]], Objections=[["Cy Dow"]]), "may hold refusals"),
        (ONEROSTER | {"../users.txt": ""}, "leads out of the zip"),
        (ONEROSTER | {"old/users.csv": "sourcedId"}, "two files called"),
    ],
    ids=range(9),
)
def test_a_refused_export_changes_nothing(workspace, export, told):
    imported(workspace, ROWS)
    before = files(workspace), read_directory(workspace).records
    for run in (imported, next_year):
        with pytest.raises(AttendError, match=told):
            run(workspace, export)
    assert (files(workspace), read_directory(workspace).records) == before


def test_a_refusal_on_any_row_holds(workspace):
    imported(workspace, ROWS)
    imported(
        workspace,
        "ID,Name,Class,Status,Consent\n1,Cy Dow,A,,yes\n1,Cy Dow,B,,no\n2,Di Fox,A,,yes\n2,Di Fox,B,left,no\n"
        "007,Ann Lee,,,no\n3,Ed Gil,B,,yes\n",
    )
    assert set(read_directory(workspace).barred) == {"1", "2", "007"}


def test_namesakes_without_ids_keep_their_own_in_any_order(workspace):
    rows = ["Sam Lee,A", "Sam Lee,B", "Cy Dow,A", "Di Fox,B"]
    first = imported(workspace, "\n".join(["Name,Class", *rows]), "--new-person", "Sam Lee in A")
    again = imported(workspace, "\n".join(["Name,Class", *reversed(rows)]))
    assert again == {name: ids[::-1] for name, ids in first.items()}
    with pytest.raises(AttendError, match="Sam Lee could be"):  # next year's A is not this year's
        next_year(workspace, "\n".join(["Name,Class", *rows]), "--new-person", "Sam Lee in A")


def test_removing_many_asks_and_a_missing_class_is_left_alone(workspace):
    rows = ["ID,Name,Class", *(f"{n},Kid {chr(65 + n)},A" for n in range(1, 6)), "9,Bo Chen,B"]
    before = imported(workspace, "\n".join(rows))
    with pytest.raises(AttendError, match=r"4 students out of A.*--yes"):
        imported(workspace, "\n".join(rows[:2]))
    assert classes(workspace) == before
    assert imported(workspace, "\n".join(rows[:2]), "--yes") == {"A": ["1"], "B": ["9"]}


def test_a_teacher_who_was_set_by_hand_holds_until_the_export_names_another(workspace):
    imported(workspace, ROWS)
    invoke(workspace, "class", "set", "7a/ma1", "--email", "home@example.org")
    with pytest.raises(AttendError, match="not an e-mail address"):
        invoke(workspace, "class", "set", "7a-ma1", "--email", "a@example.org\nBcc: b@example.org")
    for export, address in ((ROWS, "home@example.org"), (ROWS.replace("Mr Roy,roy@example.edu", "Dr Oh,"), "")):
        imported(workspace, export)
        assert read_directory(workspace).class_records["7A-Ma1"].email == address
    assert read_directory(workspace).records["008"].tutor_group == "7B"


def test_any_class_name_gets_a_usable_one():
    rng = random.Random(1)
    for _ in range(500):
        name = "".join(rng.choices([*'aé/\\:*?"<>|.- ', "~$", "readme."], k=rng.choice([1, 3, 8, 90])))
        assert checked_new_class_name(usable := usable_class_name(name)) == usable


@pytest.mark.parametrize(("heading", "identifier"), [("Username", "username"), ("ID number", "idnumber")])
def test_moodle_is_told_which_kind_the_ids_are(workspace, heading, identifier):
    imported(workspace, f"First name,Last name,{heading}\nAnn,Lee,alee\n", "--class", "A")
    invoke(workspace, "roster", "add", "A", "Bo Chen", "--id", "bchen")
    held_lesson(workspace, "A")
    for options, expected in (([], identifier), (["--identifier", "email"], "email")):
        invoke(workspace, "moodle", "A", "--output", out := workspace.root / "out.csv", *options)
        assert out.read_text("utf-8-sig").startswith(f"{expected},status")


THIS_YEAR = "Name,Class,Consent\nAnn Lee,7A,\nBo Chen,7A,no\nCy Dow,8A,\n"
NEXT_YEAR = "Name,Class\nDi Fox,7A\nBo Chen,8A\nAnn Lee,8A\n"


@pytest.mark.parametrize("killed_in", [None, "archive_classes", "import_school"])
def test_a_new_year_keeps_those_who_stay(workspace, monkeypatch, killed_in):
    imported(workspace, THIS_YEAR)
    photograph(workspace, {"P0001": "Ann Lee", "P0003": "Cy Dow"})
    held_lesson(workspace, "7A")
    with pytest.raises(AttendError, match="--yes"):
        imported(workspace, NEXT_YEAR, command=["new-year"])
    if killed_in:
        real = getattr(new_year, killed_in)

        def die(*args):
            real(*args)
            raise AttendError("killed")

        monkeypatch.setattr(new_year, killed_in, die)
        with pytest.raises(AttendError, match="killed"):
            next_year(workspace, NEXT_YEAR)
        monkeypatch.setattr(new_year, killed_in, real)
    for _ in range(2):
        assert next_year(workspace, NEXT_YEAR) == {"7A": ["P0004"], "8A": ["P0002", "P0001"]}
    assert faces(workspace) == {"Ann Lee": ["Ann Lee"], "Bo Chen": [], "Di Fox": []}
    assert list(read_directory(workspace).barred) == ["P0002"]
    assert len(list(workspace.archive.iterdir())) == 2
    assert list(workspace.reports.glob("7A (archived*/term*.xlsx"))
    assert read_directory(workspace).photos("P0003")
    next_year(workspace, NEXT_YEAR, "--erase-leavers")
    assert [bool(read_directory(workspace).photos(person)) for person in ("P0001", "P0003")] == [True, False]
