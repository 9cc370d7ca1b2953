"""What an evaluation found: counts first, and every rate derived from them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import NamedTuple

from tui_attend.evaluation.plan import Condition


@dataclass(frozen=True)
class Counts:
    """Numbers of test photos. One in which no face was found counts as a miss, or as a stranger turned away."""

    enrolled: int
    """Photos of enrolled people."""
    ranked_first: int
    named_right: int
    named_wrong: int
    strangers: int
    """Photos of people who were not enrolled."""
    strangers_named: int
    no_face: int


class Point(NamedTuple):
    """The error rates if a face were named from this score up."""

    threshold: float
    far: float
    frr: float


class Confusion(NamedTuple):
    person: str
    taken_for: str
    ranked: int
    """Photos in which the other came first."""
    named: int
    """Those of them that got the other's name."""
    stranger: bool

    def __str__(self) -> str:
        who = f"{self.person} (stranger)" if self.stranger else self.person
        return f"{who} taken for {self.taken_for}: ranked first in {self.ranked}, named in {self.named}"


@dataclass(frozen=True)
class Row:
    """One method, trained one way and tested under one condition. Rates are shares of 1; None needs strangers."""

    method: str
    training: int
    distance: str | None
    condition: Condition
    counts: Counts
    threshold: float
    curve: list[Point]
    """By rising threshold: FAR falls and FRR rises."""
    confusions: list[Confusion]
    """Worst first."""
    seconds_a_face: float
    """Median CPU time to align, describe and match."""
    seconds_to_find: float
    """Median CPU time to search one photo."""
    seconds_to_train: float
    proposes_only: bool

    @property
    def recognition_rate(self) -> float:
        return self.counts.ranked_first / self.counts.enrolled

    @property
    def accuracy(self) -> float:
        """Right decisions: the enrolled given their own name, and strangers none."""
        counts = self.counts
        return (counts.named_right + counts.strangers - counts.strangers_named) / (counts.enrolled + counts.strangers)

    @property
    def far(self) -> float | None:
        return self.counts.strangers_named / self.counts.strangers if self.counts.strangers else None

    @property
    def frr(self) -> float:
        return 1 - self.counts.named_right / self.counts.enrolled

    @property
    def eer(self) -> float | None:
        """The equal error rate: where FAR and FRR cross, interpolated between the curve's points."""
        if not self.curve:
            return None
        for before, after in pairwise([Point(0, 1, self.curve[0].frr), *self.curve]):
            if after.far <= after.frr:
                above, below = before.far - before.frr, after.frr - after.far
                return before.frr + (after.frr - before.frr) * above / (above + below or 1)
        return None

    @property
    def wrong_names(self) -> int:
        return self.counts.named_wrong + self.counts.strangers_named

    def as_json(self) -> dict[str, object]:
        rates = {name: getattr(self, name) for name in ("recognition_rate", "accuracy", "far", "frr", "eer")}
        spelt_out = {
            "condition": str(self.condition),
            "curve": [point._asdict() for point in self.curve],
            "confusions": [confusion._asdict() for confusion in self.confusions],
        }
        return {"method": self.method} | rates | asdict(self) | spelt_out


@dataclass(frozen=True)
class Advice:
    engine: str
    reason: str
    """Whole sentences, which name the engine."""


@dataclass(frozen=True)
class Evaluation:
    summary: str
    """Who was enrolled, and who played the strangers."""
    rows: list[Row]
    advice: Advice
    remarks: list[str]
    """What was left out, and what limits the figures."""

    def label(self, row: Row) -> str:
        """The method, and whatever else tells this row from the others."""
        varied: list[Callable[[Row], str]] = [
            lambda row: f"{row.training}-photo",
            lambda row: row.distance or "",
            lambda row: str(row.condition),
        ]
        parts = [part(row) for part in varied if len({part(each) for each in self.rows} - {""}) > 1]
        return ", ".join(filter(None, [row.method, *parts]))

    def table(self) -> list[tuple[str, ...]]:
        """Text under HEADINGS, a line for each row."""
        return [
            (
                self.label(row),
                percent(row.recognition_rate),
                percent(row.accuracy),
                f"{percent(row.far)} {row.counts.strangers_named}/{row.counts.strangers}",
                f"{percent(row.frr)} {row.counts.enrolled - row.counts.named_right}/{row.counts.enrolled}",
                str(row.counts.named_wrong),
                percent(row.eer),
                f"{1000 * row.seconds_a_face:.1f}",
            )
            for row in self.rows
        ]


HEADINGS = ("Method", "First", "Accuracy", "FAR", "FRR", "Swaps", "EER", "ms")
LEGEND = (
    "First: the right person ranked first. FAR: strangers given a name. FRR: enrolled people not given their own."
    " Swaps: given another's. EER: where FAR would equal FRR. ms: CPU time a face."
)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
