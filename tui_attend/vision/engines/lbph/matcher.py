"""Scores a face by what sets each person apart from everyone else, against a bar of that person's own.

The constants belong to this engine's descriptor, whose distances have a fixed scale.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.engine import CAMERA_MARGIN, MISFILED, Model, misfiled_places
from tui_attend.vision.engines.lbph.descriptor import by_photo
from tui_attend.vision.engines.lbph.grid import CELLS, CELLS_DOWN
from tui_attend.vision.engines.lbph.misfiled import sift
from tui_attend.vision.engines.lbph.whitening import (
    MOST_DESCRIPTIONS,
    RIDGE,
    Balance,
    draw_deviations,
    nuisance_directions,
    without,
)
from tui_attend.vision.faces import Sample, Vector, unit

AT_THE_BAR = 0.5
"""The score of a face that just reaches a person's bar."""
COUNTS, BARS = (1, 2, 3, 5, 8, 16, 25, 50), (0.69, 0.515, 0.445, 0.375, 0.275, 0.23, 0.213, 0.205)
FOR_APARTNESS, FOR_ONE_PHOTO = 0.13, 0.035
LEAST_APART = 0.38  # nobody nearer to the others was measured
FOR_ODD_CAMERA = 0.35
USUAL_ODDNESS = 1.1  # times the class's median
FOR_ANY_CAMERA = 0.04  # not every odd camera shows
FOR_RUNNER_UP = 0.4
FOR_ONE_HALF, UPPER_ROWS = 0.6, 4  # the rows of cells down to the nose
SHARES = np.array([0.6, 0.2, 0.2], np.float32)  # of a photo and its copies, in a person's mean
FADE = 0.25
SHARED_ALONE, SHARED_MOSTLY = 0.15, 0.6  # a partial correlation, and a cosine
OUTSIDER_DOUBT = 0.05  # it costs little to drop an outsider, so less likeness is enough


class WhitenedMatcher:
    def fit(self, people: Sequence[Sequence[Sample]], outsiders: Sequence[Sequence[Sample]]) -> Model:
        balance = Balance.learn([*people, *outsiders])
        everyone, divided, left_out = zip(*sift([*people, *outsiders], balance), strict=True)
        members, photos = len(people), np.array([len(samples) for samples in everyone])
        directions = nuisance_directions(balance(draw_deviations(everyone, divided, MOST_DESCRIPTIONS)))
        means = np.stack([SHARES @ by_photo(samples).mean(axis=0) for samples in everyone])
        faces = without(directions, balance(means))

        # An outsider with a member's face is that member under another ID, and must not count against them.
        kept = _alike(faces, photos, OUTSIDER_DOUBT)[:members].sum(axis=0) == 0
        kept[:members] = True
        faces, photos, means = faces[kept], photos[kept], means[kept]

        centre = _centre(faces)
        centred = faces - centre
        templates = unit(_precision(unit(centred))[:members] @ unit(centred))
        bars = _bars(np.vecdot(templates, centred[:members]), photos[:members], len(faces))
        margin = FOR_ANY_CAMERA + _for_odd_camera(means)[:members]
        return {
            **balance._asdict(),
            "directions": directions,
            "centre": centre,
            "templates": templates,
            "bars": bars + margin,
            CAMERA_MARGIN: margin,
            "mixed": np.array(divided[:members]),
            MISFILED: misfiled_places(left_out[:members]),
            "alike": np.argwhere(np.triu(_alike(faces, photos)[:members, :members], 1)),
        }

    def embed(self, model: Model, description: Vector) -> Vector:
        balanced = Balance(model["features"], model["cells"])(description)
        return unit(without(model["directions"], balanced) - model["centre"])

    def score(self, model: Model, embedding: Vector) -> Vector:
        rows = embedding.reshape(CELLS_DOWN, -1)
        by_row = np.vecdot(model["templates"].reshape(-1, *rows.shape), rows)
        cosines = by_row.sum(axis=1)
        # A person's own face fits all over. A stranger with their beard, or their glasses, fits in one half.
        uneven = CELLS_DOWN / 2 * np.abs(by_row[:, :UPPER_ROWS].mean(axis=1) - by_row[:, UPPER_ROWS:].mean(axis=1))
        # A face that fits a second person too is of a kind that they share, and may be neither.
        runner_up = np.sort(cosines)[-2:-1].clip(0).sum()
        likeness = cosines - FOR_ONE_HALF * uneven - FOR_RUNNER_UP * runner_up
        return np.asarray(likeness - model["bars"] + AT_THE_BAR, np.float32)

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


def _bars(apart: Vector, photos: NDArray[np.integer], count: int) -> Vector:
    """What strangers stay under, for each person.

    Whoever lies far `apart` is the only one of their kind, whom any stranger of that kind would fit, or has so few
    photos that a stranger may share their very pose and light. In a small gallery every face fits everybody, by what
    the faded centre leaves of it, which is the less for a single photo.
    """
    for_count = (np.interp(count, COUNTS, BARS) - BARS[-1]) * (1 - 0.3 / photos**2)
    for_person = FOR_APARTNESS * np.log(np.maximum(apart, LEAST_APART)) + FOR_ONE_PHOTO / photos**2
    return np.asarray(BARS[-1] + for_count + for_person, np.float32)


def _for_odd_camera(means: Vector) -> Vector:
    """What to add to the bar of someone who alone was enrolled on some camera: every face before it resembles them.

    A camera leaves the same texture all over a face, so it shows in the mean of the cells.
    """
    textures = means.reshape(len(means), CELLS, -1).mean(axis=1)
    oddness = np.linalg.norm(textures - textures.mean(axis=0), axis=1) + 1e-9
    return np.asarray(FOR_ODD_CAMERA * np.log(np.maximum(oddness / np.median(oddness) / USUAL_ODDNESS, 1)), np.float32)


def _alike(faces: Vector, photos: NDArray[np.integer], doubt: float = 0.0) -> NDArray[np.bool_]:
    """Which two share much that nobody else does, or, as among three IDs of one person, nearly everything."""
    faces = unit(faces - _centre(faces))
    precision = _precision(faces)
    scale = np.sqrt(precision.diagonal())
    # Among few people, taking out their average sets each against the others.
    offset = (0.5 + 0.35 * np.add.outer(1 / photos, 1 / photos)) / len(faces)
    shared_alone = offset - precision / np.outer(scale, scale)
    # Among two or three, nobody else is there to share anything, and many photos leave little luck to set them apart.
    by_chance = (1.55 + np.minimum(np.add.outer(photos, photos) / 30, 1.2)) / len(faces) ** 2
    return np.asarray((shared_alone > SHARED_ALONE + by_chance - doubt) | (faces @ faces.T > SHARED_MOSTLY - doubt))
