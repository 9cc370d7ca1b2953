"""Scores a face by what sets each person apart from everyone else, against a bar of that person's own.

The constants belong to this engine's descriptor, whose distances have a fixed scale.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.engine import MISFILED, Model, misfiled_places
from tui_attend.vision.engines.lbph.descriptor import by_photo
from tui_attend.vision.engines.lbph.misfiled import sift
from tui_attend.vision.engines.lbph.whitening import RIDGE, draw_deviations, nuisance_directions, split
from tui_attend.vision.faces import Sample, Vector, unit

AT_THE_BAR = 0.5
"""The score of a face that just reaches a person's bar."""
APART, BARS = (0.49, 0.57, 0.69, 1.07), (0.405, 0.445, 0.52, 0.665)
MOST_DEVIATIONS = 800  # bounds the time to fit
FADE = 0.25
VARIED = 0.93  # the variance of a person's descriptions, at and above which no photo is taken for a repeat
SHARED_ALONE, SHARED_MOSTLY = 0.26, 0.75  # a partial correlation, and a cosine
OUTSIDER_DOUBT = 0.09  # it costs little to drop an outsider, so less likeness is enough
FAINT = np.float32(0.01)


class WhitenedMatcher:
    def fit(self, people: Sequence[Sequence[Sample]], outsiders: Sequence[Sequence[Sample]]) -> Model:
        everyone, divided, left_out = zip(*sift([*people, *outsiders]), strict=True)
        members, photos = len(people), np.array([len(samples) for samples in everyone])
        directions = nuisance_directions(draw_deviations(everyone, divided, MOST_DEVIATIONS))
        faces, views = split(np.stack([by_photo(samples).mean(axis=(0, 1)) for samples in everyone]), directions)

        # An outsider with a member's face is that member under another ID, and must not count against them.
        kept = _alike(faces, photos, OUTSIDER_DOUBT)[:members].sum(axis=0) == 0
        kept[:members] = True
        faces, photos = faces[kept], photos[kept]

        centre = _centre(faces)
        centred = faces - centre
        templates = unit(_precision(unit(centred))[:members] @ unit(centred))
        variances = np.array([by_photo(samples)[:, 0].var(axis=0).sum() for samples in everyone[:members]])
        luck = np.maximum(1 / photos[:members], 1 - variances / VARIED)
        return {
            "directions": directions,
            "centre": centre,
            "faces": centred[:members],
            "views": views[:members],
            "templates": templates,
            "bars": _bars(np.vecdot(templates, centred[:members]), luck, len(faces)),
            "mixed": np.array(divided[:members]),
            MISFILED: misfiled_places(left_out[:members]),
            "alike": np.argwhere(np.triu(_alike(faces, photos)[:members, :members], 1)),
        }

    def embed(self, model: Model, description: Vector) -> Vector:
        """The face, then its view and its scale: too faint to sway a dot product, but `score` can read them."""
        face, view = split(description, model["directions"])
        return unit(np.concatenate([face - model["centre"], FAINT * view, [FAINT]]))

    def score(self, model: Model, embedding: Vector) -> Vector:
        face, view = np.split(embedding[:-1] / embedding[-1], [len(model["centre"])])
        face = FAINT * face
        faces, views = model["faces"], model["views"] - view
        unexplained = np.vecdot(faces, faces) - 2 * (faces @ face) + face @ face
        distance = unexplained + np.vecdot(views, views)
        # An unusual view lowers every cosine, and is allowed for. What no view explains speaks of a stranger.
        allowance = 0.17 * np.log(distance.clip(0.8, 3.5)) - 0.11 * np.log(unexplained.clip(0.4, 2.5))
        scores = model["templates"] @ unit(face) + allowance - model["bars"] + AT_THE_BAR
        return np.asarray(scores, np.float32)

    def look_alikes(self, model: Model) -> list[tuple[int, int]]:
        return [(one, other) for one, other in model["alike"].tolist()]

    def mixed(self, model: Model) -> list[int]:
        return np.flatnonzero(model["mixed"]).tolist()


def _centre(faces: Vector) -> Vector:
    """Faded the more, the fewer it is made of: so even a class of one differs from it."""
    return np.asarray(faces.mean(axis=0) * np.float32(1 - FADE / len(faces)))


def _precision(faces: Vector) -> Vector:
    """Each row mixes the faces so as to cancel what one of them shares with the others: a beard, glasses, a camera."""
    return np.asarray(np.linalg.inv(faces @ faces.T + RIDGE * np.eye(len(faces))), np.float32)


def _bars(apart: Vector, luck: Vector, count: int) -> Vector:
    """What strangers stay under, for each person.

    Whoever lies far `apart` is the only one of their kind, whom any stranger of that kind would fit. With few or
    repeated photos, part of that distance is only the `luck` of the day. A small gallery has cancelled little.
    """
    for_luck = 0.07 * luck + 0.05 * luck**2  # steepest at one photo, whose very pose and light a stranger may share
    return np.asarray(np.interp(apart / (1 + 1.2 * luck), APART, BARS) + for_luck + 0.17 / count, np.float32)


def _alike(faces: Vector, photos: NDArray[np.integer], doubt: float = 0.0) -> NDArray[np.bool_]:
    """Which two share much that nobody else does, or, as among three IDs of one person, nearly everything."""
    faces = unit(faces - _centre(faces))
    precision = _precision(faces)
    scale = np.sqrt(precision.diagonal())
    # Among few people, taking out their average sets each against the others.
    offset = (0.5 + 0.35 * np.add.outer(1 / photos, 1 / photos)) / len(faces)
    shared_alone = offset - precision / np.outer(scale, scale)
    # Among two or three, nobody else is there to share anything, and many photos leave little luck to set them apart.
    by_chance = (0.35 + np.minimum(np.add.outer(photos, photos) / 30, 1.2)) / len(faces) ** 2
    return np.asarray((shared_alone > SHARED_ALONE + by_chance - doubt) | (faces @ faces.T > SHARED_MOSTLY - doubt))
