import csv
import io
import json
import resource
import shutil
import subprocess
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import COMMAND, SHARED, invoke, load_rosters, needs_shared
from tui_attend.errors import AttendError
from tui_attend.people.names import Student, checked_student, folder_name
from tui_attend.people.rosters.choices import Ambiguous, Choices
from tui_attend.people.rosters.reading import read_roster
from tui_attend.tabular.spreadsheets import csv_bytes

BOTH = [("007", "Ann Müller"), ("008", "Bob Stone")]
NAMES = [("", name) for _, name in BOTH]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("rosters") / "export"


def read(file, content, class_name="", **choices):
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return [(next(iter(e.ids), ""), e.name) for e in read_roster(file, Choices(**choices), class_name).entries]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
            sheet.cell(sheet.max_row, 1).number_format = "000"
    book.save(content := io.BytesIO())
    return content.getvalue()


@needs_shared
def test_each_schools_export_imported_or_saved_in_the_folder(workspace):
    for name, expected in json.loads((SHARED / "rosters" / "expected.json").read_bytes()).items():
        shutil.copyfile(SHARED / "rosters" / name, workspace.rosters / name)
        assert {s.id: s.name for s in load_rosters(workspace).students(name.split(".")[0])} == expected
        invoke(workspace, "roster", "import", SHARED / "rosters" / name, "--class", "lab")
        assert {s["id"]: s["name"] for s in invoke(workspace, "roster", "show", "lab", "--json")} == expected


@pytest.mark.parametrize(
    "text",
    [
        "007,Ann Müller\n008,Bob Stone",
        "007 - Ann Müller\n008 Bob Stone",
        "Ann Müller (007)\nBob Stone (008)",
        "ID    Name\n007   Ann Müller\n008   Bob Stone",
        "ID,Name\n007,Müller, Ann\n008,Stone, Bob",
        "ID, Name\n007, Ann Müller, by the door\n008, Bob Stone",
        'id,name\n="007",Ann Müller\n\'008,Bob Stone\nTotal,2',
        "id,name\n\u200b007,Ann\u00a0Mu\u0308ller\n008,Bob Stone\u200e",
        "| id | name |\n|---|---|\n| 007 | Ann Müller |\n| 008 | Bob Stone |",
        "Name:,Mr Jones,ID:,9B\n\nStudent ID,Surname,Forename\n007,Müller,Ann\n008,Stone,Bob",
        "sep=;\nNachname;Vorname;ID-Nummer;E-Mail-Adresse\nMüller;Ann;007;a@example.edu\nStone;Bob;008;b@example.edu",
        "ID,Name,Role,Status\n007,Ann Müller,,\n1,Mr Jones,Teacher,\n2,Cy,Student,Withdrawn\n008,Bob Stone,,Active",
        'Student,ID,Section\n  Points Possible,,\n"Müller, Ann",007,A\n"Stone, Bob",008,A\n"Student, Test",9,A',
    ],
)
def test_tables_as_people_type_them(file, text):
    assert read(file, text) == BOTH


@pytest.mark.parametrize(
    "text",
    [
        "Ann Müller\nBob Stone",
        "Müller, Ann\nStone, Bob",
        "Year 9 class list\n\n1. Ann Müller\n2. Bob Stone",
        "1 Ann Müller\n2 Bob Stone",
        "No.,Name,Parent email,Phone\n1,Ann Müller,p@example.org,555123\n2,Bob Stone,q@example.org,555124",
        "ID,Name\nN/A,Ann Müller\n-,Bob Stone",
    ],
)
def test_lists_with_nothing_that_could_be_an_id(file, text):
    assert read(file, text) == NAMES


def test_names_that_look_like_something_else_are_kept(file):
    for names in (["Ann", "Nome", "Count Basie"], ["Student 1", "Student 2", "Student 3"]):
        assert [name for _, name in read(file, "\n".join(names))] == names


@pytest.mark.parametrize(
    ("text", "choice", "candidates", "answer"),
    [
        ("Pupil ID,Admission No,Name\n007,5,Ann Müller\n008,6,Bob Stone", "id_column", ["Pupil ID", "Admission No"], 0),
        ("Code,Name\n007,Ann Müller\n008,Bob Stone", "id_column", ["Code", "none"], 0),
        (
            "ID,Etunimi,Surname\n007,Ann,Müller\n008,Bob,Stone",
            "name_column",
            ["Etunimi", "Surname", "Etunimi+Surname"],
            2,
        ),
    ],
)
def test_what_is_ambiguous_is_asked(file, text, choice, candidates, answer):
    with pytest.raises(Ambiguous, match=f"--{choice.replace('_', '-')}") as asked:
        read(file, text)
    assert (asked.value.choice, asked.value.candidates) == (choice, candidates)
    assert read(file, text, **{choice: candidates[answer]}) == BOTH


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,name\n1,"Ann\n2,Bob\n', "Row 2 opens a quotation mark"),
        ("ID,Section\n1,Lab A\n2,Lab A", "no column of names"),
        ("[settings]\ncolour = red\n", "do not look like names"),
        ("%PDF-1.7", "not a table"),
        (b"PK\x03\x04 cut off", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut off", "damaged"),
    ],
)
def test_what_cannot_be_read_names_its_cause(file, content, cause):
    with pytest.raises(AttendError, match=cause):
        read(file, content)


def test_an_encoding_can_be_named(file):
    assert read(file, "id,name\n1,José Muñoz".encode("mac_roman"), encoding="mac-roman") == [("1", "José Muñoz")]
    with pytest.raises(AttendError, match="not text in the encoding klingon"):
        read(file, "Ann", encoding="klingon")


def test_only_consent_to_this_is_consent(file):
    file.write_text("id,name,Photo consent,Opted out of face recognition\n1,Ann,yes,\n2,Bob,yes,x")
    listing = read_roster(file, Choices())
    assert [entry.consent and entry.consent.given for entry in listing.entries] == [None, False]
    assert "“Photo consent” was not read" in listing.remarks[0]


def test_a_workbooks_sheet_is_chosen_by_the_classs_name_or_asked_for(file):
    content = xlsx(art=[["ID", "Name"], [9, "Cy"]], Lab=[["ID", "Name"], [7, "Ann Müller"], [8, "Bob Stone"]])
    assert read(file, content, "lab") == read(file, content, "gym", part="Lab") == BOTH
    with pytest.raises(Ambiguous, match="--part and one of “art”, “Lab”"):
        read(file, content, "gym")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_workbooks_keep_their_zeros(file, tmp_path, kind):
    rows = [["Spring term"], [], ["ID", "Name", "Year"], [7, "Ann Müller", 9], [], [8, "Bob  Stone", 9]]
    (tmp_path / "lab.xlsx").write_bytes(xlsx(lab=rows))
    profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", kind, "lab.xlsx"], cwd=tmp_path, check=True)
    assert read(file, (tmp_path / f"lab.{kind}").read_bytes()) == BOTH


def test_oneroster_gives_a_classs_current_students(file):
    content = zipped(
        {
            "export/users.csv": "sourcedId,status,givenName,familyName,identifier,password\n"
            "a,,Ann,Müller,007,secret\nb,,Bob,Stone,008,\nc,tobedeleted,Cy,Young,009,\nt,,Mr,Jones,1,",
            "export/enrollments.csv": "classSourcedId,userSourcedId,role,status\n"
            "1,a,student,\n1,b,student,\n1,c,student,\n1,t,teacher,\n2,a,student,\n2,b,student,tobedeleted",
            "export/classes.csv": "sourcedId,title\n1,Lab\n2,Art",
        }
    )
    assert (read(file, content, "lab"), read(file, content, part="Art")) == (BOTH, BOTH[:1])
    assert "secret" not in repr(read_roster(file, Choices(), "lab"))


words = st.text("abcdefgñéøŁž李محД'", min_size=1, max_size=7).map(lambda rest: f"Q{rest}")
classes = st.dictionaries(st.from_regex(r"[A-Z]?[0-9]{3,7}", fullmatch=True), st.tuples(words, words), min_size=1)


@settings(max_examples=60)
@given(
    people=classes,
    order=st.permutations(range(4)),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    case=st.sampled_from([str, str.upper, str.lower]),
    above=st.sampled_from([[], [[]], [["Physics, spring 2027"], []], [["Class:", "9B"]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_how_a_table_was_saved_does_not_matter(file, people, order, delimiter, ending, encoding, case, above, quoting):
    rows = [[*map(case, ("Student ID", "First name", "Last name", "Group"))], ["", "", "", ""]]
    rows += [[person, f" {first}", f"{last} ", "A, B"] for person, (first, last) in people.items()]
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([*above, *([row[column] for column in order] for row in rows)])
    assert read(file, text.getvalue().encode(encoding)) == [(person, " ".join(name)) for person, name in people.items()]


@settings(max_examples=150)
@given(st.text(max_size=8) | st.text("./\\%-='07a", max_size=5), st.text(max_size=12))
def test_whatever_is_accepted_is_read_back_and_stays_in_its_folder(file, id, name):
    try:
        student = checked_student(id, name)
    except AttendError:
        return
    assert (file / folder_name(student.id)).resolve().parent == file
    content = csv_bytes([("id", "name"), (student.id, student.name)])
    assert [Student(*found) for found in read(file, content)] == [student]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(["id", "Name", "Surname", "consent", "7", "Ann Lee", *",;\t\n\n\"'@:( é"])).map("".join)
)
def test_any_text_is_read_or_refused_in_plain_words(file, text):
    try:
        read(file, text)
    except AttendError as error:
        refusal = error.cause
    else:
        refusal = ""
    assert "damaged" not in refusal  # which is what a fault in the reader would be taken for


def with_part(name, part):
    with zipfile.ZipFile(io.BytesIO(xlsx())) as book:
        return zipped({member: book.read(member) for member in book.namelist()} | {name: part})


def sheet_of(rows):
    xmlns = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return with_part(
        "xl/worksheets/sheet1.xml", f'<worksheet xmlns="{xmlns}"><sheetData>{rows}</sheetData></worksheet>'
    )


def understated():
    content = bytearray(zipped({"users.csv": bytes(300_000_000)}))
    size = content.rindex(b"PK\x01\x02") + 24
    content[size : size + 4] = (100).to_bytes(4, "little")
    return content


OVERSIZED = {
    "bytes": lambda: b"1,Ann\n" * 2_000_000,
    "rows": lambda: b"1,Ann\n" * 1_000_000,
    "empty rows": lambda: b"\n" * 9_000_000,
    "columns": lambda: b"," * 9_000_000,
    "wide header": lambda: b"id,name" + b",x" * 1_900 + b"\n1,Ann" * 19_000,
    "zip": lambda: zipped({"users.csv": bytes(60_000_000)}),
    "zip that understates": understated,
    "bzip2": lambda: zipped({"users.csv": "x"}, zipfile.ZIP_BZIP2),
    "styles": lambda: with_part(
        "xl/styles.xml", "<styleSheet><cellXfs>" + "<xf/>" * 900_000 + "</cellXfs></styleSheet>"
    ),
    "far cells": lambda: sheet_of("".join(f'<row><c r="XFD{n}"/></row>' for n in range(1, 20_000))),
    "far row": lambda: sheet_of('<row r="2000000000"><c><v>1</v></c></row>'),
    "tags": lambda: zipped({"content.xml": "<a>" + "<b/>" * 10_000_000 + "</a>"}),
    "entities": lambda: zipped({"content.xml": f'<!DOCTYPE a [<!ENTITY b "{"x" * 290}">]><a>{"&b;" * 3_000_000}</a>'}),
    "repeats": lambda: zipped(
        {
            "content.xml": '<t:table xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0" '
            'xmlns:x="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><t:table-row t:number-rows-repeated="999999999">'
            '<t:table-cell t:number-columns-repeated="999999999"><x:p>1</x:p></t:table-cell></t:table-row></t:table>'
        }
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", OVERSIZED)
def test_an_oversized_file_is_refused_under_a_memory_cap(workspace, file, kind):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (300_000_000, 300_000_000))

    file.write_bytes(OVERSIZED[kind]())
    words = [COMMAND, "-w", workspace.root, "roster", "import", file, "--class", "lab"]
    done = subprocess.run(words, preexec_fn=cap, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert any(cause in done.stderr for cause in (" over ", "too many", "expands", "unusual", "Bad CRC")), done.stderr
    assert not load_rosters(workspace).classes


@pytest.mark.parametrize("column", ["Consent", "Consent date"])
@pytest.mark.parametrize(
    "typed",
    [
        *("2020-09-14", "2020 09 14", "9/14/20", "14.9.2020", "14. 9. 2020", "14 09 2020", "09 14 20"),
        *("09.14.2020", "14 / 09 / 2020", "14 - 09 - 2020", "2020. 9. 14"),
        *("14-Sep-20", "14/Sep/2020", "14.Sep.2020", "Sep-14-2020", "September/14/2020", "Sept 14th, 2020"),
        *("2020-09-14T08:30", "2020-09-14T08:30:12.5Z", "2020-09-14 08:30:12 +0200", "2020-09-14 08:30 UTC"),
        *("14/09/2020, 08:30 CEST", "2020/09/14 8:30:12 AM GMT+2", "Sep 14, 2020 at 8:30 a.m. America/New_York"),
    ],
)
def test_a_consents_date_in_any_spelling(file, column, typed):
    file.write_text(f'id,name,{column}\n1,Ann,"{typed}"')
    claim = read_roster(file, Choices()).entries[0].consent
    assert (claim.given, claim.day) == (True, date(2020, 9, 14))


def test_a_consents_date_that_could_be_two_days_is_refused(file):
    with pytest.raises(AttendError, match=r"row 2.*03/04/2020.*day or the month"):
        read(file, "id,name,Consent date\n1,Ann,03/04/2020")


@pytest.mark.parametrize(
    "typed", ["withdrawn 2020-09-14", "2020-09-14 refused", "2020-09-14 08:30 no", "2020-09-14 08:30 OUT"]
)
def test_a_date_among_words_is_not_consent(file, typed):
    with pytest.raises(AttendError, match="Write yes or no"):
        read(file, f"id,name,Consent,Consent date\n1,Ann,{typed},2020-01-01")


@pytest.mark.parametrize(
    ("heading", "first", "expected"),
    [("Roll No", 1, True), ("No.", 4, True), ("Roll No", 24001, False), ("ID", 1, False), ("Admission No", 1, False)],
)
def test_numbers_that_count_only_within_a_class_are_told(file, heading, first, expected):
    file.write_text(f"{heading},Name\n{first},Ann\n{first + 1},Bob")
    assert read_roster(file, Choices()).roll_numbers is expected
