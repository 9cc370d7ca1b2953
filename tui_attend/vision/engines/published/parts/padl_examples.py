"""The ten faces and ten non-faces that PADL learns from as it loads, so that no model has to be shipped."""

import cv2
import numpy as np

from tui_attend.vision.att_faces import photographs
from tui_attend.vision.faces import Image
from tui_attend.vision.image_files import read_photo

SUBJECTS = (1, 5, 10, 11, 12, 16, 18, 22, 26, 35)  # of the AT&T faces
EYEBROWS_TO_LIPS = np.s_[36:100, 14:78]
SIDE = 64


def examples() -> tuple[list[Image], list[Image]]:
    chance = np.random.default_rng(0)
    faces = [read_photo(photographs(subject)[0])[EYEBROWS_TO_LIPS] for subject in SUBJECTS]
    return faces, [_clutter(2 * number, chance) for number in range(len(faces))]


def _clutter(things: int, chance: np.random.Generator) -> Image:
    """From a bare wall to a full shelf: flat rectangles, under uneven light and a camera's noise."""
    block = np.full((SIDE, SIDE), chance.uniform(60, 200), np.float32)
    for left, top, right, bottom in chance.integers(-8, SIDE + 8, (things, 4)).tolist():
        cv2.rectangle(block, (left, top), (right, bottom), (chance.uniform(30, 220),), cv2.FILLED)
    light = np.tensordot(chance.normal(0, 0.1, 2), np.indices(block.shape), 1)
    noise = chance.normal(0, chance.uniform(0.5, 3), block.shape)
    return np.asarray(np.clip(cv2.blur(block, (3, 3)) + light + noise, 0, 255), np.uint8)
