import io
import zipfile
from dataclasses import replace
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.people.photo_import import sources
from tui_attend.people.photo_import.indexes import read_indexes
from tui_attend.people.photo_import.labels import LabelReader
from tui_attend.people.photo_import.owners import find_owners
from tui_attend.people.photo_import.sources import SourceFile, list_source
from tui_attend.people.rosters.sync import save_roster
from tui_attend.workspace import Workspace

FIRST = ["Ada", "Bela", "Chidi", "Dara", "Emre", "Femi", "Gita", "Hana", "Ines", "Jun"]
CLASSES = {
    "9A": [Student(f"{n:03}", f"{name} Abara") for n, name in enumerate(FIRST, 1)],
    "9B": [Student(f"{n:03}", f"{name} Baptiste") for n, name in enumerate(FIRST, 11)],
    "Art": [
        Student("00417", "José Muñoz"),
        Student("512", "Sam Lee"),
        Student("513", "Sam Lee"),
        Student("514", "Ola Maria Nowak"),
        Student("2026", "Иван Петров"),
        Student("s7@example.edu", "Zoë O'Neill"),
        Student("2026/CS/041", "李 雷"),
    ],
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("school"))
    workspace.create("lbph")
    for name, students in CLASSES.items():
        save_roster(workspace, name, students)
    directory = read_directory(workspace)
    directory.records["514"] = replace(directory.records["514"], email="omn4@example.edu")
    return directory


def owners(directory, names, tables=None, source="photos"):
    """Each photo's owner, or an empty string."""
    tables, labels = tables or {}, LabelReader(directory)
    files = [SourceFile(PurePosixPath(name), 1, None) for name in [*names, *tables]]
    listings = read_indexes(files, lambda file: tables[str(file.name)], labels)
    claims = find_owners([file.name for file in files if file.is_photo], listings, source, labels, directory)
    return ["+".join(claim.person for claim in claims[PurePosixPath(name)]) for name in names]


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        *((stem, "00417") for stem in ["00417", "417", "0000417", "417_2", "00417 (2)", "417 - Copy", "417_Pepe"]),
        *((stem, "00417") for stem in ["417 José Muñoz", "Muñoz, José", "jose_munoz_2", "Munoz_Jose_417", "JoseMunoz"]),
        *((stem, "00417") for stem in ["417/IMG_0017", "x/417/1", "Jose Munoz/old/512", "Art/417"]),
        *((stem, "514") for stem in ["OMN4@example.edu", "Ola Nowak", "Nowak, Ola M", "514_Nowak_Ola_2"]),
        ("s7@example.edu", "s7@example.edu"),
        ("s7@example.edu_2", "s7@example.edu"),
        ("2026_CS_041", "2026/CS/041"),
        ("雷 李", "2026/CS/041"),
        ("513 Sam Lee", "513"),
        ("Sam Lee (512)", "512"),
        ("2026/417", "00417"),
        ("9A/2026", "2026"),
        *((stem, "") for stem in ["Sam Lee", "Lee, Sam_2", "Sam Lee/417", "José", "Ola Zofia Nowak"]),
        *((stem, "") for stem in ["417 Sam Lee", "Sam Lee 417", "417 Ann Other", "417 Ada", "999 José Muñoz"]),
        *(
            (stem, "")
            for stem in ["IMG_0017", "DSC00417", "IMG-417 (2)", "2026-09-01", "2026-09-01 at 10.15", "Scan 12"]
        ),
        *((stem, "") for stem in ["512/Jose Munoz", "512/417", "9A/417", "Ann Other/1"]),
    ],
)
def test_a_name_finds_its_owner_or_nobody(directory, name, owner):
    assert owners(directory, [f"{name}.JPG"]) == [owner]


@pytest.mark.parametrize(
    ("names", "source"),
    [
        ([f"9B/{n}.jpg" for n in range(1, 11)], "photos"),
        ([f"{n:03}.jpg" for n in range(1, 11)], "9B"),
        ([f"{room}/{n}.jpg" for room in ("9A", "9B") for n in range(1, 11)], "photos"),
        ([f"{room}/{n:03}.jpg" for room in ("red", "blue") for n in range(1, 11)], "photos"),
        ([f"{n:02}.jpg" for n in (2, 3, 5, 6, 7, 9)], "photos"),
        ([f"{n:08}.jpg" for n in range(1, 28)], "photos"),
        ([f"7/IMG_{n}.jpg" for n in range(100, 125)], "photos"),
        ([f"9_{n}.jpg" for n in range(1, 25)], "photos"),
    ],
)
def test_roll_numbers_and_counts_are_not_ids(directory, names, source):
    assert set(owners(directory, names, source=source)) == {""}


def test_ids_that_count_from_one_are_trusted_as_written_or_in_their_own_class(directory):
    ids = [student.id for student in CLASSES["9A"]]
    assert owners(directory, [f"{id}.jpg" for id in ids]) == ids
    assert owners(directory, [f"9A/{int(id)}.jpg" for id in ids]) == ids


def test_a_strangers_numbered_photos_go_to_nobody(directory):
    assert owners(directory, ["417/7.jpg", "Ann Other/7.jpg"]) == ["00417", ""]


def test_a_years_folder_is_not_a_persons(directory):
    assert owners(directory, ["7/Jose Munoz.jpg", "7/Ola Nowak.jpg", "7/IMG_1.jpg"]) == ["00417", "514", ""]


def workbook(*rows):
    book, saved = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


INDEXES = {
    "idlink.txt": b'"417","00001.jpg"\r\n"514","00002.jpg"\r\n',
    "excel.csv": b"sep=;\r\n417;00001.jpg\r\n514;00002.jpg\r\n",
    "map.txt": b"00001.JPEG\t00417\n00002.JPEG\t514\n",
    "names.txt": b"Last_Name\tFirst_Name\tGrade_Level\t\nmunoz\tjose\t9\t00001.jpg\nnowak\tola\t10\t00002.jpg\n",
    "INDEX.TXT": "Vol\timg\t00001.jpg\t9\tMuñoz\tJosé\t12\r\nVol\timg\t00002.jpg\t10\tNowak\tOla\t14\r\n".encode(
        "cp1252"
    ),
    "roll.csv": b"Roll no;Name;Photo\n1;Jose Munoz;img\\00001.jpg\n2;Ola Nowak;img\\00002.jpg\n",
    "list.xlsx": workbook(["Photo day"], ["No.", "Student ID", "File"], [1, 417, "00001"], [2, 514, "00002"]),
}


@pytest.mark.parametrize("index", INDEXES)
def test_an_index_says_whose_each_photo_is_and_unlisted_numbers_are_nobodys(directory, index):
    photos = ["img/00001.jpg", "img/00002.jpg", "img/00015.jpg"]
    assert owners(directory, photos, {index: INDEXES[index], "readme.txt": b"Thank you."}) == ["00417", "514", ""]


def test_an_index_is_not_trusted_against_a_name(directory):
    index = b"ID,Name,File\n417,Sam Lee,a.jpg\n514,Ola Nowak,b.jpg\n512,Sam Lee,Jose Munoz.jpg\n,Sam Lee,c.jpg\n"
    assert owners(directory, ["a.jpg", "b.jpg", "Jose Munoz.jpg", "c.jpg"], {"i.csv": index}) == ["", "514", "", ""]
    assert owners(directory, ["Jose Munoz/b.jpg"], {"i.csv": index}) == [""]


def test_a_class_list_beside_the_photos_is_no_index(directory):
    assert owners(directory, ["1.jpg"], {"art.csv": b"ID,Photo consent\n417,1\n514,0\n512,0\n"}) == [""]


def test_numbers_beside_an_empty_index_are_not_ids(directory):
    assert owners(directory, ["img/00417.jpg", "img/Ola Nowak.jpg"], {"idlink.txt": b""}) == ["", "514"]


def test_another_workspaces_labels_are_not_ids(directory):
    index = b"00417/a.jpg;12\n514/b.jpg;13\n"
    assert owners(directory, ["00417/a.jpg", "514/b.jpg"], {"index.csv": index}) == ["00417", "514"]


def test_an_index_tells_folders_apart_or_is_not_followed(directory):
    photos = ["a/1.jpg", "b/1.jpg"]
    assert owners(directory, photos, {"i.csv": b"ID,Folder,File\n417,a,1.jpg\n514,b,1.jpg\n"}) == ["00417", "514"]
    assert owners(directory, photos, {"i.csv": b"ID,File\n417,1.jpg\n"}) == ["", ""]


@pytest.mark.parametrize("index", [b"PK\3\4 cut off", b"417,512,1.jpg\n514,513,2.jpg\n"])
def test_an_unclear_index_stops_the_import(directory, index):
    with pytest.raises(AttendError, match=r"index\.csv.*Nothing was imported"):
        owners(directory, ["1.jpg", "2.jpg"], {"index.csv": index})


@given(st.text(alphabet="0147 _-(),.@²٣SamLe", max_size=12))
def test_no_label_gives_a_shared_name_to_one_of_its_bearers(directory, noise):
    assert LabelReader(directory).read(f"Sam Lee{noise}").person not in ("512", "513")


@pytest.mark.parametrize(
    ("name", "encoding"), [("José Muñoz", "cp850"), ("Иван Петров", "cp866"), ("李 雷", "gbk"), ("José Muñoz", "utf-8")]
)
def test_names_in_windows_and_macos_zips_are_read(tmp_path, directory, name, encoding):
    raw, path = name.encode(encoding), tmp_path / "photos.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for member in ("a\\%s.jpg", "__MACOSX/a/._%s.jpg", "a/Thumbs.db%.0s"):
            archive.writestr(member % ("#" * len(raw)), b"")
    path.write_bytes(path.read_bytes().replace(b"#" * len(raw), raw))
    assert [str(file.name) for file in list_source(path, (), LabelReader(directory).words)] == [f"a/{name}.jpg"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"../417.jpg": b""}, "points outside"),
        ({"a\\..\\..\\417.jpg": b""}, "points outside"),
        ({"/etc/417.jpg": b""}, "points outside"),
        ({"417.jpg": bytes(2_000_000)}, "would unpack to 2 MB"),
        ({f"{n}.jpg": b"" for n in range(11)}, "holds over"),
        ({"x" * 3000: b""}, "holds over"),
    ],
)
def test_an_unsafe_zip_is_refused_unread(tmp_path, monkeypatch, members, cause):
    for limit, value in {"LARGEST_PHOTO_FILE": 1_000_000, "MOST_FILES": 10, "_LARGEST_LISTING": 2000}.items():
        monkeypatch.setattr(sources, limit, value)
    with zipfile.ZipFile(tmp_path / "photos.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(AttendError, match=cause):
        list_source(tmp_path / "photos.zip", (), ())
