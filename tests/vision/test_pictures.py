import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import camera_photos
from tui_attend.vision.engines.sface import QUALITY_LIMITS
from tui_attend.vision.faces import Box, Face
from tui_attend.vision.geometry import resample, similarity
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.motion import CELL, Motion
from tui_attend.vision.quality import Detail, quality


@given(st.integers(150, 450), st.integers(150, 250), st.floats(0.12, 3), st.floats(-75, 75))
def test_a_view_is_centred_on_its_point_at_any_scale_and_lean(x, y, scale, roll):
    picture = cv2.circle(np.zeros((400, 600), np.uint8), (x, y), round(8 / scale), (255,), cv2.FILLED)
    spot = cv2.moments(resample(picture, similarity((x, y), (32, 32), scale, roll), (64, 64)))
    assert (spot["m10"] / spot["m00"], spot["m01"] / spot["m00"]) == pytest.approx((32, 32), abs=0.3)


def test_motion_ignores_grain_and_exposure_but_not_a_small_arrival():
    random, motion = np.random.default_rng(0), Motion()
    room = cv2.resize(random.uniform(60, 160, (6, 8, 3)), (320, 240))

    def changes(light):
        return motion.changes(np.clip(room * light + random.normal(0, 4, room.shape), 0, 255).astype(np.uint8))

    assert changes(1).all()
    assert not any(changes(light).any() for light in (1, 1, 1.3, 0.7, 0.3))
    room[80:96, 160:176] += 60
    assert (np.argwhere(changes(0.3)) * CELL).tolist() == [[80, 160], [80, 168], [88, 160], [88, 168]]


def test_a_look_is_worth_less_when_small_smeared_turned_or_cut_off():
    crop, picture = read_photo(camera_photos("006")[0]), np.zeros((480, 640, 3), np.uint8)

    def worth(x=100, width=80, nose=0, crop=crop):
        landmarks = np.array([[-15, -10], [15, -10], [nose, 5], [-12, 20], [12, 20]], np.float32)
        face = Face(Box(x, 100, width, width), 0.93, 0, landmarks)
        return quality(QUALITY_LIMITS, picture, face, Detail.of(QUALITY_LIMITS, face, crop))

    assert worth() > 0.9
    for poorer in (worth(width=16), worth(crop=cv2.blur(crop, (19, 1))), worth(nose=28), worth(x=-24)):
        assert poorer < 0.5
