"""From the timetable to the moments at which each session opens and closes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from tui_attend.errors import AttendError
from tui_attend.text import format_time
from tui_attend.timetable.entries import Entry, Lesson, Period

OPENS_EARLY = 600.0
LOOK_AHEAD = 400
"""Days."""
_DAY = timedelta(1)


@dataclass(frozen=True)
class Slot:
    """One lesson on one day. Times are seconds since the epoch."""

    class_name: str
    opens: float
    starts: float
    late_after: float
    closes: float
    """The end of the lesson, or earlier if the camera goes over to the next class."""
    ends: float
    room: str = ""
    """Empty for the workspace's own camera."""

    @property
    def day(self) -> date:
        return date.fromtimestamp(self.starts)

    def __str__(self) -> str:
        times, room = f"{format_time(self.starts)}-{format_time(self.ends)}", self.room and f" in {self.room}"
        return f"{self.class_name}, {self.day:%a} {self.day} {times}{room}"


@dataclass(frozen=True)
class Timetable:
    lessons: tuple[Lesson, ...] = ()
    periods: tuple[Period, ...] = ()
    problems: tuple[AttendError, ...] = ()
    """One for each line that is passed over. They stop no other line."""
    late_after_minutes: float = 10

    @property
    def entries(self) -> list[Entry]:
        return [*self.lessons, *self.periods]

    def entry(self, number: int) -> Entry:
        """Counting from 1."""
        if not 1 <= number <= len(self.entries):
            raise AttendError(f"The timetable has no entry {number}.", "`tui-attend timetable` lists the numbers.")
        return self.entries[number - 1]

    def is_school_day(self, day: date) -> bool:
        """With no term given, every day is in term."""
        terms = [period for period in self.periods if period.kind == "term"]
        on_holiday = any(day in period for period in self.periods if period.kind == "holiday")
        return not on_holiday and (not terms or any(day in term for term in terms))

    def slots(self, first: date, last: date) -> list[Slot]:
        """In order, and never two open at once in one room, or for one class."""
        days = (first + step * _DAY for step in range(-1, (last - first).days + 2))
        slots = sorted((slot for day in days for slot in self._on(day)), key=lambda slot: slot.starts)
        latest: dict[tuple[str, str], int] = {}
        for after, slot in enumerate(slots):
            needs = (("room", slot.room.casefold()), ("class", slot.class_name))
            for before in sorted({latest[need] for need in needs if need in latest}):
                slots[before], slots[after] = _handed_over(slots[before], slots[after])
            latest.update(dict.fromkeys(needs, after))
        return [slot for slot in slots if first <= slot.day <= last]

    def upcoming(self, now: float, most: int = 1) -> list[Slot]:
        """Those that are open, and those after them."""
        found: list[Slot] = []
        for week in range(0, LOOK_AHEAD if self.lessons else 0, 7):
            first = date.fromtimestamp(now) + week * _DAY
            found += [slot for slot in self.slots(first, first + 6 * _DAY) if slot.closes > now]
            if len(found) >= most:
                break
        return found[:most]

    def _on(self, day: date) -> Iterator[Slot]:
        for lesson in self.lessons if self.is_school_day(day) else ():
            if day.weekday() in lesson.days:
                # Each day's own local time, so that 09:00 stays 09:00 when the clocks change.
                starts, ends = (datetime.combine(day, at).timestamp() for at in (lesson.starts, lesson.ends))
                late_after = 60 * (self.late_after_minutes if lesson.late_after is None else lesson.late_after)
                if starts < ends:  # unless the clocks jumped over it
                    yield Slot(lesson.class_name, starts - OPENS_EARLY, starts, late_after, ends, ends, lesson.room)


def _handed_over(one: Slot, two: Slot) -> tuple[Slot, Slot]:
    """Close the first when the second opens. A short lesson keeps the camera until its own latecomers are due."""
    handover = min(max(two.opens, min(one.starts + one.late_after, one.ends)), two.starts)
    return replace(one, closes=min(one.closes, handover)), replace(two, opens=handover)
