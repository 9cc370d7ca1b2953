"""Finding the one face in a frame, and saying why a frame will not do."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tui_attend.errors import UnusablePhoto
from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Box, Face, Image, Sample, Vector
from tui_attend.vision.geometry import grey, resample, similarity
from tui_attend.vision.quality import sharpness
from tui_attend.vision.stills import MAIN_FACE, sample_of_image

NO_PICTURE = "The camera gives no picture"
NO_FACE = "No face in view: face the camera"
TWO_FACES = "Two faces in view: one person at a time"
TOO_SMALL = "Face too small: come nearer"
TOO_DARK = "Too dark: add light or face a window"
CUT_OFF = "Face cut off: move to the middle"
BLURRED = "Blurred: move more slowly"
UNCLEAR = "Face not clear: turn back a little, or come nearer"

NARROWEST = 40  # pixels
DARKEST = 45  # of the brightest parts of the face, so that dark skin in good light passes
SOFTEST = 0.27  # see `sharpness`
PORTRAIT = 2.2  # a saved photo's side, in faces
WIDEST_SAVED = 240  # pixels of face: no engine uses more


@dataclass(frozen=True)
class Portrait:
    jpeg: bytes
    sample: Sample


@dataclass(frozen=True, eq=False)
class DetectedFace:
    """One face in one picture."""

    engine: Engine
    image: Image
    face: Face

    @property
    def span(self) -> float:
        return math.sqrt(self.face.box.width * self.face.box.height)

    def upright(self, spans: float, side: int) -> Image:
        """Cut out the face upright. Beyond the picture its edge is repeated, since black would look like an outline."""
        reach = round(1.4 * spans * self.span)
        patch = cv2.getRectSubPix(self.image, (reach, reach), self.face.box.centre)
        transform = similarity((reach / 2, reach / 2), (side / 2, side / 2), side / (spans * self.span), self.face.roll)
        return resample(patch, transform, (side, side))

    def around(self, spans: float) -> Image:
        x, y = self.face.box.centre
        return self.image[Box(x - 0.5, y - 0.5, 1, 1).grown(spans * self.span).slices()]

    @cached_property
    def description(self) -> Vector:
        return self.engine.descriptor.describe(self.engine.aligner.align(self.image, self.face))

    def portrait(self) -> Portrait:
        """The head alone, without bystanders or a phone's metadata. Raises UnusablePhoto if training would."""
        head = self.around(PORTRAIT)
        if (scale := WIDEST_SAVED / self.face.box.width) < 1:
            head = cv2.resize(head, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", head, [cv2.IMWRITE_JPEG_QUALITY, 95])[1]
        decoded = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
        assert decoded is not None
        return Portrait(jpeg.tobytes(), sample_of_image(self.engine, decoded))


class FaceFinder:
    """Follows one face through a video. `faces` holds all those of the latest frame, the widest first."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._misses = 0
        self.faces: list[Face] = []

    def find(self, image: Image) -> DetectedFace:
        """Return the frame's one usable face, or raise UnusablePhoto with the hint to show."""
        faces = self.faces = sorted(self._search(image), key=lambda face: -face.box.width)
        if not faces:
            raise UnusablePhoto(TOO_DARK if _is_dark(image[::8, ::8]) else NO_FACE)
        if faces[0].box.width < NARROWEST:
            raise UnusablePhoto(TOO_SMALL)
        if len(faces) > 1 and faces[0].box.width < MAIN_FACE * faces[1].box.width:
            raise UnusablePhoto(TWO_FACES)
        if faces[0].box.overlap(Box(0, 0, image.shape[1], image.shape[0])) < 0.85:
            raise UnusablePhoto(CUT_OFF)
        detected = DetectedFace(self._engine, image, faces[0])
        close = detected.upright(1.0, 64)
        if _is_dark(close):
            raise UnusablePhoto(TOO_DARK)
        if sharpness(close) < SOFTEST:
            raise UnusablePhoto(BLURRED)
        return detected

    def _search(self, image: Image) -> list[Face]:
        detector, largest = self._engine.detector, max(image.shape)
        # Once there is a subject, only faces large enough to rival it matter.
        smallest = max(NARROWEST * 0.6, self.faces[0].box.width / 2.5 if self.faces else largest / 30)
        faces = detector.detect(image, smallest, largest)
        # A head that leans is missed by a plain search.
        if self.faces and not any(face.box.overlap(self.faces[0].box) for face in faces):
            faces += filter(None, [detector.follow(image, self.faces[0])])
        self._misses = 0 if faces else self._misses + 1
        return detector.detect(image, 2 * smallest, largest, thorough=True) if self._misses % 3 == 1 else faces


def _is_dark(image: Image) -> bool:
    return bool(np.percentile(grey(image), 95) < DARKEST)
