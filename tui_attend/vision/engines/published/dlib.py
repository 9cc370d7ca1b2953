"""HOG, 68 landmarks and 128 measurements: dlib's pipeline, with the weights of the face_recognition package."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import dlib
import numpy as np

from tui_attend.vision.engine import Engine, Model, Pace, QualityLimits, Thresholds
from tui_attend.vision.engines.published.parts.embedding import lifted, lowered
from tui_attend.vision.engines.published.parts.views import scan_near, scan_view
from tui_attend.vision.faces import Box, Face, Image, Sample, Vector, distinct
from tui_attend.vision.geometry import grey, resample, similarity

NARROWEST = 62  # pixels; the face in the detector's window
SQUARE_PER_WIDTH = 1.15
MOST_ENLARGED = 2.0  # as face_recognition does by default
LEANS = (-40.0, 40.0)  # of a thorough search's other views
VIEW, SQUARE_IN_VIEW, CHIP = 256, 128, 150

# Scores are 1 less the distance. The published tolerance of 0.6, a score of 0.4, is for pairs: against a class it
# names strangers.
THRESHOLDS = Thresholds(
    mark=0.57, lead=0.06, photo=0.55, review=0.48, same_face=0.3, rejoin=0.7, retry=0.005, hopeless=0.42
)
QUALITY_LIMITS = QualityLimits(width=(30, 60), sharpness=(0.22, 0.32))
ONE_PERSON = 1 - THRESHOLDS.photo  # two photos this close would name each other
RIVALS, USUAL_RIVAL = 3, 0.64  # the runners-up, and their usual distance
LOOK_ALIKE = 0.35  # between two people's means


def _weights(name: str) -> str:
    """Find a weights file without importing its package, which needs pkg_resources."""
    package = find_spec("face_recognition_models")
    assert package is not None and package.origin is not None  # noqa: PT018
    return str(Path(package.origin).parent / "models" / name)


@cache
def _landmarker() -> Any:
    """Load the landmark model once for all threads: it takes 100 MB, and never changes."""
    return dlib.shape_predictor(_weights("shape_predictor_68_face_landmarks.dat"))


class HogDetector:
    @cached_property
    def _detector(self) -> Any:
        return dlib.get_frontal_face_detector()

    def detect(self, image: Image, smallest: float, largest: float, *, thorough: bool = False) -> list[Face]:
        whole, scale = Box(0, 0, *image.shape[1::-1]), min(MOST_ENLARGED, NARROWEST / smallest)
        faces = scan_view(self._scan, image, whole, scale)
        for roll in LEANS if thorough else ():
            faces += scan_view(self._scan, image, whole.grown(1.2), scale, roll)
        return distinct([face for face in faces if face.box.width <= 1.4 * largest])

    def follow(self, image: Image, last: Face) -> Face | None:
        return scan_near(self._scan, image, last, 1.2 * NARROWEST)

    def _scan(self, view: Image) -> list[Face]:
        squares, margins, _ = self._detector.run(grey(view))
        faces = []
        for square, margin in zip(squares, margins, strict=True):
            width = square.width() / SQUARE_PER_WIDTH
            box = Box(square.center().x - width / 2, square.top(), width, square.height())
            faces.append(Face(box, 1 - 0.5 * math.exp(-margin)))
        return faces


class LandmarkAligner:
    def align(self, image: Image, face: Face) -> Image:
        to_view = similarity(face.box.centre, (VIEW / 2, VIEW / 2), SQUARE_IN_VIEW / face.box.height, face.roll)
        view = resample(image, to_view, (VIEW, VIEW), smooth=True)
        start, end = (VIEW - SQUARE_IN_VIEW) // 2, (VIEW + SQUARE_IN_VIEW) // 2
        landmarks = _landmarker()(grey(view), dlib.rectangle(start, start, end, end))
        return np.asarray(dlib.get_face_chip(view, landmarks, CHIP))


class Measurements:
    @cached_property
    def _network(self) -> Any:
        return dlib.face_recognition_model_v1(_weights("dlib_face_recognition_resnet_model_v1.dat"))

    def describe(self, crop: Image) -> Vector:
        return np.array(self._network.compute_face_descriptor(cv2.cvtColor(crop, cv2.COLOR_BGR2RGB)), np.float32)

    def sample(self, crop: Image) -> Sample:
        return self.describe(crop)


class NearestMatcher:
    """Matches by the nearest photo, which counts for less where the runners-up are near too.

    That is so in a large class, with a poor camera, and among faces that the network tells apart less well.
    """

    def fit(self, people: Sequence[Sequence[Sample]], outsiders: Sequence[Sequence[Sample]]) -> Model:
        everyone = _owners_photos([np.stack(samples) for samples in (*people, *outsiders)])
        means = np.stack([photos.mean(axis=0) for photos in everyone])
        # Without a majority there is no telling whose folder this is.
        owned = [2 * len(photos) > len(samples) for photos, samples in zip(everyone, people, strict=False)]
        return {
            "photos": np.concatenate(everyone),
            "starts": np.cumsum([0, *map(len, everyone[:-1])]),
            "means": means[: len(people)],
            "centre": means.mean(axis=0),
            "mixed": np.logical_not(owned),
        }

    def embed(self, model: Model, description: Vector) -> Vector:
        return lifted(description, model["centre"])

    def score(self, model: Model, embedding: Vector) -> Vector:
        features, _ = lowered(embedding, model["centre"])
        distances = np.minimum.reduceat(np.linalg.norm(model["photos"] - features, axis=1), model["starts"])
        return np.asarray(1 - distances[: len(model["means"])] - _crowding(distances), np.float32)

    def look_alikes(self, model: Model) -> list[tuple[int, int]]:
        apart = np.stack([np.linalg.norm(model["means"] - mean, axis=1) for mean in model["means"]])
        return [(one, other) for one, other in np.argwhere(np.triu(apart < LOOK_ALIKE, 1)).tolist()]

    def mixed(self, model: Model) -> list[int]:
        return np.flatnonzero(model["mixed"]).tolist()


def _crowding(distances: Vector) -> float:
    """The penalty for a face that is also near the runners-up, from its distance to each person."""
    rivals = np.append(np.sort(distances)[1:], [USUAL_RIVAL] * RIVALS)[:RIVALS]
    return max(0.0, USUAL_RIVAL - float(rivals.mean()))


def _owners_photos(folders: list[Vector]) -> list[Vector]:
    """Keep the photos of the person whom each folder shows most, or a misfiled one would name a stranger."""
    everyone, starts = np.concatenate(folders), np.cumsum([0, *map(len, folders[:-1])])
    kept = []
    for photos in folders:
        distances = np.minimum.reduceat(np.linalg.norm(everyone - photos[0], axis=1), starts)
        near = max(ONE_PERSON - _crowding(distances), 0)
        agree = np.stack([np.linalg.norm(photos - photo, axis=1) <= near for photo in photos])
        kept.append(photos[agree[agree.sum(axis=1).argmax()]])
    return kept


def load(models: Path) -> Engine:
    parts = HogDetector(), LandmarkAligner(), Measurements(), NearestMatcher()
    return Engine("dlib", 2, *parts, THRESHOLDS, QUALITY_LIMITS, Pace(looks_per_frame=2))
