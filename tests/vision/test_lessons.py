"""The whole pipeline, on real photographs before a simulated camera."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.robustness import CAMERAS, fidgeting, relay
from benchmarks.staging import Appearance, Camera, judge, seated, walking_in
from tests.support import NEWCOMER, STRANGER, camera_photos, enrolment_photos, needs_models
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sightings import Doubtful, Recognised, Unrecognised

pytestmark = needs_models
SMALL = Camera(size=(320, 240))


def cast(*people):
    return {person: camera_photos(person) for person in people}


def standing(person, enters, leaves, x=160):
    return Appearance(person, camera_photos(person), enters, leaves, (x, 120, 60))


def test_arrivals_are_named_within_a_second_and_a_stranger_is_only_counted(bench, gallery):
    arrivals = walking_in(cast("006", STRANGER, "005", "010"))
    sightings = bench.watch(gallery, Camera().film(arrivals))
    names = {each.person: each for each in sightings if isinstance(each, Recognised)}
    assert list(names) == ["006", "005", "010"]
    for arrival in arrivals:
        if name := names.get(arrival.person):
            assert arrival.enters <= name.first_seen < name.decided <= arrival.enters + 1
    assert [type(each) for each in sightings if not isinstance(each, Recognised)] == [Unrecognised]


@pytest.mark.parametrize("camera", ["12% of the light", "orange lamps", "monochrome, noisy"])
def test_another_camera_than_the_one_that_enrolled(bench, gallery, camera):
    outcome = bench.lesson(gallery, walking_in(cast("006", STRANGER, "018")), CAMERAS[camera])
    assert (outcome.marked, outcome.wrong) == ({"006", "018"}, [])


def test_heads_that_lean_45_degrees_either_way(bench, gallery):
    outcome = bench.lesson(gallery, walking_in(cast("006", "005", STRANGER), lean=45))
    assert (outcome.marked, outcome.wrong, outcome.unrecognised) == ({"006", "005"}, [], 1)


def test_small_faces_at_the_back(bench, gallery):
    outcome = bench.lesson(gallery, seated(cast("006", "005", STRANGER, "010"), 18, 12), Camera(size=(448, 128)))
    assert (outcome.marked, outcome.wrong) == ({"006", "005", "010"}, [])


def test_a_class_of_one_with_one_photo(bench):
    gallery = bench.enrol({"006": enrolment_photos("006")[:1]})
    outcome = bench.lesson(gallery, walking_in(cast("005", "010", "006", STRANGER)))
    assert (outcome.marked, outcome.wrong, outcome.needless) == ({"006"}, [], 0)


def test_a_track_that_passes_to_another_person_is_noticed(bench, gallery):
    appearances = relay(cast("006", STRANGER, "005", "010"))
    recogniser, sightings = Recogniser(bench.engine, gallery), []
    for at, image in Camera().film(appearances):
        sightings += recogniser.see(image, at)
        settled = {each.person for each in appearances if each.enters <= at < each.leaves + 1}
        assert {face.person for face in recogniser.in_view} <= settled | {None}
    outcome = judge(gallery, appearances, sightings + recogniser.finish())
    assert (outcome.marked, outcome.wrong, outcome.unrecognised) == ({"006", "005", "010"}, [], 1)
    # Nobody inherits the arrival time of the one who stood there before.
    assert [round(each.first_seen) for each in sightings if isinstance(each, Recognised)] == [0, 6, 9]


def test_two_faces_in_one_frame_are_never_one_person(bench, gallery):
    sightings = bench.watch(gallery, SMALL.film([standing("006", 0, 2, x=80), standing("006", 0, 2, x=240)]))
    assert {type(each) for each in sightings} == {Doubtful}


def test_one_person_under_two_ids_waits_for_review_with_both(bench):
    photos = enrolment_photos("006")
    gallery = bench.enrol({"006": photos[:2], "606": photos[2:4], "005": enrolment_photos("005")[:4]})
    assert gallery.look_alikes == [("006", "606")]
    (doubt,) = bench.watch(gallery, SMALL.film([standing("006", 1, 3)]))
    assert ({person for person, _ in doubt.candidates}, doubt.first_seen) == ({"006", "606"}, 1)
    assert len(bench.engine.detector.detect(doubt.crop, 30, 200)) == 1


def test_a_stranger_who_stays_is_counted_soon_once_and_seldom_described(bench, gallery):
    class Counting:
        looks = 0

        def describe(self, crop):
            self.looks += 1
            return bench.engine.descriptor.describe(crop)

    recogniser = Recogniser(replace(bench.engine, descriptor=(descriptor := Counting())), gallery)
    frames = Camera(size=(160, 128)).film(fidgeting(cast(STRANGER), 120))
    counted = [(at, type(each)) for at, image in frames for each in recogniser.see(image, at)]
    assert ([kind for _, kind in counted], recogniser.finish()) == ([Unrecognised], [])
    assert counted[0][0] < 20
    assert descriptor.looks < 40


def test_someone_enrolled_in_mid_session_is_named_where_they_stand(bench, gallery):
    recogniser, names = Recogniser(bench.engine, gallery), []
    for at, image in SMALL.film([standing(NEWCOMER.id, 0, 3)]):
        if at == 2:
            recogniser.use(bench.enrol({NEWCOMER.id: enrolment_photos(NEWCOMER.id)[:3]}))
        names += recogniser.see(image, at)
    assert [(each.person, each.first_seen) for each in names] == [(NEWCOMER.id, 0)]


def test_an_empty_gallery_counts_faces(bench):
    assert bench.watch(bench.enrol({}), SMALL.film([standing("006", 0, 2)])) == [Unrecognised(0, frozenset())]


@pytest.mark.parametrize("every", [1, 5], ids=["5 a second", "1 a second"])
def test_frames_may_be_few_and_change_size(bench, gallery, every):
    frames = list(SMALL.film([standing("006", 0, 3), standing("005", 4, 7)]))[::every]
    resized = [
        (at, cv2.resize(image, (500, 377) if at > 3.5 else (4, 4) if at > 3 else (320, 240))) for at, image in frames
    ]
    assert [each.person for each in bench.watch(gallery, resized)] == ["006", "005"]


def test_someone_who_steps_out_from_behind_a_walker_is_named(bench, gallery):
    ahead = Appearance("006", camera_photos("006")[:1], 0, 2, (160, 240, 90), (300, 240, 110))
    behind = Appearance("005", camera_photos("005")[:1], 2, 3.6, (310, 225, 70), (420, 225, 85))
    outcome = bench.lesson(gallery, [ahead, behind])
    assert (outcome.marked, outcome.wrong) == ({"006", "005"}, [])


@pytest.mark.parametrize(("minutes", "counted"), [(80, 1), (100, 2)])
def test_a_face_is_remembered_for_a_double_lesson_and_no_longer(bench, gallery, minutes, counted):
    visits = ((0, STRANGER), (60 * minutes, "006"), (60 * minutes + 60, STRANGER))
    empty = standing(STRANGER, 8, 8)
    frames = ((start + at, image) for start, who in visits for at, image in SMALL.film([standing(who, 0, 3), empty]))
    assert sum(isinstance(each, Unrecognised) for each in bench.watch(gallery, frames)) == counted


@pytest.mark.parametrize("rate", [3, 6, 8, 12, 25, 30])
def test_five_frames_a_second_are_studied_at_any_rate_that_has_them(bench, gallery, rate):
    recogniser, studied = Recogniser(bench.engine, gallery), 0
    for number in range(10 * rate):
        studied += recogniser.wants(number / rate)
        recogniser.see(np.zeros((48, 64, 3), np.uint8), number / rate)
    assert studied == pytest.approx(10 * min(rate, 5), abs=1)
