"""An engine is a detector, an aligner, a descriptor and a matcher. Gallery, tracking and voting serve them all."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Face, Image, Sample, Vector

Model = dict[str, NDArray[Any]]
"""What a matcher has learnt of a class. Plain arrays, so that it can be stored without pickling."""
MISFILED = "misfiled"
"""Where a model may hold its `misfiled_places`."""
CAMERA_MARGIN = "camera_margin"
"""Where it may hold how much of each person's bar guards against the camera's own likeness to them: see `Cohort`."""
VAGUENESS = "vagueness"
"""Where it may hold what a blurred face loses against each person whose photos are blurred too."""


def misfiled_places(left_out: Sequence[Sequence[int]]) -> NDArray[np.integer]:
    """A row of person and sample for each sample that a matcher left out as somebody else's."""
    return np.array([(person, sample) for person, samples in enumerate(left_out) for sample in samples], int)


class Detector(Protocol):
    def detect(self, image: Image, smallest: float, largest: float, *, thorough: bool = False) -> list[Face]:
        """Faces between these widths in pixels. The cost falls as `smallest` grows.

        A thorough search also finds heads that lean or are turned far, and costs several times as much.
        """

    def follow(self, image: Image, last: Face) -> Face | None:
        """Find a face again close to where it was, at a fraction of the cost of a search."""


class Aligner(Protocol):
    def align(self, image: Image, face: Face) -> Image:
        """The face, upright and at the descriptor's size."""


class Descriptor(Protocol):
    def describe(self, crop: Image) -> Vector:
        """The numbers by which a face in view is matched."""

    def sample(self, crop: Image) -> Sample:
        """What is kept of an enrolment photo. Raises UnusablePhoto if too little can be made out."""


class Matcher(Protocol):
    def fit(self, people: Sequence[Sequence[Sample]], outsiders: Sequence[Sequence[Sample]]) -> Model:
        """Learn `people`. The `outsiders`, of whom there may be none, only teach what a stranger looks like."""

    def embed(self, model: Model, description: Vector) -> Vector:
        """A unit vector. Those of one face can be averaged, and compared by their dot product."""

    def score(self, model: Model, embedding: Vector) -> Vector:
        """How well a unit vector fits each of the people, on the scale of the engine's thresholds."""

    def look_alikes(self, model: Model) -> list[tuple[int, int]]:
        """Pairs of people whom the engine cannot safely tell apart."""

    def mixed(self, model: Model) -> list[int]:
        """People in whose folder no one face has a majority. Their scores stay too low for a name."""


class LivenessModel(Protocol):
    def odds(self, image: Image, face: Face) -> float | None:
        """The log-odds that the face is a person and no picture. None if it cannot say."""


@runtime_checkable
class SlowLearner(Protocol):
    """A matcher whose `fit` may take minutes."""

    def fit_gradually(
        self,
        people: Sequence[Sequence[Sample]],
        outsiders: Sequence[Sequence[Sample]],
        progress: Callable[[int, int], None],
    ) -> Model:
        """Tells `progress` the steps done, and of how many. It may raise to cancel."""


@dataclass(frozen=True)
class UntrainedLimits:
    """Cosines between raw descriptions, by which enrolment judges whether its photos show one person."""

    fewest: int
    """Fewer photos than this decide nothing."""
    sure: float
    """From here up, two faces are surely one person's."""
    usual: tuple[float, float]
    """What one person's different poses reach: in photos from different settings, and from the same one."""


@dataclass(frozen=True)
class Thresholds:
    mark: float
    """The score that a track needs for a mark."""
    lead: float
    """By how much the best person must beat the runner-up."""
    photo: float
    """The score that a single photograph needs."""
    review: float
    """From here up, a match that falls short waits for a person."""
    same_face: float
    """Two looks whose embeddings agree less than this are not one face."""
    rejoin: float = 0.8
    """A new track whose embedding agrees this well with an unnamed face that left is that face again."""
    cohort: float | None = None
    """Other faces on the camera that agree less than this with a face are other people's: see `Cohort`.

    None for an engine that the camera does not sway.
    """
    retry: float = 0.0
    """Added to `mark` each time that the looks at one face double, so that trying again gains a stranger nothing."""
    leeway: float = 0.0
    """Taken off the thresholds for the poorest looks, if an engine's poor looks score lower against everybody.

    A mark gets it only for want of detail.
    """
    hopeless: float = -math.inf
    """A face that scores below this in good looks is somebody else, and is seldom looked at again."""
    one_look: float = 0.0
    """Taken off `review` for one look to favour a person, if a look scores well under the mean of several."""
    looks: int = 2
    """How many looks must each favour a person, with a score of `review` or more, for a mark."""
    weight: float = 0.5
    """The least that the qualities of the looks that favour the person, each from 0 to 1, add up to."""
    ruled_out: tuple[float, float] = (-math.inf, -math.inf)
    """A face that scores less for a student is not theirs: in the poorest of looks, and in good ones."""
    outscored: float = math.inf
    """Nor is a likely match of somebody else, whose score is ahead of theirs by this much."""
    same_person: float | None = None
    """The least cosine of a description to its person's mean, for an engine that tells people apart untrained."""
    untrained: UntrainedLimits | None = None
    """For an engine that cannot, but can still tell one person's photos from a group's."""


@dataclass(frozen=True)
class QualityLimits:
    """What a look is worth. Each pair runs from where it is worth nothing to where it is worth all."""

    width: tuple[float, float] = (16, 48)
    """Of the face, in pixels. Nothing narrower is searched for."""
    nearest: float = 0
    """From the second of those widths up to this one, a look counts for ever more beside the others at its face."""
    confidence: tuple[float, float] = (0.0, 0.5)
    turn: tuple[float, float] = (1.0, 0.3)
    """How far the nose is to one side, in distances between the eyes. Needs landmarks."""
    sharpness: tuple[float, float] = (0.0, 0.01)
    """See `quality.sharpness`."""
    turned_photo: float = 0.0
    """The confidence that a face needs before an enrolment photo is turned for it, unless it fills the photo."""


@dataclass(frozen=True)
class Pace:
    """How often the parts of an engine are worth their cost. Times are in seconds."""

    glance: float = 0.2
    """Between the frames that are used at all."""
    eager_glance: float = math.inf
    """Instead, if less, while a face on the move is short of a name."""
    search: float = 0.0
    """The least between searches for new faces."""
    looks_per_frame: int = 4
    """The most faces described in one frame. The others wait their turn."""
    eager_looks: int = 2
    """Looks at a new face before they are spaced out."""
    most_looks: int = 12
    """At one face, that are kept and judged together."""
    search_detail: float = 14
    """A changed region is searched at once for faces down to its side over this. Smaller ones wait for a sweep."""
    prompt_width: float = 0
    """Nor is it searched at once for faces narrower than this, in pixels."""
    sweep: float = 4.0
    """Between fine searches of what has changed."""
    full_sweep: float = 40.0
    """Between fine searches of everything."""


@dataclass(frozen=True)
class Engine:
    """Not safe to share between threads: load one for each."""

    name: str
    version: int
    """Raised whenever stored samples or models would no longer fit the code."""
    detector: Detector
    aligner: Aligner
    descriptor: Descriptor
    matcher: Matcher
    thresholds: Thresholds
    quality_limits: QualityLimits = QualityLimits()
    pace: Pace = Pace()
    proposes_only: bool = False
    """Too error-prone to mark anybody: its matches wait for review."""
    liveness: LivenessModel | None = None
