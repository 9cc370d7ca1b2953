"""A class as an engine has learnt it, and how a face compares with it."""

import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np

from tui_attend.errors import AttendError
from tui_attend.vision.engine import Engine, Model, SlowLearner, Thresholds
from tui_attend.vision.faces import Sample, Vector, unit

MOST_CANDIDATES = 3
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
class Gallery:
    """Holds no engine, so it may pass between threads."""

    people: tuple[str, ...]
    look_alikes: list[tuple[str, str]]
    mixed: list[str]
    """Those whose photos may show several people. They only ever go to review."""
    model: Model

    @classmethod
    def fit(
        cls,
        engine: Engine,
        people: Mapping[str, Sequence[Sample]],
        outsiders: Sequence[Sequence[Sample]] = (),
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "Gallery":
        """People without samples are left out. Only a slow learner reports `progress`."""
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

    def match(self, engine: Engine, embedding: Vector) -> Match | None:
        """None if the gallery is empty."""
        if not self.people:
            return None
        scores = engine.matcher.score(self.model, embedding)
        ranked = np.argsort(-scores).tolist()
        person, score = self.people[ranked[0]], float(scores[ranked[0]])
        doubles = {each for pair in self.look_alikes if person in pair for each in pair}
        close = int(np.count_nonzero(scores > score - engine.thresholds.lead))
        rivals = [
            (self.people[index], float(scores[index]))
            for place, index in enumerate(ranked[1 : 2 * MOST_CANDIDATES], 1)
            if self.people[index] in doubles or (place < close and scores[index] >= engine.thresholds.review)
        ]
        candidates = ((person, score), *rivals)[:MOST_CANDIDATES]
        by_id = dict(zip(self.people, scores.tolist(), strict=True))
        return Match(person, score, close <= 1 and not doubles, candidates, by_id)
