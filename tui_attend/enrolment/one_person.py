"""Tells the photos or the video of one person from those of many, before anything has been learnt of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.engine import Thresholds
from tui_attend.vision.faces import Vector, unit

MOST_STRAYS = 2
"""Photos of others that are put up with even where they make up half of a folder."""
_SAME_COLOURS = (0.55, 0.65)
"""The `_closeness` of palettes in different settings, and in one. Faces in one setting agree more, whoever they are."""

Links = NDArray[np.bool_]


def shows_one_person(limits: Thresholds, descriptions: Sequence[Vector], palettes: Sequence[Vector]) -> bool:
    """Whether most of these faces are one person's. True for an engine that cannot tell."""
    if limits.same_person and descriptions:
        return _has_majority(_chained(_cosines(descriptions) >= limits.same_person))
    if not limits.untrained or len(descriptions) < limits.untrained.fewest:
        return True
    cosines = _cosines(descriptions)
    if _has_majority(chains := _chained(cosines >= limits.untrained.sure)):
        return True
    needed = np.interp(_closeness(_cosines(palettes), chains), _SAME_COLOURS, limits.untrained.usual)
    return bool(_closeness(cosines, chains) >= needed)


def _cosines(vectors: Sequence[Vector]) -> Vector:
    directions = unit(np.stack(vectors))
    return directions @ directions.T


def _chained(links: Links) -> Links:
    """Which two faces are joined by any chain of links."""
    while not np.array_equal(longer := links | links @ links, links):
        links = longer
    return links


def _has_majority(chains: Links) -> bool:
    """Whether one chain holds most of the faces, or all but a few strays."""
    sizes = [*sorted(np.unique(chains, axis=0).sum(axis=1).tolist(), reverse=True), 0]
    return bool(2 * sizes[0] > len(chains) or (sizes[0] > sizes[1] and len(chains) - sizes[0] <= MOST_STRAYS))


def _closeness(cosines: Vector, chains: Links) -> float:
    """How well the usual photo agrees with the nearest quarter of those outside its chain, which are alike in pose."""
    others = (np.sort(row[~chain]) for row, chain in zip(cosines, chains, strict=True))
    return float(np.median([row[-max(1, (len(row) + 1) // 4) :].mean() for row in others]))
