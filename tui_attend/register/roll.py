"""A session as people see it: one line for each student, and what qualifies the whole."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from tui_attend.register.events import Session, Status
from tui_attend.text import duration, format_time, pluralise, some_of

_NAMES_SHOWN = 3
_NOT_FAULTS = ("not started", "paused", "stopped", "interrupted")
"""The reasons for an outage in which the camera itself was sound."""


class State(StrEnum):
    RUNNING = "running"
    ENDED = "ended"
    INTERRUPTED = "interrupted"
    CANCELLED = "cancelled"
    NOT_TAKEN = "not taken"


class Decider(StrEnum):
    """Who or what gave a line its status."""

    NOBODY = "nobody"
    """It is unmarked for want of a decision."""
    CAMERA = "camera"
    """By seeing them, or by watching and not seeing them."""
    PHOTO = "photo"
    REVIEW = "review"
    HAND = "hand"
    LEAVE = "leave"


@dataclass(frozen=True, slots=True)
class Line:
    id: str
    name: str
    status: Status
    how: str
    """How the status was decided, or why there is none."""
    arrived: float | None = None
    seconds: float | None = None
    """From the session's start to the camera's decision. None for any other mark."""
    note: str = ""
    """What a person wrote."""
    confirmed: bool = True
    """False for an absence that may be a miss. `how` then says why."""
    decided_by: Decider = Decider.NOBODY
    left: float | None = None
    """When they left, if someone recorded that it was early. `how` then says so too."""

    @property
    def attended(self) -> bool:
        return self.status in (Status.PRESENT, Status.LATE)

    @property
    def word(self) -> str:
        """The status, with ? if it is not confirmed."""
        return self.status + "?" * (not self.confirmed)

    @property
    def outcome(self) -> str:
        """`word`, and the time if they left early."""
        return self.word if self.left is None else f"{self.word}, left at {format_time(self.left)}"


@dataclass(frozen=True, slots=True)
class Outage:
    starts: float
    ends: float | None
    """None while it lasts."""
    reason: str

    def __str__(self) -> str:
        length = "since then" if self.ends is None else f"for {duration(self.ends - self.starts)}"
        return f"{format_time(self.starts, seconds=True)} {self.reason} {length}"


@dataclass(frozen=True, slots=True)
class Doubt:
    """A likely but unsure match that waits for a person."""

    number: int
    seen: float
    candidates: tuple[tuple[str, float], ...]
    picture: bool = False
    """The face looked like a print or a screen, however well it matched."""


@dataclass(frozen=True)
class Roll:
    session: Session
    state: State
    ended: float | None
    lines: tuple[Line, ...]
    outages: tuple[Outage, ...]
    doubts: tuple[Doubt, ...]
    unrecognised: int
    timetabled: bool = False
    why_not_taken: str = ""
    camera_failed: bool = False
    """Its gaps were long enough to leave the unseen unmarked."""
    covered_by: str = ""
    """Who took the lesson in place of its teacher."""

    @property
    def names(self) -> dict[str, str]:
        return {line.id: line.name for line in self.lines}

    @property
    def counts(self) -> Counter[Status]:
        return Counter(line.status for line in self.lines)

    @property
    def attended(self) -> int:
        return sum(line.attended for line in self.lines)

    @property
    def unconfirmed(self) -> int:
        return sum(not line.confirmed for line in self.lines)

    @property
    def outstanding(self) -> str:
        """What is left for a person to do once the session is over, in a few words. Empty if nothing is."""
        if self.state in (State.RUNNING, State.CANCELLED):
            return ""
        unmarked = self.counts[Status.UNMARKED]
        if unmarked and unmarked == len(self.lines):
            return "camera failed" if self.camera_failed and self._faults() else "not taken"
        counts = (unmarked, "unmarked"), (self.unconfirmed, "not confirmed")
        return ", ".join(f"{number} {what}" for number, what in counts if number)

    @property
    def progress(self) -> str:
        """How far the register has got, in a few words."""
        return self.outstanding or (self.state if self.state in (State.RUNNING, State.CANCELLED) else "complete")

    @property
    def turnout(self) -> str:
        """Such as “26 of 28”. Empty while nobody is marked, which is no sign that nobody came."""
        return f"{self.attended} of {len(self.lines)}" if self.counts[Status.UNMARKED] < len(self.lines) else ""

    @property
    def absentees(self) -> list[str]:
        """Those who missed the lesson or its end, each with their mark."""
        away = (line for line in self.lines if line.status in (Status.ABSENT, Status.EXCUSED) or line.left is not None)
        return [f"{line.name} ({line.outcome})" for line in away]

    def totals(self) -> str:
        counts = self.counts
        caveats = {Status.ABSENT: f" ({self.unconfirmed} not confirmed)" if self.unconfirmed else ""}
        return " · ".join(f"{counts[status]} {status}{caveats.get(status, '')}" for status in Status)

    def warnings(self, *, with_names: bool = True) -> list[str]:
        """What a reader must know before trusting the totals."""
        notes = []
        if self.state is State.CANCELLED:
            return ["This session was cancelled, and counts for nobody."]
        if self.state is State.NOT_TAKEN:
            why = self.why_not_taken or "tui-attend was not running."
            notes.append(f"Attendance was not taken: {why} It can be marked by hand.")
        if self.state is State.INTERRUPTED and self.ended:
            notes.append(f"The session was interrupted at {format_time(self.ended)}, so nobody is absent by default.")
        if self.camera_failed:
            notes.append(self._failure_warning())
        if self.unconfirmed:
            notes.append(self._unconfirmed_warning(with_names))
        pictures = sum(doubt.picture for doubt in self.doubts)
        if unsure := len(self.doubts) - pictures:
            notes.append(f"{pluralise(unsure, 'unsure match', 'unsure matches')} to review.")
        if pictures:
            notes.append(f"{pluralise(pictures, 'face')} to review that looked like a picture.")
        if self.outages and not self.camera_failed:
            notes.append(f"Camera gaps: {some_of([str(outage) for outage in self.outages], separator='; ')}.")
        return notes

    def _faults(self) -> list[Outage]:
        return [outage for outage in self.outages if outage.reason not in _NOT_FAULTS]

    def _failure_warning(self) -> str:
        what, gaps = ("failed", faults) if (faults := self._faults()) else ("was not watching", list(self.outages))
        why = ", ".join(dict.fromkeys(gap.reason for gap in gaps))
        told = f"The camera {what} at {format_time(gaps[0].starts)} ({why}), so it could not tell who was absent."
        if unmarked := self.counts[Status.UNMARKED]:
            told += f" Please take the register: {pluralise(unmarked, 'student is', 'students are')} unmarked."
        return told

    def _unconfirmed_warning(self, with_names: bool) -> str:
        names = [line.name for line in self.lines if not line.confirmed]
        absences = pluralise(len(names), "absence is", "absences are")
        return f"{absences} not confirmed" + (f": {some_of(names, _NAMES_SHOWN, '; ')}." if with_names else ".")
