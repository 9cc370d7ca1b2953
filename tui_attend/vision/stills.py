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
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.quality import USABLE, Detail, quality
from tui_attend.vision.sightings import FaceInView

# The smallest face that is searched for, as a share of the photo's side.
CLOSE_UP, PORTRAIT, SNAPSHOT, CROWD = 1 / 4, 1 / 10, 1 / 30, 1 / 90
MAIN_FACE = 1.4  # how much more prominent than the next face the subject of a photo is
CLEAR_ENOUGH = 0.5  # to enrol from: smeared faces all resemble each other
SURE = 0.9  # a confidence that detectors hardly ever give a face that is the wrong way up
MOST_LEAN = 45  # degrees; a head that leans more is nearer upright in a turned photo
AS_SAVED = 1.15  # how much likelier a photo is taken to be the right way up as it was saved
TURNS = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180)
COLOURS = {"recognised": (80, 200, 60), "doubtful": (0, 190, 255)}
UNNAMED = (255, 140, 60)  # blue, which shows on a black and white photo too


def sample_of_file(engine: Engine, path: Path) -> Sample:
    """Extract the engine's sample from an enrolment photo. Raises UnusablePhoto with the reason."""
    return sample_of_image(engine, read_photo(path, portrait=True))


def sample_of_image(engine: Engine, image: Image) -> Sample:
    image, face = upright_portrait(engine, image)
    crop = engine.aligner.align(image, face)
    detail = Detail.of(engine.quality_limits, face, crop)
    if quality(engine.quality_limits, image, face, detail) < USABLE or detail.clarity < CLEAR_ENOUGH:
        raise UnusablePhoto("face too small, blurred or turned away", "Use a sharp photo that shows both eyes.")
    return engine.descriptor.sample(crop)


def upright_portrait(engine: Engine, image: Image) -> tuple[Image, Face]:
    """The photo, turned if it lies sideways or upside down, and its `main_face`.

    Detectors find false faces in such a photo, so the other ways up are tried unless a large face is beyond doubt.
    """
    side, faces = math.sqrt(image.shape[0] * image.shape[1]), _portrait_search(engine, image)
    widest = max((face.box.width for face in faces if abs(face.roll) <= MOST_LEAN), default=0)
    best, evidence = image, AS_SAVED * _upright_evidence(faces)
    for turn in TURNS:
        if any(f.confidence >= SURE and abs(f.roll) <= MOST_LEAN and f.box.width >= PORTRAIT * side for f in faces):
            break
        turned = cv2.rotate(image, turn)
        if widest:  # a rival to a face that was found is not much smaller, and is quickly searched for
            smallest = max(engine.quality_limits.width[0], PORTRAIT * side, 0.4 * min(widest, 2 * CLOSE_UP * side))
            found = engine.detector.detect(turned, min(smallest, widest), max(image.shape))
        else:
            found = _portrait_search(engine, turned)
        found = [f for f in found if f.confidence >= engine.quality_limits.turned_photo or f.box.width >= side / 2]
        if _upright_evidence(found) > evidence:
            best, faces, evidence = turned, found, _upright_evidence(found)
    return best, _most_prominent(best, faces)


def main_face(engine: Engine, image: Image) -> Face:
    """The face that an upright photo is of. Raises UnusablePhoto if there is none, or no telling which."""
    return _most_prominent(image, _portrait_search(engine, image))


def _portrait_search(engine: Engine, image: Image) -> list[Face]:
    # The last search steps through other sizes, and finds a face that fell between those of the first two.
    return _search(engine, image, PORTRAIT) or _search(engine, image, SNAPSHOT) or _search(engine, image, CLOSE_UP)


def _upright_evidence(faces: list[Face]) -> float:
    """How strongly these finds suggest that a photo is the right way up. False ones tend to be unsure and small."""
    odds = (f.box.width**0.4 / max(1 - f.confidence, 0.05) / (1 if abs(f.roll) <= MOST_LEAN else 2) for f in faces)
    return float(max(odds, default=0))


def _most_prominent(image: Image, faces: list[Face]) -> Face:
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
    """Name every face in a photo, from left to right. With no second frame to agree, the threshold is stricter."""
    faces = sorted(_search(engine, image, CROWD), key=lambda face: face.box.x)
    matches = [_match(engine, gallery, image, face) for face in faces]
    limits = engine.thresholds
    seen = []
    for face, match in zip(faces, matches, strict=True):
        if match and match.elsewhere:
            seen.append(FaceInView(face.box, "unrecognised", score=match.score, elsewhere=True))
        elif match is None or match.score < limits.review:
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
    smallest = max(engine.quality_limits.width[0], share * math.sqrt(width * height))
    largest = max(width, height)
    detect = engine.detector.detect
    return detect(image, smallest, largest) or detect(image, smallest, largest, thorough=True)


def _match(engine: Engine, gallery: Gallery, image: Image, face: Face) -> Match | None:
    crop = engine.aligner.align(image, face)
    if quality(engine.quality_limits, image, face, Detail.of(engine.quality_limits, face, crop)) < USABLE:
        return None
    return gallery.match(engine, gallery.embed(engine, engine.descriptor.describe(crop)))
