import cv2
import numpy as np
import pytest

from tests.support import MODELS
from tui_attend.vision.att_faces import photographs
from tui_attend.vision.engines import load_engine
from tui_attend.vision.engines.published.parts.skin import skin_areas, skin_mask
from tui_attend.vision.faces import Box
from tui_attend.vision.image_files import read_photo

LIGHT_SKIN, DARK_SKIN, GREY, BLUE = (0.7, 0.85, 1.15), (0.2, 0.27, 0.4), (1, 1, 1), (1.2, 1, 0.8)
HEAD = Box(100, 40, 92, 112)


def scene(tint, person=5):
    """An AT&T head, coloured, before a green wall."""
    picture = np.full((200, 260, 3), (90, 140, 70), np.uint8)
    oval = cv2.ellipse(np.zeros((112, 92), np.uint8), (46, 58), (42, 54), 0, 0, 360, 1, cv2.FILLED).astype(bool)
    picture[HEAD.slices()][oval] = np.clip(read_photo(photographs(person)[2]) * tint, 0, 255)[oval]
    return picture


def test_the_skin_mask_goes_by_colour_alone():
    # By BT.601 these have Cr and Cb of 153 and 106; 144 and 116; 128 and 128; 107 and 255.
    pixels = np.array([[[140, 165, 215], [35, 50, 80], [150, 150, 150], [255, 0, 0]]], np.uint8)
    assert skin_mask(pixels).tolist() == [[255, 255, 0, 0]]


def test_skin_narrows_the_search_to_the_face():
    (area,) = skin_areas(scene(LIGHT_SKIN), 40)
    assert area.overlap(HEAD) > 0.9
    assert area.width < 150


@pytest.mark.parametrize(("tint", "passes"), [(LIGHT_SKIN, True), (DARK_SKIN, True), (GREY, False), (BLUE, False)])
def test_the_skin_filter_never_hides_a_face(tint, passes):
    detector = load_engine("skin-haar-lbph", MODELS).detector
    assert bool(detector.in_skin(scene(tint), 40, 200)) == passes
    (face,) = detector.detect(scene(tint), 40, 200)
    assert face.box.overlap(HEAD) > 0.8


def test_a_face_that_passes_the_skin_filter_does_not_hide_one_that_fails_it():
    detector = load_engine("skin-haar-lbph", MODELS).detector
    both = np.hstack([scene(LIGHT_SKIN), scene(BLUE, 16)])
    assert (len(detector.in_skin(both, 40, 200)), len(detector.detect(both, 40, 200))) == (1, 2)


def test_eyes_and_mouth_are_located_where_they_are():
    engine, picture = load_engine("skin-haar-lbph", MODELS), scene(GREY, 16)
    (face,) = engine.detector.detect(picture, 40, 200)
    view = engine.aligner.view(picture, face)
    before, after = engine.aligner.locate(view), engine.aligner.locate(np.roll(view, (-4, 5), axis=(0, 1)))
    assert [128 * (new - old) for old, new in zip(before, after, strict=True)] == pytest.approx([5 - 4j] * 3, abs=3)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_padl_finds_faces_any_way_up(quarter_turns):
    detector = load_engine("padl-lbph", MODELS).detector
    head = np.zeros((200, 260), bool)
    head[HEAD.slices()] = True
    for person in (6, 27, 40):  # none of whom it learnt from
        faces = detector.detect(np.rot90(scene(LIGHT_SKIN, person), quarter_turns).copy(), 40, 200)
        assert any(np.rot90(head, quarter_turns)[face.box.slices()].mean() > 0.9 for face in faces)


def test_padl_passes_over_a_plain_disc_of_skin_colour():
    picture = cv2.circle(np.full((200, 260, 3), (90, 140, 70), np.uint8), (140, 100), 45, (140, 165, 215), cv2.FILLED)
    assert load_engine("padl-lbph", MODELS).detector.detect(picture, 40, 200) == []
