"""A week of `serve` in a school of any size, with a dead camera, a mail outage and a morning with the PC off.

The clock jumps, and each room's runner is a stand-in that is told who came, since there are not so many real faces.
The scheduler, the register, the workbooks, the camera checks, the backups, the hook and the mail server are real.
"""

import io
import random
import re
import socket
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zipfile import ZipFile

from tests.cameras import HttpCamera
from tests.mail import MailHost, record_alerts
from tests.school import at
from tests.support import invoke
from tui_attend.people.directory import read_directory
from tui_attend.register.events import Event, Kind
from tui_attend.reports.class_folders import office_folder
from tui_attend.reports.publishing import write_day
from tui_attend.rooms import save_rooms
from tui_attend.service.daemon import serve
from tui_attend.service.todo import list_tasks
from tui_attend.session import channel, lifecycle
from tui_attend.session.plan import RunnerStatus
from tui_attend.settings import save_settings
from tui_attend.vision.sources.address import Address

DAYS = [date(2026, 3, 2) + timedelta(day) for day in range(5)]
DEAD_ROOM, DEAD_DAY = "Room 1", DAYS[1]
SWITCHED_ON = ("02 07:00", "04 18:00"), ("05 06:00", "05 20:00"), ("06 09:50", "07 12:00")
"""The PC is off for a night of the mail outage, and for Friday's first lessons."""
TAKE = "please take the register"
NAME = re.compile(r"Student \d+")


class Size(NamedTuple):
    students: int
    classes: int
    rooms: int
    lessons_a_day: int


class Lesson(NamedTuple):
    class_name: str
    room: str
    starts: datetime

    def __str__(self):
        return f"{self.class_name}, {self.starts:%a %d %b %H:%M}"


def in_march(when):
    return at(f"2026-03-{when}")


class SchoolWeek:
    def __init__(self, workspace, size):
        self.workspace, self.time, self.told, self.tasks_in_the_outage = workspace, 0.0, [], []
        self._off, self._running, self._errands = 0.0, [], {}
        chance, half = random.Random(1), size.classes // 2
        ids = [f"{number:05}" for number in range(size.students)]
        sets = {"Maths": ids, "Art": chance.sample(ids, len(ids))}
        self.classes = {f"{subject}{n}": each[n::half] for subject, each in sets.items() for n in range(half)}
        self.rooms, order = [f"Room {number + 1}" for number in range(size.rooms)], list(self.classes)
        self.came = {}
        """Who was at each lesson."""
        for number in range(len(DAYS) * size.lessons_a_day):
            day, place = divmod(number, size.lessons_a_day)
            starts = datetime.combine(DAYS[day], time(9 + place // size.rooms))
            lesson = Lesson(name := order[number % len(order)], self.rooms[place % size.rooms], starts)
            self.came[lesson] = chance.sample(self.classes[name], len(self.classes[name]) - chance.randint(1, 3))
        self.corrected = next(iter(self.came))
        self.dead = [each for each in self.came if (each.room, each.starts.date()) == (DEAD_ROOM, DEAD_DAY)]
        self.missed = [each for each in self.came if each.starts == datetime.combine(DAYS[4], time(9))]

    def run(self):
        workspace = self.workspace
        with MailHost() as host, HttpCamera() as camera, socket.socket() as unplugged:
            self._set_up(host)
            unplugged.bind(("127.0.0.1", 0))
            working = {room: f"{camera.url}/{number}" for number, room in enumerate(self.rooms)}
            dead = working | {DEAD_ROOM: f"http://127.0.0.1:{unplugged.getsockname()[1]}/video"}
            save_rooms(workspace, working)
            name = self.corrected.class_name
            absentee = min({*self.classes[name]} - {*self.came[self.corrected]})
            errands = {
                "02 19:00": lambda: invoke(workspace, "mark", name, absentee, "present", "--session", self._first()),
                "03 07:00": lambda: save_rooms(workspace, dead),
                "03 23:00": lambda: save_rooms(workspace, working),
                "04 09:30": host.stop,
                "05 07:00": lambda: self.tasks_in_the_outage.extend(task.kind for task in list_tasks(workspace)),
                "05 10:30": host.start,
            }
            self._errands = {in_march(when): errand for when, errand in errands.items()}
            for first, last in SWITCHED_ON:
                self.time, self._off = in_march(first), in_march(last)
                serve(workspace, self, self.told.append, self._launch, room_timeout=None)
        self.messages = host.messages

    def check(self):
        """Everyone got the right message, once."""
        inboxes, expected = defaultdict(list), defaultdict(list)
        for message in self.messages:
            inboxes[whose := message["To"].partition("@")[0]].append(message["Subject"])
            if whose in self.classes:
                assert _names_in(message) == {f"Student {id}" for id in self.classes[whose]}, message["Subject"]
        for lesson, came in self.came.items():
            of = f"of {len(self.classes[lesson.class_name])} came"
            headline = TAKE if lesson in self.dead or lesson in self.missed else f"{len(came)} {of}"
            expected[lesson.class_name].append(f"Attendance: {lesson}: {headline}")
            if lesson == self.corrected:
                expected[lesson.class_name].append(f"Corrected attendance: {lesson}: {len(came) + 1} {of}")
        expected["office"] = [f"Attendance: the whole school, {day:%a %d %b}" for day in DAYS]
        expected["office"].append(f"Corrected attendance: the whole school, {DAYS[0]:%a %d %b}")
        expected["admin"] = [
            f"tui-attend: The camera in {DEAD_ROOM} has failed",
            f"tui-attend: {len(self.missed)} lessons were not taken",
        ]
        for whose in inboxes.keys() | expected.keys():
            assert sorted(inboxes[whose]) == sorted(expected[whose]), (whose, inboxes[whose], expected[whose])
        alerts = self._alerts()
        assert [(alert["kind"], alert["room"]) for alert in alerts] == [("dead_camera", DEAD_ROOM), ("not_taken", None)]
        assert datetime.fromisoformat(alerts[0]["at"]).timestamp() < self.dead[0].starts.timestamp()
        assert "mail_failed" in self.tasks_in_the_outage
        kinds = {task.kind for task in list_tasks(self.workspace)}
        assert {"camera_failed", "not_taken"} <= kinds <= {"camera_failed", "not_taken", "unmarked", "no_photos"}, kinds
        assert sorted(path.stem[-2:] for path in self.workspace.backups.iterdir()) == ["05", "06", "07"]
        assert len(list(office_folder(self.workspace).glob("2026-03-*.xlsx"))) == len(DAYS)
        assert all((self.workspace.reports / name / "term.xlsx").exists() for name in self.classes)

    def now(self):
        return self.time

    def wait(self, until):
        self.time = min(until, self._off, *self._errands)
        over = [each for each in self._running if each.closes <= self.time]
        self._running = [each for each in self._running if each not in over]
        with ThreadPoolExecutor(len(self.rooms)) as rooms:  # every bell rings at once
            list(rooms.map(_Runner.end, over))
        if errand := self._errands.pop(self.time, None):
            errand()
        return self.time < self._off

    def _set_up(self, host):
        workspace = self.workspace
        rows = (f"{id},Student {id},{name},{name}@school.example" for name, ids in self.classes.items() for id in ids)
        (export := workspace.root.parent / "export.csv").write_text("\n".join(["ID,Name,Class,Teacher email", *rows]))
        invoke(workspace, "roster", "import", export)
        lines = (f"{name}: {starts:%a %H}:00-{starts:%H}:50 in {room}" for name, room, starts in self.came)
        workspace.timetable_file.write_text("\n".join(lines))
        addresses = {f"{who}_email": f"{who}@school.example" for who in ("office", "admin")}
        save_settings(workspace.settings_file, mail_server=host.url, mail_from="register@school.example", **addresses)
        save_settings(workspace.settings_file, backup_folder="backups", backups_kept=3)
        self._alerts = record_alerts(workspace)

    def _first(self):
        with self.workspace.register() as register:
            return register.sessions(self.corrected.class_name)[0].number

    def _launch(self, workspace, plan):
        lesson = Lesson(plan.class_name, plan.room, datetime.fromtimestamp(plan.starts))
        self._running.append(_Runner(workspace, plan, self, None if lesson in self.dead else self.came[lesson]))


class _Runner:
    """Holds the room and answers on its socket as a real one does. `came` is None for a dead camera."""

    def __init__(self, workspace, plan, clock, came):
        self._workspace, self._held, self.closes = workspace, ExitStack(), plan.starts + 60 * plan.minutes
        self._held.enter_context(lifecycle.claim(workspace, plan))
        students, address = read_directory(workspace).rosters.students(plan.class_name), Address.parse(plan.source)
        session = self._session = lifecycle.begin(workspace, plan, students, workspace.settings(), address, clock.now())
        seen = [Event(Kind.SEEN, plan.starts, id, detail={"decided": plan.starts, "score": 0.8}) for id in came or ()]
        with workspace.register() as register:
            register.append(session.number, *seen or [Event(Kind.OUTAGE, clock.now(), reason="no picture")])

        def answer(request):
            assert request["do"] == "status"
            about = plan.class_name, address.label, "lbph", 0, session.number, clock.now() - plan.starts
            return {"live": asdict(RunnerStatus(*about, room=plan.room))}

        self._held.enter_context(channel.serving(workspace.session_socket(plan.room), answer))

    def end(self):
        with self._held, self._workspace.register() as register:
            register.append(self._session.number, Event(Kind.ENDED, self.closes))
            write_day(self._workspace, self._session.class_name, self._session.day)


def _names_in(message):
    (sheet,) = message.iter_attachments()
    with ZipFile(io.BytesIO(sheet.get_content())) as parts:
        assert not [name for name in parts.namelist() if "media" in name]
        text = message.get_body().get_content() + b"".join(map(parts.read, parts.namelist())).decode()
    return set(NAME.findall(text))
