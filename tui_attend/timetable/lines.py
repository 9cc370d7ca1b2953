"""One line of the timetable's file, as an entry."""

import re
from dataclasses import replace
from datetime import date, time
from functools import lru_cache

from tui_attend.dates import ALWAYS, ANOTHER_DATE, SPAN, SPAN_IN_TEXT, DateSpan, parse_date, parse_span
from tui_attend.errors import AttendError
from tui_attend.people.names import checked_class_name, tidy
from tui_attend.timetable.entries import (
    AFTER_ROOM,
    ALL_DAY,
    Cancellation,
    Entry,
    Lesson,
    NamedWeek,
    Period,
    PeriodKind,
)
from tui_attend.timetable.spelling import TIME, TIMES, WEEKS, parse_days, parse_time, parse_times, parse_weeks

LONGEST_LINE, MOST_LINES = 500, 20_000
IMPORTED = "  # imported"
"""Ends each line that the next import replaces."""
_KINDS: dict[str, PeriodKind] = {
    **dict.fromkeys(("term", "term dates", "semester"), "term"),
    **dict.fromkeys(("holiday", "holidays", "half term", "half-term", "vacation", "break", "closed"), "holiday"),
    **dict.fromkeys(("half day", "half-day"), "holiday"),
}
_LINE = re.compile(r"(?P<key>.+?)\s*(?:(?<!\d):|:(?!\d\d)|[|\t])(?P<value>.*?)(?P<comment>\s+#(?:\s.*|[^\d\s].*)?)?")
_WEEK_KEY = re.compile(r"week ?([ab]|\d\d?)", re.I)
_LATE = re.compile(r"\(?\blate\s*(?:after|limit)?\s*[:=]?\s*(\d+(?:[.:]\d+)?)\s*(?:minutes?|mins?|m)?\b\.?\)?", re.I)
_ROOM = re.compile(
    rf"""(?:\b(?:in|room)\b:?|@)\s*+(?:["“](.+)["”]|(?!{AFTER_ROOM})([^,;]+?)(?=\s*(?:[,;]|\(?{AFTER_ROOM}|$)))""", re.I
)
_EVERY = re.compile(r"\bevery (?:([1-9]\d?) weeks|(?:other|second) week)\b|\bfortnightly\b", re.I)
_EXCEPT = re.compile(r"\b(?:except|not on)\b(.*)", re.I)
_CANCELLED = re.compile(r"(?:cancell?ed|no lessons?)\b:?(.*)", re.I)
_MOVED = re.compile(r"moved\b:?(?: from\b)?(.*)", re.I)
_START = re.compile(rf"(?:at )?({TIMES.pattern}|{TIME})(?=$|[ ,;])", re.I)

_NOON = time(12)
_HALF_DAY = re.compile(r"\bhalf[- ]?day\b", re.I)
_OFF_FROM = re.compile(
    rf"\b(?:from|after|(?:clos|finish|end)\w*(?: early)?(?: at)?) ({TIME}|noon|midday)(?![\w:])", re.I
)
_OFF_UNTIL = re.compile(rf"\b(?:until|till|before|open\w* at) ({TIME}|noon|midday)(?![\w:])", re.I)
_OFF_HALF = re.compile(
    r"(?:^|(?<=[,(;])|(?<=day)) ?(?:in the )?(?:(afternoon|p\.?m\.?)|morning|a\.?m\.?)"
    r"(?: only| off)?(?= ?(?:[,();]|$))",
    re.I,
)
PART_OF_A_DAY = re.compile(
    rf"{_HALF_DAY.pattern}|\d[:.][0-5]\d\b|\d ?[ap]m\b|\bearly (?:clos|finish|dismiss|release)|\blate start", re.I
)
"""In the name of a holiday with no hours, this shows that it is not meant to take the whole day."""


@lru_cache(MOST_LINES)
def parse_line(line: str) -> Entry | None:
    """Return the line's entry, or None for an empty line or a comment. Remembered, as an edit changes few lines."""
    line = line.strip()
    if not line or line.startswith("#"):
        return None
    if len(line) > LONGEST_LINE or not (parts := _LINE.fullmatch(line)):
        raise AttendError(
            "It is not a lesson, a term or a holiday.",
            "Put a colon after the class, as in “Biology: Mon, Wed 09:00-09:50”, or a # before a remark.",
        )
    key, value = tidy(parts["key"].strip('"“” ')), tidy(parts["value"])
    if cancelled := _CANCELLED.fullmatch(value):
        return parse_cancellation(key, cancelled[1])
    if moved := _MOVED.fullmatch(value):
        return _parse_move(key, moved[1])
    try:
        if week := _WEEK_KEY.fullmatch(key):
            return parse_named_week(week[1], value)
        if kind := _KINDS.get(key.lower().rstrip("0123456789 ")):
            return parse_period(kind, f"{value}, half day" if _HALF_DAY.match(key) else value)
    except AttendError as as_dates:
        try:  # a class may be called Break
            return parse_lesson(key, value)
        except AttendError:
            raise as_dates from None
    if re.search(SPAN_IN_TEXT, value) and not TIMES.search(re.sub(SPAN_IN_TEXT, " ", value)):
        raise AttendError(
            f"“{key}” has dates but no times.", "Give a lesson its times. Start other dates with Term: or Holiday:."
        )
    return parse_lesson(key, value)


def comment_of(line: str) -> str:
    parts = _LINE.fullmatch(line.strip())
    return (parts and parts["comment"]) or ""


def is_imported(line: str) -> bool:
    return line.rstrip().endswith(IMPORTED[1:]) and not line.lstrip().startswith("#")


def parse_change(old: Entry, typed: str) -> Entry:
    """Read an entry's new days, times or dates. A late limit, room, weeks or name that is not typed again stays."""
    if isinstance(old, Lesson):
        new = parse_lesson(old.class_name, typed)
        new = replace(new, late_after=old.late_after if new.late_after is None else new.late_after)
        if not new.which_weeks and not re.search(r"\bevery week\b", typed, re.I):
            new = replace(
                old, days=new.days, starts=new.starts, ends=new.ends, late_after=new.late_after, room=new.room
            )
        return replace(new, room=new.room or old.room)
    if isinstance(old, Period):
        period = parse_period(old.kind, typed)
        return replace(period, name=period.name or old.name)
    if isinstance(old, NamedWeek):
        return parse_named_week(old.name, typed)
    if old.moved_to:
        return replace(old, moved_to=parse_destination(old.moved_to, typed))
    cancellation = parse_cancellation(old.class_name, typed)
    return replace(cancellation, reason=cancellation.reason or old.reason)


def parse_lesson(class_name: str, when: str) -> Lesson:
    """Read a lesson. `when` holds its days or date and its times, and perhaps a room, a late limit and its weeks."""
    room, when = _take_room(when)
    late, when = _take(_LATE, when)
    skipped, when = _take_skipped(when)
    every, when = _take(_EVERY, when)
    span, when = _take(SPAN_IN_TEXT, when)
    if re.search(SPAN_IN_TEXT, when):
        raise AttendError("It has more than one date.", "Give each a line, or write 4 Jan to 26 Mar 2027.")
    week, week_numbers, when = _take_weeks(when)
    times = [found[0] for found in TIMES.finditer(when)]
    if len(times) != 1:
        cause = "It has more than one time." if times else "It has no start and end."
        raise AttendError(cause, "Give each lesson a line, with times such as 09:00-09:50.")
    dates = parse_span(span[0]) if span else ALWAYS
    days = parse_days(re.sub(r"[:()]|\b(?:in|every week|weekly)\b", " ", TIMES.sub(" ", when), flags=re.I))
    if dates.first == dates.last and len(days) > 1:
        raise AttendError(f"{dates} is one day, and it names more.", f"Write “from {dates}” for a first day.")
    starts, ends = parse_times(times[0])
    return Lesson(
        checked_class_name(class_name),
        days or frozenset([dates.first.weekday()] if dates.first == dates.last else []),
        starts,
        ends,
        _minutes(late[1], starts) if late else None,
        room,
        week,
        week_numbers,
        dates,
        int(every[1] or 2) if every else 1,
        skipped,
    )


def parse_cancellation(class_name: str, typed: str) -> Cancellation:
    """Read the dates, and perhaps a lesson's start and a reason: “11 Jan 2027 9:00, trip”."""
    found = re.search(SPAN_IN_TEXT, typed := tidy(typed))
    if not found:
        raise AttendError(f"“{typed}” has no date.", "Write the day and perhaps the start, as in 11 Jan 2027 09:00.")
    dates, rest = parse_span(found[0]), typed[found.end() :].strip(" ,;")
    if (days := parse_days(typed[: found.start()])) and days != {dates.first.weekday()}:
        raise AttendError(f"{dates.first} is a {dates.first:%A}.", "Check the day and the date.")
    starts = None
    if not re.search(SPAN_IN_TEXT, rest) and (start := _START.match(rest)):
        starts = parse_times(start[1])[0] if TIMES.fullmatch(start[1]) else parse_time(start[1])
        rest = rest[start.end() :]
    if re.search(ANOTHER_DATE, reason := _unwrapped(rest)) or re.search(r"\d:\d\d", reason):
        raise AttendError(f"“{typed}” has more than one date or time.", "Give each its own line.")
    return Cancellation(checked_class_name(class_name), dates, starts, reason)


def parse_destination(lesson: Lesson, typed: str) -> Lesson:
    """Read where a one-off lesson moves to. The day, the length or the room stays unless `typed` gives another."""
    room, typed = _take_room(tidy(typed))
    typed = _take(_LATE, typed)[1]
    span, typed = _take(SPAN_IN_TEXT, typed)
    times, typed = _take(_START, typed)
    day, (starts, ends) = parse_date(span[0]) if span else lesson.dates.first, (lesson.starts, lesson.ends)
    if parse_days(re.sub(r"^\s*to\b", "", typed)) - {day.weekday()}:
        raise AttendError(f"{day} is a {day:%A}.", "Give the new date, as in 12 Jan 2027.")
    if times and TIMES.fullmatch(times[1]):
        starts, ends = parse_times(times[1])
    elif times:
        starts = parse_time(times[1])
        minutes = 60 * (starts.hour + ends.hour - lesson.starts.hour) + starts.minute + ends.minute
        ends = time(*divmod(min(minutes - lesson.starts.minute, 1439), 60))
    return replace(on_day(lesson, day), starts=starts, ends=ends, room=room or lesson.room)


def on_day(lesson: Lesson, day: date) -> Lesson:
    """Return the lesson as a one-off on that day."""
    days, dates = frozenset([day.weekday()]), DateSpan(day, day)
    return Lesson(lesson.class_name, days, lesson.starts, lesson.ends, lesson.late_after, lesson.room, dates=dates)


def parse_named_week(name: str, typed: str) -> NamedWeek:
    if not re.fullmatch(r"[AB]|[1-4]?\d|5[0-3]", name := name.strip().upper()):
        raise AttendError(f"“{name}” cannot name a week.", "Use A, B or a number up to 53.")
    dates = parse_span(re.sub(r"^(?:from|starts|starting|begins|w/c) ", "", tidy(typed), flags=re.I))
    if (dates.last - dates.first).days > 6:
        raise AttendError(f"“{typed}” is more than a week.", "Give one day of that week.")
    return NamedWeek(name, dates.first)


def parse_period(kind: PeriodKind, typed: str) -> Period:
    """Read the dates, and perhaps a holiday's hours and a name: “26 Mar 2027 from 12:30, end of term”."""
    typed, hours = tidy(typed), ALL_DAY
    if kind == "holiday" and (day := re.search(SPAN_IN_TEXT, typed)):
        hours, rest = _take_hours(typed[day.end() :])
        typed = (typed[: day.end()] + rest).rstrip()
    span = found[0] if (found := re.match(SPAN, typed)) else typed
    name = _unwrapped(typed[len(span) :])
    if re.search(ANOTHER_DATE, name) or re.match(r"[-/.\w]", typed[len(span) :]):
        raise AttendError(f"“{typed}” is not one span of days.", "Give each its own line, as 2027-02-15 to 2027-02-19.")
    dates = parse_span(span)
    if kind == "term" and dates.first == dates.last:
        raise AttendError(f"“{span}” would be a term of one day.", f"Give its last day too, or write “from {dates}”.")
    return Period(kind, dates, name, hours)


def _parse_move(class_name: str, typed: str) -> Cancellation:
    old, *new = re.split(r" (?:to|->|→) ", typed, maxsplit=1, flags=re.I)
    if not new or not (moved_to := parse_lesson(class_name, new[0])).one_off:
        raise AttendError("It does not say to when.", "Write: moved 11 Jan 2027 09:00 to 12 Jan 2027 14:00-14:50.")
    return replace(parse_cancellation(class_name, old), reason="", moved_to=moved_to)


def _take(pattern: re.Pattern[str] | str, text: str) -> tuple[re.Match[str] | None, str]:
    """Return the first match, and the text without it."""
    found = re.search(pattern, text)
    return found, f"{text[: found.start()]} {text[found.end() :]}" if found else text


def _take_room(text: str) -> tuple[str, str]:
    found, rest = _take(_ROOM, text)
    return tidy(found[1] or found[2]) if found else "", rest


def _take_weeks(text: str) -> tuple[str, frozenset[int], str]:
    letters, numbers = set[str](), frozenset[int]()
    for typed in WEEKS.finditer(text):
        if re.fullmatch(r"(?:week|wk) ?[12]", typed[0], re.I):
            raise AttendError(
                f"“{typed[0]}” could be one week or every other.", f"Write week A or week B, or weeks {typed[0][-1]}."
            )
        letter, more = parse_weeks(typed[0])
        letters, numbers = letters | set(letter), numbers | more
    return letters.pop() if len(letters) == 1 else "", numbers, WEEKS.sub(" ", text)


def _take_skipped(text: str) -> tuple[tuple[DateSpan, ...], str]:
    found, rest = _take(_EXCEPT, text)
    if not found:
        return (), text
    spans = tuple(parse_span(span[0]) for span in re.finditer(SPAN_IN_TEXT, found[1]))
    if not spans or re.sub(r"[ ,;&)]|\band\b|\bon\b", "", re.sub(SPAN_IN_TEXT, "", found[1])):
        raise AttendError(f"“{found[0]}” is not a list of dates.", "Put it last: except 15 Feb 2027, 1 Mar 2027.")
    return spans, rest


def _take_hours(text: str) -> tuple[tuple[time, time], str]:
    """Return the hours that a holiday takes. Beside “half day”, a morning could as well be the half that is taught."""
    if re.search(SPAN_IN_TEXT, text):
        return ALL_DAY, text
    half_day = _HALF_DAY.search(text)
    if (found := TIMES.search(text)) and re.search(r"\d[:.]\d|[ap]\.?m", found[0], re.I):
        hours = parse_times(found[0])
        text = re.sub(r"\bfrom (?=\d)", "", text, count=1)
        return (ALL_DAY, text) if half_day and hours[0] < _NOON else (hours, _take(TIMES, text)[1])
    if found := _OFF_FROM.search(text):
        return (parse_time(found[1]), time.max), _take(_OFF_FROM, text)[1]
    if not half_day and (found := _OFF_UNTIL.search(text)):
        return (time.min, parse_time(found[1])), _take(_OFF_UNTIL, text)[1]
    if (found := _OFF_HALF.search(text)) and (found[1] or not half_day):
        return (_NOON, time.max) if found[1] else (time.min, _NOON), _take(_OFF_HALF, text)[1]
    return ALL_DAY, text


def _unwrapped(text: str) -> str:
    """Return a name or a reason without the punctuation round it."""
    text = tidy(text).strip(" ,;|")
    return text[1:-1].strip(" ,;") if text[:1] + text[-1:] == "()" else re.sub(r"^[-–—] (?=[^\W\d])", "", text)


def _minutes(late: str, starts: time) -> float:
    """The late limit is a number of minutes, or a time of day such as 9:05."""
    clock = re.fullmatch(r"(\d\d?)[:.]([0-5]\d)", late)
    after = (60 * (int(clock[1]) - starts.hour) + int(clock[2]) - starts.minute) % 720 if clock else None
    if after is not None and after < 120:
        return after
    if ":" in late:
        raise AttendError(f"{late} is not soon after {starts:%H:%M}.", "Give the late limit in minutes.")
    return float(late)
