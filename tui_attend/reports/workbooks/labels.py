"""Whether a title, a tab or a file name still fits the day and the class that a workbook was written for."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date

from tui_attend.text import folded

_MONTH_NAMES = "january february march april may june july august september october november december"
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = {name[:size]: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, None)}
_WEEKDAYS = {name[:size]: n for n, name in enumerate(_WEEKDAY_NAMES.split()) for size in (3, 4, 5, None)}
_MONTH = rf"(?<![a-z])({'|'.join(_MONTHS)})(?![a-z])"
_NUMBER = r"(?<!\d)(\d\d?)(?!\d)(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?<!\d)(20\d\d)(?:[-_./ ](?=\d\d?[-_./ ]\d)|(?=\d{4}))(\d\d?)[-_./ ]?(\d\d?)(?!\d)"
    r"|(?<!\d)(\d\d?)(?:/|[-_.](?=\d\d?[-_.]\d\d))(\d\d?)(?:[-_./]\d{2,4})?(?!\d)"
    rf"|{_NUMBER}[-_. ]*{_MONTH}|{_MONTH}[-_. ]*{_NUMBER}"
)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(text))


def fits_days(text: str, days: Collection[date]) -> list[bool]:
    """For each date in `text`, or else each weekday, whether it can mean one of `days`."""
    dates = [any(_means(found, day) for day in days) for found in _DATE.finditer(folded(text))]
    weekdays = {day.weekday() for day in days}
    return dates or [_WEEKDAYS[word] in weekdays for word in words(text) if word in _WEEKDAYS]


def names_another_day(text: str, days: Collection[date]) -> bool:
    """Whether `text` has dates but none of `days`. A second date is fine: sync tools add the day of the copy."""
    return bool(fits := fits_days(text, days)) and not any(fits)


def is_date(heading: str) -> bool:
    """Whether a column's heading is a day, perhaps with a time, and nothing else."""
    rest = words(_DATE.sub(" ", folded(heading)))
    return bool(fits_days(heading, ())) and all(word.isdigit() or word in _WEEKDAYS for word in rest)


def is_retitled(written: str, now: str, days: Collection[date]) -> bool:
    """Whether a title had a word replaced or another day added. Shortening, dropping or adding words is fine."""
    old, new = Counter(words(written)), Counter(words(now))
    lost = list(old - new)
    added = [word for word in new - old if not any(_abbreviates(word, full) for full in lost)]
    lost = [full for full in lost if not any(_abbreviates(word, full) for word in new)]
    return bool(added) and (bool(lost) or not all(fits_days(now.replace(written, " "), days)))


def classes_named(text: str, class_names: Collection[str]) -> Iterator[str]:
    """Find the class names in `text`. One that is a number is skipped, since dates and copies are numbered too."""
    spaced = f" {' '.join(words(text))} "
    for name in class_names:
        if any(map(str.isalpha, name)) and f" {' '.join(words(name))} " in spaced:
            yield name


def _abbreviates(word: str, full: str) -> bool:
    return len(word) >= 3 and full.isalpha() and full.startswith(word)


def _means(found: re.Match[str], day: date) -> bool:
    if found[1]:
        return (int(found[1]), int(found[2]), int(found[3])) == (day.year, day.month, day.day)
    if found[4]:  # either way round, since countries differ
        return sorted((int(found[4]), int(found[5]))) == sorted((day.day, day.month))
    return (int(found[6] or found[9]), _MONTHS[found[7] or found[8]]) == (day.day, day.month)
