import io
import time
from datetime import date, datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

from tests.support import STUDENTS, invoke, past_session, statuses
from tui_attend.delivery.sending import SERVER_RETRY, deliver
from tui_attend.delivery.sheets import QUIET
from tui_attend.delivery.smtp import Connection
from tui_attend.errors import AttendError
from tui_attend.outbox import IN_BACKUP
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.events import Event, Kind
from tui_attend.register.store import Register
from tui_attend.service.todo import list_tasks
from tui_attend.settings import save_settings
from tui_attend.workspace import Workspace

ART, MATHS = "art@school.example", "maths@school.example"
NINE = datetime.combine(date.today(), datetime.min.time()).replace(hour=9).timestamp()


def lesson(workspace, name, starts=NINE, **options):
    students = STUDENTS[3:6] if name == "maths" else STUDENTS[:3]
    return past_session(workspace, starts, {students[0].id: 5}, class_name=name, students=students, **options)


def send(workspace, host):
    invoke(workspace, "mail", "send")
    return [to for to, _ in host.take()]


def mail_tasks(workspace):
    return [task.about for task in list_tasks(workspace) if task.kind == "mail_failed"]


def test_it_is_off_until_it_is_set_up_and_the_past_is_not_sent(classes, host):
    for days_ago in (200, 3, 1, 0):
        lesson(classes, "art", NINE - days_ago * 86_400)
    with pytest.raises(AttendError, match="not set up"):
        invoke(classes, "mail", "send")
    assert not classes.outbox_file.exists()
    save_settings(classes.settings_file, mail_server=host.url, mail_from="register@school.example")
    invoke(classes, "mark", "art", "005", "late", "--session", 1)
    assert send(classes, host) == [ART]
    invoke(classes, "settings", "mail_server", "")
    lesson(classes, "art", NINE - 2 * 86_400)
    invoke(classes, "settings", "mail_server", host.url)
    assert send(classes, host) == []


def test_each_teacher_gets_their_own_sheet_and_can_return_it(school, host, tmp_path):
    lesson(school, "art")
    lesson(school, "maths")
    invoke(school, "mail", "send")
    art, maths = host.messages
    assert (art["To"], maths["To"]) == (ART, MATHS)
    (sheet,) = art.iter_attachments()
    with ZipFile(io.BytesIO(sheet.get_content())) as parts:
        assert not [name for name in parts.namelist() if "media" in name]
        text = art.get_body().get_content() + b"".join(map(parts.read, parts.namelist())).decode()
    assert [student.name in text for student in STUDENTS[:6]] == [True] * 3 + [False] * 3
    book = openpyxl.load_workbook(io.BytesIO(sheet.get_content()))
    next(row for row in book.active.iter_rows() if row[0].value == "005")[2].value = "excused"
    book.save(returned := tmp_path / sheet.get_filename())
    invoke(school, "edits", "take", returned)
    assert statuses(school, "art")["005"] == "excused"


def test_it_is_sent_again_only_for_a_material_change(school, host):
    lesson(school, "art", NINE - 40 * 86_400, events=[Event(Kind.UNRECOGNISED, NINE)])  # an old recording
    assert send(school, host) == [ART]
    for words in ("note art 005 dentist", "confirm art", "mark art 005 late", "undo art", "class rename art Art1"):
        invoke(school, *words.split())
    assert send(school, host) == []
    now = time.time()
    for step, person in enumerate(("005", "010")):
        invoke(school, "mark", "Art1", person, "present")
        assert not deliver(school, now + step * (QUIET - 1)).sent
    deliver(school, now + 2 * QUIET)
    ((_, subject),) = host.take()
    assert subject.startswith("Corrected attendance: Art1")
    assert subject.endswith("3 of 3 came")
    invoke(school, "session", "cancel", "Art1")
    invoke(school, "mail", "send")
    assert host.take()[0][1].endswith("cancelled")


def test_an_empty_roll_call_or_a_mistake_is_not_sent(school, host):
    invoke(school, "session", "roll-call", "art")
    lesson(school, "maths")
    invoke(school, "session", "cancel", "maths")
    assert send(school, host) == []
    invoke(school, "mark", "art", "005", "present")
    assert send(school, host) == [ART]


def test_the_queue_outlives_an_outage_and_a_restore(school, host):
    lesson(school, "art")
    backup = invoke(school, "backup").strip()
    assert send(school, host) == [ART]
    lesson(school, "maths")
    host.stop()
    with pytest.raises(AttendError):
        invoke(school, "mail", "send")
    assert "1 message waits" in mail_tasks(school)[0]
    invoke(school, "restore", backup)
    host.start()
    assert not deliver(school, time.time()).sent
    deliver(school, time.time() + SERVER_RETRY + 1)
    assert [to for to, _ in host.take()] == [MATHS]
    assert (send(school, host), mail_tasks(school)) == ([], [])


def test_a_kill_between_two_messages_loses_and_repeats_nothing(school, host, monkeypatch):
    lesson(school, "art")
    lesson(school, "maths")
    real = Connection.send

    def dying(self, to, content):
        if to == MATHS:
            raise SystemExit
        real(self, to, content)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(Connection, "send", dying)
        deliver(school, time.time())
    assert send(school, host) == [ART, MATHS]


def test_a_year_that_is_restored_onto_a_new_pc_is_not_sent(classes, host, tmp_path):
    lesson(classes, "art", NINE - 3 * 86_400)
    (new := Workspace(tmp_path / "new")).create("lbph")
    invoke(new, "settings", "mail_server", host.url)
    invoke(new, "settings", "mail_from", "register@school.example")
    assert f"The sheets of art now go to {ART}" in invoke(new, "restore", invoke(classes, "backup").strip())
    assert send(new, host) == []


@pytest.mark.parametrize("mail_is_set_up_first", [False, True])
def test_a_new_pc_sends_what_the_old_one_had_not_and_nothing_else(school, host, tmp_path, mail_is_set_up_first):
    lesson(school, "art")
    assert send(school, host) == [ART]
    lesson(school, "maths")
    host.stop()
    deliver(school, time.time())
    lesson(school, "art", NINE - 86_400)  # not even queued
    backup = invoke(school, "backup", tmp_path / "backup.zip").strip()
    host.start()
    invoke(school, "mail", "send")  # the old PC's last act, of which the new one cannot know
    last, host.messages = host.messages, []

    (new := Workspace(tmp_path / "new")).create("lbph")
    steps = [[("restore", backup)], [("settings", "mail_server", host.url), ("settings", "mail_from", ART)]]
    told = [invoke(new, *words) for step in steps[:: -1 if mail_is_set_up_first else 1] for words in step]
    assert "1 message waits to be sent." in "".join(told)
    invoke(new, "mail", "send")
    assert host.messages[0]["Message-ID"] == last[0]["Message-ID"]
    assert host.take() == [(message["To"], message["Subject"]) for message in last]
    assert [message["To"] for message in last] == [MATHS, ART]
    invoke(new, "restore", backup)
    assert send(new, host) == []


def test_a_password_pasted_into_a_note_is_not_in_the_waiting_mail_of_a_backup(school, host, tmp_path):
    lesson(school, "art")
    invoke(school, "mark", "art", STUDENTS[1].id, "late", "--reason", "rtsp://admin:hunter2@camera/door")
    host.stop()
    deliver(school, time.time())
    backup = invoke(school, "backup", tmp_path / "backup.zip").strip()
    with ZipFile(backup) as archive, Register(Path(archive.extract(school.register_file.name, tmp_path))) as readable:
        assert readable.fact(IN_BACKUP) is None
    told = invoke(Workspace(tmp_path / "new"), "restore", backup, "--key-file", school.backup_key_file)
    assert "to be sent" in told


def test_a_bad_address_holds_up_nobody_and_can_be_put_right(school, host):
    host.refused.add(ART)
    lesson(school, "art")
    lesson(school, "maths")
    with pytest.raises(AttendError):
        invoke(school, "mail", "send")
    assert [to for to, _ in host.take()] == [MATHS]
    assert f"{ART}: 550 No such user" in mail_tasks(school)[0]
    invoke(school, "class", "set", "art", "--email", "lee@school.example")
    assert (send(school, host), mail_tasks(school)) == (["lee@school.example"], [])


@pytest.mark.parametrize("name", ["Toán 10, Bcc x@y.example", "=?utf-8?q?a=0D=0ABcc=3A_x@y.example?=", "é" * 50])
def test_names_stay_text_in_headers(school, host, name):
    with school.register() as register:
        register.rename_class("art", name)
    (school.rosters / "art.csv").unlink()
    lesson(school, name)
    deliver(school, time.time())
    (message,) = host.messages
    assert "Bcc" not in message
    assert name.replace("=?", "= ?") in message["Subject"]
    assert next(message.iter_attachments()).get_filename().startswith(name.replace("=?", "= ?"))


def test_the_office_gets_the_day_once_after_its_last_lesson(school, host):
    save_roster(school, "no teacher", STUDENTS[:3])
    save_settings(school.settings_file, office_email="office@school.example")
    school.timetable_file.write_text(f"no teacher: {date.today():%a} 9-10\nno teacher: {date.today():%a} 13-14")
    lesson(school, "no teacher")
    for hour, expected in ((2, 0), (3, 0), (5, 0), (5.5, 1), (6, 0), (7, 0)):
        assert deliver(school, NINE + 3600 * hour).sent.total() == expected
    assert next(host.messages[0].iter_attachments()).get_filename() == f"School day {date.today()}.xlsx"
    assert not deliver(school, NINE + timedelta(2).total_seconds(), at_once=True).sent
