"""Nearest neighbours and classifiers, made to turn strangers away.

A classifier must always name someone, and a raw distance means something else in every room. So a face is scored by
how much nearer it is to one person than to the next few, and that is measured against what strangers achieve:
some of the enrolled are left out in turn to play them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tui_attend.progress import Progress
from tui_attend.vision.engine import Model
from tui_attend.vision.engines.published.parts.distances import DISTANCES
from tui_attend.vision.engines.published.parts.embedding import lifted, lowered
from tui_attend.vision.faces import Sample, Vector

Labels = NDArray[np.intp]

RIVALS = 5
FEWEST_PEOPLE = 5  # to calibrate on
UNCALIBRATED = 2.0  # deviations; what the nearest of too few people scores, which is enough for review only
REHEARSED = 120  # photos of stand-in strangers, at most
ALIKE = 0.3  # of the usual distance between two people's mean faces


def level(deviations: float) -> float:
    """The score of a face that is this many standard deviations above a stranger's usual best. 3 gives 0.5."""
    return deviations / (abs(deviations) + 3)


class Learner(Protocol):
    """Learns the space in which faces are compared, and a classifier that picks the person."""

    @property
    def rehearsals(self) -> int:
        """How many of the four groups of people are left out in turn. Each costs one more `learn`."""

    def learn(self, rows: Sample, labels: Labels, progress: Progress, *, rehearsal: bool) -> Model:
        """The labels run from 0, in order. A rehearsal's model need only serve `project`."""

    def project(self, model: Model, rows: Sample) -> Vector: ...

    def choose(self, model: Model, features: Vector) -> int: ...


@dataclass(frozen=True)
class CalibratedMatcher:
    """Takes samples of one or more descriptions each. Without a learner, the nearest neighbour picks the person."""

    distance: str
    learner: Learner | None = None

    def fit(self, people: Sequence[Sequence[Sample]], outsiders: Sequence[Sequence[Sample]]) -> Model:
        return self.fit_gradually(people, outsiders, lambda done, total: None)

    def fit_gradually(
        self, people: Sequence[Sequence[Sample]], outsiders: Sequence[Sequence[Sample]], progress: Progress
    ) -> Model:
        everyone = [np.concatenate(samples) for samples in (*people, *outsiders)]
        rehearsals = 0 if len(everyone) < FEWEST_PEOPLE else self.learner.rehearsals if self.learner else 4

        def stage(number: int) -> Progress:
            progress(100 * number, 100 * (rehearsals + 1))
            return lambda done, total: progress(100 * number + 100 * done // total, 100 * (rehearsals + 1))

        strangers = []
        for turn in range(rehearsals):
            rest = self._learn([own for n, own in enumerate(everyone) if n % 4 != turn], stage(turn), rehearsal=True)
            rows = np.concatenate(everyone[turn::4])
            rows = rows[:: math.ceil(len(rows) * rehearsals / REHEARSED)]
            strangers += [self._nearness(rest, features).max() for features in self._project(rest, rows)]
        model = self._learn(everyone, stage(rehearsals), rehearsal=False)
        model["people"] = np.array(len(people))
        model["alike"] = _alike(np.split(model["features"], model["starts"][1:]), len(people))
        if strangers:
            # A few people show less than strangers can do, so their spread is taken to be wider.
            spread = np.std(strangers) * (1 + 3 / len(everyone))
            model["strangers"] = np.array([np.mean(strangers), max(float(spread), 1e-3)])
        return model

    def embed(self, model: Model, description: Vector) -> Vector:
        features = self._project(model, description[None])[0]
        return lifted(features, model["centre"], float(self._nearness(model, features).max()))

    def score(self, model: Model, embedding: Vector) -> Vector:
        features, single = lowered(embedding, model["centre"])
        nearness = self._nearness(model, features)
        # A mean of several looks lies at other distances than the single photos on which strangers were measured.
        # So it ranks the people, and the looks' own mean sets the level.
        nearness += single - nearness.max()
        if self.learner and len(nearness) > 1:
            # The classifier's choice comes first. Where the nearest neighbour differs, it comes first with no lead.
            chosen = self.learner.choose(model, features)
            nearness = np.minimum(nearness, nearness[chosen] - 1e-4 * (np.arange(len(nearness)) != chosen))
        if "strangers" in model:
            usual, spread = model["strangers"]
            deviations = (nearness - usual) / spread
        else:
            deviations = UNCALIBRATED + nearness - nearness.max()
        return np.array([level(each) for each in deviations[: model["people"]]], np.float32)

    def look_alikes(self, model: Model) -> list[tuple[int, int]]:
        return [(one, other) for one, other in model["alike"].tolist()]

    def mixed(self, model: Model) -> list[int]:
        """The methods that use this matcher only propose, so they take each folder as it is."""
        return []

    def _learn(self, people: list[Sample], progress: Progress, *, rehearsal: bool) -> Model:
        rows, counts = np.concatenate(people), [len(own) for own in people]
        model: Model = {"starts": np.cumsum([0, *counts[:-1]])}
        if self.learner and len(people) > 1:
            model |= self.learner.learn(rows, np.repeat(np.arange(len(people)), counts), progress, rehearsal=rehearsal)
        features = self._project(model, rows)
        centre = features.mean(axis=0)
        return model | {"features": features, "centre": centre, "radius": self._distances(features, centre).mean()}

    def _project(self, model: Model, rows: Sample) -> Vector:
        if self.learner and len(model["starts"]) > 1:
            return self.learner.project(model, rows)
        return np.asarray(rows, np.float32)

    def _nearness(self, model: Model, features: Vector) -> Vector:
        """For each person: how near their nearest photo is, against both the runners-up and the gallery's size."""
        distances = np.minimum.reduceat(self._distances(model["features"], features), model["starts"])
        rivals = np.sort(distances)[1 : 1 + RIVALS] if len(distances) > 1 else distances
        return np.asarray(np.log(np.sqrt(rivals.mean() * model["radius"]) / distances), np.float32)

    def _distances(self, rows: Vector, features: Vector) -> Vector:
        return np.maximum(DISTANCES[self.distance](rows, features), np.float32(1e-6))


def _alike(everyone: list[Vector], members: int) -> Labels:
    means = np.stack([own.mean(axis=0) for own in everyone])
    apart = np.stack([DISTANCES["euclidean"](means, mean) for mean in means])
    usual = np.median(apart[np.triu_indices(len(means), 1)]) if len(means) > 1 else 0
    return np.argwhere(np.triu(apart <= ALIKE * usual, 1)[:members, :members])
