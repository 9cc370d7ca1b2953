"""Finds the photos in a folder that may show somebody else.

One is enough to do harm: the step from the owner's face to the other would be learnt as a mere change of view.
So no folder is judged by changes of view that were learnt from it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.engines.lbph.descriptor import by_photo
from tui_attend.vision.engines.lbph.whitening import RIDGE, Balance, draw_deviations, nuisance_directions, without
from tui_attend.vision.faces import Sample, Vector, unit

MOST_DEVIATIONS = 400
MOST_OTHERS = 30
OTHERS, LEAST_COSINES = (2, 4, 7, 24), (0.35, 0.245, 0.2, 0.18)
"""What two photos need to pass for one person. Beside few others, any two faces agree."""
FARTHEST = 1.55  # their squared distance instead, where the others are too few to give an average face
FIRM = 1.1  # a link's strength. Two people who share a pose or a light may be joined by a weaker one
MANY_POSES = 12  # photos. In a folder of so many, weak links may be the only way from a profile to the front
SAME_FACE = 0.3  # the cosine from which another folder may be this person under a second ID


class Folder(NamedTuple):
    samples: list[Sample]
    divided: bool
    """Half of them may show one person and half another, and there is no telling which is the owner."""
    left_out: list[int]
    """The places of the samples that were not kept."""


def sift(everyone: Sequence[Sequence[Sample]], balance: Balance) -> list[Folder]:
    """Keeps, of each person's samples, those that are linked with most of the rest."""
    means = balance(np.stack([by_photo(samples).mean(axis=(0, 1)) for samples in everyone[: MOST_OTHERS + 1]]))
    places, folders = np.arange(len(everyone)), {}
    for on_trial in (places % 2 == 0, places % 2 == 1):
        directions = nuisance_directions(balance(draw_deviations(everyone, on_trial.tolist(), MOST_DEVIATIONS)))
        faces = without(directions, means)
        for place in places[on_trial].tolist():
            samples, others = everyone[place], faces[places[: len(faces)] != place]
            kept = _owners(_links(without(directions, balance(by_photo(samples).mean(axis=1))), others))
            left_out = sorted({*range(len(samples))} - {*kept}) if kept else []
            folders[place] = Folder([samples[index] for index in kept] or list(samples), not kept, left_out)
    return [folders[place] for place in range(len(everyone))]


def _links(photos: Vector, others: Vector) -> Vector:
    """The strength of the link between each two photos. From 1 up, they pass for one person."""
    if len(others) < OTHERS[0]:
        products = photos @ photos.T
        return np.asarray(2 - (np.add.outer(products.diagonal(), products.diagonal()) - 2 * products) / FARTHEST)
    least = np.interp(len(others), OTHERS, LEAST_COSINES)
    photos, others = photos - others.mean(axis=0), unit(others - others.mean(axis=0))
    others = others[others @ unit(photos.mean(axis=0)) < SAME_FACE]
    # What the photos share with other people, such as a beard, glasses or a camera, does not make them one person.
    shared = others @ photos.T
    products = photos @ photos.T - shared.T @ np.linalg.solve(others @ others.T + RIDGE * np.eye(len(others)), shared)
    lengths = np.sqrt(products.diagonal())
    return np.asarray(products / (least * np.outer(lengths, lengths)))


def _owners(links: Vector) -> list[int]:
    """The photos of the folder's owner, if firm links show that it has one. Weaker ones add the odd poses."""
    return _majority(links >= 1) if len(links) >= MANY_POSES or _majority(links >= FIRM) else []


def _majority(links: NDArray[np.bool_]) -> list[int]:
    """The chain that joins over half of the photos, if one does. Poses lead from a profile to the front by steps."""
    unplaced = np.ones(len(links), bool)
    while unplaced.any():
        chain = [int(unplaced.argmax())]
        unplaced[chain] = False
        for photo in chain:
            chain += np.flatnonzero(links[photo] & unplaced).tolist()
            unplaced &= ~links[photo]
        if 2 * len(chain) > len(links):
            return sorted(chain)
    return []
