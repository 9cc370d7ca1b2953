"""Pictures and scenery mark nobody, and a face that got no name casts doubt on whom it could be."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.staging import RATE, Appearance, Camera, Lab, head, walking_in
from tests.support import STRANGER, STUDENTS, camera_photos, enrolment_photos, needs_models
from tui_attend.vision.geometry import grey
from tui_attend.vision.liveness import Liveness
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sightings import Doubtful, Recognised, Unrecognised

pytestmark = needs_models
SMALL = Camera(size=(320, 240))
ON_THE_WALL = {"006": 20, "005": 26, "010": 32}  # face widths


def watch(engine, gallery, frames):
    recogniser = Recogniser(engine, gallery)
    return [sighting for at, image in frames for sighting in recogniser.see(image, at)] + recogniser.finish()


def in_doubt(sightings):
    offered = {person for each in sightings if isinstance(each, Doubtful) for person, _ in each.candidates}
    return offered.union(*(each.could_be for each in sightings if isinstance(each, Unrecognised)))


def room():
    """Shelves and posters, by which the camera's movement shows."""
    blocks = np.random.default_rng(1).integers(70, 170, (6, 8, 1)) + np.array([0, 6, 14])
    return cv2.resize(blocks.astype(np.uint8), (320, 240), interpolation=cv2.INTER_NEAREST)


def portrait(person, width):
    return cv2.resize(head(enrolment_photos(person)[0]), (2 * width, 2 * width), interpolation=cv2.INTER_AREA)


def class_photo(seconds, *, noise=3, light=0.0, shake=0.0, passers=False):
    wall, random = room(), np.random.default_rng(2)
    wall[20:104, 50:270] = 225
    for place, (person, width) in enumerate(ON_THE_WALL.items()):
        wall[30 : 30 + 2 * width, 60 + 66 * place : 60 + 66 * place + 2 * width] = portrait(person, width)
    across = np.linspace(0, 6, 320)[:, None]
    for number in range(RATE * seconds):
        at, frame = number / RATE, wall.copy()
        if passers:  # backs to the camera
            cv2.ellipse(frame, (round(70 * at) % 400 - 40, 100), (24, 60), 0, 0, 360, (50, 40, 30), cv2.FILLED)
        jolt = cv2.getRotationMatrix2D((160, 120), random.normal(0, shake / 8), 1)
        jolt[:, 2] += random.normal(0, shake, 2)
        frame = cv2.warpAffine(frame, jolt, (320, 240), borderMode=cv2.BORDER_REFLECT)
        lit = frame * (1 - light * (0.3 * (at % 6 > 3) + 0.2 * np.sin(across + at) ** 2))
        yield at, np.clip(lit + random.normal(0, noise, (240, 320, 1)), 0, 255).astype(np.uint8)


def held_up(person, seconds, start=90, speed=0):
    """A grey print with a white border, in an unsteady hand."""
    sheet = cv2.copyMakeBorder(grey(portrait(person, 60)), 14, 14, 8, 8, cv2.BORDER_CONSTANT, value=235)
    for number in range(RATE * seconds):
        at, frame = number / RATE, room()
        x, y = round(start + speed * at + 12 * math.sin(2 * at)), round(45 + 8 * math.sin(3 * at))
        frame[y : y + 148, x : x + 136] = sheet[..., None]
        cv2.ellipse(frame, (x, y + 130), (16, 26), 0, 0, 360, (110, 140, 190), cv2.FILLED)
        yield at, frame


@pytest.fixture(scope="module", params=["sface", "lbph"])
def trained(request, bench):
    lab = bench if request.param == "sface" else Lab("lbph")
    return lab.engine, lab.enrol({student.id: enrolment_photos(student.id)[:4] for student in STUDENTS})


@pytest.mark.parametrize(
    "trouble",
    [
        pytest.param({"noise": 7, "light": 1}, id="noise and light", marks=pytest.mark.slow),
        pytest.param({"shake": 0.3}, id="a hum", marks=pytest.mark.slow),
        pytest.param({"shake": 2, "light": 1}, id="shaking", marks=pytest.mark.slow),
        pytest.param({"passers": True}, id="passers-by"),
    ],
)
def test_a_class_photo_on_the_wall_is_scenery_even_with_no_model(trained, trouble):
    engine, gallery = trained
    recogniser, sightings, boxes = Recogniser(replace(engine, liveness=None), gallery), [], 0
    for at, image in class_photo(13, **trouble):
        sightings += recogniser.see(image, at)
        boxes = max(boxes, len(recogniser.in_view))
    assert boxes >= 2, "the faces were not found, so this shows nothing"
    assert sightings + recogniser.finish() == []


def test_someone_who_sits_like_a_statue_is_marked_once_they_stir_and_as_of_their_arrival(bench, gallery):
    oval = cv2.ellipse(np.zeros((80, 80), np.uint8), (40, 40), (31, 39), 0, 0, 360, 1, cv2.FILLED)

    def frames():
        for number in range(RATE * 24):
            at, frame = number / RATE, room()
            x = 100 + (at > 12)
            cv2.copyTo(portrait("006", 40), oval, frame[60:140, x : x + 80])  # a square that moved would be a print
            yield at, frame

    (name,) = watch(replace(bench.engine, liveness=None), gallery, frames())
    assert (name.person, name.first_seen, name.decided > 12) == ("006", 0, True)


@pytest.mark.parametrize("model", [True, False], ids=["model", "no model"])
def test_a_print_goes_to_review_and_its_student_is_marked_when_they_come(trained, model):
    engine, gallery = trained
    engine = engine if model else replace(engine, liveness=None)
    in_person = [Appearance("006", enrolment_photos("006")[:2], 6, 9, (160, 120, 60))]
    frames = [*held_up("006", 4), *((at, image) for at, image in SMALL.film(in_person) if at >= 4)]
    doubt, name = (each for each in watch(engine, gallery, frames) if not isinstance(each, Unrecognised))
    assert (doubt.picture, doubt.candidates[0][0]) == (True, "006")
    assert (type(name), name.person, name.first_seen >= 6) == (Recognised, "006", True)


def test_a_print_that_is_carried_past_marks_nobody_even_with_no_model(trained):
    engine, gallery = trained
    sightings = watch(replace(engine, liveness=None), gallery, held_up("006", 3, start=0, speed=58))
    assert [(type(each), each.picture) for each in sightings if not isinstance(each, Unrecognised)] == [
        (Doubtful, True)
    ]


@pytest.mark.parametrize(
    ("odds", "live", "picture"),
    [
        ([9], False, False),
        ([2, 2], True, False),
        ([-1, -1, -1, -1], True, False),
        ([-7, -7, 9, -7, -7], False, True),
        ([-7] * 50 + [3] * 5, True, False),
        ([3] * 9 + [-7], False, False),
    ],
    ids=["one frame", "two sure", "four unsure", "a lucky frame", "a person after a print", "a print after a person"],
)
def test_liveness_goes_by_the_track(odds, live, picture):
    liveness = Liveness()
    for each in odds:
        liveness.add(each)
    assert (liveness.live, liveness.picture) == (live, picture)


def test_a_stranger_who_is_seen_well_casts_doubt_on_few(bench, gallery):
    (stranger,) = bench.watch(gallery, Camera().film(walking_in({STRANGER: camera_photos(STRANGER)})))
    assert len(stranger.could_be) <= len(gallery.people) / 4


@pytest.mark.parametrize(("seconds", "width", "blur"), [(0.2, 60, 0), (0.4, 26, 1), (3, 26, 1.6), (3, 60, 4)], ids=str)
def test_a_student_whose_face_is_too_brief_or_poor_stays_in_doubt(trained, seconds, width, blur):
    passing = Appearance("005", camera_photos("005"), 0, seconds, (140, 120, width), (140 + 15 * seconds, 120, width))
    sightings = watch(*trained, replace(SMALL, blur=blur).film([passing]))
    assert "005" in in_doubt(sightings) | {each.person for each in sightings if isinstance(each, Recognised)}
