"""Single photographs: learning from one, and naming the faces in one."""

import math
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from tui_attend.errors import UnusablePhoto
from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Face, Image, Sample
from tui_attend.vision.gallery import Gallery, Match
from tui_attend.vision.photos import read_photo
from tui_attend.vision.quality import USABLE, clarity, quality
from tui_attend.vision.sightings import FaceInView

# The smallest face that is searched for, as a share of the photo's side.
CLOSE_UP, PORTRAIT, SNAPSHOT, CROWD = 1 / 4, 1 / 10, 1 / 30, 1 / 90
MAIN_FACE = 1.4  # how much more prominent than the next face the subject of a photo is
CLEAR_ENOUGH = 0.5  # to enrol from: smeared faces all resemble each other
COLOURS = {"recognised": (80, 200, 60), "doubtful": (0, 190, 255)}
UNNAMED = (255, 140, 60)  # blue, which shows on a black and white photo too


def study(engine: Engine, path: Path) -> Sample:
    """What the engine keeps of an enrolment photo. Raises UnusablePhoto with the reason."""
    return study_image(engine, read_photo(path, portrait=True))


def study_image(engine: Engine, image: Image) -> Sample:
    face = main_face(engine, image)
    crop = engine.aligner.align(image, face)
    if quality(engine.eyesight, image, face, crop) < USABLE or clarity(engine.eyesight, face, crop) < CLEAR_ENOUGH:
        raise UnusablePhoto("face too small, blurred or turned away", "Use a sharp photo that shows both eyes.")
    return engine.descriptor.sample(crop)


def main_face(engine: Engine, image: Image) -> Face:
    """The face that a photo is of. Raises UnusablePhoto if there is none, or no telling which."""
    # The last search steps through other sizes, and finds a face that fell between those of the first two.
    faces = _search(engine, image, PORTRAIT) or _search(engine, image, SNAPSHOT) or _search(engine, image, CLOSE_UP)
    if not faces:
        raise UnusablePhoto("no face", "Use a photo that shows the face from the front.")
    height, width = image.shape[:2]

    def prominence(face: Face) -> float:
        off_centre = math.dist(face.box.centre, (width / 2, height / 2)) / math.hypot(width / 2, height / 2)
        return face.box.width * (1 - 0.7 * off_centre)

    first, *others = sorted(faces, key=prominence, reverse=True)
    if others and prominence(first) < MAIN_FACE * prominence(others[0]):
        raise UnusablePhoto("no clear main face", "Crop the photo to the one person.")
    return first


def identify(engine: Engine, gallery: Gallery, image: Image) -> list[FaceInView]:
    """Every face, from left to right. With no second frame to agree, a name has a threshold of its own."""
    faces = sorted(_search(engine, image, CROWD), key=lambda face: face.box.x)
    matches = [_match(engine, gallery, image, face) for face in faces]
    limits = engine.thresholds
    seen = []
    for face, match in zip(faces, matches, strict=True):
        if match is None or match.elsewhere or match.score < limits.review:
            seen.append(FaceInView(face.box, "unrecognised", score=match.score if match else 0.0))
        elif match.names_a_photo(limits) and not match.contested(matches, limits.lead):
            seen.append(FaceInView(face.box, "recognised", match.person, match.score))
        else:
            seen.append(FaceInView(face.box, "doubtful", score=match.score, candidates=match.candidates))
    return seen


def draw_names(image: Image, faces: list[FaceInView], names: Mapping[str, str]) -> Image:
    """A copy of the photo with a box on each face, and the names of those who were recognised.

    A name in a script that OpenCV's font lacks gives way to the ID.
    """
    drawn = image.copy()
    font = cv2.FontFace("sans")
    for face in faces:
        x, y, width, height = (round(value) for value in face.box)
        cv2.rectangle(drawn, (x, y), (x + width, y + height), COLOURS.get(face.state, UNNAMED), max(1, width // 40))
    for face in faces:  # afterwards, so that no box crosses a name
        if face.person is None:
            continue
        x, y, width, height = (round(value) for value in face.box)
        name = names.get(face.person, face.person)
        if not all(_drawable(font, letter) for letter in name):
            name = "".join(letter if _drawable(font, letter) else "?" for letter in face.person)
        size = max(12, width // 5)
        length = cv2.getTextSize((0, 0), name, (0, 0), font, size)[2]
        left = max(0, min(x, image.shape[1] - length - 4))
        top = max(0, min(y + height, image.shape[0] - size * 3 // 2))
        cv2.rectangle(drawn, (left, top), (left + length + 4, top + size * 3 // 2), COLOURS[face.state], cv2.FILLED)
        cv2.putText(drawn, name, (left + 2, top + size * 9 // 8), (0, 0, 0), font, size)
    return drawn


def _drawable(font: cv2.FontFace, letter: str) -> bool:
    def drawn(text: str) -> bytes:
        canvas = np.zeros((24, 24), np.uint8)
        cv2.putText(canvas, text, (2, 18), (255,), font, 16)
        return canvas.tobytes()

    # A missing letter comes out as a question mark.
    return letter == "?" or (letter.isprintable() and drawn(letter) != drawn("?"))


def _search(engine: Engine, image: Image, share: float) -> list[Face]:
    height, width = image.shape[:2]
    smallest = max(engine.eyesight.width[0], share * math.sqrt(width * height))
    largest = max(width, height)
    detect = engine.detector.detect
    return detect(image, smallest, largest) or detect(image, smallest, largest, thorough=True)


def _match(engine: Engine, gallery: Gallery, image: Image, face: Face) -> Match | None:
    crop = engine.aligner.align(image, face)
    if quality(engine.eyesight, image, face, crop) < USABLE:
        return None
    return gallery.match(engine, gallery.embed(engine, engine.descriptor.describe(crop)))
