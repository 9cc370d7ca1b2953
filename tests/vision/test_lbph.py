"""The offline engine, on the demo's photographs and on smaller runs of benchmarks/robustness.py."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from benchmarks import robustness
from benchmarks.robustness import fidgeting, first, nearest_strangers, part, photographs, portraits, posed, students_of
from benchmarks.staging import Camera, Lab, walking_in
from tests.cameras import jpegs
from tests.support import SHARED, STRANGER, STUDENTS, camera_photos, enrolment_photos, needs_models, needs_shared
from tui_attend.vision.engines.lbph.augmentation import copies
from tui_attend.vision.engines.lbph.grid import CELLS_DOWN, CROP
from tui_attend.vision.engines.lbph.misfiled import _owners, sift
from tui_attend.vision.engines.lbph.whitening import Balance
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.sightings import Recognised
from tui_attend.vision.stills import identify, sample_of_file

DATA = SHARED / "data"
PEOPLE = [student.id for student in STUDENTS]


def filmed(test):
    """The films are cut with YuNet, whichever engine watches them."""
    return pytest.mark.slow(needs_models(needs_shared(test)))


@pytest.fixture(scope="module")
def offline():
    return Lab("lbph")


def sifted(folders):
    return sift(folders, Balance.learn(folders))


def names(offline, gallery, photos):
    return {face.person for photo in photos for face in identify(offline.engine, gallery, read_photo(photo))} - {None}


def test_a_photo_always_gives_the_same_sample(offline):
    photo = enrolment_photos(STRANGER)[0]
    assert np.array_equal(sample_of_file(offline.engine, photo), sample_of_file(offline.engine, photo))


@pytest.mark.parametrize("shade", [0, 255])
def test_a_blank_crop_can_be_copied(shade):
    for copy in copies(np.full((CROP, CROP), shade, np.uint8)):
        assert (copy.shape, copy.dtype) == ((CROP, CROP), np.uint8)
        assert copy.mean() == pytest.approx(shade, abs=3)


@pytest.mark.parametrize("photos", [1, 7])
@pytest.mark.parametrize("size", [1, 2, 8])
def test_nobody_gets_another_name_in_a_small_class(offline, size, photos):
    gallery = offline.enrol({person: enrolment_photos(person)[:photos] for person in PEOPLE[:size]})
    assert names(offline, gallery, enrolment_photos(PEOPLE[0])[:1]) == {PEOPLE[0]}
    for person in [*PEOPLE, STRANGER]:
        assert names(offline, gallery, camera_photos(person)[:2]) <= {person}


@pytest.mark.parametrize("half", [np.s_[:4], np.s_[4:]], ids=["glasses", "a beard"])
def test_a_likeness_in_one_half_of_the_face_names_nobody(offline, half):
    gallery = offline.enrol({person: enrolment_photos(person) for person in PEOPLE})
    template = gallery.model["templates"][0]
    in_half = np.zeros_like(template)
    in_half.reshape(CELLS_DOWN, -1)[half] = template.reshape(CELLS_DOWN, -1)[half]
    cosine = gallery.model["bars"][0] + 0.1
    matches = [gallery.match(offline.engine, cosine * face / (face @ template)) for face in (template, in_half)]
    assert [match.names_a_photo(offline.engine.thresholds) for match in matches] == [True, False]


@pytest.mark.parametrize(("first_group", "link", "kept"), [(4, 1.05, 0), (4, 1.3, 8), (7, 1.05, 8), (7, 0.9, 7)])
def test_one_weak_link_joins_an_odd_pose_to_a_folder_but_not_two_halves(first_group, link, kept):
    in_first = np.arange(8) < first_group
    links = np.where(in_first[:, None] == in_first, 2, 0.5)
    links[0, -1] = links[-1, 0] = link
    assert len(_owners(links)) == kept


@pytest.mark.parametrize("owner", PEOPLE)
def test_a_misfiled_photo_names_nobody_in_a_class_of_one(offline, owner):
    for other in set(PEOPLE) - {owner}:
        misfiled = enrolment_photos(other)[:1]
        gallery = Gallery.fit(offline.engine, {owner: offline.samples(enrolment_photos(owner) + misfiled)})
        assert names(offline, gallery, misfiled) == set(), other


@pytest.mark.parametrize("each", [1, 2])
@pytest.mark.parametrize("other", [STRANGER, PEOPLE[1]], ids=["a stranger", "a classmate"])
def test_a_folder_that_is_half_somebody_else_only_proposes(offline, other, each):
    owner, folders = PEOPLE[0], {person: enrolment_photos(person) for person in PEOPLE}
    gallery = offline.enrol(folders | {owner: folders[owner][:each] + enrolment_photos(other)[:each]})
    assert names(offline, gallery, enrolment_photos(other)[:each] + camera_photos(other)) <= {other}
    [face] = identify(offline.engine, gallery, read_photo(folders[owner][0]))
    assert (face.state, face.candidates[0][0]) == ("doubtful", owner)


@needs_shared
@pytest.mark.parametrize(("own", "foreign"), [(1, 1), (3, 1), (7, 3), (4, 4)])
@pytest.mark.slow
def test_a_stranger_is_not_named_from_their_photos_in_a_students_folder(offline, own, foreign):
    people = photographs(DATA / "orl")
    enrolled = students_of(part(people, slice(own)))
    strangers = [photos for person, photos in people.items() if person not in enrolled]
    for owner, photos in zip(enrolled, strangers, strict=False):
        enrolled[owner] += photos[:foreign]
    gallery = offline.enrol(enrolled)
    assert {offline.name(gallery, photo) for photos in strangers for photo in photos[7:]} == {None}


@pytest.mark.slow
@needs_shared
def test_poses_60_degrees_to_either_side_are_one_person(offline):
    people = first(posed(DATA, 1, (-30, 0, 30), range(-60, 61)), 10)
    assert len(people) == 10
    assert not any(folder.divided for folder in sifted([offline.samples(photos) for photos in people.values()]))


@pytest.mark.slow
@needs_shared
def test_the_only_two_people_of_a_workspace_are_not_look_alikes(offline):
    people = first(photographs(DATA / "gt_db"), 10)
    assert len(people) == 10
    for pair in pairwise(people.items()):
        assert offline.enrol(dict(pair)).look_alikes == []


def test_a_second_id_in_another_class_does_not_set_a_folders_photos_apart(offline):
    folders = [offline.samples(enrolment_photos(person)[:4]) for person in PEOPLE]
    again = [offline.samples(enrolment_photos(person)[4:]) for person in PEOPLE]
    assert not any(folder.divided for folder in sifted(folders + again)[: len(folders)])


@filmed
@pytest.mark.parametrize("camera", ["12% of the light", "overexposed"])
def test_other_light_than_at_enrolment(offline, camera):
    enrolled, came = portraits(DATA)
    outcome = offline.lesson(offline.enrol(enrolled), walking_in(came), robustness.CAMERAS[camera])
    assert outcome.wrong == []
    assert len(outcome.marked) >= 0.65 * len(enrolled)
    assert len(outcome.marked | outcome.caught) >= 0.85 * len(enrolled)
    assert outcome.needless <= 1


@filmed
def test_people_enrolled_twice_are_reported_and_wait_for_review(offline):
    (_, reported), (_, outcome) = robustness.doubles(offline, DATA)
    assert reported == "5 of 5 pairs, and 0 others"
    assert (outcome.wrong, outcome.caught) == ([], outcome.students)


@filmed
@pytest.mark.parametrize("person", ["Person01", "Person07", "Person13"])
def test_the_camera_that_enrolled_only_one_student_does_not_give_strangers_their_name(offline, person):
    gallery = offline.enrol(portraits(DATA)[0] | {person: posed(DATA, 1, (-15, 0, 15), range(-30, 31))[person]})
    outcome = offline.lesson(gallery, walking_in(posed(DATA, 2, [0], (-15, 0, 15))))
    assert (outcome.marked, outcome.wrong) == ({person}, [])


@pytest.mark.parametrize("start", [0, 20, 40])
def test_a_student_who_takes_the_place_of_strangers_is_named_as_they_pass(offline, start):
    gallery = offline.enrol({person: enrolment_photos(person) for person in PEOPLE[2:]})
    films = [jpegs(person) for person in PEOPLE[:3] for _ in range(42)]
    frames = (np.frombuffer(film[(start + number) % len(film)], np.uint8) for number, film in enumerate(films))
    sightings = offline.watch(
        gallery, ((n / 12, cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) for n, jpeg in enumerate(frames))
    )
    assert [(each.person, each.first_seen >= 7) for each in sightings if isinstance(each, Recognised)] == [
        ("010", True)
    ]


@needs_shared
def test_one_photo_does_not_name_its_nearest_double(offline):
    """The nearest pair that the near_doubles trial finds in LFW."""
    people = part(photographs(DATA / "lfw"), slice(1))
    start = list(people).index("Evie_Lazarou")
    gallery = offline.enrol(dict(list(people.items())[start : start + 30]))
    match = offline.match(gallery, people["Caroline_Dhavernas"][0])
    assert match.person == "Evie_Lazarou"
    assert match.score < offline.engine.thresholds.photo


@filmed
def test_heads_leaning_30_degrees(offline):
    enrolled, came = portraits(DATA)
    outcome = offline.lesson(offline.enrol(enrolled), walking_in(came, lean=30))
    assert outcome.wrong == []
    assert len(outcome.marked) >= 0.75 * len(enrolled)
    assert len(outcome.marked | outcome.caught) >= 0.85 * len(enrolled)


@filmed
def test_heads_turned_30_degrees_are_marked_or_reviewed_if_enrolled_so(offline):
    gallery = offline.enrol(students_of(posed(DATA, 1, (-15, 0, 15), range(-30, 31))))
    outcome = offline.lesson(gallery, walking_in(posed(DATA, 2, (-15, 0, 15), [30])))
    assert outcome.wrong == []
    assert len(outcome.marked | outcome.caught) >= 0.8 * len(gallery.people)


@filmed
def test_ten_minutes_of_the_most_alike_strangers_mark_nobody_and_ask_little(offline):
    people = photographs(DATA / "orl")
    gallery = offline.enrol(students_of(part(people, slice(8))))
    stay = fidgeting(nearest_strangers(offline, gallery, people, 2), 600)
    outcome = offline.lesson(gallery, stay, Camera(size=(240, 128)))
    assert outcome.wrong == []
    assert outcome.needless <= 3
    assert outcome.needless + outcome.unrecognised >= 2
