"""Weekdays, weeks and times as people type them. What could be read in two ways is refused, never guessed."""

import re
from datetime import time

from tui_attend.dates import TO, WEEKDAYS
from tui_attend.errors import AttendError
from tui_attend.timetable.entries import EVEN_WEEKS, ODD_WEEKS

_SETS = {"weekdays": range(5), "weekday": range(5), "weekends": range(5, 7), "daily": range(7), "day": range(7)}
_INITIAL = "tu|th|sa|su|[mtwrf]"
"""As in MWF, TR and TTh."""

TIME = r"(\d\d?)(?:[:.h]?(\d\d))?(?::00)?h?(?:\s*([ap])\.?m\b\.?)?"
TIMES = re.compile(rf"(?<![\d:]){TIME}{TO}{TIME}(?![\d:])", re.I)
_FIRST_SCHOOL_HOUR = 7

_RUN = rf"(\d\d?)(?:{TO}(\d\d?))?(?![\d:]|\.\d)"
WEEKS = re.compile(
    rf"\b(?:(?:weeks?|wks?) ?(?:[ab]\b|(?>{_RUN})(?:(?: ?[,&] ?| and )(?>{_RUN}))*)|(?:[ab]|odd|even)[ -]weeks?\b)",
    re.I,
)


def parse_days(typed: str) -> frozenset[int]:
    days: set[int] = set()
    for word in re.findall(r"[^\s,;/&+|.]+", re.sub(TO, "-", re.sub(r"(?<!\.)\.(?!\.)", " ", typed.lower()))):
        first, dash, last = word.partition("-")
        if word in _SETS:
            days.update(_SETS[word])
        elif word in WEEKDAYS:
            days.add(WEEKDAYS[word])
        elif dash and first in WEEKDAYS and last in WEEKDAYS:
            start = WEEKDAYS[first]
            days.update((start + step) % 7 for step in range((WEEKDAYS[last] - start) % 7 + 1))
        elif re.fullmatch(f"(?:{_INITIAL})+", word) and "tt" not in word.replace("tth", ""):
            days.update(WEEKDAYS[initial] for initial in re.findall(_INITIAL, word))
        elif word not in ("and", "on", "every", "at", "from"):
            raise AttendError(f"“{word}” is not a day.", "Write days as Mon, Wed or Mon-Fri.")
    if len(re.findall(r"\bt\b", typed, re.I)) > 1:
        raise AttendError("T could be Tuesday or Thursday.", "Write Tue and Thu.")
    return frozenset(days)


def parse_weeks(typed: str) -> tuple[str, frozenset[int]]:
    """Read “week A” as its letter, and “weeks 1-6, 8” or “odd weeks” as their numbers."""
    bare = re.sub(r"weeks?|wks?", "", typed.lower()).strip(" -.")
    if bare in ("a", "b"):
        return bare.upper(), frozenset()
    if bare in ("odd", "even"):
        return "", ODD_WEEKS if bare == "odd" else EVEN_WEEKS
    runs = [(int(first), int(last or first)) for first, last in re.findall(_RUN, bare)]
    if not runs or re.sub(rf"{_RUN}|[ ,;&]|and", "", bare) or not all(0 <= first <= last <= 53 for first, last in runs):
        raise AttendError(f"“{typed}” is not a week.", "Write A, B, odd, even, or numbers up to 53 such as 1-6, 8.")
    return "", frozenset(week for first, last in runs for week in range(first, last + 1))


def parse_time(typed: str) -> time:
    """Read one time of the school day, in which 1:30 is after lunch."""
    if typed.lower() in ("noon", "midday"):
        return time(12)
    if not (found := re.fullmatch(TIME, typed.strip(), re.I)):
        raise AttendError(f"“{typed.strip()}” is not a time of day.", "Write it as 09:00.")
    readings = _readings(*found.groups())
    return readings[-1] if readings[0].hour < _FIRST_SCHOOL_HOUR else readings[0]


def parse_times(typed: str) -> tuple[time, time]:
    if not (found := TIMES.fullmatch(typed.strip())):
        raise AttendError(f"“{typed.strip()}” is not a start and an end.", "Write the times as 09:00-09:50.")
    start, end = _readings(*found.groups()[:3]), _readings(*found.groups()[3:])
    if len(start) > 1 and len(end) > 1:  # nothing says which half of the day it is
        if start[0].hour < _FIRST_SCHOOL_HOUR and found[1] != "12":
            raise AttendError(
                f"“{found[0]}” could be early morning or afternoon.", "Use the 24-hour clock, or add am or pm."
            )
        start = start[1:] if found[1] == "12" else start[:1]
    forward = [(first, last) for first in start for last in end if first < last]
    # The shortest lesson that fits: 1-2pm, 11-1pm and 12:30-1:20.
    first, last = min(forward, key=lambda pair: pair[1].hour - pair[0].hour, default=(start[0], end[0]))
    if len(end) > 1 and last.hour - first.hour >= 11:  # 9:50-9:00 is a slip, not a lesson until the evening
        last = end[0]
    return first, last


def _readings(hour: str, minute: str | None, half: str | None) -> list[time]:
    hours = [int(hour)]
    if 1 <= int(hour) <= 12 and (half or hour[0] != "0"):
        hours = [
            int(hour) % 12 + offset for letter, offset in (("a", 0), ("p", 12)) if (half or letter).lower() == letter
        ]
    try:
        return [time(each, int(minute or 0)) for each in hours]
    except ValueError:
        raise AttendError(f"{hour}:{minute or '00'} is not a time of day.", "Use 00:00 to 23:59.") from None
