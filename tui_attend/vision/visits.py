"""One person's stay on a track: what is known of them, and when another look is worth its cost."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_attend.vision.engine import Engine
from tui_attend.vision.evidence import Evidence
from tui_attend.vision.faces import Box, Image, Vector
from tui_attend.vision.liveness import Liveness
from tui_attend.vision.liveness_edges import PrintEdges
from tui_attend.vision.scenery import Spot
from tui_attend.vision.sightings import FaceInView

# How well a thumbnail agrees with those of the looks already taken.
FAMILIAR = 0.8  # above this, it shows nothing new
SIMILAR = 0.6  # above this, it may have only turned a little
STRANGE = 0.45  # below this, it is as likely somebody else
CLEARER = 1.5  # a look this much better than any before is taken at once
NEARER = 1.2  # so is one at a likely match that has grown by this much, while that still adds detail
CLEAR, LOOKS_WHILE_UNCLEAR = 0.95, 8  # a face that is seen less clearly would put absences in doubt

# Seconds between looks. Each wait grows with a share of the stay, since a face that has been there long holds no news.
EAGER_FOR = 10.0  # after this, a face that is still new gets no frame for free
LONGEST_WAIT = 60.0  # everyone is looked at again, in case a change of person went unnoticed
OVERDUE = 1.0  # a look that is later than this was held up by a poor view
WATCHED_FOR = 4.0  # a likely match is found in every frame for this long, until it shows that it is live


class Wait(NamedTuple):
    least: float
    share: float
    most: float = LONGEST_WAIT

    def after(self, stayed: float) -> float:
        return min(max(self.least, self.share * stayed), self.most)


WAIT_IF_STRANGE = Wait(0.7, 1 / 10, 2)  # it may be somebody else, whose arrival time is at stake
# For a face with no name yet.
WAIT_IF_TURNED = Wait(0.35, 1 / 8)  # a new pose is the best chance of a name
WAIT_IF_PROMISING = Wait(0.7, 1 / 2, 3)  # another look at the same pose may tip it
WAIT_IF_LONG_PROMISING = Wait(0, 1 / 6)  # but seldom does after many
WAIT_IF_LIFELESS = Wait(15, 1 / 2)  # only a sign of life is wanting, and that brings a look at once
WAIT_IF_UNCLEAR = Wait(0.7, 1 / 2)
WAIT_IF_STRANGER = Wait(15, 1 / 2)
# For a named face or a stranger's that has changed. People replace each other where they stand or where paths cross,
# not in an even stride.
WAIT_IF_STANDING = Wait(0.95, 1 / 5, 10)
WAIT_IF_STRANGER_STRIDES = Wait(2, 1 / 5, 10)
WAIT_IF_NAMED_STRIDES = Wait(5, 1 / 5, 10)
WAIT_IF_SEATED = Wait(0, 1, 30)  # one that has long kept to its course, and has only changed a little
SEATED_AFTER = 10.0  # seconds in view
STRIDE = 1 / 3  # face widths since the last look


@dataclass(eq=False)
class Visit:
    engine: Engine
    evidence: Evidence
    since: float
    until: float
    entry: Box
    box: Box
    person: str | None = None
    finds: int = 0
    looks: int = 0
    looked: float = -math.inf
    looked_from: tuple[float, float] = (0.0, 0.0)
    broken: bool = False
    """The track was lost since the last look, so this may be somebody else."""
    jolted: bool = False
    """The track left its course since the last look."""
    familiarity: float = 1.0
    changed: float | None = None
    """When the face, since the last look, took on its present appearance."""
    best_quality: float = 0.0
    widest: float = 0.0
    """Of the looks so far, in pixels."""
    appearances: list[Vector] = field(default_factory=list)
    latest: Vector | None = None
    crop: Image | None = None
    """The clearest picture of a likely match. None is kept of anyone else."""
    crop_quality: float = 0.0
    doubted: bool = False
    counted: bool = False
    liveness: Liveness = field(default_factory=Liveness)
    judged: float = -math.inf
    """When its liveness was last added to."""
    edges: PrintEdges = field(default_factory=PrintEdges)
    spot: Spot | None = None
    """Where the face has stayed put. None once it has moved."""
    moved: bool = False
    """It has done so at some time."""

    @property
    def live(self) -> bool:
        """Whether the face has shown that it is a person's, as a mark needs."""
        return self.moved and self.spot is None and self.liveness.live

    @property
    def scenery(self) -> bool:
        return not self.moved and self.spot is not None and self.spot.scenery(self.until)

    @property
    def lifeless(self) -> bool:
        """Whether the face is taken for scenery or a picture, so that it says nothing of who is in the room."""
        return self.scenery or self.liveness.picture

    @property
    def fixed(self) -> bool:
        """Whether the face has long been in one place, and is worth no look until it moves."""
        return self.spot is not None and self.spot.fixed

    @property
    def first_seen(self) -> float:
        """Includes earlier tracks of this face, if they pointed to the same person."""
        return min([self.since, *(look.since for look in self.evidence.support())])

    @property
    def eager(self) -> bool:
        """Whether every frame is worth a look."""
        if self.person is not None:
            return False
        if self.evidence.convincing and not self.live:  # it is known who this would be
            return False
        if self.moved and self.evidence.clearness < CLEAR and self.looks < LOOKS_WHILE_UNCLEAR:
            return True
        looks = self.engine.pace.eager_looks
        return self.looks < (
            2 * looks if self.evidence.likely else min(looks - 1, 3) if self.evidence.hopeless else looks
        )

    @property
    def settled(self) -> bool:
        """Whether the face has a name, or is plainly nobody's in the class."""
        return self.person is not None or self.evidence.hopeless

    @property
    def nearly_named(self) -> bool:
        return self.eager and self.evidence.likely

    @property
    def shown(self) -> FaceInView:
        score = self.evidence.match.score if self.evidence.match else 0.0
        if self.broken or (self.eager and not self.counted):
            return FaceInView(self.box, "looking", score=score)
        if self.person is not None:
            return FaceInView(self.box, "recognised", self.person, score)
        return FaceInView(self.box, "doubtful" if self.evidence.likely else "unrecognised", score=score)

    def notice(self, at: float, box: Box, appearance: Vector, *, returned: bool, jumped: bool) -> None:
        """The face was found in another frame."""
        self.until, self.box = at, box
        self.finds += 1
        self.broken |= returned
        self.jolted |= jumped
        self.familiarity = max((float(appearance @ known) for known in self.appearances), default=1.0)
        abrupt = self.latest is not None and appearance @ self.latest < STRANGE
        if self.familiarity >= FAMILIAR and not self.broken:
            self.changed = None
        elif self.changed is None or returned or abrupt:
            self.changed = at
        self.latest = appearance

    @property
    def next_glance(self) -> float:
        """When the face should next be found, even if it keeps still."""
        if self.fixed:
            return math.inf
        if self.until - self.since < EAGER_FOR and self.eager:
            return self.until
        if self.until - self.since < WATCHED_FOR and self.person is None and self.evidence.likely and not self.live:
            return self.until
        wait = self._wait()
        # The tracker will report when a poor view changes.
        return self.until + wait if wait > -OVERDUE else math.inf

    def wants_look(self, quality: float) -> bool:
        if self.fixed:
            return False
        clearer = self.person is None and quality > CLEARER * self.best_quality
        nearer = NEARER * self.widest < min(self.box.width, NEARER * self.engine.quality_limits.nearest)
        nearer = nearer and self.person is None and self.evidence.likely and not self.evidence.convincing
        return self.eager or self.broken or clearer or nearer or self._wait() <= 0

    def _wait(self) -> float:
        """Seconds until the next look: the more, the longer a face has stayed and the less it has changed."""
        return self.looked + self._interval(self.until - self.since) - self.until

    def _interval(self, stayed: float) -> float:
        if self.familiarity < STRANGE:
            return WAIT_IF_STRANGE.after(stayed)
        changed = self.familiarity < FAMILIAR
        if not self.settled:
            if changed:
                return WAIT_IF_TURNED.after(stayed)
            if self.evidence.convincing and not self.live:
                return WAIT_IF_LIFELESS.after(stayed)
            if self.evidence.promising:
                return max(WAIT_IF_PROMISING.after(stayed), WAIT_IF_LONG_PROMISING.after(stayed))
            return WAIT_IF_UNCLEAR.after(stayed)
        if not changed:
            return WAIT_IF_STRANGER.after(stayed) if self.person is None else LONGEST_WAIT
        if stayed >= SEATED_AFTER and self.familiarity >= SIMILAR and not self.jolted:
            return WAIT_IF_SEATED.after(stayed)
        standing = math.dist(self.box.centre, self.looked_from) <= STRIDE * self.box.width
        if self.jolted or standing or self.familiarity < SIMILAR:
            return WAIT_IF_STANDING.after(stayed)
        return (WAIT_IF_STRANGER_STRIDES if self.person is None else WAIT_IF_NAMED_STRIDES).after(stayed)

    def record_look(self, appearance: Vector, quality: float) -> None:
        self.looked, self.broken, self.jolted, self.changed = self.until, False, False, None
        self.looked_from = self.box.centre
        self.looks += 1
        self.best_quality, self.widest = max(self.best_quality, quality), max(self.widest, self.box.width)
        self.appearances = [*self.appearances[1 - self.engine.pace.most_looks :], appearance]
