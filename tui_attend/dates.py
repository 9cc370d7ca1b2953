"""Dates as people type them. What could be read in two ways is refused, never guessed."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from tui_attend.errors import AttendError

DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
TO = r"\s*(?:[-–—]+|\.\.+|\bto\b|\buntil\b|\btill\b|\bthrough\b|\bthru\b)\s*"

WEEKDAYS = {
    spelling: day
    for day, name in enumerate(map(str.lower, DAY_NAMES))
    for spelling in (*(name[:length] for length in range(2, len(name) + 1)), f"{name}s")
} | {"weds": 2, "m": 0, "t": 1, "w": 2, "r": 3, "f": 4}

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for length in range(3, len(name) + 1)}
_MONTH = rf"(?:{'|'.join(_MONTHS)})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?(?!\d)"
_YEAR = r"(?:[ ,-]+\d{4}\b)"
_LAST_YEAR = r"(?:\d{4}\b|\d\d$)"  # in "12 13 14 Feb", 14 is no year
_WEEKDAY = rf"(?:{'|'.join(word for word in WEEKDAYS if len(word) > 2)})\b[., ]+"
_SPELLINGS = (
    r"\d{4}(?:[-/.]\d\d?[-/.]| [-/] \d\d? [-/] |\.? \d\d?[., ] ?)\d\d?\b",
    r"\d\d?(?:/\d\d?/|\.\d\d?\.|-\d\d?-)(?:\d\d){1,2}\b",
    rf"\d\d?(?: ?/ ?\d\d? ?/ ?| - \d\d? - |\.? \d\d?[., ] ?){_LAST_YEAR}",
    rf"\d\d? ?[/.] ?{_MONTH} ?/? ?{_LAST_YEAR}",
    rf"{_MONTH}(?: ?[-/] ?)?\d\d? ?[-/.] ?\d{{4}}\b",
    rf"{_DAY}[ -]*(?:of )?{_MONTH}(?:{_YEAR}|-\d\d$)?",
    rf"{_MONTH} *{_DAY}{_YEAR}?",
    rf"{_DAY}{_YEAR}?",
)
_DATE = rf"(?:{_WEEKDAY})?(?:{'|'.join(_SPELLINGS)})"
# These patterns take long to compile, which is left to whoever uses them.
DATES = rf"(?i)(?:from )?({_DATE})(?:{TO}({_DATE}))?"
_FROM, _UNTIL = r"(?:from|since|start(?:s|ing)?|begin(?:s|ning)?)(?: on)? ", r"(?:until|till|to|end(?:s|ing)?)(?: on)? "
_ONWARDS = r"(?: (?:onwards?|on$)| ?(?:[-–—]|\.\.+)$)"
SPAN = rf"(?i)(?:(?P<from>{_FROM})|(?P<until>{_UNTIL}))?(?P<dates>{_DATE}(?P<last>,?{TO}{_DATE})?)(?P<on>{_ONWARDS})?"
_CLEAR_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?(?:\.\d\d?\.|-\d\d?-)\d{4}|\d\d?/\d\d?/(?:\d\d){1,2}"
    rf"|(?:{_DAY}[ -]*(?:of )?{_MONTH}|{_MONTH} *{_DAY})(?:[ ,-]+20\d\d)?)(?![\d:])"
)
SPAN_IN_TEXT = (
    rf"(?i)(?<![\w:./-])(?:(?:{_FROM}|{_UNTIL})(?:{_WEEKDAY})?)?(?:{_DAY}{TO}(?={_DAY} *{_MONTH}))?{_CLEAR_DATE}"
    rf"(?:,?{TO}(?:{_WEEKDAY})?(?:{_CLEAR_DATE}|{_DAY}{_YEAR}))?(?: onwards?)?"
)
"""Finds dates among other words, in only those spellings that cannot be taken for times such as 9-10."""
ANOTHER_DATE = rf"(?i){_DAY}[ -]*{_MONTH}|\b{_MONTH} *{_DAY}|\d[-/.]\d\d?[-/.]\d|^\d\d?$|^{TO}"
_LAST_YEAR_TAKEN = 9000
"""Leaves room to count on from any date."""
_HOW_TO_DATE = "Write dates as 2027-01-04 or 4 Jan 2027."


@dataclass(frozen=True, order=True)
class DateSpan:
    """The days from the first to the last. An end that is open is `date.min` or `date.max`."""

    first: date = date.min
    last: date = date.max

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise AttendError(f"{self.last} is before {self.first}.", "Give the first day, then the last.")

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        if self.last == date.max:
            return "" if self.first == date.min else f"from {self.first}"
        if self.first == date.min:
            return f"until {self.last}"
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


ALWAYS = DateSpan()


def parse_span(typed: str) -> DateSpan:
    """Read one day, a first and a last, or a span with an open end such as “from 4 Jan 2027”."""
    found = re.fullmatch(SPAN, " ".join(typed.split()))
    first, last = parse_dates(found["dates"].replace(", until", " until") if found else typed)
    if last.year > _LAST_YEAR_TAKEN:
        raise AttendError(f"{last} is too far ahead.", f"For no end, write “from {first}”.")
    if found and not found["last"] and (found["from"] or found["on"]):
        return DateSpan(first=first)
    return DateSpan(last=last) if found and found["until"] and not found["last"] else DateSpan(first, last)


def parse_date(typed: str, by: date = date.max) -> date:
    first, last = parse_dates(typed, by)
    if first != last:
        raise AttendError(f"“{typed}” is more than one day.", _HOW_TO_DATE)
    return first


def parse_dates(typed: str, by: date = date.max) -> tuple[date, date]:
    """One day, or the first and the last. They may share a month and a year, as in 15-19 Feb 2027.

    Of two readings, one that is over `by` that day wins.
    """
    typed = " ".join(typed.split())
    if not (found := re.fullmatch(DATES, typed)):
        raise AttendError(f"“{typed}” is not a date, or two with “to” between them.", _HOW_TO_DATE)
    ends = [found[1], found[2] or found[1]]
    if re.search(r"\d\. ?(?:1[3-9]|[23]\d)\. ?\d", typed):  # dots put the day first, unless that cannot be
        ends = [re.sub(r"(?<=\d)\.", "/", end) for end in ends]
    readings = set()
    for month_first in (False, True):
        with suppress(ValueError):
            readings.add(_range(ends, month_first))
    readings = {reading for reading in readings if reading[0] <= reading[1]} or readings
    readings = {reading for reading in readings if reading[1] <= by} or readings
    if len(readings) != 1:
        problem = "could have the day or the month first" if readings else "is not in the calendar"
        raise AttendError(f"“{typed}” {problem}.", _HOW_TO_DATE)
    return readings.pop()


def _range(ends: list[str], month_first: bool) -> tuple[date, date]:
    (year, month, day), (last_year, last_month, last_day) = (_parts(end.lower(), month_first) for end in ends)
    if not ((year or last_year) and (month or last_month)):
        raise AttendError(f"“{ends[-1]}” lacks its {'year' if month or last_month else 'month'}.", _HOW_TO_DATE)
    month, last_month = month or last_month, last_month or month
    crosses_new_year = last_month < month
    year, last_year = year or last_year - crosses_new_year, last_year or year + crosses_new_year
    dates = date(year, month, day), date(last_year, last_month, last_day)
    for text, meant in zip(ends, dates, strict=True):
        if re.match(_WEEKDAY, text, re.I) and WEEKDAYS[text[:3].lower()] != meant.weekday():
            raise ValueError
    return dates


def _parts(text: str, month_first: bool) -> tuple[int, int, int]:
    """The year, month and day, with 0 for what is left out."""
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    month = next((_MONTHS[word] for word in re.findall("[a-z]+", text) if word in _MONTHS), 0)
    if len(numbers) < 3:
        day, year = numbers[0], numbers[1] if numbers[1:] else 0
    elif numbers[0] > 999:
        year, month, day = numbers
    else:
        day, month, year = numbers
        if month_first and not re.search(r"\d\. ?\d", text):
            day, month = month, day
    if len(numbers) == 3 and not (month and year):
        raise ValueError
    return year + 2000 if 0 < year < 100 else year, month, day
