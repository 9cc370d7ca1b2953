"""One line of the timetable's file, as an entry."""

import re
from dataclasses import replace
from datetime import time

from tui_attend.dates import ANOTHER_DATE, DATES, parse_dates
from tui_attend.errors import AttendError
from tui_attend.people.names import checked_class_name, tidy
from tui_attend.timetable.entries import Entry, Lesson, Period, PeriodKind
from tui_attend.timetable.spelling import TIMES, parse_days, parse_times

LONGEST_LINE = 400
_KINDS: dict[str, PeriodKind] = {
    **dict.fromkeys(("term", "term dates", "semester"), "term"),
    **dict.fromkeys(("holiday", "holidays", "half term", "half-term", "vacation", "break", "closed"), "holiday"),
}
_LINE = re.compile(r"(?P<key>.+?)\s*(?:(?<!\d):|:(?!\d\d)|[|\t])(?P<value>.*?)(?P<comment>\s+#(?:\s.*|[^\d\s].*)?)?")
_LATE = re.compile(r"\(?\blate\s*(?:after|limit)?\s*[:=]?\s*(\d+(?:[.:]\d+)?)\s*(?:minutes?|mins?|m)?\b\.?\)?", re.I)
_ROOM = re.compile(r"""(?:\b(?:in|room)\b:?|@)\s*(?:["“](.+)["”]|([^,;]+?)(?=\s*(?:[,;]|\(?\blate\b|$)))""", re.I)


def parse_line(line: str) -> Entry | None:
    """None for an empty line or a comment."""
    line = line.strip()
    if not line or line.startswith("#"):
        return None
    if len(line) > LONGEST_LINE or not (parts := _LINE.fullmatch(line)):
        raise AttendError(
            "It is not a lesson, a term or a holiday.",
            "Put a colon after the class, as in “Biology: Mon, Wed 09:00-09:50”, or a # before a remark.",
        )
    key, value = parts["key"].strip('"“” '), tidy(parts["value"])
    kind = _KINDS.get(tidy(key).lower().rstrip("0123456789 "))
    if kind:
        try:
            return parse_period(kind, value)
        except AttendError as as_period:
            try:  # a class may be called Break
                return parse_lesson(key, value)
            except AttendError:
                raise as_period from None
    if re.search(r"\b20\d\d\b", value) and ANOTHER_DATE.search(value):
        raise AttendError(f"“{key}” has dates.", "Start a line of dates with Term: or Holiday:, and put its name last.")
    return parse_lesson(key, value)


def comment_of(line: str) -> str:
    parts = _LINE.fullmatch(line.strip())
    return (parts and parts["comment"]) or ""


def parse_change(old: Entry, typed: str) -> Entry:
    """A late limit, a room or a name that is not typed again stays."""
    if isinstance(old, Lesson):
        lesson = parse_lesson(old.class_name, typed)
        late_after = old.late_after if lesson.late_after is None else lesson.late_after
        return replace(lesson, late_after=late_after, room=lesson.room or old.room)
    period = parse_period(old.kind, typed)
    return replace(period, name=period.name or old.name)


def parse_lesson(class_name: str, when: str) -> Lesson:
    """`when` holds the days, the times and perhaps a room and a late limit: “Mon 9:00-9:50 in Lab 2, late after 5”."""
    room = tidy(named[1] or named[2]) if (named := _ROOM.search(when)) else ""
    when = _ROOM.sub(" ", when, 1)
    late = _LATE.search(when)
    when = _LATE.sub(" ", when, 1)
    times = [found[0] for found in TIMES.finditer(when)]
    if len(times) != 1:
        cause = "It has more than one time." if times else "It has no start and end."
        raise AttendError(cause, "Give each lesson a line, with times such as 09:00-09:50.")
    days = parse_days(TIMES.sub(" ", when).replace(":", " "))
    starts, ends = parse_times(times[0])
    return Lesson(checked_class_name(class_name), days, starts, ends, _minutes(late[1], starts) if late else None, room)


def _minutes(late: str, starts: time) -> float:
    """The late limit is a number of minutes, or a time of day such as 9:05."""
    clock = re.fullmatch(r"(\d\d?)[:.]([0-5]\d)", late)
    after = (60 * (int(clock[1]) - starts.hour) + int(clock[2]) - starts.minute) % 720 if clock else None
    if after is not None and after < 120:
        return after
    if ":" in late:
        raise AttendError(f"{late} is not soon after {starts:%H:%M}.", "Give the late limit in minutes.")
    return float(late)


def parse_period(kind: PeriodKind, typed: str) -> Period:
    """`typed` holds the dates and perhaps a name, as in “15-19 Feb 2027, half term”."""
    typed = tidy(typed)
    dates = found[0] if (found := DATES.match(typed)) else typed
    rest = typed[len(dates) :].strip(" ,;|")
    name = rest[1:-1] if rest[:1] + rest[-1:] == "()" else re.sub(r"^[-–—] (?=[^\W\d])", "", rest)
    if ANOTHER_DATE.search(name) or re.match(r"[-/.\w]", typed[len(dates) :]):
        raise AttendError(f"“{typed}” is not one span of days.", "Give each its own line, as 2027-02-15 to 2027-02-19.")
    return Period(kind, *parse_dates(dates), name)
