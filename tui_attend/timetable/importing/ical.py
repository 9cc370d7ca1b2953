"""Reading an iCalendar file: each meeting is worked out in this PC's time, and the weekly ones share a line."""

import re
import time as clock
import warnings
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from math import prod
from typing import Any

import icalendar
import recurring_ical_events

from tui_attend.dates import DateSpan
from tui_attend.errors import AttendError
from tui_attend.people.names import tidy
from tui_attend.progress import Progress
from tui_attend.text import some_of
from tui_attend.timetable.entries import Lesson, Period
from tui_attend.timetable.importing.listing import CANCELLED, ClassFinder, LessonListing
from tui_attend.timetable.importing.series import LONGEST_STEP, WEEK, as_series

MOST_EVENTS, MOST_MEETINGS = 40_000, 600_000
SECONDS_AT_FIRST, SECONDS_A_SERIES, SECONDS_A_MEETING = 5, 0.01, 0.001
"""The processor time allowed, twenty times what is usual. A rule that never falls on a day is searched for ever."""
MOST_A_DAY = 16
_DAY = timedelta(1)
_DAYS_IN = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 28, "YEARLY": 365}
_TIMING = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_NO_SCHOOL = re.compile(
    r"(?!.*\b(?:before|after|last day|first day|back|end of|start of|not)\b)"
    r"(?:.*\b(?:holidays?|half[- ]?term|break|vacation|recess|closed|inset(?: day)?|no (?:school|classes|lessons))"
    r"(?: \d{4})?(?: ?\(.*\))?|(?:holiday|no school|school closed) ?[-–:].*)",
    re.I,
)
_EXPORT_AGAIN = "Export the lessons again, for one school year."


def read_calendar(text: str, classes: ClassFinder, today: date, progress: Progress) -> LessonListing:
    """Return the lessons and holidays that are not over. Those with no end are followed for 12 to 18 months."""
    # Bounds that seldom move, so that next week's import of the same file writes the same lines.
    horizon = date(today.year + 1, 6, 30) if today.month <= 6 else date(today.year + 1, 12, 31)
    window = DateSpan(date(today.year - 1, 1, 1), horizon)
    meetings = _Meetings(classes, today)
    wanted = [series for series in _series(text) if meetings.wants(series)]
    if sum(_most_meetings(event, horizon) for series in wanted for event in series.subcomponents) > MOST_MEETINGS:
        raise AttendError(f"Its events repeat over {MOST_MEETINGS:,} times.", _EXPORT_AGAIN)
    deadline = clock.thread_time() + SECONDS_AT_FIRST
    for done, series in enumerate(wanted, 1):
        if clock.thread_time() > deadline:
            raise AttendError("Its repeating events take too long to work out.", _EXPORT_AGAIN)
        deadline += SECONDS_A_SERIES
        for event, starts, ends in _occurrences(series, window):
            meetings.add(event, starts, ends)
            deadline += SECONDS_A_MEETING
        progress(done, len(wanted))
    listing = meetings.listing()
    if any(horizon - entry.dates.last < LONGEST_STEP * WEEK for entry in listing.entries):
        listing.notes.append(f"Lessons are written as far as {horizon}. Import again before then.")
    return listing


def _series(text: str) -> Iterator[Any]:
    """Yield a calendar for each event, with the events that change single meetings of it."""
    unfolded = re.sub(r"\r\n?", "\n", text).replace("\n ", "").replace("\n\t", "")
    text = "\n".join(line.rstrip() for line in unfolded.split("\n"))
    if len(re.findall(r"^BEGIN:", text, re.I | re.M)) > MOST_EVENTS:
        raise AttendError(f"It has over {MOST_EVENTS:,} events.", _EXPORT_AGAIN)
    try:
        with warnings.catch_warnings(action="ignore"):
            calendars = icalendar.Calendar.from_ical(text.strip() + "\n", multiple=True)
    except Exception as error:  # the parser's are of many kinds
        raise AttendError(f"It is a damaged calendar ({str(error)[:120]}).", _EXPORT_AGAIN) from None
    if not calendars:
        raise AttendError("The calendar is cut short.", _EXPORT_AGAIN)
    for calendar in calendars:
        for zone in calendar.walk("VTIMEZONE"):
            if any(rule.get("FREQ") != ["YEARLY"] or _a_day(rule) > 1 for part in zone.walk() for rule in _rules(part)):
                raise AttendError("Its time zone changes more than yearly.", _EXPORT_AGAIN)
        by_uid = defaultdict(list)
        for event in calendar.walk("VEVENT"):
            by_uid[str(event.get("UID", id(event)))].append(event)
        for events in by_uid.values():
            # Some exporters give different events one UID. Only a revision or an exception joins them.
            joined = any("RECURRENCE-ID" in e for e in events) or len({str(e.get("SEQUENCE", 0)) for e in events}) > 1
            for group in [events] if joined else [[event] for event in events]:
                series = icalendar.Calendar()
                series.subcomponents = group
                if "X-WR-TIMEZONE" in calendar:
                    series["X-WR-TIMEZONE"] = calendar["X-WR-TIMEZONE"]
                yield series


def _title(event: Any) -> str:
    return tidy(str(event.get("SUMMARY", "")))


def _start(event: Any) -> date:
    broken = [name for name, _ in event.errors if name in _TIMING]
    start = event.get("DTSTART")
    moment = None if broken or start is None else getattr(start, "dt", None)
    if not isinstance(moment, date):
        name = broken[0] if broken else "DTSTART"
        raise AttendError(f"The event “{_title(event)[:80]}” has no readable {name}.", _EXPORT_AGAIN)
    if isinstance(moment, datetime) and not moment.tzinfo and "TZID" in start.params:
        raise AttendError(f"The time zone “{start.params['TZID'][:60]}” is unknown.", "Export it with its time zones.")
    return moment


def _rules(event: Any) -> list[Any]:
    rules = event.get("RRULE", [])
    return rules if isinstance(rules, list) else [rules]


def _a_day(rule: Any) -> int:
    return prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))


def _most_meetings(event: Any, horizon: date) -> int:
    """Estimate how many meetings must be worked out, and refuse a rule that no lesson has."""
    first, total = _start(event).toordinal(), 1
    for rule in _rules(event):
        days, interval = _DAYS_IN.get(str(rule.get("FREQ", [""])[0]), 0), int(rule.get("INTERVAL", [1])[0])
        by_date = days <= 7 and any(part in rule for part in ("BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"))
        if not days or interval < 1 or by_date or _a_day(rule) > MOST_A_DAY:
            raise AttendError(
                f"“{_title(event)[:80]}” repeats as no lesson does ({rule.to_ical().decode()[:80]}).",
                "Make it repeat daily, weekly or monthly.",
            )
        span = min(horizon.toordinal(), rule.get("UNTIL", [horizon])[0].toordinal()) - first
        listed = prod(len(rule.get(part, [0])) for part in ("BYDAY", "BYMONTHDAY", "BYYEARDAY"))
        count = max(span, 0) * min(listed, days) // (days * interval) * _a_day(rule)
        total += min([count, *(limit for limit in rule.get("COUNT", ()) if limit > 0)])
    return total


def _occurrences(series: Any, window: DateSpan) -> Iterator[tuple[Any, Any, Any]]:
    """Yield each meeting's event, start and end. An exception inherits the title and the room that it leaves out."""
    events = series.subcomponents
    master = next((event for event in events if "RECURRENCE-ID" not in event), events[0])
    for event in events:
        event.update({name: master[name] for name in ("SUMMARY", "LOCATION") if name in master and name not in event})
    if str(master.get("STATUS", "")).upper() == "CANCELLED" and "RECURRENCE-ID" not in master:
        return
    try:
        found = recurring_ical_events.of(series).occurrences_between(window.first, window.last + _DAY)
    except Exception as error:  # the library's and dateutil's are of many kinds
        raise AttendError(f"“{_title(master)[:80]}” cannot be read ({str(error)[:120]}).", _EXPORT_AGAIN) from None
    for occurrence in found:
        # An exception is a component of its own. Building one for each ordinary meeting would take most of the time.
        yield master if len(events) == 1 else occurrence.as_component(False), occurrence.start, occurrence.end


class _Meetings:
    """Collects the days on which each lesson meets."""

    def __init__(self, classes: ClassFinder, today: date) -> None:
        self._classes, self._today = classes, today
        self._days: dict[Lesson, set[date]] = defaultdict(set)
        self._holidays: set[Period] = set()
        self._titles: set[str] = set()
        self._left_out: set[str] = set()
        self._zones: set[str] = set()

    def wants(self, series: Any) -> bool:
        """Whether a series may hold a lesson or a holiday. If not, note its title, unless it is one event long over."""
        titles = {_title(event) for event in series.subcomponents}
        if any(self._classes.find(title) or _NO_SCHOOL.fullmatch(title) for title in titles):
            return True
        for event in series.subcomponents:
            if "RRULE" in event or event.errors or "DTSTART" not in event or self._to_come(event["DTSTART"].dt):
                self._titles.add(_title(event))
        return False

    def add(self, event: Any, starts: date, ends: date) -> None:
        title = _title(event)
        if str(event.get("STATUS", "")).upper() == "CANCELLED" or CANCELLED.search(title):
            return
        if not (isinstance(starts, datetime) and isinstance(ends, datetime)):
            self._add_days(title, starts, ends)
        elif starts.time() == ends.time() == time():  # as Outlook writes whole days
            self._add_days(title, starts.date(), ends.date())
        else:
            self._add_meeting(title, starts, ends, tidy(str(event.get("LOCATION", ""))))

    def _add_days(self, title: str, first: date, after_last: date) -> None:
        if self._to_come(last := max(first, after_last - _DAY)):
            if self._classes.find(title):
                self._left_out.add(f"“{title[:80]}” lasts all day, and a lesson needs its times.")
            elif _NO_SCHOOL.fullmatch(title):
                self._holidays.add(Period("holiday", DateSpan(first, last), title))

    def _add_meeting(self, title: str, written: datetime, written_end: datetime, room: str) -> None:
        starts, ends = (moment.astimezone().replace(tzinfo=None, second=0) for moment in (written, written_end))
        if self._to_come(starts):
            self._titles.add(title)
        if not (name := self._classes.find(title)):
            return
        if written.hour != starts.hour and str(written.tzinfo) != "UTC":
            self._zones.add(str(getattr(written.tzinfo, "key", written.tzname())))
        if starts.date() == ends.date() and starts < ends:
            lesson = Lesson(name, frozenset([starts.weekday()]), starts.time(), ends.time(), room=room)
            self._days[lesson].add(starts.date())
        elif self._to_come(starts):
            self._left_out.add(f"“{title[:80]}” has no end on the day that it starts.")

    def listing(self) -> LessonListing:
        holidays = sorted(self._holidays, key=lambda holiday: (holiday.dates, holiday.name))
        listing = LessonListing([*as_series(self._days, self._today), *holidays], left_out=sorted(self._left_out))
        if self._zones:
            listing.notes.append(
                f"Times are changed from {some_of(sorted(self._zones))} to this PC's time zone, {clock.tzname[0]}."
            )
        self._classes.report(self._titles, listing)
        return listing

    def _to_come(self, moment: date) -> bool:
        return moment.toordinal() >= self._today.toordinal()
