import json

import pytest

from tests.people.test_roster_reading import BOTH, NAMES, read, xlsx, zipped
from tests.support import SHARED, needs_shared
from tui_attend.errors import AttendError
from tui_attend.people.rosters.choices import Ambiguous, Choices
from tui_attend.people.rosters.reading import read_classes, read_roster
from tui_attend.tabular.spreadsheets import unpacked

SCHOOL = "ID,Name,Class\n007,Ann Müller,9A\n009,Cy Young,9B\n008,Bob Stone,9A; 9B"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "export"


@needs_shared
def test_lists_that_were_once_misread(file):
    for name, expected in json.loads((SHARED / "cases" / "expected.json").read_bytes()).items():
        assert read(file, (SHARED / "cases" / name).read_bytes(), "lab") == [(id or "", who) for id, who in expected]


@pytest.mark.parametrize(
    ("header", "current", "gone", "staff"),
    [
        ("学号,学生姓名,状态,身份", "在读", "退学", "教师"),
        ("प्रवेश संख्या,छात्र का नाम,स्थिति,भूमिका", "सक्रिय", "निष्क्रिय", "शिक्षक"),
        ("Código del alumno,Apellidos y nombres,Estado,Rol", "Activo", "BAJA", "Docente"),
        ("رقم الطالب,اسم الطالب,الحالة,الدور", "منتظم", "منسحب", "معلم"),
        ("N° élève,Nom de l'élève,Statut,Rôle", "Inscrit", "Radiée", "Enseignant"),
        ("রোল নং,শিক্ষার্থীর নাম,অবস্থা,ভূমিকা", "সক্রিয়", "নিষ্ক্রিয়", "শিক্ষক"),
        ("RA,Nome do aluno,Situação,Função", "Cursando", "Transferida", "Professor"),
        ("Номер зачётки,Ф.И.О. ученика,Статус,Роль", "Учится", "Выбыл", "Учитель"),
        ("NIS,Nama Siswa,Status,Peran", "Aktif", "Tidak aktif", "Guru"),
        ("Schülernummer,Name,Aktiv,Rolle", "ja", "nein", "Lehrkraft"),
        ("学籍番号,生徒氏名,在籍状況,役割", "在学", "転出", "教員"),
        ("Mã học sinh,Họ và tên,Trạng thái,Vai trò", "Đang học", "Thôi học", "Giáo viên"),
        ("ÖĞRENCİ NO,ADI SOYADI,DURUMU,GÖREVİ", "Aktif", "AYRILDI", "ÖĞRETMEN"),
        ("ID,Name,Leaving date,Role", "2999-01-01", "03/04/2020", "Teacher (cover)"),
        ("ID,Name,Xyz,Role", "Active", "Inactive", "Teacher"),
    ],
)
def test_headings_statuses_and_roles_in_many_languages(file, header, current, gone, staff):
    rows = f"007,Ann Müller,{current},\n5,Cy Young,{gone},\n6,Mr Jones,,{staff}\n008,Bob Stone,{current},"
    assert read(file, f"{header}\n{rows}") == BOTH


@pytest.mark.parametrize("header", ["Name,Week1,Week2", "Nombre,04/01,05/01", "Name,1,2", "2 élèves,Groupe,Note"])
def test_a_header_with_numbers_in_it_is_no_student(file, header):
    assert read(file, f"{header}\nAnn Müller,P,A\nBob Stone,A,") == NAMES


@pytest.mark.parametrize("heading", ["rol", "xyz", "Student"])
def test_roles_are_not_names(file, heading):
    with pytest.raises(AttendError, match="no column of names"):
        read(file, f"username,{heading}\nann.m,estudiante\nbob.s,estudiante")


def test_an_email_is_not_preferred_to_what_may_be_the_schools_number(file):
    text = "Xyz,Name,Email\n007,Ann Müller,a@example.edu\n008,Bob Stone,b@example.edu"
    with pytest.raises(Ambiguous, match="--id-column and one of “Xyz”, “Email”"):
        read(file, text)
    assert read(file, text, id_column="Xyz") == BOTH


def test_an_admission_number_is_preferred_to_a_roll_number(file):
    assert read(file, "Roll No,Adm No,Name\n1,007,Ann Müller\n2,008,Bob Stone") == BOTH


def test_only_the_classs_rows_join(file):
    assert read(file, SCHOOL, "9 a") == read(file, SCHOOL, "lab", part="9A") == BOTH
    with pytest.raises(Ambiguous, match="--part and one of “9A”, “9B”, “all”"):
        read(file, SCHOOL, "lab")
    assert len(read(file, f"{SCHOOL}\n007,Ann Müller,9B", "lab", part="all")) == 3
    assert read(file, "ID,Name,Class,Section\n007,Ann Müller,6,A\n9,Cy,6,B\n008,Bob Stone,6,A", "6A") == BOTH
    assert read(file, "Class,ID,Name\n9A,007,Ann Müller\n,008,Bob Stone\n9B,9,Cy", "9A") == BOTH


def test_a_class_within_a_sheet(file):
    rows = [line.split(",") for line in SCHOOL.splitlines()]
    content = xlsx(Lower=rows, Upper=rows[:2])
    with pytest.raises(Ambiguous, match="“Lower: 9A”"):
        read(file, content, "lab", part="Lower")
    assert read(file, content, "lab", part="Lower: 9A") == read(file, content, "9A", part="Lower") == BOTH


def test_everyone_in_a_classs_own_file_is_in_that_class(workspace):
    assert len(read(workspace.rosters / "9A.csv", SCHOOL, "9A")) == 3


def test_every_class_of_a_file(file):
    file.write_text(SCHOOL)
    classes = {name: [entry.ids[0] for entry in each.entries] for name, each in read_classes(file, Choices()).items()}
    assert classes == {"9A": ["007", "008"], "9B": ["009", "008"]}
    file.write_bytes(xlsx(Art=[["ID", "Name"], [9, "Cy"]], Lab=[["ID", "Name"], [7, "Ann"]]))
    assert list(read_classes(file, Choices())) == ["Art", "Lab"]


def test_a_refusal_on_a_row_of_another_class_holds(file):
    file.write_text("ID,Name,Class,Consent\n1,Ann,Art,No\n1,Ann,Lab,Yes")
    assert read_roster(file, Choices(), "Lab").entries[0].refuses


def test_oneroster_leavers_and_deltas(file):
    files = {
        "users.csv": "sourcedId,givenName,familyName\n007,Ann,Müller\n008,Bob,Stone\n009,Cy,Young",
        "enrollments.csv": "classSourcedId,userSourcedId,role,endDate\n"
        "Lab,007,student,\nLab,008,student,2999-01-01\nLab,009,student,2020-01-01\nArt,009,student,2020-01-01",
        "manifest.csv": "propertyName,value\nfile.users,bulk\nfile.enrollments,bulk",
    }
    assert (read(file, zipped(files), "Lab"), read(file, zipped(files), "Art")) == (BOTH, [])
    with pytest.raises(AttendError, match=r"delta export.*bulk"):
        read(file, zipped(files | {"manifest.csv": "propertyName,value\nfile.enrollments,delta"}), "Lab")


def test_styles_that_break_the_rules_cost_neither_the_file_nor_its_zeros(file):
    parts = unpacked(xlsx(lab=[["ID", "Name"], [7, "Ann Müller"], [8, "Bob Stone"]]))
    styles = (
        parts["xl/styles.xml"].replace(b"</fills>", b"<fill/></fills>").replace(b'<family val="2"', b'<family val="99"')
    )
    assert read(file, zipped(parts | {"xl/styles.xml": styles})) == BOTH
