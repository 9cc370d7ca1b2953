"""Clocks that jump, midnight, and a PC that stands still."""

import os
import signal
import time

import pytest

from tests.faults.checks import arrives, roll, start, workbook_statuses
from tests.school import at
from tests.support import STUDENTS, attend, eventually, invoke, statuses
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.roll import State
from tui_attend.session import client
from tui_attend.settings import save_settings

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _camera_is_chosen(lab, camera):
    save_settings(lab.settings_file, source=camera.url)


def capturing(workspace, class_name):
    return eventually(lambda: (live := client.status(workspace)) and live.class_name == class_name and live.session, 90)


def test_a_session_keeps_its_own_time_when_the_clock_jumps(lab, camera, wall_clock):
    wall_clock.set("2027-03-01 09:00")
    start(lab)
    for says, person in (("2027-03-04 15:00", "006"), ("2001-01-01 00:00", "005"), ("2027-03-01 09:01", "010")):
        wall_clock.set(says)
        arrives(lab, camera, person)
        attend(lab, "mark", "lab", "012", "late" if person == "006" else "excused")
    attend(lab, "undo", "lab")
    attend(lab, "session", "stop")
    arrivals = [line.arrived for line in roll(lab).lines[:3]]
    assert at("2027-03-01 09:00") < arrivals[0] < arrivals[1] < arrivals[2] < roll(lab).ended < at("2027-03-01 09:10")
    assert list(statuses(lab).values())[:4] == ["present", "present", "present", "excused"]
    assert [path.name for path in lab.reports.glob("lab/*")] == ["2027-03-01.xlsx"]


def test_a_session_across_midnight_belongs_to_the_day_that_it_began(lab, camera, wall_clock):
    wall_clock.set("2027-03-01 23:58")
    attend(lab, "session", "start", "lab", "--at", "2027-03-01 23:57")
    arrives(lab, camera, "006")
    os.kill(client.status(lab).process, signal.SIGKILL)
    eventually(lambda: not client.status(lab))
    wall_clock.set("2027-03-01 23:59:55")
    attend(lab, "session", "resume")
    eventually(lambda: client.status(lab).elapsed > 180)
    arrives(lab, camera, "005")
    attend(lab, "session", "stop")
    assert roll(lab).lines[0].arrived < at("2027-03-02 00:00") < roll(lab).lines[1].arrived
    assert [path.name for path in lab.reports.glob("lab/*")] == ["2027-03-01.xlsx"]
    assert list(workbook_statuses(lab).values())[:2] == ["present", "present"]


def test_a_gap_that_the_clock_hides_makes_nobody_absent(lab, camera, wall_clock):
    wall_clock.hold("2027-03-01 09:00")
    runner = start(lab)
    arrives(lab, camera, "006")
    os.kill(runner, signal.SIGKILL)
    eventually(lambda: not client.status(lab))
    attend(lab, "session", "resume")
    eventually(lambda: client.status(lab).elapsed > 3)
    attend(lab, "session", "stop")
    assert set(statuses(lab).values()) == {"present", "unmarked"}


def test_time_for_which_the_runner_stood_still_is_a_gap(lab, camera):
    runner = start(lab)
    arrives(lab, camera, "006")
    os.kill(runner, signal.SIGSTOP)
    time.sleep(7)
    os.kill(runner, signal.SIGCONT)
    arrives(lab, camera, "005")
    invoke(lab, "session", "stop")
    assert max(outage.ends - outage.starts for outage in roll(lab).outages) >= 7


def test_the_timetable_outlives_a_clock_that_was_a_week_ahead(lab, camera, wall_clock):
    save_roster(lab, "other", STUDENTS)
    lab.timetable_file.write_text("lab: Mon,Tue 09:00-09:50\nother: Mon 11:00-11:50")
    wall_clock.set("2027-03-01 08:59")
    with wall_clock.serving(lab):
        first = capturing(lab, "lab")
        arrives(lab, camera, "006")
        wall_clock.set("2027-03-08 11:05")
        capturing(lab, "other")
        wall_clock.set("2027-03-01 09:05")
        assert capturing(lab, "lab") == first

        # Meanwhile Tuesday's lesson was put down as not taken.
        wall_clock.set("2027-03-02 08:55")
        eventually(lambda: capturing(lab, "lab") != first, 90)
        arrives(lab, camera, "005")
    attend(lab, "session", "stop")
    with lab.register() as register:
        rolls = [register.roll(session) for name in ("lab", "other") for session in register.sessions(name)]
    assert [each.state for each in rolls if each.session.day.day == 2] == [State.CANCELLED, State.ENDED]
    assert rolls[0].lines[0].status == "present"
    assert not any(each.counts["absent"] for each in rolls if each.session.day.day != 2)
