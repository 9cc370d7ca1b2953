"""Learns what says little of who a face is, and damps it.

Evening out the features keeps a few broad traits, which strangers share, from outweighing the many fine ones.
Then go the ways in which photos of one person differ, such as pose, light and grain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_attend.vision.engines.lbph.descriptor import VIEWS, by_photo
from tui_attend.vision.engines.lbph.grid import CELLS
from tui_attend.vision.faces import Sample, Vector

MOST_DIRECTIONS = 120  # more gain nothing, and make up most of a model's size
MOST_DESCRIPTIONS = 800  # to learn from; it bounds the time to fit
# Variation that the photos do not show, as a share of what they do.
UNSEEN, UNSEEN_IN_CELLS, UNSEEN_IN_FEATURES = 0.3, 0.5, 0.1
FEW_DESCRIPTIONS = 60  # from this many, the unseen variation of the features is as much again
RIDGE = 0.3  # keeps the cancelling of what faces share from fitting their noise


class Balance(NamedTuple):
    """Makes the features of a cell, and the cells, vary equally and apart. It needs no names, so no folder misleads it.

    All cells share one matrix, which a few photos are therefore enough to learn.
    """

    features: Vector
    cells: Vector

    @classmethod
    def learn(cls, people: Sequence[Sequence[Sample]]) -> "Balance":
        samples = [sample for samples in people for sample in samples]
        descriptions = np.concatenate(by_photo(samples[:: 1 + VIEWS * len(samples) // MOST_DESCRIPTIONS]))
        spread = (descriptions - descriptions.mean(axis=0)).reshape(len(descriptions), CELLS, -1)
        features = _evening(np.concatenate(spread), UNSEEN_IN_FEATURES + FEW_DESCRIPTIONS / len(spread))
        cells = _evening(np.hstack(spread @ features).T, UNSEEN_IN_CELLS)
        return cls(features, cells)

    def __call__(self, descriptions: Vector) -> Vector:
        features = descriptions.reshape(-1, len(self.features)) @ self.features
        return (self.cells @ features.reshape(-1, CELLS, len(self.features))).reshape(descriptions.shape)


def _evening(rows: Vector, unseen: float) -> Vector:
    """The matrix that evens out the columns' variances, and keeps their sum."""
    powers, axes = np.linalg.eigh(rows.T @ rows)
    powers = np.maximum(powers, 1e-9)
    gains = 1 / (powers + unseen * powers.mean())
    return np.asarray(axes * np.sqrt(gains * powers.sum() / (gains @ powers)) @ axes.T, np.float32)


def draw_deviations(people: Sequence[Sequence[Sample]], doubted: Sequence[bool], most: int) -> Vector:
    """A fair draw of about `most` descriptions, each less its person's mean.

    The step between two photos of a `doubted` folder may be no change of view, so only their copies teach there.
    """
    chance, share = np.random.default_rng(0), most / sum(VIEWS * len(samples) for samples in people)
    deviations = []
    for samples, is_doubted in zip(people, doubted, strict=True):
        if (drawn := chance.random((len(samples), VIEWS)) < share).any():
            photos = by_photo(samples)
            deviations.append((photos - photos.mean(axis=1 if is_doubted else (0, 1), keepdims=True))[drawn])
    return np.concatenate(deviations)


def nuisance_directions(deviations: Vector) -> Vector:
    """From descriptions less their own person's mean. The directions are at right angles, and none is 1 long."""
    powers, mixes = np.linalg.eigh(deviations @ deviations.T)
    floor = UNSEEN * powers.mean() + 1e-3
    powers, mixes = np.maximum(powers[-MOST_DIRECTIONS:], 1e-3), mixes[:, -MOST_DIRECTIONS:]
    damping = 1 - np.sqrt(floor / (powers + floor))
    return np.asarray((mixes * np.sqrt(damping / powers)).T @ deviations, np.float32)


def without(directions: Vector, descriptions: Vector) -> Vector:
    """What is left to say who it is."""
    return descriptions - descriptions @ directions.T @ directions
