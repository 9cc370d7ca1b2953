import shutil

import pytest

from tests.support import STRANGER, STUDENTS, enrolment_photos, invoke
from tui_attend.actions.photos import import_photos, plan_import
from tui_attend.doctor.records import check_rosters
from tui_attend.errors import AttendError
from tui_attend.people.consent import record_consent
from tui_attend.people.directory import read_directory
from tui_attend.people.photos import photos_of
from tui_attend.people.rosters.sync import save_roster

BLANK = b"P5 92 112 255\n" + bytes(92 * 112)


def portrait(person, number=0):
    return enrolment_photos(person)[number].read_bytes()


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def held(workspace):
    directory = read_directory(workspace)
    return {
        id: [photo.read_bytes() for photo in photos] for id in directory.current if (photos := directory.photos(id))
    }


def unheard(done, total):
    pass


@pytest.fixture
def school(workspace):
    save_roster(workspace, "lab", STUDENTS)
    return workspace


@pytest.fixture
def two(tmp_path):
    return fill(tmp_path / "two", {"005.pgm": portrait("005"), "006.pgm": portrait("006")})


def test_a_zip_is_imported_reported_and_can_be_imported_again(school, tmp_path):
    record_consent(school, ["010"], given=False)
    files = {
        "6.pgm": portrait("006"),
        "year/Ferreira, Bruno.pgm": portrait("005"),
        "010.pgm": portrait("010"),
        "012.pgm": BLANK,
        "016.jpg": b"<html>",
        "018.pgm": portrait("018"),
        "022.pgm": portrait("018"),
        "IMG_0026.pgm": portrait(STRANGER),
    }
    zipped = shutil.make_archive(tmp_path / "photos", "zip", fill(tmp_path / "in", files))
    assert "6.pgm: 006 Amir Haddad" in invoke(school, "photos", "import", zipped, "--dry-run")
    assert not list(school.faces.iterdir())

    for headline in ("Added 2 photos of 2 people.", "No new photos. Already there: 2."):
        report = invoke(school, "photos", "import", zipped)
        assert held(school) == {"006": [portrait("006")], "005": [portrait("005")]}
        for line in (headline, "010.pgm: opted out", "012.pgm: no face", "016.jpg: not a photo", "018.pgm: 018, 022"):
            assert line in report
        assert "Matched nobody:\n  IMG_0026.pgm\n" in report
        assert "Still no photo: 5" in report
    assert "Passed over" not in invoke(school, "train")


def test_what_was_deleted_or_erased_comes_back_only_when_asked_for(school, two):
    invoke(school, "photos", "import", two)
    photos_of(school, "005")[0].unlink()
    invoke(school, "forget", "006", "--yes")
    fill(two, {"006_2.pgm": portrait("006", 1)})
    invoke(school, "photos", "import", two)
    assert not held(school)
    invoke(school, "photos", "import", two, "--deleted")
    assert list(held(school)) == ["005"]
    invoke(school, "photos", "import", two, "--erased", "006")
    assert len(held(school)["006"]) == 2


def test_photos_that_were_copied_in_by_hand_are_neither_doubled_nor_brought_back(school, two):
    fill(school.faces, {"005/a.pgm": portrait("005"), "Amir Haddad/b.pgm": portrait("006")})
    invoke(school, "photos", "delete", "005", "a.pgm")
    invoke(school, "photos", "import", two)
    assert held(school) == {"006": [portrait("006")]}


def test_an_opt_out_during_the_import_holds(school, two):
    def opt_out(done, total):
        if (school.faces / "005").exists() and not read_directory(school).barred:
            record_consent(school, ["006"], given=False)

    assert "  006.pgm: opted out" in import_photos(school, plan_import(school, two, unheard), opt_out).lines()
    assert not (school.faces / "006").exists()


def test_an_opt_out_typed_into_a_roster_during_the_import_holds(school, two):
    roster = "id,name,Face recognition opt-out\n005,Bruno Ferreira,\n006,Amir Haddad,yes\n"

    def edit(done, total):
        if (school.faces / "005").exists() and (school.rosters / "lab.csv").read_text() != roster:
            (school.rosters / "lab.csv").write_text(roster)

    import_photos(school, plan_import(school, two, unheard), edit)
    assert list(held(school)) == ["005"]


def test_an_erasure_or_another_file_since_the_plan_holds(school, two):
    plan = plan_import(school, two, unheard)
    invoke(school, "forget", "006", "--yes")
    fill(two, {"005.pgm": portrait(STRANGER)})
    assert not import_photos(school, plan, unheard).new
    assert not held(school)


def test_loose_photos_are_moved_and_the_rest_stay(school):
    loose = {"6.pgm": portrait("006"), "new/Bruno Ferreira.pgm": portrait("005"), "010.pgm": BLANK, "who.pgm": BLANK}
    fill(school.faces, loose)
    assert "3 files lie loose in faces/. Run `tui-attend photos import`" in invoke(school, "train")
    assert "`tui-attend photos import`" in next(check_rosters(school)).remedy
    assert "Moved 2 photos" in invoke(school, "photos", "import")
    assert held(school) == {"006": [portrait("006")], "005": [portrait("005")]}
    assert {path.name for path in school.faces.iterdir()} == {"005", "006", "010.pgm", "who.pgm", "index.csv"}


def test_one_face_under_two_ids_is_reported(school, two):
    fill(two, {"010.pgm": portrait("006") + b"\n"})
    report = invoke(school, "photos", "import", two)
    assert "One face under two IDs:\n  006 Amir Haddad and 010 Clara Lindqvist" in report


def test_a_file_that_is_no_zip_is_refused(school, two):
    with pytest.raises(AttendError, match="neither a folder nor a whole zip"):
        invoke(school, "photos", "import", two / "005.pgm")
