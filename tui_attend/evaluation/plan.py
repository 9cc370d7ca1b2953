"""What to compare, and under which conditions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tui_attend.errors import AttendError
from tui_attend.vision.engine_specs import ENGINES, require_engine
from tui_attend.vision.models import require_models

DISTANCES = ("chi-square", "euclidean", "correlation")

StagedProgress = Callable[[str, int, int], None]
"""Told the stage, such as "lbph (2 of 3)", its steps done, and of how many. Raise in it to cancel."""


@dataclass(frozen=True)
class Condition:
    """A simulated change to the test photos. Training photos stay as they are."""

    kind: Literal["as taken", "light", "size", "angle"] = "as taken"
    amount: float = 0

    def __str__(self) -> str:
        unit = {"light": "% light", "size": " px", "angle": "° lean"}.get(self.kind)
        return f"{self.amount:g}{unit}" if unit else self.kind


AS_TAKEN = Condition()


@dataclass(frozen=True)
class EvaluationPlan:
    """Each training size and distance is tried on the photos as taken, and under each condition in turn."""

    methods: tuple[str, ...] = ()
    """With none, all that can run here."""
    training: tuple[int, ...] = ()
    """Photos a person to learn from. With none, half of what a typical person has."""
    distances: tuple[str, ...] = ()
    """For the methods that match histograms. With none, chi-square."""
    lights: tuple[float, ...] = ()
    """Percentages of the photo's own brightness."""
    sizes: tuple[float, ...] = ()
    """Face widths in pixels."""
    angles: tuple[float, ...] = ()
    """Degrees by which the head leans."""
    strangers: float = 0.25
    """The share of the people who are never enrolled."""
    most_people: int = 60
    most_photos: int = 30
    """For each person. Past either limit, a random choice is used."""
    crops: bool | None = None
    """Whether each photo is a face already cut out. None leaves it to be judged from the photos."""
    seed: int = 1

    def __post_init__(self) -> None:
        for name in self.methods:
            require_engine(name)
        for distance in self.distances:
            if distance not in DISTANCES:
                raise AttendError(f"There is no distance called {distance!r}.", f"Choose from: {', '.join(DISTANCES)}.")
        for what, values, least, most in (
            ("The number of training photos", self.training, 1, self.most_photos - 1),
            ("The light, in percent,", self.lights, 1, 200),
            ("The face size, in pixels,", self.sizes, 8, 400),
            ("The angle, in degrees,", self.angles, -180, 180),
            ("The share of strangers", [self.strangers], 0, 0.9),
            ("The number of people", [self.most_people], 3, 1000),
            ("The number of photos a person", [self.most_photos], 2, 200),
            ("The seed", [self.seed], 0, 10**9),
        ):
            for value in values:
                if not least <= value <= most:
                    raise AttendError(f"{what} cannot be {value:g}.", f"Give a number from {least} to {most}.")

    @property
    def conditions(self) -> list[Condition]:
        changed = [
            *(Condition("light", amount) for amount in self.lights),
            *(Condition("size", amount) for amount in self.sizes),
            *(Condition("angle", amount) for amount in self.angles),
        ]
        return list(dict.fromkeys([AS_TAKEN, *changed]))


@dataclass(frozen=True)
class Method:
    name: str
    about: str
    lacks: AttendError | None
    """Why it cannot run here, with the remedy."""


def list_methods() -> list[Method]:
    def lacks(name: str) -> AttendError | None:
        try:
            require_models(name)
        except AttendError as error:
            return error
        return None

    return [Method(name, listing.about, lacks(name)) for name, listing in ENGINES.items()]
