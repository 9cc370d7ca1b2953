"""Finding one face under two IDs, in whichever classes they are.

No engine can learn thousands of people in a moment. Signatures draw up a shortlist, and the engine judges only that.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tui_attend.training.cache import SampleCache, signature
from tui_attend.training.extraction import fingerprint
from tui_attend.vision.engine import Engine, SlowLearner
from tui_attend.vision.faces import Sample, Vector, unit
from tui_attend.vision.gallery import Gallery

SHORTLIST = 3
STANDS_OUT = 0.15
"""How far a suspect's cosine must lie above that of the nearest person who is not on the shortlist."""
BATCH_SIZE = 24
"""How many folders the engine judges at once. Bystanders make up the number, to teach it how people differ."""
SURE_DUPLICATE = 0.85
"""An engine that takes minutes to learn a batch is not asked. For it, signatures must agree this well."""


@dataclass(frozen=True)
class Resemblance:
    other: str | None
    """Somebody else whose face this is."""
    unlike_own: bool


class DuplicateFinder:
    def __init__(self, cache: SampleCache, engine: Engine, owners: Mapping[str, str]) -> None:
        """`owners` maps each face folder to its owner's ID."""
        self._cache, self._engine, self._owners = cache, engine, owners
        self._slow = isinstance(engine.matcher, SlowLearner)

    def known(self) -> set[tuple[str, str]]:
        """The pairs of IDs found so far to show one face, each pair sorted."""
        pairs = ({self._owners.get(one), self._owners.get(other)} for one, other in self._cache.duplicates())
        return {(min(ids), max(ids)) for pair in pairs if len(ids := [id for id in pair if id]) == 2}

    def search(self) -> None:
        """Compare each folder that has changed with all the others."""
        if not (changed := self._cache.uncompared()):
            return
        everyone = _Signatures(self._cache, self._owners)
        least = SURE_DUPLICATE if self._slow else -math.inf
        suspects = {
            (min(folder, other), max(folder, other))
            for folder in changed
            if folder in everyone.by_folder
            for other in everyone.standing_out(everyone.by_folder[folder], least, apart_from=[folder])
        }
        duplicates = sorted(suspects) if self._slow else self._confirmed(sorted(suspects), everyone.by_folder)
        self._cache.compared(changed, duplicates)

    def resemblance(self, person: str, samples: Sequence[Sample], descriptions: Sequence[Vector]) -> Resemblance:
        """How new photos of `person` compare with those already enrolled. Most of them must agree."""
        everyone = _Signatures(self._cache, self._owners)
        if self._slow:
            own_folders = [folder for folder, owner in self._owners.items() if owner == person]
            suspects = everyone.standing_out(signature(samples), SURE_DUPLICATE, apart_from=own_folders)
            return Resemblance(self._owners[suspects[0]] if suspects else None, False)
        ids = {person, *(self._owners[folder] for folder in everyone.nearest(signature(samples))[0][:SHORTLIST])}
        folders = {id: [folder for folder in everyone.by_folder if self._owners[folder] == id] for id in sorted(ids)}
        gallery = self._fit(folders, everyone.by_folder)
        if not gallery.people:
            return Resemblance(None, False)
        limits, score = self._engine.thresholds, self._engine.matcher.score
        scores = np.median([score(gallery.model, gallery.embed(self._engine, d)) for d in descriptions], axis=0)
        by_id = dict(zip(gallery.people, scores.tolist(), strict=True))
        own = by_id.pop(person, None)
        others = [id for id in by_id if by_id[id] >= limits.photo]
        return Resemblance(max(others, key=by_id.__getitem__, default=None), own is not None and own < limits.review)

    def _confirmed(self, suspects: list[tuple[str, str]], everyone: Collection[str]) -> list[tuple[str, str]]:
        duplicates = []
        for start in range(0, len(suspects), BATCH_SIZE // 2):
            folders = sorted({folder for pair in suspects[start : start + BATCH_SIZE // 2] for folder in pair})
            duplicates += self._fit({folder: [folder] for folder in folders}, everyone).look_alikes
        return duplicates

    def _fit(self, people: Mapping[str, list[str]], everyone: Iterable[str]) -> Gallery:
        chosen = {self._owners[folder] for folders in people.values() for folder in folders}
        bystanders = sorted((folder for folder in everyone if self._owners[folder] not in chosen), key=fingerprint)
        return Gallery.fit(
            self._engine,
            {name: self._cache.samples(folders) for name, folders in people.items()},
            [self._cache.samples([folder]) for folder in bystanders[: max(BATCH_SIZE - len(people), 0)]],
        )


class _Signatures:
    def __init__(self, cache: SampleCache, owners: Mapping[str, str]) -> None:
        self.by_folder = {folder: vector for folder, vector in cache.signatures().items() if folder in owners}
        self._folders = list(self.by_folder)
        if self._folders:
            vectors = np.stack(list(self.by_folder.values()))
            self._centre = vectors.mean(axis=0)
            self._directions = unit(vectors - self._centre)

    def nearest(self, vector: Vector) -> tuple[list[str], list[float]]:
        """A few folders and their cosines, the most alike first."""
        if not self._folders:
            return [], []
        cosines = self._directions @ unit(vector - self._centre)
        places = np.argsort(-cosines)[: SHORTLIST + 2]
        return [self._folders[place] for place in places], cosines[places].tolist()

    def standing_out(self, vector: Vector, least: float, apart_from: Collection[str]) -> list[str]:
        others = [pair for pair in zip(*self.nearest(vector), strict=True) if pair[0] not in apart_from]
        if len(others) > SHORTLIST:
            least = max(least, others[SHORTLIST][1] + STANDS_OUT)
        return [folder for folder, cosine in others[:SHORTLIST] if cosine >= least]
