"""A class's gallery is compared with everyone else in the workspace who may be matched."""

import shutil

import pytest

from tests.support import ENGINES, NEWCOMER, STUDENTS, camera_photos, copy_photos, enrolment_photos, eventually, invoke
from tui_attend.people.names import Student
from tui_attend.people.rosters.sync import save_roster
from tui_attend.session.photo_recogniser import PhotoRecogniser
from tui_attend.training import other_classes
from tui_attend.training.background import BackgroundTraining
from tui_attend.training.trainer import Trainer
from tui_attend.vision.faces import unit
from tui_attend.vision.gallery import mean_description
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.stills import main_face


@pytest.fixture
def engine(lab, engine_name):
    return Trainer(lab, engine_name).engine


@pytest.fixture
def art(lab):
    save_roster(lab, "art", [NEWCOMER])
    copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)


def crop(engine, photo):
    image = read_photo(photo)
    return engine.aligner.align(image, main_face(engine, image))


def match(engine, gallery, person):
    description = engine.descriptor.describe(crop(engine, enrolment_photos(person)[0]))
    return gallery.match(engine, gallery.embed(engine, description))


def gallery_of(workspace):
    return Trainer(workspace, workspace.settings().engine).train(workspace.settings(), "lab").gallery


@pytest.mark.parametrize("engine_name", ENGINES)
def test_a_samples_mean_is_a_description_at_the_same_scale(engine):
    face = crop(engine, enrolment_photos("005")[0])
    description, mean = engine.descriptor.describe(face), mean_description([engine.descriptor.sample(face)])
    assert unit(mean) @ unit(description) > 0.8
    assert 0.7 < (mean @ mean) / (description @ description) < 1.3


@pytest.mark.parametrize("engine_name", ENGINES)
def test_someone_from_another_class_is_told_apart_and_never_shown(lab, art, engine):
    gallery = gallery_of(lab)
    theirs, own = match(engine, gallery, NEWCOMER.id), match(engine, gallery, "005")
    assert (theirs.elsewhere, theirs.clear, own.elsewhere, own.clear) == (True, False, False, True)
    shown = invoke(lab, "identify", "--class", "lab", "--json", enrolment_photos(NEWCOMER.id)[0])
    assert [face["id"] for face in shown[0]["faces"]] == [None]
    assert PhotoRecogniser(engine, gallery).see(read_photo(enrolment_photos(NEWCOMER.id)[0]), 0) == []


@pytest.mark.parametrize("engine_name", ENGINES)
def test_one_face_under_ids_in_two_classes_goes_to_review(lab, engine):
    save_roster(lab, "art", [NEWCOMER])
    folder = copy_photos("005", lab.faces / NEWCOMER.id)
    shutil.copyfile(camera_photos("005")[0], folder / "1.pgm")
    found = match(engine, gallery_of(lab), "005")
    assert (found.clear, found.elsewhere, [person for person, _ in found.candidates]) == (False, False, ["005"])


def test_a_student_of_both_classes_is_not_their_own_rival(lab, engine):
    save_roster(lab, "art", STUDENTS[:2])
    assert match(engine, gallery_of(lab), "005").clear


@pytest.mark.parametrize("change", ["opt-out", "erasure", "leaving"])
def test_nobody_is_compared_who_may_not_be_matched_even_in_mid_session(lab, art, engine, change):
    results = []
    background = BackgroundTraining(lab, results.append, class_name="lab")
    background.start()
    try:
        eventually(lambda: results and results[-1].gallery.other_classes)
        assert match(engine, results[-1].gallery, NEWCOMER.id).elsewhere
        if change == "leaving":
            save_roster(lab, "art", [Student("999", "Somebody Else")])
        else:
            invoke(
                lab,
                *(["forget", NEWCOMER.id, "--yes"] if change == "erasure" else ["consent", "withdraw", NEWCOMER.id]),
            )
            background.poke()  # as the runner does
        eventually(lambda: not results[-1].gallery.other_classes)
    finally:
        background.stop()


def test_a_session_works_through_other_classes_new_folders_and_then_rests(lab, art):
    empty = [Student(f"00{number:02}", f"Student {number}") for number in range(50, 75)]
    save_roster(lab, "chess", empty)
    for student in empty:
        (lab.faces / student.id).mkdir()
    results = []
    background = BackgroundTraining(lab, results.append, class_name="lab")
    background.start()
    try:
        eventually(lambda: results and results[-1].gallery.other_classes)
    finally:
        background.stop()
    assert [len(training.unstudied) for training in results[:4]] == [26, 16, 6, 0]


def test_a_new_photo_refits_only_its_own_class(lab, art):
    invoke(lab, "train")
    before = next(lab.cache.glob("*/lab.json")).stat().st_mtime_ns
    faces = gallery_of(lab).other_classes.faces
    shutil.copyfile(camera_photos(NEWCOMER.id)[0], lab.faces / NEWCOMER.id / "new.pgm")
    invoke(lab, "train")
    assert (gallery_of(lab).other_classes.faces != faces).any()
    assert next(lab.cache.glob("*/lab.json")).stat().st_mtime_ns == before


def test_of_too_many_people_the_most_alike_are_compared(lab, art, engine, monkeypatch):
    save_roster(lab, "chess", [Student("zzz", "Near Double")])
    (lab.faces / "zzz").mkdir()
    for photo in camera_photos("005"):
        shutil.copyfile(photo, lab.faces / "zzz" / photo.name)
    monkeypatch.setattr(other_classes, "MOST_NUMBERS", len(engine.descriptor.describe(crop(engine, photo))))
    save_roster(lab, "lab", [student for student in STUDENTS if student.id == "005"])
    gallery = gallery_of(lab)
    assert len(gallery.other_classes.faces) == 1
    assert not match(engine, gallery, NEWCOMER.id).elsewhere
    assert gallery.other_classes.faces[0] @ gallery.other_classes.members[0] > 0.3
