import cv2
import numpy as np
import pytest

from benchmarks.staging import Appearance, Camera
from tests.support import STRANGER, camera_photos, needs_models
from tui_attend.errors import UnusablePhoto
from tui_attend.session.photo_recogniser import PhotoRecogniser
from tui_attend.vision.stills import draw_names, identify, sample_of_image

pytestmark = needs_models


def photo(*faces, size=(480, 360), lean=0, **camera):
    """Each face is a person, and its middle and width."""
    people = [Appearance(person, camera_photos(person)[:1], 0, 1, place, lean=lean) for person, *place in faces]
    return next(Camera(size, **camera).film(people))[1]


def names(bench, gallery, image):
    return [face.person for face in identify(bench.engine, gallery, image)]


def test_a_12_megapixel_photo_with_near_and_far_faces(bench, gallery):
    image = photo(("006", 1000, 1600, 950), (STRANGER, 2600, 900, 250), ("005", 3600, 400, 60), size=(4032, 3024))
    assert names(bench, gallery, image) == ["006", None, "005"]
    assert (
        gallery.match(bench.engine, gallery.embed(bench.engine, sample_of_image(bench.engine, image))).person == "006"
    )


@pytest.mark.parametrize("lean", [-45, 45])
def test_a_leaning_head(bench, gallery, lean):
    assert names(bench, gallery, photo(("010", 240, 180, 110), lean=lean)) == ["010"]


def test_two_faces_in_one_photo_are_never_one_person_and_both_wait_for_review(bench, gallery):
    image = photo(("006", 120, 180, 90), ("006", 360, 180, 90))
    assert names(bench, gallery, image) == [None, None]
    doubts = PhotoRecogniser(bench.engine, gallery).see(image, 0)
    assert [(doubt.candidates[0][0], names(bench, gallery, doubt.crop)) for doubt in doubts] == [("006", ["006"])] * 2


@pytest.mark.parametrize(
    ("faces", "camera", "reason"),
    [
        ([("006", 240, 180, 90)], {"light": 0}, "no face"),
        ([("006", 120, 180, 90), ("005", 360, 180, 90)], {}, "no clear main face"),
        ([("005", 240, 180, 20)], {}, "too small"),
        ([("006", 240, 180, 90)], {"blur": 4.5}, "blurred"),
        ([("006", 240, 180, 26)], {"noise": 16}, "grainy"),
    ],
)
def test_a_photo_that_would_make_a_poor_enrolment_is_refused(bench, faces, camera, reason):
    with pytest.raises(UnusablePhoto, match=reason):
        sample_of_image(bench.engine, photo(*faces, **camera))


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3)])
def test_a_sliver_of_a_picture_has_no_faces(bench, gallery, shape):
    assert names(bench, gallery, np.full((*shape, 3), 128, np.uint8)) == []


def test_names_are_drawn_on_a_copy_and_a_script_without_a_font_gives_way_to_the_id(bench, gallery):
    image = photo(("006", 120, 180, 90), (STRANGER, 360, 180, 90))
    before, faces = image.copy(), identify(bench.engine, gallery, image)
    latin, thai, unnamed = (draw_names(image, faces, known) for known in ({"006": "Émile"}, {"006": "สมชาย"}, {}))
    assert np.array_equal(image, before)
    assert np.array_equal(thai, unnamed)
    assert cv2.absdiff(latin, unnamed)[:, :240].any()
    assert cv2.absdiff(latin, image)[:, 240:].any()
