import os
import signal
import subprocess
import time

import pytest

from tests.school import School, at
from tests.support import COMMAND, STUDENTS, attend, eventually, invoke, statuses
from tui_attend.actions.sessions import begin_roll_call
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.roll import State
from tui_attend.service.scheduler import Scheduler
from tui_attend.service.status import serving
from tui_attend.session import client
from tui_attend.settings import save_settings


@pytest.fixture
def school(lab, london):
    lab.timetable_file.write_text("lab: Mon 09:00-09:50")
    return School(lab)


def rolls(workspace, class_name="lab"):
    with workspace.register() as register:
        return [register.roll(session) for session in register.sessions(class_name)]


def marks(roll):
    return "".join(line.status[0].upper() for line in roll.lines)


def monday(**passes):
    return [(at(f"2026-03-02 {when}"), person[1:]) for person, times in passes.items() for when in times.split()]


def test_early_arrivals_count_and_someone_leaving_is_not_late(school, lab):
    school.passes = monday(_006="08:51 09:49", _005="09:11", _010="09:48", _012="08:45 09:55")
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    (roll,) = rolls(lab)
    assert (marks(roll), roll.state, roll.outages) == ("PLUAAAAA", State.ENDED, ())
    assert roll.lines[2].how == "first seen at 09:48, as the class left"


@pytest.mark.slow
def test_at_a_changeover_an_arrival_counts_for_the_next_class(school, lab):
    save_roster(lab, "next", STUDENTS[:5])
    lab.timetable_file.write_text("lab: Mon 09:00-09:50\nnext: Mon 09:50-10:40, late after 2\nlab: Mon 10:45-11:30")
    # 006 and 012 stay in their seats, 005 comes for the second class only, 018 was missed coming in.
    school.passes = monday(_006="08:58", _012="08:59 10:20", _005="09:46", _018="09:50", _010="09:53", _016="10:44")
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    assert [marks(roll) for roll in rolls(lab)] == ["PAAPAAAA", "UUUUPAAA"]
    (second,) = rolls(lab, "next")
    assert (marks(second), second.lines[0].how) == ("UPLPA", "may have stayed on from lab")


@pytest.mark.parametrize(("off", "on", "expected"), [("09:20", "09:24", "PLAAAAAA"), ("08:58", "09:12", "PPUUUUUU")])
@pytest.mark.slow
def test_a_reboot_in_mid_class_goes_on_with_the_same_session(school, lab, off, on, expected):
    school.passes = monday(_006="08:55", _005="09:30")
    school.switch_on("2026-03-02 07:00", f"2026-03-02 {off}")
    school.switch_on(f"2026-03-02 {on}", "2026-03-02 12:00")
    (roll,) = rolls(lab)
    assert (marks(roll), roll.state, roll.ended) == (expected, State.ENDED, at("2026-03-02 09:50"))


def test_a_pc_that_starts_after_the_doors_open_makes_nobody_absent(school, lab):
    school.passes = monday(_006="08:52", _005="08:59")
    school.switch_on("2026-03-02 08:57", "2026-03-02 12:00")
    assert marks(rolls(lab)[0]) == "UPUUUUUU"


@pytest.mark.parametrize("first_half", ["PC off", "PC never on before", "camera dead"])
def test_a_class_that_came_in_unseen_is_not_absent_from_the_second_half_of_a_double_lesson(school, lab, first_half):
    lab.timetable_file.write_text("lab: Mon 09:00-09:50\nlab: Mon 09:50-10:40")
    school.passes = monday(_006="10:05")
    if first_half == "PC off":
        school.switch_on("2026-03-01 07:00", "2026-03-01 08:00")
    school.dead_camera = at("2026-03-02 08:00"), at("2026-03-02 09:30")
    school.switch_on("2026-03-02 " + ("07:00" if first_half == "camera dead" else "09:40"), "2026-03-02 12:00")
    assert marks(rolls(lab)[-1]) == "PUUUUUUU"


def test_a_stop_before_the_bell_makes_nobody_absent_and_the_bell_starts_it_again(school, lab):
    school.passes, school.stops = monday(_006="08:51", _005="08:57", _010="09:20"), at("2026-03-02 08:53")
    stopped = []
    school.errands[at("2026-03-02 08:58")] = lambda: stopped.extend(rolls(lab))
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    assert [(marks(roll), roll.lines[1].how) for roll in stopped] == [("PUUUUUUU", "stopped early")]
    assert [(marks(roll), roll.ended) for roll in rolls(lab)] == [("PUPUUUUU", at("2026-03-02 09:50"))]


def test_classes_missed_while_the_pc_was_off_are_not_taken(school, lab):
    school.switch_on("2026-03-01 07:00", "2026-03-01 08:00")
    lab.timetable_file.write_text("lab: Mon 09:00-09:50\nlab: Tue 9-10\nHoliday: 9 Mar 2026")
    begin_roll_call(lab, "lab", at("2026-03-16 09:05"))
    for clock_says in ("2026-03-24", "2026-03-24", "2020-01-01", "2026-03-24"):
        school.switch_on(f"{clock_says} 07:00", f"{clock_says} 07:01")
        if clock_says == "2026-03-24":
            lab.timetable_file.write_text("lab: Mon 09:00-09:50\nHoliday: 9 Mar 2026")
    assert [(roll.session.day.day, roll.state) for roll in rolls(lab)] == [
        (2, State.NOT_TAKEN),
        (16, State.ENDED),
        (23, State.NOT_TAKEN),
    ]
    assert marks(rolls(lab)[0]) == "U" * 8
    assert (lab.reports / "lab" / "2026-03-23.xlsx").is_file()


def test_a_lesson_that_cannot_start_is_not_taken_and_says_why(school, lab):
    save_settings(lab.settings_file, source="nowhere.mp4")
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    assert any("lab cannot start. There is no source" in line for line in school.told)
    assert "not taken: There is no source called nowhere.mp4." in rolls(lab)[0].warnings()[0]


def test_a_lesson_that_a_restore_dropped_says_so(school, lab):
    school.switch_on("2026-03-01 07:00", "2026-03-01 08:00")
    backup = invoke(lab, "backup").strip()
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    invoke(lab, "restore", backup)
    for day in ("03", "10"):
        school.switch_on(f"2026-03-{day} 07:00", f"2026-03-{day} 08:00")
    assert ["restored" in roll.warnings()[0] for roll in rolls(lab)] == [True, False]


def test_a_slip_in_the_settings_stops_only_the_lessons_that_it_lasts_for(school, lab):
    good = lab.settings_file.read_text()
    school.errands[at("2026-03-02 08:00")] = lambda: lab.settings_file.write_text("= =")
    school.errands[at("2026-03-03 08:00")] = lambda: lab.settings_file.write_text(good)
    school.switch_on("2026-03-02 07:00", "2026-03-09 12:00")
    assert [roll.state for roll in rolls(lab)] == [State.NOT_TAKEN, State.ENDED]


def test_a_workbook_that_was_open_is_written_later(school, lab):
    (folder := lab.reports / "lab").mkdir()
    (lock := folder / "~$2026-03-02.xlsx").touch()
    school.switch_on("2026-03-02 07:00", "2026-03-02 12:00")
    assert not (folder / "2026-03-02.xlsx").exists()
    lock.unlink()
    school.switch_on("2026-03-02 12:00", "2026-03-02 12:01")
    assert (folder / "2026-03-02.xlsx").exists()


@pytest.fixture
def noon(noon, lab, camera):
    save_settings(lab.settings_file, source=camera.url)


@pytest.mark.slow
def test_serve_as_a_real_process(lab, camera, noon):
    lab.timetable_file.write_text("lab: daily 12:05-13:00")
    server = subprocess.Popen([COMMAND, "-w", lab.root, "serve"], stderr=subprocess.PIPE, text=True)
    try:
        camera.show("006")
        eventually(lambda: invoke(lab, "status", "--json")["present"] == 1)
        assert (serving(lab).process, client.watch(lab, (80, 48))[0].class_name) == (server.pid, "lab")
        assert "already running" in attend(lab, "serve", check=False).stderr
        invoke(lab, "session", "stop")
    finally:
        server.send_signal(signal.SIGTERM)
        told = server.communicate(timeout=60)[1]
    assert (server.returncode, "Started lab" in told, serving(lab)) == (0, True, None)
    Scheduler(lab, print).step(time.time())
    assert not client.status(lab), "a session that someone stopped stays stopped"


@pytest.mark.slow
def test_the_timetable_takes_over_from_a_forgotten_session_and_restarts_a_killed_one(lab, camera, noon):
    save_roster(lab, "other", STUDENTS)
    lab.timetable_file.write_text("lab: daily 12:05-13:00")
    invoke(lab, "session", "start", "other")
    Scheduler(lab, print).step(time.time())
    assert (client.status(lab).class_name, set(statuses(lab, "other").values())) == ("lab", {"unmarked"})
    os.kill(client.status(lab).process, signal.SIGKILL)
    eventually(lambda: invoke(lab, "session", "list", "lab", "--json")[0]["state"] == "interrupted")
    Scheduler(lab, print).step(time.time())
    assert [roll.state for roll in rolls(lab)] == [State.RUNNING]
    Scheduler(lab, print).step(time.time() + 7200)  # as on waking from suspend
    assert (client.status(lab), rolls(lab)[0].state) == (None, State.INTERRUPTED)
