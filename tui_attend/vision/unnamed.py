"""Faces that got no name: which go to review, which are counted, and which have been seen before."""

import math
from collections import Counter, deque

from tui_attend.vision.engine import Engine
from tui_attend.vision.evidence import not_ruled_out
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.scenery import Scenery, SceneryFrame
from tui_attend.vision.sightings import Doubtful, Sighting, Unrecognised
from tui_attend.vision.visits import Visit

DOUBT_AFTER = 8.0  # seconds in view
COUNT_AFTER = 20.0  # seconds in view; a count cannot be taken back, so the face gets time to turn to the camera
PLAIN_STRANGER_AFTER = 4.0  # the same, for a face that was seen well and is like nobody
RETURN = 5.0  # seconds in which a face that left may come back and be named, before it is counted
SHORTEST_STAY, FEWEST_FINDS = 1.0, 3  # seconds and frames; anything less is a glimpse, not a count of one more person
CLEAR_LOOK = 0.5  # quality
RESUMED, OVERLAP = 2.0, 0.5  # seconds by which the pieces of a broken track may lie apart, or run together
STEP = 3.0  # face widths
PIECE = 0.95  # a piece of somebody else's track rules students out like a look of this quality
SEATED = 10.0  # seconds in one place
MOST_DOUBTS = 3  # for one person
MEMORY = 200  # faces
REMEMBERED_FOR = 5400.0  # seconds; a double lesson, so that a day's session holds no more than that


class Unnamed:
    def __init__(self, engine: Engine) -> None:
        self._limits = engine.thresholds
        self._gone: deque[Visit] = deque(maxlen=MEMORY)
        self._waiting: list[Visit] = []
        self._accounted: deque[Visit] = deque(maxlen=MEMORY)  # named, doubted or counted
        self._doubts: Counter[str] = Counter()
        self._named: set[str] = set()
        self._in_doubt: set[str] = set()  # those whom a face that was reported could have been

    def named(self, visit: Visit, person: str) -> None:
        self._accounted.append(visit)
        self._named.add(person)

    def use(self, gallery: Gallery) -> None:
        self._named &= set(gallery.people)
        for visit in {*self._gone, *self._waiting}:
            visit.evidence.use(gallery)

    def rejoin(self, visit: Visit) -> None:
        """If this face left unnamed before, carry on from there: a broken track gives a stranger no fresh start."""
        mean = visit.evidence.mean
        # A picture of a student is no earlier sighting of them.
        people = [gone for gone in self._gone if gone.moved and not gone.lifeless]
        if mean is None or not people:
            return
        earlier = max(people, key=lambda gone: gone.evidence.likeness(mean))
        if earlier.evidence.likeness(mean) < self._limits.rejoin:
            return
        self._gone.remove(earlier)
        if earlier in self._waiting:
            self._waiting.remove(earlier)
        visit.evidence.absorb(earlier.evidence)
        visit.finds += earlier.finds
        visit.doubted |= earlier.doubted
        visit.counted |= earlier.counted

    def stays(self, visit: Visit) -> list[Sighting]:
        if not visit.moved:
            return []
        stayed = visit.until - visit.since
        doubts = self.doubt(visit) if stayed >= DOUBT_AFTER else []
        timeout = PLAIN_STRANGER_AFTER if visit.evidence.hopeless and visit.looks > 1 else COUNT_AFTER
        return doubts + (self._count(visit) if stayed >= timeout and not self._poor(visit) else [])

    def leaves(self, visit: Visit) -> list[Sighting]:
        for visits in (self._gone, self._accounted):
            for old in [each for each in visits if visit.until - each.until > REMEMBERED_FOR]:
                visits.remove(old)
        if visit.person is not None:
            return []
        if visit.evidence.looks:
            self._gone.append(visit)
        self._waiting.append(visit)
        return self._last_doubt(visit) if visit.moved else []

    def overdue(self, view: SceneryFrame, scenery: Scenery) -> list[Sighting]:
        """Report those who did not come back, unless the face is still there and it was the detector that lost it."""
        due = [visit for visit in self._waiting if view.at - visit.until >= RETURN]
        for visit in due:
            if not (visit.moved or visit.fixed):
                visit.spot = scenery.still_at(view, visit.box, visit.spot) or visit.spot
        return self._report(due)

    def finish(self) -> list[Sighting]:
        return self._report(self._waiting)

    def doubt(self, visit: Visit) -> list[Sighting]:
        evidence, match = visit.evidence, visit.evidence.match
        if visit.doubted or match is None or visit.crop is None or not evidence.likely or evidence.elsewhere:
            return []
        if evidence.weight < self._limits.weight / 2:
            return []
        if all(person in self._named or self._doubts[person] >= MOST_DOUBTS for person, _ in match.candidates):
            return []
        visit.doubted = True
        self._accounted.append(visit)
        self._doubts.update(person for person, _ in match.candidates)
        return [Doubtful(match.candidates, visit.first_seen, visit.crop, visit.liveness.picture)]

    def _last_doubt(self, visit: Visit) -> list[Sighting]:
        doubts = self.doubt(visit)
        visit.crop = None
        return doubts

    def _report(self, due: list[Visit]) -> list[Sighting]:
        self._waiting = [visit for visit in self._waiting if visit not in due]
        sightings = []
        for visit in sorted(due, key=self._glimpse):  # whole tracks first, since they account for glimpses
            if not visit.scenery:
                sightings += self._last_doubt(visit) + self._count(visit)
            visit.crop = None
        return sightings

    def _count(self, visit: Visit) -> list[Sighting]:
        """Report a face if it is somebody new, or could be a student on whom no face has cast doubt yet."""
        if visit.evidence.elsewhere:
            return []
        could_be = self._could_be(visit) - self._named
        if could_be <= self._in_doubt and not self._somebody_new(visit):
            return []
        visit.counted = True
        self._accounted.append(visit)
        self._in_doubt |= could_be
        return [Unrecognised(visit.first_seen, could_be)]

    def _could_be(self, visit: Visit) -> frozenset[str]:
        """The students that the face could be, leaving out those for whom it waits in review."""
        match, neighbours = visit.evidence.match, self._piece_of(visit)
        if match is None:
            return frozenset() if neighbours else visit.evidence.could_be
        candidates = frozenset(person for person, _ in match.candidates)
        if any(other.person == match.person for other in neighbours):
            could_be = candidates
        elif neighbours:  # it most likely shows one of them, so it casts doubt only on those whom it resembles
            could_be = visit.evidence.could_be & not_ruled_out(self._limits, match, PIECE)
        else:
            could_be = visit.evidence.could_be
        return could_be - candidates if visit.doubted else could_be

    def _piece_of(self, visit: Visit) -> list[Visit]:
        """The faces already accounted for, of whose broken tracks this may be a piece."""
        others = [other for other in self._accounted if other is not visit]
        if self._glimpse(visit):
            # With no usable look there is no resemblance to go by, so it has to be closer.
            near = _beside if visit.evidence.looks or visit.finds <= 1 else _adjoins
            return [other for other in others if near(visit, other) or _same_seat(visit, other)]
        return [other for other in others if self._poor(visit) and _same_seat(visit, other)]

    def _somebody_new(self, visit: Visit) -> bool:
        evidence, match = visit.evidence, visit.evidence.match
        if visit.counted or visit.doubted or self._glimpse(visit) or self._piece_of(visit):
            return False
        if match and evidence.likely and match.person in self._named:
            return False
        for other in self._accounted:
            alike = evidence.mean is not None and other.evidence.likeness(evidence.mean) >= self._limits.rejoin
            if (alike and _in_turn(visit, other)) or (self._poor(visit) and _adjoins(visit, other)):
                return False
        return True

    def _glimpse(self, visit: Visit) -> bool:
        return visit.until - visit.first_seen < SHORTEST_STAY or visit.finds < FEWEST_FINDS

    def _poor(self, visit: Visit) -> bool:
        """Never seen well enough to say that it is somebody new."""
        return visit.best_quality < CLEAR_LOOK


def _in_turn(one: Visit, other: Visit) -> bool:
    """Whether the two were never in view together."""
    return max(one.since, other.since) >= min(one.until, other.until) - OVERLAP


def _follows_on(one: Visit, other: Visit) -> bool:
    """Whether the later visit began in the place where the earlier ended."""
    first, second = sorted((one, other), key=lambda visit: visit.since)
    return _in_turn(one, other) and first.box.grown(1.5).overlap(second.entry) > 0.3


def _adjoins(one: Visit, other: Visit) -> bool:
    """Whether one visit took up where the other left off, and at once."""
    return max(one.since, other.since) - min(one.until, other.until) <= RESUMED and _follows_on(one, other)


def _same_seat(one: Visit, other: Visit) -> bool:
    """Whether one visit took up where the other left off, at any time, in a place where somebody sat."""
    seated = any(each.until - each.since >= SEATED and each.entry.overlap(each.box) > 0 for each in (one, other))
    return seated and _follows_on(one, other)


def _beside(glimpse: Visit, other: Visit) -> bool:
    """Whether it was within a step of where and when the other came or went, as heads in a crowd hide each other."""
    return any(
        abs(glimpse.since - at) <= RETURN and math.dist(glimpse.box.centre, box.centre) <= STEP * box.width
        for at, box in ((other.since, other.entry), (other.until, other.box))
    )
