"""From the timetable to the moments at which each session opens and closes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property

from tui_attend.errors import AttendError
from tui_attend.text import format_time
from tui_attend.timetable.entries import ALL_DAY, Cancellation, Entry, Lesson, NamedWeek, Period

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
    """One for each line that is wrong. They stop no other line."""
    late_after_minutes: float = 10
    cancellations: tuple[Cancellation, ...] = ()
    named_weeks: tuple[NamedWeek, ...] = ()
    own_room: str = ""
    """The only room that the lines name, in a workspace with no rooms. Its camera is the workspace's own."""
    _letters: dict[date, str] = field(default_factory=dict, init=False, compare=False, repr=False)
    _days: dict[date, tuple[bool, list[tuple[time, time]]]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    @property
    def entries(self) -> list[Entry]:
        return [*self.lessons, *self.periods, *self.named_weeks, *self.cancellations]

    def entry(self, number: int) -> Entry:
        """Counting from 1."""
        if not 1 <= number <= len(self.entries):
            raise AttendError(f"The timetable has no entry {number}.", "`tui-attend timetable` lists the numbers.")
        return self.entries[number - 1]

    def in_term(self, day: date) -> bool:
        """With no term given, every day is in term."""
        terms = [period for period in self.periods if period.kind == "term"]
        return not terms or any(day in term.dates for term in terms)

    def holidays_on(self, day: date) -> list[Period]:
        return [period for period in self.periods if period.kind == "holiday" and day in period.dates]

    def is_school_day(self, day: date) -> bool:
        return self.in_term(day) and all(holiday.hours != ALL_DAY for holiday in self.holidays_on(day))

    def week_letter(self, day: date) -> str:
        """Return A or B, or nothing if no week is named so. A week with no school from Monday to Friday has no turn."""
        if (monday := _monday(day)) not in self._letters:
            letter = ""
            if named := self._counted_from(day, numbered=False):
                first, last = sorted((_monday(named.day), monday))
                between = (first + days * _DAY for days in range(0, (last - first).days, 7))
                turns = sum(any(self.is_school_day(week + days * _DAY) for days in range(5)) for week in between)
                letter = "AB"[("AB".index(named.name) + turns) % 2]
            self._letters[monday] = letter
        return self._letters[monday]

    def week_number(self, day: date) -> int | None:
        """Return the week's number, or None if no week is numbered. Every week counts, holidays too."""
        named = self._counted_from(day, numbered=True)
        return int(named.name) + (_monday(day) - _monday(named.day)).days // 7 if named else None

    def falls_on(self, lesson: Lesson, day: date) -> bool:
        """Whether the lesson's own line puts it on that day, whatever the terms, holidays and cancellations."""
        return (
            day in lesson.dates
            and day.weekday() in lesson.days
            and (not lesson.week or lesson.week == self.week_letter(day))
            and (not lesson.week_numbers or self.week_number(day) in lesson.week_numbers)
            and (lesson.every == 1 or (_monday(day) - _monday(lesson.first_day)).days // 7 % lesson.every == 0)
            and not any(day in span for span in lesson.skipped)
        )

    def meets(self, lesson: Lesson, day: date) -> bool:
        """Whether the lesson takes place on that day. A one-off may be out of term, but a holiday stops any lesson."""
        if not self.falls_on(lesson, day):
            return False
        in_term, hours_off = self._school_hours(day)
        if not (in_term or lesson.one_off) or any(begins <= lesson.starts < ends for begins, ends in hours_off):
            return False
        own = self._cancellations_by_class.get(lesson.class_name, ())
        covering = [cancellation for cancellation in own if cancellation.covers(day, lesson.starts)]
        # A lesson that moved to another room, or into the place of one that moved away, is not moved away itself.
        return not covering or (
            all(each.moved_to for each in covering) and any(each.moved_to is lesson for each in own)
        )

    def lessons_on(self, day: date) -> Iterator[Lesson]:
        """Yield the lessons that take place on that day, with those that were moved to it."""
        in_term = self._school_hours(day)[0]
        lessons = self._by_weekday.get(day.weekday(), ())
        return (lesson for lesson in lessons if (in_term or lesson.one_off) and self.meets(lesson, day))

    def has_lesson_for(self, cancellation: Cancellation) -> bool:
        """Whether a line puts a lesson where the cancellation says. One with an open end needs none."""
        if (days := (cancellation.dates.last - cancellation.dates.first).days) > LOOK_AHEAD:
            return True
        return any(
            lesson is not cancellation.moved_to
            and cancellation.covers(day, lesson.starts)
            and self.falls_on(lesson, day)
            for day in (cancellation.dates.first + ahead * _DAY for ahead in range(days + 1))
            for lesson in self._by_weekday[day.weekday()]
            if lesson.class_name == cancellation.class_name
        )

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
        today = date.fromtimestamp(now)
        last = max((lesson.dates.last for lessons in self._by_weekday.values() for lesson in lessons), default=date.min)
        for ahead in range(min(LOOK_AHEAD, (last - today).days + 1)):
            day = today + ahead * _DAY
            if next(self.lessons_on(day), None):
                found += [slot for slot in self.slots(day, day) if slot.closes > now]
            if len(found) >= most:
                break
        return found[:most]

    def _on(self, day: date) -> Iterator[Slot]:
        for lesson in self.lessons_on(day):
            closing = min([lesson.ends, *(off for off, _ in self._school_hours(day)[1] if off > lesson.starts)])
            # Each day's own local time, so that 09:00 stays 09:00 when the clocks change.
            starts, ends = (datetime.combine(day, at).timestamp() for at in (lesson.starts, closing))
            late_after = 60 * (self.late_after_minutes if lesson.late_after is None else lesson.late_after)
            room = "" if self.own_room else lesson.room
            if starts < ends:  # unless the clocks jumped over it
                yield Slot(lesson.class_name, starts - OPENS_EARLY, starts, late_after, ends, ends, room)

    def _counted_from(self, day: date, *, numbered: bool) -> NamedWeek | None:
        """Return the last week that is named by that day, or else the first after it."""
        named = sorted((each for each in self.named_weeks if each.name.isdigit() == numbered), key=lambda w: w.day)
        return next((each for each in reversed(named) if _monday(each.day) <= day), named[0] if named else None)

    def _school_hours(self, day: date) -> tuple[bool, list[tuple[time, time]]]:
        """Return whether the day is in term, and the hours that holidays take from it."""
        if day not in self._days:
            self._days[day] = self.in_term(day), [holiday.hours for holiday in self.holidays_on(day)]
        return self._days[day]

    @cached_property
    def _by_weekday(self) -> dict[int, list[Lesson]]:
        lessons = [*self.lessons, *(each.moved_to for each in self.cancellations if each.moved_to)]
        return {day: [lesson for lesson in lessons if day in lesson.days] for day in range(7)}

    @cached_property
    def _cancellations_by_class(self) -> dict[str, list[Cancellation]]:
        by_class = defaultdict(list)
        for cancellation in self.cancellations:
            by_class[cancellation.class_name].append(cancellation)
        return by_class


def _monday(day: date) -> date:
    return day - day.weekday() * _DAY


def _handed_over(one: Slot, two: Slot) -> tuple[Slot, Slot]:
    """Close the first when the second opens. A short lesson keeps the camera until its own latecomers are due."""
    handover = min(max(two.opens, min(one.starts + one.late_after, one.ends)), two.starts)
    return replace(one, closes=min(one.closes, handover)), replace(two, opens=handover)
