"""YuNet, five-point alignment and SFace (Zhong et al., 2021), matched by cosine to each person's mean."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tui_attend.errors import UnusablePhoto
from tui_attend.vision.engine import MISFILED, VAGUENESS, Engine, Model, QualityLimits, Thresholds, misfiled_places
from tui_attend.vision.engine_specs import SFACE, YUNET
from tui_attend.vision.engines.runtime import Network
from tui_attend.vision.engines.yunet import YuNet
from tui_attend.vision.faces import Face, Image, Sample, Vector, unit
from tui_attend.vision.gallery import CROWDING, REVIEW_ONLY
from tui_attend.vision.geometry import resample

SIDE = 112
# Where the network was trained to find the eyes, the nose and the corners of the mouth, as x + iy.
TEMPLATE = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)

THRESHOLDS = Thresholds(
    mark=0.53,
    lead=0.1,
    photo=0.54,
    review=0.4,
    same_face=0.4,
    rejoin=0.58,
    retry=0.01,
    leeway=0.085,
    hopeless=0.36,
    weight=0.4,
    ruled_out=(0.02, 0.3),  # 99 in 100 looks of each quality score above these for their own student
    outscored=0.25,
    same_person=0.45,
)
QUALITY_LIMITS = QualityLimits(
    width=(11, 30), nearest=70, confidence=(0.78, 0.88), turn=(1.2, 0.4), sharpness=(0.19, 0.3)
)
DIM, WELL_LIT = 50, 120  # mean grey levels of a face
ONE_PERSON = 0.45  # two photos that agree this well show one person; strangers often reach 0.3
# Where at least FEWEST_FOLDERS show that one person's photos agree little, less is asked, down to a floor.
FEWEST_FOLDERS, BELOW_TYPICAL, ONE_PERSON_OVER_YEARS = 8, 0.2, 0.3
LOOK_ALIKE = 0.55
USUAL_VARIANCE = 0.01  # of one person's photos in one direction; those with much more are damped
USUAL_RIVAL, COMMONNESS = 0.21, 0.4  # the runners-up's mean cosine, and the share of any more that is taken off
USUAL_KINSHIP, KINSHIP, MOST_DISCOUNT = 0.135, 1.5, 0.3
# Lengths of a description: 99 in 100 ordinary photos give over 9.5.
INDISTINCT, DISTINCT, FOR_SHORTFALL = 9.0, 11.0, 0.08
USUAL_CLASS = 30


class FivePointAligner:
    def align(self, image: Image, face: Face) -> Image:
        assert face.landmarks is not None
        # With points as complex numbers, the least-squares rotation and scale are one quotient.
        points = face.landmarks @ np.array([1, 1j])
        centred = points - points.mean()
        turn = np.vdot(centred, TEMPLATE) / max(np.vdot(centred, centred).real, 1e-6)
        shift = TEMPLATE.mean() - turn * points.mean()
        transform = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        return resample(image, transform, (SIDE, SIDE), smooth=True)


class SFace:
    def __init__(self, model: Path) -> None:
        self._model = model

    @cached_property
    def _network(self) -> Network:
        return Network(self._model)

    def describe(self, crop: Image) -> Vector:
        return np.asarray(self._network.run(_lit(crop))[0][0], np.float32)

    def sample(self, crop: Image) -> Sample:
        description = self.describe(crop)
        if np.linalg.norm(description) < INDISTINCT:
            raise UnusablePhoto("face too dark, grainy or indistinct", "Use a closer photo, in better light.")
        return description


def _lit(crop: Image) -> Image:
    """A dark crop, brightened and rid of its grain, which the network would take for a likeness between faces."""
    brightness = max(float(np.mean(cv2.mean(crop[30:100, 25:87])[:3])), 5.0)
    if brightness >= DIM:
        return crop
    gain = WELL_LIT / brightness
    shades = cv2.cvtColor(cv2.convertScaleAbs(crop, alpha=gain), cv2.COLOR_BGR2YCrCb)
    shades[..., 1:] = cv2.blur(shades[..., 1:], (19, 19))
    return cv2.GaussianBlur(cv2.cvtColor(shades, cv2.COLOR_YCrCb2BGR), (0, 0), 0.55 * math.sqrt(gain))


class MeanMatcher:
    """The cosine to each person's mean, less whatever would raise a stranger's score above what the thresholds expect.

    That is a large class, a face that fits many people, faces that resemble each other more than usual (children, or
    one poor camera for both enrolment and session), and a person's photos being indistinct. The ways in which one
    person's photos differ, such as age, count for less in the cosine.
    """

    def fit(self, people: Sequence[Sequence[Sample]], outsiders: Sequence[Sequence[Sample]]) -> Model:
        descriptions = [np.stack(samples) for samples in (*people, *outsiders)]
        agreement = _needed_agreement(descriptions)
        everyone = [_Folder.of(photos, agreement) for photos in descriptions]
        folders, whitening = everyone[: len(people)], _whitening(everyone)
        means = np.stack([folder.mean for folder in everyone])
        templates, others = unit(means @ whitening), max(len(everyone) - 1, 1)
        return {
            "means": means[: len(people)],
            "whitening": whitening,
            "templates": templates,
            "others": np.array(others),
            "kinship": (templates[: len(people)] @ templates.sum(0) - 1) / others,
            VAGUENESS: np.array([FOR_SHORTFALL * max(0.0, DISTINCT - folder.length) for folder in folders]),
            "mixed": np.array([not folder.has_owner for folder in folders]),
            MISFILED: misfiled_places([folder.left_out for folder in folders]),
        }

    def embed(self, model: Model, description: Vector) -> Vector:
        return unit(description)

    def score(self, model: Model, embedding: Vector) -> Vector:
        to_everyone = model["templates"] @ unit(embedding @ model["whitening"])
        cosines = to_everyone[: len(model["means"])]
        kinship = (to_everyone.sum() - cosines) / model["others"]
        scores = cosines - np.maximum(_excess(model, (kinship + model["kinship"]) / 2), _commonness(to_everyone))
        # Indistinct photos may cost their owner a mark, but never the review.
        scores = np.minimum(scores, np.maximum(cosines - model[VAGUENESS], THRESHOLDS.review + REVIEW_ONLY))
        return np.asarray(scores - CROWDING * max(0.0, math.log2(len(cosines) / USUAL_CLASS)), np.float32)

    def look_alikes(self, model: Model) -> list[tuple[int, int]]:
        discount = _excess(model, (model["kinship"][:, None] + model["kinship"]) / 2)
        alike = np.triu(model["means"] @ model["means"].T - discount / 2 >= LOOK_ALIKE, 1)
        return [(one, other) for one, other in np.argwhere(alike).tolist()]

    def mixed(self, model: Model) -> list[int]:
        return np.flatnonzero(model["mixed"]).tolist()


class _Folder(NamedTuple):
    photos: Vector
    """Those that count, as unit vectors."""
    length: float
    """Of the descriptions: the network gives shorter ones where it can make out less."""
    has_owner: bool
    """Most photos show one person. If not, there is no telling whose folder this is, and all of them count."""
    left_out: list[int]
    """The places of the photos that do not count."""

    @classmethod
    def of(cls, descriptions: Vector, agreement: float) -> "_Folder":
        own = _main_face(unit(descriptions), agreement)
        majority = bool(own.mean() > 0.5)
        counted = descriptions[own] if majority else descriptions
        left_out = np.flatnonzero(~own).tolist() if majority else []
        return cls(unit(counted), float(np.linalg.norm(counted, axis=1).mean()), majority, left_out)

    @property
    def mean(self) -> Vector:
        return unit(self.photos.sum(0))


def _needed_agreement(folders: Sequence[Vector]) -> float:
    """The cosine from which two photos show one person. It is lower where most folders' photos are years apart."""
    typical = [np.median((unit(f) @ unit(f).T)[np.triu_indices(len(f), 1)]) for f in folders if len(f) > 1]
    if len(typical) < FEWEST_FOLDERS:
        return ONE_PERSON
    return float(np.clip(np.median(typical) - BELOW_TYPICAL, ONE_PERSON_OVER_YEARS, ONE_PERSON))


def _whitening(folders: Sequence[_Folder]) -> Vector:
    """Within-class covariance normalisation: a matrix that damps the ways in which one person's photos differ."""
    deviations = np.concatenate([folder.has_owner * (folder.photos - folder.photos.mean(0)) for folder in folders])
    variances, directions = np.linalg.eigh(deviations.T @ deviations / len(deviations))
    return np.asarray(directions / np.sqrt(1 + variances / USUAL_VARIANCE), np.float32)


def _excess(model: Model, kinship: Vector) -> Vector:
    """The discount for a mean cosine to other people. One of them may be a double, which says nothing of the rest."""
    beyond = kinship - USUAL_KINSHIP - 0.7 / model["others"]
    return np.asarray(np.clip(KINSHIP * beyond, 0, MOST_DISCOUNT), np.float32)


def _commonness(cosines: Vector) -> float:
    """The discount for a face that also fits the runners-up: the nearest third of everyone, and at least three."""
    count = max(round(len(cosines) / 3), 3)
    rivals = np.append(np.sort(cosines)[-2::-1], [USUAL_RIVAL] * count)[:count]
    return COMMONNESS * max(0.0, float(rivals.mean()) - USUAL_RIVAL)


def _main_face(photos: Vector, agreement: float) -> Sample:
    """Which of a folder's photos show the person that most of them show."""
    agree = photos @ photos.T >= agreement
    core = agree[agree.sum(1).argmax()]
    return np.asarray(photos @ unit(photos[core].sum(0)) >= agreement + 0.1)


def load(models: Path) -> Engine:
    detector = YuNet(models / YUNET.name)
    descriptor = SFace(models / SFACE.name)
    return Engine("sface", 3, detector, FivePointAligner(), descriptor, MeanMatcher(), THRESHOLDS, QUALITY_LIMITS)
