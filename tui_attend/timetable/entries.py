"""What a timetable is made of. Each entry prints as its line in the file."""

import re
from dataclasses import dataclass
from datetime import date, time
from typing import Literal

from tui_attend.dates import DAY_NAMES
from tui_attend.errors import AttendError

PeriodKind = Literal["term", "holiday"]
_PLAIN_ROOM = re.compile(r"(?!.*\blate\b)[\w .'/-]+", re.I)
"""Any other room's name is written in quotes."""


@dataclass(frozen=True)
class Lesson:
    class_name: str
    days: frozenset[int]
    """Monday is 0."""
    starts: time
    ends: time
    late_after: float | None = None
    """Minutes. None follows the `late_after_minutes` setting."""
    room: str = ""
    """Empty for the workspace's own camera."""

    def __post_init__(self) -> None:
        if not self.days:
            raise AttendError("No day is given.", "Name the days, as in Mon, Wed.")
        if self.ends <= self.starts:
            raise AttendError(f"{self.times} does not end after it starts.", "Use the 24-hour clock, within one day.")
        if self.late_after is not None and not 0 <= self.late_after <= 1440:
            raise AttendError(f"The late limit cannot be {self.late_after:g}.", "Give minutes, from 0 to 1440.")

    @property
    def weekdays(self) -> str:
        """Four or more in a row are given as a span, such as Mon-Fri."""
        names = [DAY_NAMES[day][:3] for day in sorted(self.days)]
        in_a_row = max(self.days) - min(self.days) + 1 == len(names)
        return f"{names[0]}-{names[-1]}" if in_a_row and len(names) > 3 else ", ".join(names)

    @property
    def times(self) -> str:
        return f"{self.starts:%H:%M}-{self.ends:%H:%M}"

    def overlaps(self, other: "Lesson") -> bool:
        """Whether the two need the same room, or the same class, at the same time."""
        shared = self.room.casefold() == other.room.casefold() or self.class_name == other.class_name
        return shared and bool(self.days & other.days) and self.starts < other.ends and other.starts < self.ends

    def __str__(self) -> str:
        name = f'"{self.class_name}"' if self.class_name.startswith("#") else self.class_name
        late = "" if self.late_after is None else f", late after {self.late_after:g}"
        room = self.room and (f" in {self.room}" if _PLAIN_ROOM.fullmatch(self.room) else f' in "{self.room}"')
        return f"{name}: {self.weekdays} {self.times}{room}{late}"


@dataclass(frozen=True)
class Period:
    kind: PeriodKind
    first: date
    last: date
    name: str = ""

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise AttendError(f"{self.last} is before {self.first}.", "Give the first day, then the last.")

    @property
    def dates(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        return f"{self.kind.title()}: {self.dates}" + (f" ({self.name})" if self.name else "")


Entry = Lesson | Period
