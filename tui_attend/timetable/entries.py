"""What a timetable is made of. Each entry prints as its line in the file."""

import re
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Literal

from tui_attend.dates import ALWAYS, DAY_NAMES, DateSpan
from tui_attend.errors import AttendError

PeriodKind = Literal["term", "holiday"]
ALL_DAY = (time.min, time.max)
ODD_WEEKS, EVEN_WEEKS = frozenset(range(1, 54, 2)), frozenset(range(2, 54, 2))
AFTER_ROOM = r"\b(?:in|late|weeks?|[ab] weeks?|odd|even|from|until|except|every|on)\b"
"""The words that end a room's name, unless it is in quotes."""
_PLAIN_ROOM = re.compile(rf"(?!.*{AFTER_ROOM})[\w .'/-]+", re.I)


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
    week: str = ""
    """A or B, or empty for both."""
    week_numbers: frozenset[int] = frozenset()
    """Empty for every week."""
    dates: DateSpan = ALWAYS
    every: int = 1
    """Weeks of the calendar from one meeting to the next, counted from the first."""
    skipped: tuple[DateSpan, ...] = ()

    def __post_init__(self) -> None:
        if not self.days:
            raise AttendError("No day is given.", "Name the days, as in Mon, Wed.")
        if self.ends <= self.starts:
            raise AttendError(f"{self.times} does not end after it starts.", "Use the 24-hour clock, within one day.")
        if self.late_after is not None and not 0 <= self.late_after <= 1440:
            raise AttendError(f"The late limit cannot be {self.late_after:g}.", "Give minutes, from 0 to 1440.")
        if self.every > 1 and self.dates.first == date.min:
            raise AttendError("It does not say which weeks.", "Add its first day, as in “from 4 Jan 2027”, or week A.")
        if self.first_day > self.dates.last:
            raise AttendError(f"{self.dates} has no {self.weekdays}.", "Check the day and the date.")

    @property
    def one_off(self) -> bool:
        return self.dates.first == self.dates.last

    @property
    def first_day(self) -> date:
        return self.dates.first + timedelta(min((day - self.dates.first.weekday()) % 7 for day in self.days))

    @property
    def weekdays(self) -> str:
        """Four or more in a row are given as a span, such as Mon-Fri."""
        names = [DAY_NAMES[day][:3] for day in sorted(self.days)]
        in_a_row = max(self.days) - min(self.days) + 1 == len(names)
        return f"{names[0]}-{names[-1]}" if in_a_row and len(names) > 3 else ", ".join(names)

    @property
    def times(self) -> str:
        return f"{self.starts:%H:%M}-{self.ends:%H:%M}"

    @property
    def which_weeks(self) -> str:
        """The weeks and dates in which it meets, as the file words them. Empty for every week."""
        parts = (
            self.week and f"week {self.week}",
            _numbered(self.week_numbers),
            f"every {self.every} weeks" if self.every > 1 else "",
            str(self.dates),
            f"except {', '.join(map(str, self.skipped))}" if self.skipped else "",
        )
        return ", ".join(filter(None, parts))

    @property
    def when(self) -> str:
        """Its line without the class."""
        room = self.room and (f" in {self.room}" if _PLAIN_ROOM.fullmatch(self.room) else f' in "{self.room}"')
        late = "" if self.late_after is None else f", late after {self.late_after:g}"
        if self.one_off and self.which_weeks == str(self.dates):
            return f"{self.weekdays} {self.dates} {self.times}{room}{late}"
        return f"{self.weekdays} {self.times}{room}{late}{self.which_weeks and f', {self.which_weeks}'}"

    def __str__(self) -> str:
        return f"{_key(self.class_name)}: {self.when}"


@dataclass(frozen=True)
class Cancellation:
    """Lessons of one class that do not take place. With `moved_to`, one lesson takes place then instead."""

    class_name: str
    dates: DateSpan
    starts: time | None = None
    """None for all the class's lessons on those days."""
    reason: str = ""
    moved_to: Lesson | None = None

    def covers(self, day: date, starts: time) -> bool:
        return day in self.dates and self.starts in (None, starts)

    @property
    def when(self) -> str:
        """Its line without the class."""
        which = f"{self.dates}" + ("" if self.starts is None else f" {self.starts:%H:%M}")
        if self.moved_to:
            return f"moved {which} to {self.moved_to.when}"
        return f"cancelled {which}" + (self.reason and f" ({self.reason})")

    def __str__(self) -> str:
        return f"{_key(self.class_name)}: {self.when}"


@dataclass(frozen=True)
class Period:
    kind: PeriodKind
    dates: DateSpan
    name: str = ""
    hours: tuple[time, time] = ALL_DAY
    """The part of each day that a holiday takes."""

    @property
    def when(self) -> str:
        begins, ends = self.hours
        if self.hours == ALL_DAY:
            return str(self.dates)
        if begins == time.min:
            return f"{self.dates} until {ends:%H:%M}"
        return f"{self.dates} from {begins:%H:%M}" if ends == time.max else f"{self.dates} {begins:%H:%M}-{ends:%H:%M}"

    def __str__(self) -> str:
        return f"{self.kind.title()}: {self.when}" + (f" ({self.name})" if self.name else "")


@dataclass(frozen=True)
class NamedWeek:
    """Says which week a day is in: A, B or a number. The other weeks are counted from it."""

    name: str
    day: date

    @property
    def when(self) -> str:
        return str(self.day)

    def __str__(self) -> str:
        return f"Week {self.name}: {self.day}"


ClassEntry = Lesson | Cancellation
Entry = ClassEntry | Period | NamedWeek


def _key(class_name: str) -> str:
    return f'"{class_name}"' if class_name.startswith("#") else class_name


def _numbered(weeks: frozenset[int]) -> str:
    if weeks in (ODD_WEEKS, EVEN_WEEKS):
        return "odd weeks" if weeks == ODD_WEEKS else "even weeks"
    firsts, lasts = (sorted(week for week in weeks if week + step not in weeks) for step in (-1, 1))
    runs = [f"{first}-{last}" if first < last else str(first) for first, last in zip(firsts, lasts, strict=True)]
    return f"weeks {','.join(runs)}" if weeks else ""
