"""A week of `serve` in two rooms, with a dead camera, a mail outage and a morning with the PC off."""

import shutil
import socket

import pytest

from tests.cameras import HttpCamera
from tests.delivery.school_week import SchoolWeek, Size
from tests.mail import record_alerts
from tests.school import School, at
from tests.support import STUDENTS, invoke
from tui_attend.people.rosters.sync import save_roster
from tui_attend.reports.class_folders import office_folder
from tui_attend.rooms import save_rooms
from tui_attend.service.todo import list_tasks
from tui_attend.settings import save_settings

TIMETABLE = """
Art: Mon,Tue,Wed,Thu 9:00-9:50 in Studio
Biology: Mon,Tue,Wed,Fri 11:00-11:50 in Lab
Chemistry: Tue 13:00-13:50 in Lab
"""
CLASSES = {
    "Art": ("09:00", [STUDENTS[3], STUDENTS[1]]),
    "Biology": ("11:00", [STUDENTS[2], STUDENTS[5]]),
    "Chemistry": ("13:00", [STUDENTS[4], STUDENTS[6]]),
}
CAME, TAKE = "1 of 2 came", "please take the register"
DAYS = ["Mon 02 Mar", "Tue 03 Mar", "Wed 04 Mar", "Thu 05 Mar", "Fri 06 Mar"]
EXPECTED = {
    "Art": [
        f"Attendance: Art, Mon 02 Mar 09:00: {CAME}",
        "Corrected attendance: Art, Mon 02 Mar 09:00: 2 of 2 came",
        f"Attendance: Art, Tue 03 Mar 09:00: {CAME}",
        f"Attendance: Art, Wed 04 Mar 09:00: {CAME}",
        f"Attendance: Art, Thu 05 Mar 09:00: {TAKE}",
    ],
    "Biology": [
        f"Attendance: Biology, Mon 02 Mar 11:00: {CAME}",
        f"Attendance: Biology, Tue 03 Mar 11:00: {TAKE}",
        f"Attendance: Biology, Wed 04 Mar 11:00: {CAME}",
        f"Attendance: Biology, Fri 06 Mar 11:00: {CAME}",
    ],
    "Chemistry": [f"Attendance: Chemistry, Tue 03 Mar 13:00: {TAKE}"],
    "office": [
        f"Attendance: the whole school, {DAYS[0]}",
        f"Corrected attendance: the whole school, {DAYS[0]}",
        *(f"Attendance: the whole school, {day}" for day in DAYS[1:]),
    ],
    "admin": ["tui-attend: The camera in Lab has failed", "tui-attend: 1 lesson was not taken"],
}


@pytest.fixture(autouse=True)
def _room_on_the_disk(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=9e9))


@pytest.mark.slow
def test_rooms_that_run_at_once(workspace):
    """`python -m benchmarks.week` does the same with a whole school."""
    week = SchoolWeek(workspace, Size(students=12, classes=4, rooms=2, lessons_a_day=4))
    week.run()
    week.check()


@pytest.mark.slow
def test_everyone_gets_the_right_message_once(lab, host, london):
    invoke(lab, "class", "rename", "lab", "Art")
    for name, (_, students) in CLASSES.items():
        save_roster(lab, name, students)
        invoke(lab, "class", "set", name, "--email", f"{name}@school.example")
    staff = {f"{who}_email": f"{who}@school.example" for who in ("office", "admin")}
    save_settings(lab.settings_file, mail_server=host.url, mail_from="register@school.example", **staff)
    save_settings(lab.settings_file, backup_folder="backups", backups_kept=3)
    lab.timetable_file.write_text(TIMETABLE)
    alerts, school = record_alerts(lab), School(lab)
    school.passes = [
        (at(f"2026-03-0{d} {bell}"), first.id) for bell, (first, _) in CLASSES.values() for d in range(2, 7)
    ]
    school.dead_camera = at("2026-03-03 10:00"), at("2026-03-03 23:00")
    with HttpCamera() as studio, HttpCamera() as door, socket.socket() as unplugged:
        unplugged.bind(("127.0.0.1", 0))
        working = {"Studio": studio.url, "Lab": door.url}
        dead = working | {"Lab": f"http://127.0.0.1:{unplugged.getsockname()[1]}/video"}
        save_rooms(lab, working)
        told_before_the_lesson, during_the_outage = [], []
        errands = {
            "02 15:00": lambda: invoke(lab, "mark", "Art", "005", "present"),
            "03 07:00": lambda: save_rooms(lab, dead),
            "03 10:45": lambda: told_before_the_lesson.extend(alerts()),
            "03 23:00": lambda: save_rooms(lab, working),
            "04 08:45": host.stop,
            "04 12:10": lambda: during_the_outage.extend(task.kind for task in list_tasks(lab)),
        }
        school.errands = {at(f"2026-03-{when}"): errand for when, errand in errands.items()}
        school.switch_on("2026-03-02 07:00", "2026-03-04 12:15")
        host.start()
        school.switch_on("2026-03-05 12:00", "2026-03-07 12:00")

    inboxes = {}
    for to, subject in host.take():
        inboxes.setdefault(to.partition("@")[0], []).append(subject)
    assert inboxes == EXPECTED
    assert [(alert["kind"], alert["room"]) for alert in alerts()] == [("dead_camera", "Lab"), ("not_taken", None)]
    assert told_before_the_lesson == alerts()[:1]
    assert "mail_failed" in during_the_outage
    assert [task.kind for task in list_tasks(lab)] == ["camera_failed", "camera_failed", "not_taken"]
    assert sorted(path.stem[-2:] for path in lab.backups.iterdir()) == ["05", "06", "07"]
    assert len(list(office_folder(lab).glob("2026-03-*.xlsx"))) == len(DAYS)
    assert all((lab.reports / name / "term.xlsx").exists() for name in CLASSES)
