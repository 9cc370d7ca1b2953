"""A class as an engine has learnt it, and how a face compares with it."""

import math
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tui_attend.errors import AttendError
from tui_attend.progress import Progress
from tui_attend.vision.engine import CAMERA_MARGIN, MISFILED, VAGUENESS, Engine, Model, SlowLearner, Thresholds
from tui_attend.vision.faces import Sample, Vector, unit

MOST_CANDIDATES = 3
REVIEW_ONLY = 0.02
"""How far above the bar for review a mixed folder's score is held: so little that no leeway turns it into a mark."""
CROWDING = 0.012
"""A stranger's best score rises by about this much each time that the number of people doubles."""
_MODEL = "model."


@dataclass(frozen=True)
class Match:
    """The member of the class whom a face fits best. It says nothing of who anyone outside the class is."""

    person: str
    score: float
    clear: bool
    """Well ahead of everyone else, in the class or outside it, and with no look-alike."""
    candidates: tuple[tuple[str, float], ...]
    """Every member in question, best first."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Every member's score, by ID."""
    elsewhere: bool = False
    """The face is convincingly that of somebody from another class."""

    def names_a_photo(self, limits: Thresholds) -> bool:
        """Whether it is enough for a name when no second frame can agree."""
        return self.clear and self.score >= limits.photo

    def contested(self, in_frame: Iterable["Match | None"], lead: float) -> bool:
        """Whether another face in the frame fits this person about as well, or better."""
        others = (other for other in in_frame if other is not None and other is not self)
        return any(other.person == self.person and other.score > self.score - lead for other in others)


@dataclass(frozen=True, eq=False)
class OtherClasses:
    """The faces of people outside a class, embedded by its model. They carry no IDs, and are never stored.

    No matcher can fit thousands as a session starts, so a face is compared with them by plain cosines.
    """

    members: Vector
    """A row for each member, made in the same way, so that like is compared with like."""
    faces: Vector
    is_double: NDArray[np.bool_]
    """Which of `faces` are a member's look-alike. Such a face may be the member's own, under a second ID."""
    doubled: frozenset[str]
    """The members who have such a look-alike."""

    def judge(self, embedding: Vector, scores: Vector, best: int, limits: Thresholds) -> tuple[bool, bool]:
        """Whether the `best` member leads them all, and whether the face is convincingly one of theirs."""
        own, theirs = self.members @ embedding, self.faces @ embedding
        nearest = int(theirs.argmax())
        # The matcher's allowances for the members carry a cosine over to the scale of the thresholds.
        score = theirs[nearest] + np.median(scores - own) - CROWDING * math.log2(max(1, len(theirs) / len(own)))
        convincing = score >= max(limits.mark, limits.photo, scores.max() + limits.lead)
        # A student taken for somebody else could be made absent, so a face that may be theirs needs twice the lead.
        ahead = theirs[nearest] - own.max() >= limits.lead * (2 if scores.max() >= limits.review else 1)
        leads = own[best] - theirs[nearest] >= limits.lead
        return bool(leads), bool(convincing and ahead and not self.is_double[nearest])


@dataclass(frozen=True, eq=False)
class Gallery:
    """A class's trained model and its members. It holds no engine, so it may pass between threads."""

    people: tuple[str, ...]
    """The members of the class. Nobody else is ever named."""
    look_alikes: list[tuple[str, str]]
    mixed: list[str]
    """Those whose photos may show several people. They only ever go to review."""
    model: Model
    other_classes: OtherClasses | None = None

    @classmethod
    def fit(
        cls,
        engine: Engine,
        people: Mapping[str, Sequence[Sample]],
        outsiders: Sequence[Sequence[Sample]] = (),
        progress: Progress = lambda done, total: None,
    ) -> "Gallery":
        """Train on these people, leaving out those without samples. Only a slow learner reports `progress`."""
        ids = tuple(person for person, samples in people.items() if len(samples))
        if not ids:
            return cls((), [], [], {})
        members, others = [people[person] for person in ids], [each for each in outsiders if len(each)]
        if isinstance(engine.matcher, SlowLearner):
            model = engine.matcher.fit_gradually(members, others, progress)
        else:
            model = engine.matcher.fit(members, others)
        pairs = [(ids[one], ids[other]) for one, other in engine.matcher.look_alikes(model)]
        return cls(ids, pairs, [ids[one] for one in engine.matcher.mixed(model)], model)

    @property
    def misfiled(self) -> list[tuple[str, int]]:
        """Whose samples were left out as somebody else's, and the place of each among those that `fit` was given."""
        return [(self.people[person], int(sample)) for person, sample in self.model.get(MISFILED, ())]

    def save(self, file: IO[bytes]) -> None:
        arrays: dict[str, Any] = {_MODEL + name: array for name, array in self.model.items()}
        arrays |= {name: np.array(getattr(self, name), str) for name in ("people", "look_alikes", "mixed")}
        np.savez(file, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Gallery":
        try:
            with path.open("rb") as file, np.load(file) as stored:
                model = {name.removeprefix(_MODEL): stored[name] for name in stored.files if name.startswith(_MODEL)}
                pairs = [(one, other) for one, other in stored["look_alikes"].tolist()]
                return cls(tuple(stored["people"].tolist()), pairs, stored["mixed"].tolist(), model)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise AttendError(f"The trained faces in {path} cannot be read.", "Run `tui-attend train`.") from error

    def embed(self, engine: Engine, description: Vector) -> Vector:
        return engine.matcher.embed(self.model, description) if self.people else unit(description)

    def compared_with(
        self, engine: Engine, means: Mapping[str, Vector], look_alikes: Iterable[tuple[str, str]] = ()
    ) -> "Gallery":
        """A copy whose matches must also lead everyone in `means` who is not a member. It refits nothing.

        `means` holds each person's `mean_description`, the members' too. `look_alikes` are pairs among them.
        """
        others = [person for person in means if person not in self.people]
        if not (self.people and others):
            return self
        members, strangers = set(self.people), set(others)
        doubles = {each for pair in look_alikes if set(pair) & members and set(pair) & strangers for each in pair}

        def embedded(people: Sequence[str]) -> Vector:
            return np.stack([self.embed(engine, means.get(person, 0 * means[others[0]])) for person in people])

        is_double = np.array([person in doubles for person in others])
        rivals = OtherClasses(embedded(self.people), embedded(others), is_double, frozenset(doubles & members))
        return replace(self, other_classes=rivals)

    def match(self, engine: Engine, embedding: Vector, cancelled: float = 0.0, crispness: float = 0.0) -> Match | None:
        """Find the member whom an embedding fits best. None if the gallery is empty.

        `cancelled` is the share of the camera's likeness that a `Cohort` has taken out of the embedding.
        `crispness` is that of the looks that it is made of.
        """
        if not self.people:
            return None
        limits = engine.thresholds
        model = self.model | {VAGUENESS: np.multiply(self.model.get(VAGUENESS, 0), 1 - crispness)}
        uncapped = engine.matcher.score(model, embedding) + cancelled * model.get(CAMERA_MARGIN, 0)
        scores = np.minimum(uncapped, [limits.review + REVIEW_ONLY if p in self.mixed else np.inf for p in self.people])
        ranked = np.argsort(-scores).tolist()
        person, score = self.people[ranked[0]], float(scores[ranked[0]])
        doubles = {each for pair in self.look_alikes if person in pair for each in pair}
        close = int(np.count_nonzero(scores > score - limits.lead))
        rivals = [
            (self.people[index], float(scores[index]))
            for place, index in enumerate(ranked[1 : 2 * MOST_CANDIDATES], 1)
            if self.people[index] in doubles or (place < close and scores[index] >= limits.review)
        ]
        clear, elsewhere = close <= 1 and not doubles, False
        if others := self.other_classes:
            leads, elsewhere = others.judge(embedding, uncapped, ranked[0], limits)
            clear = clear and leads and person not in others.doubled
        candidates = ((person, score), *rivals)[:MOST_CANDIDATES]
        return Match(person, score, clear, candidates, dict(zip(self.people, scores.tolist(), strict=True)), elsewhere)


def mean_description(samples: Iterable[Sample]) -> Vector:
    """The mean of all that one person's samples describe. A sample is one description or several, as rows.

    Whole numbers stand for fractions of their type's largest value.
    """
    rows = np.concatenate([np.atleast_2d(sample) for sample in samples])
    scale = np.iinfo(rows.dtype).max if np.issubdtype(rows.dtype, np.integer) else 1
    return np.asarray(rows.mean(axis=0) / scale, np.float32)
