"""Putting the file's lines together into a timetable, and finding those that do not fit."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from tui_attend.errors import AttendError
from tui_attend.rooms import find_room
from tui_attend.text import find_caseless, folded
from tui_attend.timetable.calendar import LOOK_AHEAD, Timetable
from tui_attend.timetable.entries import ALL_DAY, Cancellation, ClassEntry, Entry, Lesson, NamedWeek, Period
from tui_attend.timetable.lines import PART_OF_A_DAY, is_imported, parse_line

_WORD = re.compile(r"""\d+|[+#]|[^\d\s+#!"$%&'’()*,./:;<=>?@[\]\\^_`{|}~–—-]+""")


class CheckedLines(NamedTuple):
    """The entries in force and the problems, each by its line's index."""

    timetable: Timetable
    entries: dict[int, Entry]
    problems: dict[int, AttendError]


def check_lines(
    lines: Sequence[str], class_named: Callable[[str], str] = str, rooms: Collection[str] | None = None
) -> CheckedLines:
    """Read the lines, with the workspace's spellings of its classes and, if `rooms` is given, of its rooms.

    Of two lessons that clash, a one-off gives way to a weekly one, an imported to the admin's own, and else the lower.
    """
    entries: dict[int, Entry] = {}
    problems: dict[int, AttendError] = {}

    @contextmanager
    def noting_problem(index: int) -> Iterator[None]:
        try:
            yield
        except AttendError as error:
            problems[index] = error

    class_named, room_named = cache(class_named), cache(lambda typed: match_room(typed, rooms or ()) or typed)
    for index, line in enumerate(lines):
        with noting_problem(index):
            if entry := parse_line(line):
                entries[index] = _respelt(entry, class_named, room_named) if isinstance(entry, ClassEntry) else entry
                _require_hours(entry)

    lessons = {index: lesson for index, entry in entries.items() if (lesson := lesson_of(entry))}
    named = {room_key(lesson.room): lesson.room for lesson in lessons.values() if lesson.room}
    own_room = next(iter(named.values())) if rooms is not None and not rooms and len(named) == 1 else ""
    bookings = _Bookings(_assembled(entries, own_room))
    for index in sorted(lessons, key=lambda index: (lessons[index].one_off, is_imported(lines[index]))):
        with noting_problem(index):
            entry = entries.pop(index)
            if isinstance(entry, Cancellation):  # wherever it went, it is no longer at its usual time
                entries[index] = replace(entry, moved_to=None)
            bookings.book(lessons[index])
            entries[index] = entry
            if rooms is not None and lessons[index].room and not own_room and lessons[index].room not in rooms:
                find_room(dict.fromkeys(rooms, ""), lessons[index].room)

    numbered = (AttendError(f"timetable.txt, line {i + 1}: {e.cause}", e.remedy) for i, e in sorted(problems.items()))
    return CheckedLines(replace(_assembled(entries, own_room), problems=tuple(numbered)), entries, problems)


def lesson_of(entry: Entry) -> Lesson | None:
    """Return the lesson that an entry adds to the timetable."""
    return entry if isinstance(entry, Lesson) else entry.moved_to if isinstance(entry, Cancellation) else None


def with_class(entry: ClassEntry, class_name: str) -> ClassEntry:
    return _respelt(entry, lambda _: class_name, str)


def name_key(name: str) -> tuple[str, ...]:
    """Return a name's words and numbers, so that 7A/Ma1 and 7a-ma 1 are one."""
    return tuple(_WORD.findall(folded(name)))


@cache
def room_key(name: str) -> tuple[str, ...]:
    """Return what two spellings of a room share. Room 12 is also 12."""
    key = name_key(name)
    return key[1:] if key[:1] in (("room",), ("rm",)) and key[1:] else key


def match_room(typed: str, rooms: Collection[str]) -> str | None:
    """Return the one room that a name fits."""
    fitting = [room for room in rooms if typed and room_key(room) == room_key(typed)]
    return find_caseless(typed, rooms) or (fitting[0] if len(fitting) == 1 else None)


def _respelt(entry: ClassEntry, class_named: Callable[[str], str], room_named: Callable[[str], str]) -> ClassEntry:
    def respelt(lesson: Lesson) -> Lesson:
        name, room = class_named(lesson.class_name), room_named(lesson.room)
        return (
            lesson if (name, room) == (lesson.class_name, lesson.room) else replace(lesson, class_name=name, room=room)
        )

    if isinstance(entry, Lesson):
        return respelt(entry)
    return replace(entry, class_name=class_named(entry.class_name), moved_to=entry.moved_to and respelt(entry.moved_to))


def _require_hours(entry: Entry) -> None:
    """Refuse a half day that does not say which half. Until it does, it takes the whole day and makes nobody absent."""
    if isinstance(entry, Period) and entry.kind == "holiday" and entry.hours == ALL_DAY:  # noqa: SIM102
        if PART_OF_A_DAY.search(entry.name):
            raise AttendError(
                f"“{entry.name}” does not say which hours are off.",
                f"Write “Holiday: {entry.dates} from 12:30”, or “until 10:30”.",
            )


def _assembled(entries: dict[int, Entry], own_room: str) -> Timetable:
    ordered = [entries[index] for index in sorted(entries)]
    return Timetable(
        tuple(entry for entry in ordered if isinstance(entry, Lesson)),
        tuple(entry for entry in ordered if isinstance(entry, Period)),
        cancellations=tuple(entry for entry in ordered if isinstance(entry, Cancellation)),
        named_weeks=tuple(entry for entry in ordered if isinstance(entry, NamedWeek)),
        own_room=own_room,
    )


class _Bookings:
    """The lessons that have each room and each class, by weekday."""

    def __init__(self, timetable: Timetable) -> None:
        self._timetable = timetable
        self._booked: dict[tuple[str, str, int], list[Lesson]] = defaultdict(list)

    def book(self, lesson: Lesson) -> None:
        """Give the lesson its room and its class, or raise why it cannot have them."""
        numbered = {named.name.isdigit() for named in self._timetable.named_weeks}
        for name, needed, is_number in (("A", lesson.week, False), ("1", lesson.week_numbers, True)):
            if needed and is_number not in numbered:
                raise AttendError(
                    f"Nothing says which week is week {name}.",
                    f"Add “Week {name}: DATE”, with `tui-attend timetable week {name} DATE` or w in the app.",
                )
        room = "" if self._timetable.own_room else lesson.room.casefold()
        needs = {"One camera takes one class at a time.": room, "A class is in one room at a time.": lesson.class_name}
        keys = [(rule, needed, day) for rule, needed in needs.items() for day in lesson.days]
        for key in keys:
            for other in self._booked[key]:
                if lesson.starts < other.ends and other.starts < lesson.ends and self._share_a_day(lesson, other):
                    raise AttendError(f"“{lesson}” overlaps “{other}”.", key[0])
        for key in keys:
            self._booked[key].append(lesson)

    def _share_a_day(self, one: Lesson, two: Lesson) -> bool:
        first, last = max(one.dates.first, two.dates.first), min(one.dates.last, two.dates.last)
        if last < first or {one.week, two.week} == {"A", "B"}:
            return False
        if first == date.min:
            return not (one.week_numbers and two.week_numbers) or bool(one.week_numbers & two.week_numbers)
        # Two that never end will meet again after the terms that are known so far.
        held = self._timetable.falls_on if last == date.max else self._timetable.meets
        days = (first + timedelta(ahead) for ahead in range(min((last - first).days + 1, 2 * LOOK_AHEAD)))
        return any(held(one, day) and held(two, day) for day in days if day.weekday() in one.days)
