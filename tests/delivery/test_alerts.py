import shutil
import time
from datetime import date, timedelta

import pytest

from tests.mail import record_alerts
from tests.support import invoke, past_session
from tui_attend.delivery import hook
from tui_attend.delivery.sending import deliver
from tui_attend.errors import AttendError
from tui_attend.register.events import Event, Kind
from tui_attend.service.missed_lessons import record_missed
from tui_attend.service.nightly_backups import back_up_nightly
from tui_attend.service.todo import list_tasks
from tui_attend.settings import save_settings

NOW = time.time()


@pytest.fixture(autouse=True)
def free(monkeypatch):
    usage, free = shutil.disk_usage("/"), [9e9]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=free[0]))
    return free


def test_a_filling_disk_is_told_by_mail_and_hook_once_until_it_is_cleared(school, host, free):
    alerts = record_alerts(school)
    save_settings(school.settings_file, admin_email="admin@school.example")
    for free[0], told in ((9e9, 0), (9e8, 1), (5e8, 1), (1.1e9, 1), (9e8, 1), (9e9, 1), (9e8, 2)):
        deliver(school, NOW)
        assert [alert["kind"] for alert in alerts()] == ["disk_filling"] * told
    assert host.take() == [("admin@school.example", "tui-attend: The disk is filling up")] * 2


def test_a_dead_camera_is_one_cause_however_many_lessons_it_costs(classes):
    alerts = record_alerts(classes)
    deliver(classes, NOW, cameras={"": AttendError("No picture.")})
    assert list_tasks(classes)[0].kind == "dead_camera"
    for step, (is_dead, told) in enumerate(((True, 1), (True, 1), (False, 1), (True, 2))):
        outage = [Event(Kind.OUTAGE, NOW + step, reason="no picture")] * is_dead
        past_session(classes, NOW + step, {}, class_name="art", events=outage)
        deliver(classes, NOW)
        assert [alert["kind"] for alert in alerts()] == ["dead_camera"] * told
    assert "dead_camera" not in [task.kind for task in list_tasks(classes)]


@pytest.mark.parametrize("change", [("rename", "lab 1", "Lab 3"), ("remove", "lab 1")], ids=["renamed", "removed"])
def test_a_dead_camera_leaves_the_list_with_its_rooms_name(classes, change):
    record_alerts(classes)
    for number in (1, 2):
        invoke(classes, "room", "add", f"Lab {number}", "--source", f"/dev/video{number}")
    deliver(classes, NOW, cameras=dict.fromkeys(["Lab 1", "Lab 2"], AttendError("No picture.")))
    invoke(classes, "room", *change)
    deliver(classes, NOW)
    dead = [task.about for task in list_tasks(classes) if task.kind == "dead_camera"]
    assert [("Lab 1" in about, "Lab 2" in about) for about in dead] == [(False, True)]


def test_lessons_missed_for_one_reason_and_repeated_failed_backups_are_told_once(classes):
    alerts = record_alerts(classes)
    save_settings(classes.settings_file, backup_folder="unplugged")
    for name in ("art", "maths"):
        record_missed(classes, name, NOW, "$(touch oops); `touch oops`.")
    for _ in range(2):
        with pytest.raises(AttendError):
            back_up_nightly(classes, date.today())
        deliver(classes, NOW)
    assert [alert["title"] for alert in alerts()] == ["2 lessons were not taken", "The backup failed"]
    assert "$(touch oops)" in alerts()[0]["text"]
    assert not (classes.root / "oops").exists()


@pytest.mark.parametrize(("command", "why"), [("sleep 60", "stopped"), ("false", "status 1"), ("./no", "cannot be")])
def test_a_broken_hook_holds_up_no_mail_and_loses_no_alert(school, host, free, monkeypatch, command, why):
    save_settings(school.settings_file, alert_command=command, admin_email="admin@school.example")
    free[0] = 1e8
    with monkeypatch.context() as patch:
        patch.setattr(hook, "TIME_LIMIT", 0.1 if why == "stopped" else 20)
        deliver(school, NOW)
    assert len(host.take()) == 1
    assert why in next(task.about for task in list_tasks(school) if task.kind == "hook_failed")
    alerts = record_alerts(school)
    invoke(school, "mail", "send")
    assert (len(alerts()), host.take()) == (1, [])


def test_nightly_backups_delete_only_their_own_and_forget_names_them(lab, tmp_path):
    assert back_up_nightly(lab, date(2026, 3, 1)) is None, "none is made until a folder is named"
    (stick := tmp_path / "stick").mkdir()
    save_settings(lab.settings_file, backup_folder=str(stick), backups_kept=2)
    by_hand, first = invoke(lab, "backup", stick).strip(), back_up_nightly(lab, date(2026, 3, 1)).path
    (look_alike := first.with_name(first.name.replace("2026", "2025"))).write_text("someone else's")
    made = [back_up_nightly(lab, date(2026, 3, 1) + timedelta(days)).path for days in (1, 2, 3)]
    assert back_up_nightly(lab, date(2026, 3, 4)) is None
    assert set(map(str, stick.iterdir())) == {by_hand, *map(str, (look_alike, *made[1:]))}
    told = invoke(lab, "forget", "005", "--yes")
    assert [path.name in told for path in made] == [False, True, True]
    save_settings(lab.settings_file, backups_kept=0)
    assert back_up_nightly(lab, date(2026, 3, 9)) is None
