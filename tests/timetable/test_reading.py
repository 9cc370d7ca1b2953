from datetime import date, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_attend.dates import DAY_NAMES, DateSpan
from tui_attend.errors import AttendError
from tui_attend.timetable.entries import Lesson, Period
from tui_attend.timetable.file import read_timetable
from tui_attend.timetable.lines import parse_line


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Bio 7: mondays & WEDS 9.00 – 9.50", "Bio 7: Mon, Wed 09:00-09:50"),
        ("Bio 7:9am to 10am on Tues and Thurs.", "Bio 7: Tue, Thu 09:00-10:00"),
        ("Bio\tMWF\t0900-0950\tlate 5 min", "Bio: Mon, Wed, Fri 09:00-09:50, late after 5"),
        ("Bio | TTh | 9h-10h30 (late after 0)", "Bio: Tue, Thu 09:00-10:30, late after 0"),
        ("Bio: Mon - Wed 1-2 p.m.  # room 4", "Bio: Mon, Tue, Wed 13:00-14:00"),
        ("Bio: Sat to Mon 11:30-1pm", "Bio: Mon, Sat, Sun 11:30-13:00"),
        ("Bio: weekdays 12:30-1:20", "Bio: Mon-Fri 12:30-13:20"),
        ("Bio: Fri: 09:00:00-09:50:00", "Bio: Fri 09:00-09:50"),
        ("Bio: Fri 2:00-14:50", "Bio: Fri 14:00-14:50"),
        ("Bio: Fri 06:00-06:45", "Bio: Fri 06:00-06:45"),
        ("Bio: Fri 1-2pm, late after 1.05", "Bio: Fri 13:00-14:00, late after 5"),
        ("Bio: Fri 2000-2050", "Bio: Fri 20:00-20:50"),
        ('"#1 set": Fri 11-12', '"#1 set": Fri 11:00-12:00'),
        ("Break: Fri 11-12", "Break: Fri 11:00-12:00"),
        ("TERM: Monday 4th January 2027 until March 26, 2027", "Term: 2027-01-04 to 2027-03-26"),
        ("Term 2: 04/01/2027 - 26/03/2027", "Term: 2027-01-04 to 2027-03-26"),
        ("term: 1/4/27-3/26/27 spring", "Term: 2027-01-04 to 2027-03-26 (spring)"),
        ("term: 4.1.2027..1.4.2027", "Term: 2027-01-04 to 2027-04-01"),
        ("Holidays: 21 Dec - 1 Jan 2027 - Christmas", "Holiday: 2026-12-21 to 2027-01-01 (Christmas)"),
        ("Half term: 15-19 Feb 2027", "Holiday: 2027-02-15 to 2027-02-19"),
        ("holiday: Feb 15-19, 2027", "Holiday: 2027-02-15 to 2027-02-19"),
        ("holiday: Mon 3/5/2027, May Day", "Holiday: 2027-05-03 (May Day)"),
        ("holiday: 3-May-27", "Holiday: 2027-05-03"),
    ],
)
def test_a_line_as_people_type_it(typed, meant):
    assert str(parse_line(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Bio Mon 9:00-9:50", "not a lesson"),
        ("Bio: 9:00-9:50", "No day"),
        ("Bio: Mon 9:00", "no start and end"),
        ("Bio: Mon 1:00-1:50", "morning or afternoon"),
        ("Bio: Mon 9:50-9:00", "does not end after"),
        ("Bio: Mon 9:00-9:00", "does not end after"),
        ("Bio: Mon 9:00-9:60", "not a time"),
        ("Bio: Mon 9-10, Wed 11-12", "more than one time"),
        ("Bio: Mondy 9-10", "not a day"),
        ("Bio: M T W T F 9-10", "Tuesday or Thursday"),
        ("Bio: Mon 9-10 late 8:05", "not soon after"),
        ("Easter: 29 Mar 2027", "has dates"),
        ("Holiday: 3/5/2027", "day or the month first"),
        ("Holiday: 3 May", "lacks its year"),
        ("Holiday: 30 Feb 2027", "not in the calendar"),
        ("Holiday: Tue 3 May 2027", "not in the calendar"),
        ("Holiday: 3 May 2027, 31 May 2027", "not one span"),
        ("Holiday: 3 May 2027 to Friday", "not one span"),
        ("Holiday: 12 13 14 Feb 2027", "not one span"),
        ("Term: 15.01.2027 to 03.26.2027", "not in the calendar"),
        ("Term: 26 Mar 2027 to 4 Jan 2027", "is before"),
        ("Term: 26 Mar to 4 Mar 2027", "is before"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(typed, cause):
    with pytest.raises(AttendError, match=cause):
        parse_line(typed)


minutes = st.builds(time, st.integers(0, 23), st.integers(0, 59))
spans = st.lists(minutes, min_size=2, max_size=2, unique=True).map(sorted)
weekdays = st.frozensets(st.integers(0, 6), min_size=1)
SURE_SPELLINGS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%-d. %-m. %Y",
    "%-d %b %Y",
    "%A, %B %-d, %Y",
    "%d/%b/%Y",
    "%b-%d-%Y",
]
UNSURE_SPELLINGS = ["%d/%m/%Y", "%-m/%-d/%y", "%d %m %Y", "%m / %d / %Y"]
dashes = st.sampled_from([" - ", " to ", "–", " until "])


@given(
    weekdays,
    spans,
    st.sampled_from(["%H:%M", "%H.%M", "%H%M", "%Hh%M", "%I:%M %p", "%-I.%M%p"]),
    st.sampled_from([2, 3, 9]),
    st.sampled_from([", ", "/", " ", " and "]),
    dashes,
    st.sampled_from([str.lower, str.upper, str]),
    st.none() | st.integers(0, 60),
)
def test_any_spelling_of_a_lesson_reads_as_that_lesson(days, span, clock, letters, between, dash, case, late):
    when = f"{between.join(DAY_NAMES[day][:letters] for day in days)} {dash.join(t.strftime(clock) for t in span)}"
    lesson = Lesson("Año 7.2", days, *span, late)
    assert parse_line(f"Año 7.2: {case(when + ('' if late is None else f', late after {late} min'))}") == lesson
    assert parse_line(str(lesson)) == lesson


@given(
    st.dates(date(2020, 1, 1), date(2060, 1, 1)),
    st.integers(1, 300),
    st.sampled_from(SURE_SPELLINGS + UNSURE_SPELLINGS),
    dashes,
)
def test_a_span_of_dates_is_read_rightly_or_refused_as_ambiguous(first, days, spelling, dash):
    last = first + timedelta(days)
    timetable = read_timetable(f"term: {first.strftime(spelling)}{dash}{last.strftime(spelling)}, first half")
    if timetable.problems:
        assert spelling in UNSURE_SPELLINGS
        assert max(first.day, last.day) <= 12
    else:
        assert timetable.periods == (Period("term", DateSpan(first, last), "first half"),)


def test_one_end_of_a_span_settles_whether_the_month_comes_first():
    assert parse_line("Term: 01.15.2027 to 03.05.2027") == Period("term", DateSpan(date(2027, 1, 15), date(2027, 3, 5)))


SCRAPS = "0|1|9|12|00|99|2027|0000|:|.|-|/|to|pm|Mon|t|May|late|#|(|)|²|٣|İ| |, "


@settings(max_examples=400)
@given(
    st.sampled_from(["Term:", "Bio:", ""]),
    st.lists(st.sampled_from(SCRAPS.split("|"))),
)
def test_no_line_breaks_the_reader_or_the_lines_around_it(key, words):
    timetable = read_timetable(f"Art: Sun 22:58-22:59\n{key} {''.join(words)}\nHoliday: 1999-01-01")
    assert (timetable.lessons[0].class_name, timetable.periods[-1].dates.first.year) == ("Art", 1999)


@given(st.lists(st.builds(lambda days, span: Lesson("Bio", days, *span), weekdays, spans), max_size=8))
def test_the_camera_never_has_two_classes_and_is_open_at_every_bell(lessons):
    timetable = read_timetable("\n".join(map(str, lessons)))
    assert len(timetable.lessons) + len(timetable.problems) == len(lessons)
    slots = timetable.slots(date(2026, 6, 1), date(2026, 6, 7))
    assert len(slots) == sum(len(lesson.days) for lesson in timetable.lessons)
    moments = [moment for slot in slots for moment in (slot.opens, slot.starts, slot.closes)]
    assert moments == sorted(moments)
    assert all(slot.closes >= min(slot.starts + slot.late_after, slot.ends) for slot in slots)
