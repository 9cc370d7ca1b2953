"""What the register stores. Every time is in seconds since the epoch."""

import getpass
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any

from tui_attend.text import format_time

CAMERA = "camera"
"""The author of everything that no person decided."""


class Status(StrEnum):
    PRESENT = "present"
    LATE = "late"
    ABSENT = "absent"
    EXCUSED = "excused"
    UNMARKED = "unmarked"


class Kind(StrEnum):
    """The values are stored: add to them, never rename one."""

    SEEN = "seen"
    """At the first sighting. Detail: `decided` (a time), `score`, and `photo` if it came from a folder of photos."""
    DOUBT = "doubt"
    """At the first sighting. Detail: `candidates`, as [id, score] pairs, and `picture` if it looked like one."""
    UNRECOGNISED = "unrecognised"
    """A face that got no name. Detail: `could_be`, the students not ruled out. Without it, it could be anyone."""
    EXCLUDED = "excluded"
    """From now the camera cannot mark this person, for the reason given."""
    INCLUDED = "included"
    WATCHING = "watching"
    """Capture began, and every break in it is recorded. Detail: `until`, when the timetable has it end."""
    OUTAGE = "outage"
    RECOVERED = "recovered"
    ENDED = "ended"
    INTERRUPTED = "interrupted"
    RESUMED = "resumed"
    MISSED = "missed"
    """The timetable had this class, but nothing was running to take it. The reason is any other cause."""
    TIMETABLED = "timetabled"
    """The timetable started this session. Its time is when the lesson is due to end."""
    STAYING = "staying"
    """This person may have been in the class just before, named in the reason, and need not pass the camera again."""

    LEAVE = "leave"
    """Planned leave covers this session. Detail: `leave`, its number."""
    MARKED = "marked"
    """Detail: `status`."""
    NOTED = "noted"
    """A note on one student, in `reason`, that changes no status."""
    LEFT_EARLY = "left early"
    """A student left before the end, which changes no status. Detail: `left`, the time."""
    COVERED = "covered"
    """Someone, named in `reason`, took the lesson in place of its teacher."""
    REVIEWED = "reviewed"
    """Detail: `doubt`, an event's number. No person means that it was dismissed."""
    DISPUTED = "disputed"
    """A teacher's edit to a workbook that clashes with a newer correction. It changes no status."""
    SETTLED = "settled"
    """Someone chose between the two sides of a dispute."""
    CONFIRMED = "confirmed"
    CANCELLED = "cancelled"
    UNDONE = "undone"
    """Detail: `events`, the numbers of the events that no longer count."""


DECISIONS = frozenset(
    {Kind.MARKED, Kind.NOTED, Kind.LEFT_EARLY, Kind.COVERED, Kind.REVIEWED, Kind.CONFIRMED, Kind.CANCELLED}
)
"""What people do, and can undo."""


@dataclass(frozen=True, slots=True)
class Event:
    kind: Kind
    at: float
    person: str | None = None
    author: str = CAMERA
    reason: str = ""
    detail: Mapping[str, Any] = field(default_factory=dict)
    number: int = 0
    """Given by the register. It orders events, whatever the clock did."""


@dataclass(frozen=True, slots=True)
class Session:
    number: int
    class_name: str
    day: date
    starts: float
    """The bell, from which lateness counts."""
    opens: float
    """When the camera was to begin watching: the bell, or earlier."""
    late_after: float
    """Seconds."""
    source: str
    """Without any password. Empty for a roll call."""
    engine: str
    room: str = ""
    """Empty for the workspace's own camera."""

    @property
    def late_limit(self) -> float:
        return self.starts + self.late_after

    def __str__(self) -> str:
        return f"{self.class_name}, {self.day} {format_time(self.starts)}, session {self.number}"


@dataclass(frozen=True, slots=True)
class Consent:
    person: str
    given: bool
    """False for an opt-out."""
    day: date
    reference: str
    author: str


def current_user() -> str:
    """Who is at the keyboard, also behind sudo."""
    return os.environ.get("SUDO_USER") or getpass.getuser()
