"""Tells the photos or the video of one person from those of many, before anything has been learnt of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tui_attend.enrolment.shots import SAME_FACE
from tui_attend.vision.faces import Vector, unit

MOST_STRAYS = 2
"""Photos of others that are put up with even where they make up half of a folder."""
# lbph's untrained cosines are about 0.88 between people, and 0.89 to 0.97 within one, so few pairs decide nothing.
_FEWEST_FOR_LBPH = 4
_NEXT_POSE = 0.94
"""The cosine from which two of lbph's faces are surely one person's."""
_SAME_COLOURS, _SAME_PERSON = (0.55, 0.65), (0.895, 0.906)
"""The `_closeness` that one person's faces reach. Photos from one setting agree more, whoever is in them."""

Links = NDArray[np.bool_]


def shows_one_person(engine_name: str, descriptions: Sequence[Vector], palettes: Sequence[Vector]) -> bool:
    """Whether most of these faces are one person's. True for an engine that cannot tell."""
    if engine_name in SAME_FACE and descriptions:
        return _has_owner(_chained(_cosines(descriptions) >= SAME_FACE[engine_name]))
    if engine_name != "lbph" or len(descriptions) < _FEWEST_FOR_LBPH:
        return True
    cosines = _cosines(descriptions)
    if _has_owner(chains := _chained(cosines >= _NEXT_POSE)):
        return True
    needed = np.interp(_closeness(_cosines(palettes), chains), _SAME_COLOURS, _SAME_PERSON)
    return bool(_closeness(cosines, chains) >= needed)


def _cosines(vectors: Sequence[Vector]) -> Vector:
    directions = unit(np.stack(vectors))
    return directions @ directions.T


def _chained(links: Links) -> Links:
    """Which two faces are joined by any chain of links."""
    while not np.array_equal(longer := links | links @ links, links):
        links = longer
    return links


def _has_owner(chains: Links) -> bool:
    """Whether one chain holds most of the faces, or all but a few strays."""
    sizes = [*sorted(np.unique(chains, axis=0).sum(axis=1).tolist(), reverse=True), 0]
    return bool(2 * sizes[0] > len(chains) or (sizes[0] > sizes[1] and len(chains) - sizes[0] <= MOST_STRAYS))


def _closeness(cosines: Vector, chains: Links) -> float:
    """How well the usual photo agrees with the nearest quarter of those outside its chain, which are alike in pose."""
    others = (np.sort(row[~chain]) for row, chain in zip(cosines, chains, strict=True))
    return float(np.median([row[-max(1, (len(row) + 1) // 4) :].mean() for row in others]))
