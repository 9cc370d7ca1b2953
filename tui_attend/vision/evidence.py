"""The looks taken at one face, and what they add up to."""

import math
from dataclasses import dataclass

import numpy as np

from tui_attend.vision.cohort import Cohort
from tui_attend.vision.engine import Engine, Thresholds
from tui_attend.vision.faces import Vector, unit
from tui_attend.vision.gallery import Gallery, Match
from tui_attend.vision.quality import Detail

FADING = 0.93  # of a look's claim to be kept, with each later look
COHORT_LOOKS = 2  # a face that is found only once is often a pattern
REPEATING = 6  # a cosine to this power is how much of one look another repeats
WELL_SEEN = 2.0  # poor looks of this weight in all rule out as much as one good look
TOO_POOR = 0.3  # quality, below which a face may score anything for its own student
LEAP = 0.2  # a look that scores this much more for a student than the looks before it is at another face
DETAILED = 0.6  # clarity, from which a stranger scores as high as in the best of looks


@dataclass(frozen=True, eq=False)
class Observation:
    description: Vector
    embedding: Vector
    match: Match | None
    quality: float
    since: float
    """When the face came into view."""
    detail: Detail

    @property
    def say(self) -> float:
        """How much it counts beside the other looks at its face."""
        return self.quality * self.detail.nearness

    @classmethod
    def of(
        cls,
        engine: Engine,
        gallery: Gallery,
        description: Vector,
        quality: float,
        since: float,
        detail: Detail,
        cancelled: float = 0.0,
    ) -> "Observation":
        embedding = gallery.embed(engine, description)
        match = gallery.match(engine, embedding, cancelled, detail.crispness)
        return cls(description, embedding, match, quality, since, detail)


class Evidence:
    """Looks are kept by quality, novelty and age, never by score, and judged by their mean.

    More looks at a stranger therefore close in on the stranger's own face, not on the luckiest frame.
    """

    def __init__(self, engine: Engine, gallery: Gallery, cohort: Cohort | None = None) -> None:
        self._engine, self._gallery, self._cohort = engine, gallery, cohort or Cohort(None)
        self.looks: list[Observation] = []
        self.tries = 0
        self.weight = self._best_quality = 0.0  # the sum of the looks' qualities, and the highest
        self.mean: Vector | None = None
        self.match: Match | None = None

    def add(self, look: Observation) -> None:
        self.tries += 1
        self._weigh([*self.looks, look])

    def absorb(self, earlier: "Evidence") -> None:
        self.tries += earlier.tries
        self._weigh(earlier.looks + self.looks)

    def use(self, gallery: Gallery) -> None:
        self._gallery = gallery
        if self.looks:
            self._weigh(
                [
                    Observation.of(self._engine, gallery, old.description, old.quality, old.since, old.detail)
                    for old in self.looks
                ]
            )

    def likeness(self, embedding: Vector) -> float:
        return -1.0 if self.mean is None else float(self.mean @ embedding)

    def contradicts(self, look: Observation, *, broken: bool) -> bool:
        """Whether a look shows somebody else. After a break in the track, it has to show that it does not."""
        limits, old, new = self._engine.thresholds, self.match, look.match
        if old and new and old.score >= limits.review and new.score >= limits.review:
            if old.person == new.person:
                return False
            if new.clear and new.score >= limits.mark:
                return True
        # A student who takes a stranger's place would be drowned in the mean of the stranger's looks.
        if old and new and new.score >= limits.hopeless and new.score - old.scores[new.person] >= LEAP:
            return True
        if broken:
            return self.likeness(look.embedding) < limits.rejoin
        # Poor looks at one face agree less with each other.
        trust = min(1.0, look.quality, self.weight)
        return bool(self.looks) and self.likeness(look.embedding) < limits.same_face * (1 + trust) / 2

    @property
    def clearness(self) -> float:
        """The quality of one look that would rule out as many students as all of these."""
        return max(min(1.0, self.weight / WELL_SEEN), self._best_quality)

    @property
    def promising(self) -> bool:
        return self._reaches(self._engine.thresholds.hopeless)

    @property
    def hopeless(self) -> bool:
        """Clearly seen, and nobody in the gallery."""
        return self.weight >= 0.8 and not self.promising

    def support(self) -> list[Observation]:
        """The looks that favour the best match, each on its own."""
        limits = self._engine.thresholds
        person = self.match.person if self.match else None
        return [
            look
            for look in self.looks
            if look.match and look.match.person == person
            if look.match.score >= limits.review - limits.one_look - limits.leeway * (1 - look.quality)
        ]

    @property
    def likely(self) -> bool:
        return self._reaches(self._engine.thresholds.review)

    @property
    def elsewhere(self) -> bool:
        """Whether the face is that of somebody from another class."""
        return self.match is not None and self.match.elsewhere

    @property
    def could_be(self) -> frozenset[str]:
        """Those of the gallery whom the looks do not rule out."""
        if self.match is None:
            return frozenset(self._gallery.people)
        return not_ruled_out(self._engine.thresholds, self.match, self.clearness)

    @property
    def convincing(self) -> bool:
        """Whether the face in view, at its latest look, can be marked."""
        limits = self._engine.thresholds
        if self.match is None or not self.match.clear or self.looks[-1] not in (support := self.support()):
            return False
        bar = limits.mark + limits.retry * math.log2(max(1, self.tries / self._engine.pace.most_looks))
        # Only a want of detail lowers every stranger's score. A face that is turned or merely smallish earns nothing.
        bar -= limits.leeway * max(0.0, 1 - max(look.detail.clarity for look in self.looks) / DETAILED)
        agreeing = [look for look in self.looks if look.match and look.match.person == self.match.person]
        return (
            self.match.score >= bar
            and sum(look.since == self.looks[-1].since for look in support) >= limits.looks
            and sum(look.quality for look in agreeing) >= limits.weight
            and sum(look.say for look in agreeing) > sum(look.say for look in self.looks) / 2
        )

    def _reaches(self, threshold: float) -> bool:
        leeway = self._engine.thresholds.leeway * (1 - self._best_quality)
        return self.match is not None and self.match.score >= threshold - leeway

    def _weigh(self, looks: list[Observation]) -> None:
        while len(looks) > self._engine.pace.most_looks:
            claims = _worth(looks) / FADING ** np.arange(len(looks))
            del looks[int(claims[:-1].argmin())]
        self.looks, qualities = looks, [look.quality for look in looks]
        self.weight, self._best_quality = sum(qualities), max(qualities)
        worth = _worth(looks)
        self.mean = unit(worth @ np.stack([look.embedding for look in looks]))
        crispness = float(worth @ [look.detail.crispness for look in looks] / worth.sum())
        own_part = self._cohort.own_part(self, self.mean)
        self.match = self._gallery.match(self._engine, own_part, self._cohort.cancelled, crispness)
        if len(looks) >= COHORT_LOOKS:
            self._cohort.note(self, self.mean)


def not_ruled_out(limits: Thresholds, match: Match, quality: float) -> frozenset[str]:
    """Whose face it could be, given a look of this quality."""
    if match.elsewhere:
        return frozenset()
    poorest, good = limits.ruled_out
    # A student's own score is safely high only in the very best looks.
    bar = poorest if poorest == good else poorest + (good - poorest) * quality**3
    if quality < TOO_POOR:
        bar = -math.inf
    if match.score >= limits.review:
        bar = max(bar, match.score - limits.outscored)
    return frozenset(person for person, score in match.scores.items() if score >= bar)


def _worth(looks: list[Observation]) -> Vector:
    """Each look's say, shared with the looks that repeat it: ten of one pose say little more than one."""
    embeddings = np.stack([look.embedding for look in looks])
    repeats = (np.maximum(embeddings @ embeddings.T, 0) ** REPEATING).sum(1)
    return np.asarray([look.say for look in looks] / np.maximum(repeats, 1), np.float32)
