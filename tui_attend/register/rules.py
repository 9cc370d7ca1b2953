"""From events to statuses. Pure functions: the same events always give the same roll.

A person's decision outranks the camera's, and a failure is never an absence nor a lateness.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tui_attend.register.events import DECISIONS, Event, Kind, Session, Status
from tui_attend.register.roll import Decider, Doubt, Line, Outage, Roll, State
from tui_attend.text import format_time

WALK_THROUGH = 1.5
"""Seconds in which someone can pass the camera. A break this long leaves the unseen not confirmed."""
LONGEST_EARLY_GAP, LARGEST_BLIND_SHARE = 60.0, 0.25
"""Breaks that add up to more than this before the late limit, or to this share of all, leave the unseen unmarked."""
SETTLING = 30.0
"""Someone first seen this soon after an outage may have come at any time during it."""
LEAVING = 300.0
"""Someone first seen this close to the end of a timetabled lesson is more likely on the way out than late."""

CAMERA_GAP = "camera gap"
STOPPED_EARLY = "stopped early"
UNNAMED_FACE = "an unnamed face could be theirs"


def derive_roll(session: Session, seats: Mapping[str, str], events: Sequence[Event]) -> Roll:
    facts = _Facts(session, seats)
    for event in standing(events):
        facts.add(event)
    doubts = tuple(doubt for doubt in facts.doubts.values() if facts.could_matter(doubt))
    in_review = {
        person: "awaits review: looked like a picture" if doubt.picture else "awaits review"
        for doubt in doubts
        for person, _ in doubt.candidates
    }
    unseen = facts.why_unseen_stay_unmarked()
    lines = tuple(facts.line(person, name, unseen, in_review.get(person)) for person, name in seats.items())
    lines = tuple(map(facts.with_departure, lines))
    if facts.cancelled:
        lines = tuple(Line(line.id, line.name, Status.UNMARKED, "session cancelled") for line in lines)
        return Roll(session, State.CANCELLED, facts.ended, lines, (), (), 0)
    return Roll(
        session,
        facts.state,
        facts.ended,
        lines,
        tuple(facts.outages),
        doubts,
        facts.unrecognised,
        timetabled=facts.lesson_ends is not None,
        why_not_taken=facts.why_not_taken,
        camera_failed=unseen == CAMERA_GAP,
        covered_by=facts.covered_by,
    )


def standing(events: Sequence[Event]) -> list[Event]:
    """The events that were not undone."""
    undone = {number for event in events if event.kind is Kind.UNDONE for number in event.detail["events"]}
    return [event for event in events if event.number not in undone]


def last_decision(events: Sequence[Event]) -> list[Event]:
    """What undo would take back. The marks of one bulk action share their time and author."""
    decisions = [event for event in standing(events) if event.kind in DECISIONS]
    return [event for event in decisions if (event.at, event.author) == (decisions[-1].at, decisions[-1].author)]


@dataclass
class _Facts:
    """What the events say, gathered in one pass."""

    session: Session
    seats: Mapping[str, str]
    state: State = State.RUNNING
    ended: float | None = None
    cancelled: bool = False
    why_not_taken: str = ""
    lesson_ends: float | None = None
    staying: dict[str, str] = field(default_factory=dict)
    saw_a_face: bool = False
    gap_of_unknown_length: bool = False
    unrecognised: int = 0
    could_be_unnamed: set[str] = field(default_factory=set)
    """Those whom an unnamed face could have been, since a person last confirmed the absences."""
    every_break_counts: bool = False
    """False for a session from before breaks were judged one by one. It keeps the roll that it had."""
    watch_until: float = 0.0
    vouched_until: float = -math.inf
    """A person confirmed the absences when the session had got this far."""
    outages: list[Outage] = field(default_factory=list)
    doubts: dict[int, Doubt] = field(default_factory=dict)
    sightings: dict[str, Event] = field(default_factory=dict)
    """Each person's earliest, by the camera or by review."""
    marks: dict[str, Event] = field(default_factory=dict)
    on_leave: dict[str, Event] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    departures: dict[str, Event] = field(default_factory=dict)
    covered_by: str = ""
    excluded: dict[str, Event] = field(default_factory=dict)
    """The latest spell in which the camera could not mark a person, whether or not it is over."""
    included: dict[str, float] = field(default_factory=dict)

    def add(self, event: Event) -> None:
        person = event.person or ""
        self.saw_a_face |= event.kind in (Kind.SEEN, Kind.DOUBT, Kind.UNRECOGNISED)
        match event.kind:
            case Kind.SEEN:
                self._sight(person, event)
            case Kind.DOUBT:
                candidates = tuple((who, score) for who, score in event.detail["candidates"])
                self.doubts[event.number] = Doubt(
                    event.number, event.at, candidates, event.detail.get("picture", False)
                )
            case Kind.REVIEWED:
                if (doubt := self.doubts.pop(event.detail["doubt"], None)) and person:
                    self._sight(person, replace(event, at=doubt.seen))
                    self.marks.pop(person, None)  # the later decision stands
            case Kind.UNRECOGNISED:
                self.unrecognised += 1
                self.could_be_unnamed.update(event.detail.get("could_be", self.seats))
            case Kind.CONFIRMED:
                self.could_be_unnamed.clear()
                self.vouched_until = self.ended or event.at
            case Kind.WATCHING:
                self.every_break_counts = True
                self.watch_until = event.detail.get("until", self.watch_until)
            case Kind.MARKED:
                self.marks[person] = event
                self.notes[person] = event.reason
            case Kind.LEAVE:
                self.on_leave[person] = event
                mark = self.marks.get(person)
                if mark and mark.detail["status"] in (Status.ABSENT, Status.UNMARKED):
                    self.sightings.pop(person, None)  # a person said that they were not there
                    del self.marks[person]  # the later decision stands
            case Kind.NOTED:
                self.notes[person] = event.reason
            case Kind.LEFT_EARLY:
                self.departures[person] = event
            case Kind.COVERED:
                self.covered_by = event.reason
            case Kind.EXCLUDED:
                self.excluded[person] = event
                self.included.pop(person, None)
            case Kind.INCLUDED:
                self.included[person] = event.at
            case Kind.OUTAGE:
                self.outages.append(Outage(self._end_outage(event.at), None, event.reason))
            case Kind.RECOVERED:
                self._end_outage(event.at)
            case Kind.ENDED | Kind.INTERRUPTED:
                self.state, self.ended = State(event.kind.value), self._end_outage(event.at)
            case Kind.RESUMED:
                since = self.ended or event.at
                self.gap_of_unknown_length |= event.at < since  # the clock went back meanwhile
                reason = "stopped" if self.state is State.ENDED else "interrupted"
                self.outages.append(Outage(since, max(since, event.at), reason))
                self.state, self.ended = State.RUNNING, None
            case Kind.MISSED:
                self.state, self.ended = State.NOT_TAKEN, event.at
                self.why_not_taken = event.reason
            case Kind.TIMETABLED:
                self.lesson_ends = event.at
            case Kind.STAYING:
                self.staying[person] = event.reason
            case Kind.CANCELLED:
                self.cancelled = True

    def line(self, person: str, name: str, unseen: str | None, in_review: str | None) -> Line:
        note = self.notes.get(person, "")
        sighting = self.sightings.get(person)
        if mark := self.marks.get(person):
            status = Status(mark.detail["status"])
            arrived = sighting.at if sighting and status in (Status.PRESENT, Status.LATE) else None
            return Line(person, name, status, f"by hand ({mark.author})", arrived, note=note, decided_by=Decider.HAND)
        leave = self.on_leave.get(person)
        if leave and not (sighting and self._punctuality(person, sighting.at)[0] is Status.PRESENT):
            how, note = f"leave ({leave.author})", note or leave.reason
            return Line(person, name, Status.EXCUSED, how, note=note, decided_by=Decider.LEAVE)
        if sighting:
            status, excuse = self._punctuality(person, sighting.at)
            if status is Status.UNMARKED:
                return Line(person, name, status, excuse, note=note)
            if sighting.kind is Kind.REVIEWED:
                how = f"review ({sighting.author}){excuse}"
                return Line(person, name, status, how, sighting.at, note=note, decided_by=Decider.REVIEW)
            seconds = sighting.detail["decided"] - self.session.starts
            by = Decider.PHOTO if sighting.detail.get("photo") else Decider.CAMERA
            return Line(person, name, status, f"{by}{excuse}", sighting.at, seconds, note, decided_by=by)
        if why := in_review or self._why_unmarkable(person) or unseen:
            return Line(person, name, Status.UNMARKED, why, note=note)
        why = self._why_unconfirmed(person)
        how = f"not confirmed: {why}" if why else "not seen"
        return Line(person, name, Status.ABSENT, how, note=note, confirmed=not why, decided_by=Decider.CAMERA)

    def with_departure(self, line: Line) -> Line:
        """Add when they left early, unless they were not there after all."""
        if not ((event := self.departures.get(line.id)) and line.attended):
            return line
        left, why = event.detail["left"], event.reason and f" ({event.reason})"
        return replace(line, left=left, how=f"{line.how}; left early at {format_time(left)}{why}")

    def why_unseen_stay_unmarked(self) -> str | None:
        """None if not being seen means being absent."""
        if self.state is State.NOT_TAKEN:
            return "not taken"
        if not self.session.source:
            return "not called"
        if self.ended is None:
            return "not seen yet"
        if self.state is State.INTERRUPTED:
            return "session interrupted"
        watched = self.ended - self.session.opens
        if self._missed_the_arrivals() or self._blind_before(self.ended) > LARGEST_BLIND_SHARE * watched:
            return CAMERA_GAP
        if self._stopped_early() and self.ended < self.session.late_limit:
            return STOPPED_EARLY
        return None if self.saw_a_face else "camera saw no face"

    def could_matter(self, doubt: Doubt) -> bool:
        """Whether accepting it would change anyone's status. A picture is no evidence of an earlier arrival."""
        for person, _ in doubt.candidates:
            if person in self.marks and self.marks[person].detail["status"] != Status.UNMARKED:
                continue
            sighting = self.sightings.get(person)
            if not sighting or (
                not doubt.picture
                and doubt.seen < sighting.at
                and self._punctuality(person, sighting.at)[0] is not self._punctuality(person, doubt.seen)[0]
            ):
                return True
        return False

    def _sight(self, person: str, event: Event) -> None:
        if person not in self.sightings or event.at < self.sightings[person].at:
            self.sightings[person] = event

    def _end_outage(self, at: float) -> float:
        """Return `at`, moved if need be so that outages never overlap."""
        if not self.outages:
            return at
        last = self.outages[-1]
        if last.ends is None:
            self.outages[-1] = replace(last, ends=max(at, last.starts))
        return max(at, last.starts if last.ends is None else last.ends)

    def _blind_before(self, moment: float) -> float:
        return sum(max(min(outage.ends or moment, moment) - outage.starts, 0) for outage in self.outages)

    def _breaks(self) -> list[Outage]:
        """The outages that someone could have walked through."""
        return [
            gap
            for gap in self.outages
            if self.every_break_counts and (gap.ends is None or gap.ends - gap.starts >= WALK_THROUGH)
        ]

    def _stopped_early(self) -> bool:
        due = max(self.session.starts, self.watch_until - LEAVING)
        return self.every_break_counts and self.ended is not None and self.ended < due

    def _why_unconfirmed(self, person: str) -> str | None:
        if gap := next((gap for gap in self._breaks() if gap.starts >= self.vouched_until), None):
            return f"{gap.reason} at {format_time(gap.starts)}"
        if self._stopped_early() and self.vouched_until != self.ended:
            return STOPPED_EARLY
        return UNNAMED_FACE if person in self.could_be_unnamed else None

    def _missed_the_arrivals(self) -> bool:
        return self.gap_of_unknown_length or self._blind_before(self.session.late_limit) > LONGEST_EARLY_GAP

    def _punctuality(self, person: str, seen: float) -> tuple[Status, str]:
        limit = self.session.late_limit
        if seen <= limit:
            return Status.PRESENT, ""
        if self.lesson_ends is not None and seen >= self.lesson_ends - LEAVING:
            return Status.UNMARKED, f"first seen at {format_time(seen)}, as the class left"
        if person in self.on_leave:
            return Status.PRESENT, "; not late, had leave"
        if person in self.staying:
            return Status.PRESENT, f"; not late, after {self.staying[person]}"
        came_in_a_gap = any(gap.starts < limit and seen <= (gap.ends or seen) + SETTLING for gap in self.outages)
        if came_in_a_gap or self._missed_the_arrivals() or any(gap.starts < limit for gap in self._breaks()):
            return Status.PRESENT, "; not late, after a camera gap"
        if person in self.included and self.excluded[person].at <= limit:
            since = self.included[person]
            if since > limit or seen <= since + SETTLING:
                return Status.PRESENT, f"; not late, recognisable only from {format_time(since)}"
        return Status.LATE, ""

    def _why_unmarkable(self, person: str) -> str | None:
        if person not in self.excluded:
            return f"may have stayed on from {self.staying[person]}" if self.ended and person in self.staying else None
        if person not in self.included:
            return self.excluded[person].reason
        return f"recognisable only from {format_time(self.included[person])}" if self.ended else None
