"""Lessons in several rooms."""

from datetime import date

import pytest

from tui_attend.text import format_time
from tui_attend.timetable.file import read_timetable
from tui_attend.timetable.lines import parse_line

MONDAY = date(2027, 1, 4)


def opening_hours(text):
    timetable = read_timetable(text)
    assert not timetable.problems
    slots = timetable.slots(MONDAY, MONDAY)
    return [(slot.class_name, slot.room, format_time(slot.opens), format_time(slot.closes)) for slot in slots]


@pytest.mark.parametrize(
    ("when", "room"),
    [
        ("Mon 9:00-9:50, late after 5", ""),
        ("Mon 9:00-9:50 in Lab 2, late after 5", "Lab 2"),
        ("Mon 9:00-9:50 in Lab 2 late 5", "Lab 2"),
        ("Mon 9:00-9:50, late after 5, room 10-11", "10-11"),
        ("Mon 9:00-9:50 @B1.04 (late 5)", "B1.04"),
        ('Mon 9:00-9:50 in "Hall, east" late 5', "Hall, east"),
    ],
)
def test_a_line_names_its_room(when, room):
    lesson = parse_line(f"Art: {when}")
    assert (lesson.room, lesson.times, lesson.late_after) == (room, "09:00-09:50", 5)
    assert parse_line(str(lesson)) == lesson


def test_lessons_clash_within_a_room_or_a_class():
    lines = ["Art: Mon 9-10 in A", "Law: Mon 9-10 in B", "Gym: Mon 9-10 in a", "Art: Mon 9-10 in C", "Gym: Mon 9-10"]
    timetable = read_timetable("\n".join(lines))
    assert [lesson.room for lesson in timetable.lessons] == ["A", "B", ""]
    assert [problem.remedy for problem in timetable.problems] == [
        "One camera takes one class at a time.",
        "A class is in one room at a time.",
    ]


def test_the_camera_is_handed_over_within_a_room():
    assert opening_hours("Art: Mon 9-10 in A\nLaw: Mon 9-10 in B\nGym: Mon 10-11 in A") == [
        ("Art", "A", "08:50", "09:50"),
        ("Law", "B", "08:50", "10:00"),
        ("Gym", "A", "09:50", "11:00"),
    ]


def test_a_class_that_changes_room_never_has_two_sessions_open():
    assert opening_hours("Art: Mon 9-10 in A\nArt: Mon 10-11 in B") == [
        ("Art", "A", "08:50", "09:50"),
        ("Art", "B", "09:50", "11:00"),
    ]
