"""The photos of an evaluation: reading them again and again, changing them by a condition, and finding their faces."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tui_attend.errors import UnusablePhoto
from tui_attend.evaluation.plan import AS_TAKEN, Condition
from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Box, Face, Image
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.stills import main_face

LONGEST_SIDE = 800
SENSOR_NOISE = 3.0  # grey levels; it stays as the light fades, and that is what makes a dim picture hard
# In a crop, as shares of its width and height: the face, and its eyes, nose and corners of the mouth.
_CROP_BOX = np.array([0.12, 0.2, 0.76, 0.74])
_CROP_LANDMARKS = np.array([[0.32, 0.46], [0.68, 0.46], [0.5, 0.62], [0.36, 0.78], [0.64, 0.78]], np.float32)


@dataclass(eq=False)
class TrialPhoto:
    person: str
    path: Path
    reduced: Image | None = None
    """A large photo, made smaller and held as a JPEG: every method reads it anew, and pixels would fill the memory."""
    face_width: float | None = None

    @classmethod
    def read(cls, person: str, path: Path) -> tuple["TrialPhoto", Image]:
        picture = read_photo(path)
        if (longest := max(picture.shape)) <= LONGEST_SIDE:
            return cls(person, path), picture
        photo = cls(person, path, cv2.imencode(".jpg", _scaled(picture, LONGEST_SIDE / longest))[1])
        return photo, photo.picture()

    def picture(self, condition: Condition = AS_TAKEN) -> Image:
        if self.reduced is None:
            picture = read_photo(self.path)
        else:
            picture = np.asarray(cv2.imdecode(self.reduced, cv2.IMREAD_COLOR))
        return under(condition, picture, self.face_width or _CROP_BOX[2] * picture.shape[1])


def under(condition: Condition, picture: Image, face_width: float) -> Image:
    height, width = picture.shape[:2]
    match condition.kind:
        case "light":
            noise = np.random.default_rng(int(picture.sum())).standard_normal(picture.shape, np.float32)
            return np.asarray(
                np.clip(picture * np.float32(condition.amount / 100) + SENSOR_NOISE * noise, 0, 255), "u1"
            )
        case "size":
            return _scaled(picture, min(condition.amount / face_width, 2 * LONGEST_SIDE / max(height, width)))
        case "angle":
            turn = cv2.getRotationMatrix2D((width / 2, height / 2), -condition.amount, 1)
            return cv2.warpAffine(picture, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return picture


def _scaled(picture: Image, scale: float) -> Image:
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def face_of_crop(picture: Image) -> Face:
    """Where a face usually is in a tight crop, for when a detector needs more room around it."""
    size = np.array(picture.shape[1::-1], np.float32)
    return Face(Box(*(_CROP_BOX * np.tile(size, 2)).tolist()), 1.0, 0.0, _CROP_LANDMARKS * size)


class Found(NamedTuple):
    face: Face | None
    seconds: float


class PhotoSearch:
    """Searches each photo once for all the methods that share a detector."""

    def __init__(self) -> None:
        self._found: dict[tuple[type, float, TrialPhoto, Condition], Found] = {}

    def find(self, engine: Engine, photo: TrialPhoto, picture: Image, condition: Condition = AS_TAKEN) -> Found:
        key = type(engine.detector), engine.quality_limits.width[0], photo, condition
        if key not in self._found:
            began = time.process_time()
            try:
                face = main_face(engine, picture)
            except UnusablePhoto:
                face = None
            self._found[key] = Found(face, time.process_time() - began)
        return self._found[key]
