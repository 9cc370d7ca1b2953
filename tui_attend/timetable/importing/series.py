"""Joining single meetings into weekly lessons, so that a year of them takes a few lines."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from tui_attend.dates import DateSpan
from tui_attend.timetable.entries import Lesson

MOST_GAPS, LONGEST_STEP = 10, 4
"""A line has at most this many exceptions, and this many weeks between meetings, so that it can be read."""
WEEK = timedelta(7)


def as_series(meetings: Mapping[Lesson, set[date]], today: date) -> list[Lesson]:
    """Return lessons that meet on just these days, without those that are over. Each key has one weekday."""
    ordered = sorted(meetings, key=lambda lesson: (lesson.class_name, min(lesson.days), lesson.times, lesson.room))
    return [
        line for lesson in ordered for line in _weekly(lesson, sorted(meetings[lesson])) if line.dates.last >= today
    ]


def _weekly(lesson: Lesson, days: list[date]) -> Iterator[Lesson]:
    steps = Counter((later - day) // WEEK for day, later in pairwise(days))
    every = max((step for step in sorted(steps) if step <= LONGEST_STEP), key=lambda step: steps[step], default=0)
    step, first = every * WEEK, days[0]
    gaps: list[DateSpan] = []
    for day, later in pairwise([*days, None]):
        assert day
        if later and later - day == step:
            continue
        if later and step and not (later - day) % step and len(gaps) < MOST_GAPS:
            gaps.append(DateSpan(day + step, later - step))
            continue
        yield replace(lesson, dates=DateSpan(first, day), every=every if first < day else 1, skipped=tuple(gaps))
        first, gaps = later or day, []
