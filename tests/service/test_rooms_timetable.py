"""What the timetable's rooms mean for the register, on a clock that jumps."""

import pytest

from tests.school import School, at
from tests.support import STUDENTS
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.roll import State
from tui_attend.rooms import add_room


@pytest.fixture
def school(lab, london):
    save_roster(lab, "art", STUDENTS)
    add_room(lab, "East", "rtsp://127.0.0.1:1/east")
    add_room(lab, "West", "rtsp://127.0.0.1:1/west")
    add_room(lab, "Studio")
    return School(lab)


def roll_of(workspace, class_name):
    with workspace.register() as register:
        return register.roll(register.latest(class_name))


@pytest.mark.parametrize(("room", "status"), [("east", "unmarked"), ("West", "absent")])
def test_only_those_who_were_in_the_same_room_may_have_stayed_on(school, lab, room, status):
    lab.timetable_file.write_text(f"lab: Mon 09:00-09:50 in East\nart: Mon 10:00-10:50 in {room}")
    school.passes = [(at("2026-03-02 08:55"), "006"), (at("2026-03-02 09:58"), "005")]
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    roll = roll_of(lab, "art")
    assert (roll.session.room, roll.lines[0].status, roll.lines[1].status) == (room.title(), status, "present")


def test_lessons_at_one_time_are_each_not_taken_for_their_own_reason(school, lab):
    lab.timetable_file.write_text("lab: Mon 09:00-09:50 in Studio\nart: Mon 09:00-09:50 in Attic")
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    for class_name, room, why in (("lab", "Studio", "Studio has no camera"), ("art", "Attic", "no room called Attic")):
        roll = roll_of(lab, class_name)
        assert (roll.state, roll.session.room) == (State.NOT_TAKEN, room)
        assert why in roll.warnings()[0]
