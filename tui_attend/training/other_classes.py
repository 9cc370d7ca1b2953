"""Choosing whom a class's gallery is compared with. This is done on loading it, and nothing is stored."""

from collections.abc import Iterable, Mapping

import numpy as np

from tui_attend.training.cache import SampleCache
from tui_attend.training.galleries import Enrolled
from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Vector, unit
from tui_attend.vision.gallery import Gallery

MOST_NUMBERS = 4_000_000
"""In the other people's descriptions. It bounds a session's memory, its start and the cost of each match."""


def with_other_classes(
    gallery: Gallery,
    engine: Engine,
    cache: SampleCache,
    enrolled: Mapping[str, Enrolled],
    look_alikes: Iterable[tuple[str, str]],
) -> Gallery:
    """The gallery, compared with everyone else who is `enrolled`, or with those most like its members if too many."""

    def means(people: Iterable[str]) -> dict[str, Vector]:
        return {person: mean for person in people if (mean := cache.mean(enrolled[person].folders)) is not None}

    own, others = means(gallery.people), sorted(enrolled.keys() - set(gallery.people))
    if not (own and others):
        return gallery
    if len(others) > (most := MOST_NUMBERS // max(map(len, own.values()))):
        others = _most_alike_first(cache, enrolled, list(own), others)[:most]
    return gallery.compared_with(engine, own | means(others), look_alikes)


def _most_alike_first(
    cache: SampleCache, enrolled: Mapping[str, Enrolled], members: list[str], others: list[str]
) -> list[str]:
    """Order `others` by likeness: every member's nearest, then every member's second nearest, and so on."""
    signatures = cache.signatures()
    blank = np.zeros_like(next(iter(signatures.values())))
    vectors = np.stack([signatures.get(enrolled[person].folders[0], blank) for person in members + others])
    own, theirs = np.split(unit(vectors - vectors.mean(axis=0)), [len(members)])
    ranks = np.argsort(-own @ theirs.T)
    return [others[place] for place in dict.fromkeys(ranks.T.ravel().tolist())]
