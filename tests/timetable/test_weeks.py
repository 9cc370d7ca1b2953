"""Weeks, dates, half days, and cancelling or moving one lesson."""

from datetime import date, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.school import School, at
from tests.support import STUDENTS, invoke
from tui_attend.dates import DateSpan
from tui_attend.errors import AttendError
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.roll import State
from tui_attend.rooms import add_room
from tui_attend.service.missed_lessons import record_missed
from tui_attend.text import format_time
from tui_attend.timetable.entries import Lesson
from tui_attend.timetable.file import load_timetable, read_timetable
from tui_attend.timetable.lines import parse_line

JANUARY, MARCH = date(2027, 1, 1), date(2027, 3, 31)


def held(timetable, last=MARCH):
    assert not timetable.problems
    return [
        f"{slot.class_name} {slot.day:%m-%d} {format_time(slot.starts)}-{format_time(slot.ends)} {slot.room}".strip()
        for slot in timetable.slots(JANUARY, last)
    ]


def days(*lines):
    return " ".join(each.split()[1] for each in held(read_timetable("\n".join(lines))))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Bio: Mon 9-10 (Week a)", "Bio: Mon 09:00-10:00, week A"),
        ("Bio: B weeks, Mon 9-10 in Lab 2", "Bio: Mon 09:00-10:00 in Lab 2, week B"),
        ("Bio: Mon 9-10 in Lab 2 in week B", "Bio: Mon 09:00-10:00 in Lab 2, week B"),
        ("Bio: Mon 9-10 in odd weeks", "Bio: Mon 09:00-10:00, odd weeks"),
        ("Bio: Mon 9-10 wks 1-3, 4 and 8 to 9", "Bio: Mon 09:00-10:00, weeks 1-4,8-9"),
        ("Bio: weeks 1-6, Mon 9:00-10:00", "Bio: Mon 09:00-10:00, weeks 1-6"),
        ("Bio: Mon 9-10 from Mon 4 Jan to Fri 26 Mar 2027", "Bio: Mon 09:00-10:00, 2027-01-04 to 2027-03-26"),
        ("Bio: Mon 9-10 in Lab 2 until 26/03/2027", "Bio: Mon 09:00-10:00 in Lab 2, until 2027-03-26"),
        ("Bio: Mon 9-10 fortnightly from 4.1.2027", "Bio: Mon 09:00-10:00, every 2 weeks, from 2027-01-04"),
        (
            "Bio: Mon 9-10 except 1 Feb 2027 and 15-26 Feb 2027",
            "Bio: Mon 09:00-10:00, except 2027-02-01, 2027-02-15 to 2027-02-26",
        ),
        ("Bio: 12 Jan 2027 9-10", "Bio: Tue 2027-01-12 09:00-10:00"),
        ("Bio: 9-10 on Tuesday 12th January, 2027", "Bio: Tue 2027-01-12 09:00-10:00"),
        ("Bio: 2027-01-12 0900-1000 in 2010", "Bio: Tue 2027-01-12 09:00-10:00 in 2010"),
        ("Bio: canceled Mon 11 Jan 2027 at 2pm, trip", "Bio: cancelled 2027-01-11 14:00 (trip)"),
        ("Bio: no lessons 11-15 Jan 2027", "Bio: cancelled 2027-01-11 to 2027-01-15"),
        (
            "Bio: moved 11 Jan 2027 9:00 to 12 Jan 2027 2-3pm in Hall",
            "Bio: moved 2027-01-11 09:00 to Tue 2027-01-12 14:00-15:00 in Hall",
        ),
        ("week b: 4-8 Jan 2027", "Week B: 2027-01-04"),
        ("Week 14: from 4 Jan 2027", "Week 14: 2027-01-04"),
        ("Term: from 4 Jan 2027", "Term: from 2027-01-04"),
        ("Term: starts Monday 4 Jan 2027 (spring)", "Term: from 2027-01-04 (spring)"),
        ("Term: 4 Jan 2027 onwards", "Term: from 2027-01-04"),
        ("Term: until 26 Mar 2027", "Term: until 2027-03-26"),
        ("Term: from 4 Jan 2027 to 26 Mar 2027", "Term: 2027-01-04 to 2027-03-26"),
        ("Holiday: 26 Mar 2027 from 12:30, training", "Holiday: 2027-03-26 from 12:30 (training)"),
        ("Holiday: 26 Mar 2027 (afternoon only)", "Holiday: 2027-03-26 from 12:00"),
        ("Holiday: 26 Mar 2027 PM", "Holiday: 2027-03-26 from 12:00"),
        ("Holiday: 26 Mar 2027, morning", "Holiday: 2027-03-26 until 12:00"),
        ("Holiday: 26 Mar 2027 until 10:30 (snow)", "Holiday: 2027-03-26 until 10:30 (snow)"),
        ("Holiday: 26 Mar 2027 1-3pm", "Holiday: 2027-03-26 13:00-15:00"),
        ("Holiday: 26 Mar 2027 (half day, closes at 1)", "Holiday: 2027-03-26 from 13:00 (half day)"),
        ("Half day: 26 Mar 2027 after noon", "Holiday: 2027-03-26 from 12:00 (half day)"),
        ("Holiday: 26 Mar 2027 (coffee morning)", "Holiday: 2027-03-26 (coffee morning)"),
    ],
)
def test_a_line_as_people_type_it(typed, meant):
    assert str(parse_line(typed)) == meant
    assert parse_line(meant) == parse_line(typed)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Term: 4 Jan 2027", "term of one day"),
        ("Bio: Mon 9-10, week 1", "one week or every other"),
        ("Bio: Mon 9-10, week A", "which week is week A"),
        ("Bio: Mon 9-10, weeks 1-6", "which week is week 1"),
        ("Bio: Mon 9-10 every other week", "which weeks"),
        ("Bio: Mon 12 Jan 2027 9-10", "has no Mon"),
        ("Bio: 12 Jan 9-10", "lacks its year"),
        ("Bio: 12 Jan 2027, 14 Jan 2027 9-10", "more than one date"),
        ("Bio: Mon 9-10 except half term", "not a list of dates"),
        ("Bio: cancelled Tue 11 Jan 2027", "is a Monday"),
        ("Bio: cancelled 11 Jan 2027, 18 Jan 2027", "more than one date"),
        ("Bio: moved 11 Jan 2027 to Tue 9-10", "to when"),
    ],
)
def test_what_is_unclear_is_refused(typed, cause):
    (problem,) = read_timetable(typed).problems
    assert cause in problem.cause


@pytest.mark.parametrize("line", ["Holiday: 4 Jan 2027 (half day)", "Half day: 4 Jan 2027 until 12:30"])
def test_a_half_day_with_no_clear_hours_is_a_problem_and_makes_nobody_absent(line):
    timetable = read_timetable(f"Bio: Mon 9-10\nBio: Mon 2-3pm\n{line}")
    assert len(timetable.problems) == 1
    if line.startswith("Holiday"):
        assert not timetable.slots(JANUARY, date(2027, 1, 4))


def test_a_half_day_stops_or_shortens_only_its_own_lessons():
    text = "A: Mon 9-10\nB: Mon 12-1pm\nC: Mon 2-3pm\nHoliday: 4 Jan 2027 from 12:30\nHoliday: 11 Jan 2027 until 10:30"
    assert held(read_timetable(text), date(2027, 1, 11)) == [
        "A 01-04 09:00-10:00",
        "B 01-04 12:00-12:30",
        "B 01-11 12:00-13:00",
        "C 01-11 14:00-15:00",
    ]


def test_weeks_a_and_b_skip_a_week_off_but_not_a_day_off():
    year = "Term: 4 Jan to 12 Mar 2027", "Holiday: 15-19 Feb 2027", "Holiday: 19 Jan 2027", "Week B: 13 Jan 2027"
    assert days("Bio: Mon 9-10, week A", *year) == "01-04 01-18 02-01 02-22 03-08"
    assert days("Bio: Mon 9-10, week B", *year) == "01-11 01-25 02-08 03-01"
    assert days("Bio: Mon 9-10, week B", *year, "Week B: 22 Feb 2027") == "01-11 01-25 02-08 02-22 03-08"


def test_numbered_weeks_count_holidays_too():
    assert days("Bio: Mon 9-10, weeks 2-4, 7", "Week 1: 4 Jan 2027", "Holiday: 18-22 Jan 2027") == "01-11 01-25 02-15"


def test_dates_bound_a_lesson_and_a_term():
    assert days("Bio: Mon 9-10, every 3 weeks, 5 Jan to 15 Mar 2027, except 1 Feb 2027") == "01-11 02-22 03-15"
    assert days("Bio: Mon 9-10", "Term: from 20 Mar 2027") == "03-22 03-29"


def test_a_one_off_may_be_out_of_term_but_not_in_a_holiday():
    assert (
        days("Bio: 2 Jan 2027 9-10", "Bio: 5 Jan 2027 9-10", "Term: from 4 Jan 2027", "Holiday: 5 Jan 2027") == "01-02"
    )


some_days = st.dates(JANUARY, MARCH)
some_spans = st.lists(some_days, min_size=2, max_size=2).map(lambda ends: DateSpan(min(ends), max(ends) + timedelta(7)))
lessons = st.builds(
    Lesson,
    st.sampled_from(["Art", "Bio"]),
    st.frozensets(st.integers(0, 1), min_size=1),
    st.sampled_from([time(9), time(9, 30)]),
    st.just(time(10)),
    room=st.sampled_from(["", "Lab 2", "Week hall, east"]),
    week=st.sampled_from(["", "A", "B"]),
    week_numbers=st.frozensets(st.integers(1, 12), max_size=6),
    dates=some_spans,
    every=st.integers(1, 3),
    skipped=st.lists(some_spans, max_size=2).map(tuple),
)


@settings(max_examples=60)
@given(lessons, lessons)
def test_two_lessons_are_refused_just_when_they_would_meet(one, two):
    def slots(*lessons):
        timetable = read_timetable("\n".join(map(str, ["Week A: 4 Jan 2027", "Week 1: 4 Jan 2027", *lessons])))
        assert timetable.lessons[0] == lessons[0]
        return {slot.day for slot in timetable.slots(JANUARY, MARCH + timedelta(7))}, timetable.problems

    shared = one.room == two.room or one.class_name == two.class_name
    assert bool(slots(one, two)[1]) == (shared and bool(slots(one)[0] & slots(two)[0]))


@pytest.fixture
def school(workspace):
    for name in ("Art", "Bio"):
        save_roster(workspace, name, STUDENTS)
    for name in ("Lab", "Room 12"):
        add_room(workspace, name)
    workspace.timetable_file.write_text("Art: Mon 9-10 in lab\nBio: Mon 11-12 in Lab\nTerm: 4-11 Jan 2027\n")
    return workspace


def test_a_cancelled_lesson_frees_its_room_and_leaves_the_others(school):
    with pytest.raises(AttendError, match="overlaps"):
        invoke(school, "timetable", "move", "bio", "4 Jan 2027", "--to", "9:00")
    invoke(school, "timetable", "cancel", "art", "4 Jan 2027", "--reason", "trip")
    invoke(school, "timetable", "move", "bio", "4 Jan 2027", "--to", "9:00")
    assert held(load_timetable(school)) == [
        "Bio 01-04 09:00-10:00 Lab",
        "Art 01-11 09:00-10:00 Lab",
        "Bio 01-11 11:00-12:00 Lab",
    ]


def test_a_moved_lesson_can_be_moved_again_and_cancelled(school):
    def art():
        return [each for each in held(load_timetable(school)) if each.startswith("Art")][:-1]

    invoke(school, "timetable", "move", "art", "4 Jan 2027", "--to", "room 12")
    assert art() == ["Art 01-04 09:00-10:00 Room 12"]
    invoke(school, "timetable", "move", "art", "4 Jan 2027 9:00", "--to", "Tue 5 Jan 2027 2pm")
    assert art() == ["Art 01-05 14:00-15:00 Room 12"]
    invoke(school, "timetable", "cancel", "art", "5 Jan 2027")
    assert art() == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["cancel", "art", "5 Jan 2027"], "no lesson on 2027-01-05"),
        (["cancel", "art", "4 Jan 2027 11:00"], "no lesson at 11:00"),
        (["move", "art", "5 Jan 2027", "--to", "14:00"], "no such lesson"),
        (["move", "art", "4 Jan 2027", "--to", "in Gym"], "no room called Gym"),
        (["move", "art", "4 Jan 2027", "--to", "Friday"], "Give the new date"),
        (["holiday", "4 Jan 2027, half day"], "which hours"),
    ],
)
def test_a_refusal_changes_nothing(school, words, cause):
    before = school.timetable_file.read_bytes()
    with pytest.raises(AttendError, match=cause):
        invoke(school, "timetable", *words)
    assert school.timetable_file.read_bytes() == before


def test_a_cancellation_typed_for_no_lesson_is_a_problem(school):
    school.timetable_file.write_text("Art: Mon 9-10\nArt: cancelled 2 Jan 2091")
    assert "line 2: Art has no lesson" in load_timetable(school).problems[0].cause


def test_a_lesson_that_is_cancelled_afterwards_is_no_longer_not_taken(school):
    record_missed(school, "Art", at("2027-01-04 09:00"))
    invoke(school, "timetable", "cancel", "art", "4 Jan 2027")
    with school.register() as register:
        assert [register.roll(session).state for session in register.sessions("Art")] == [State.CANCELLED]


def test_every_kind_of_line_follows_its_class(school):
    invoke(school, "timetable", "cancel", "art", "4 Jan 2027")
    invoke(school, "timetable", "move", "art", "11 Jan 2027", "--to", "14:00")
    invoke(school, "timetable", "add", "art", "6 Jan 2027 9-10")
    before = [each.replace("Art", "Design") for each in held(load_timetable(school))]
    invoke(school, "class", "rename", "Art", "Design")
    assert held(load_timetable(school)) == before
    invoke(school, "class", "archive", "Design")
    assert held(load_timetable(school)) == [each for each in before if each.startswith("Bio")]
    invoke(school, "class", "unarchive", "Design")
    assert held(load_timetable(school)) == before


def test_the_only_room_named_in_a_workspace_with_no_rooms_has_its_camera(lab):
    lab.timetable_file.write_text("lab: daily 9-10 in B12")
    assert [slot.room for slot in load_timetable(lab).slots(JANUARY, JANUARY)] == [""]
    assert invoke(lab, "timetable", "next", "--json")[0]["room"] == "B12"


def test_serve_takes_a_moved_lesson_in_the_only_room_and_misses_no_cancelled_one(lab, london):
    lab.timetable_file.write_text("lab: Mon-Wed 09:00-09:10 in B12")
    school = School(lab)
    school.switch_on("2026-03-01 07:00", "2026-03-01 08:00")
    invoke(lab, "timetable", "cancel", "lab", "2 Mar 2026")
    invoke(lab, "timetable", "move", "lab", "4 Mar 2026", "--to", "5 Mar 2026")
    school.switch_on("2026-03-05 07:00", "2026-03-05 12:00")
    with lab.register() as register:
        states = {session.day.day: register.roll(session).state for session in register.sessions("lab")}
    assert states == {3: State.NOT_TAKEN, 5: State.ENDED}
