"""SIGKILL at 200 seeded random moments. Each test goes on in the workspace that its earlier kills left."""

import csv
import json
import os
import random
import shutil
import sqlite3
import tomllib
from contextlib import closing
from datetime import datetime, timedelta
from itertools import count

import numpy as np
import openpyxl
import pytest

from tests.faults.checks import roll, workbook_statuses
from tests.faults.doomed import Killer
from tests.support import NEWCOMER, POSES, STUDENTS, copy_photos, enrolment_photos, invoke, past_session, statuses
from tui_attend.demo.doorway import Arrival, record
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.roll import State
from tui_attend.session import client
from tui_attend.vision.image_files import read_photo

pytestmark = pytest.mark.slow


@pytest.fixture
def killer(lab):
    yield Killer(lab, random.Random(7))
    for path in (lab.root, *lab.root.rglob("*")):
        os.utime(path, (path.stat().st_atime, path.stat().st_mtime - 2 * 86_400))
    invoke(lab, "status")
    assert not list(lab.root.rglob("*.part")), "no draft is left for good"


def as_written(workspace):
    return {line.id: line.status + "?" * (not line.confirmed) for line in roll(workspace).lines}


def rounds(killer, kills):
    for number in count():
        assert number < 5 * kills, "the kills keep coming too late"
        yield number
        if killer.kills == kills:
            break


def _check_database(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def _check_arrays(path):
    with np.load(path) as arrays:
        dict(arrays)


OPENERS = {
    ".sqlite3": _check_database,
    ".npz": _check_arrays,
    ".xlsx": openpyxl.load_workbook,
    ".jpg": read_photo,
    ".json": lambda path: json.loads(path.read_bytes()),
    ".toml": lambda path: tomllib.loads(path.read_text()),
    ".csv": lambda path: list(csv.reader(path.read_text().splitlines(), strict=True)),
}


def assert_every_file_opens(workspace):
    for path in list(workspace.root.rglob("*")):
        if path.suffix in OPENERS:
            OPENERS[path.suffix](path)


def latest_roll(workspace):
    """As the app reads it."""
    with workspace.register() as register:
        return (session := register.latest()) and register.roll(session)


def test_sessions(lab, killer, tmp_path):
    came = [student.id for student in STUDENTS[:4]]
    arrivals = [Arrival(enrolment_photos(person)[:3], 2.5 * turn, 2) for turn, person in enumerate(came)]
    video = record(tmp_path / "door.mp4", arrivals, 2.5 * len(came))
    shown_before_a_kill = resumed = 0
    for number in rounds(killer, 60):
        before, shown = latest_roll(lab), set()

        def look(before=before, shown=shown):
            preview, now = client.watch(lab, (80, 48))[1], latest_roll(lab)
            shown.update(outline.person for outline in (preview.outlines if preview else ()) if outline.person)
            if now and (not before or now.session != before.session):
                shown.update(line.id for line in now.lines if line.attended)

        began = datetime.now() - timedelta(minutes=1)
        killer.run("session", "run", "lab", "--source", video, "--at", f"{began:%Y-%m-%d %H:%M:%S}", meanwhile=look)
        assert_every_file_opens(lab)
        if before and latest_roll(lab).session == before.session:
            continue  # killed before it began
        marks, after = statuses(lab), roll(lab)
        assert shown <= {person for person, status in marks.items() if status == "present"} <= set(came)
        assert workbook_statuses(lab) == as_written(lab)
        if after.state is not State.ENDED:
            shown_before_a_kill += len(shown)
            assert "absent" not in marks.values()
            assert "was interrupted at" in after.warnings()[0]
            if number > 6 * resumed:
                resumed += 1
                invoke(lab, "session", "resume", "--source", video)
                invoke(lab, "session", "stop")
                assert (roll(lab).session, roll(lab).state) == (after.session, State.ENDED)
                assert roll(lab).outages[0].reason == "interrupted"
                assert roll(lab).attended >= after.attended
        invoke(lab, "session", "cancel", "lab")  # so that the day's workbook holds only the next one
    assert shown_before_a_kill
    assert resumed


def test_enrolment(lab, killer, tmp_path):
    save_roster(lab, "new", [NEWCOMER])
    enrol = ("enroll", NEWCOMER.id, "--photos", copy_photos(NEWCOMER.id, tmp_path / "photos"))
    whole = None
    for number in rounds(killer, 30):
        printed = killer.run(*enrol)
        assert_every_file_opens(lab)
        saved = {photo.name for photo in lab.faces.glob(f"{NEWCOMER.id}/*.jpg")}
        whole = whole or saved
        assert saved == whole if "Added" in printed else saved <= whole
        if number % 3 == 0:
            invoke(lab, *enrol)
            assert invoke(lab, "people", "--json")[-1]["poses"] == len(whole) > 0
        for photo in lab.faces.glob(f"{NEWCOMER.id}/*.jpg"):
            photo.unlink()


def test_training(lab, killer):
    few = STUDENTS[:3]
    save_roster(lab, "lab", few)
    photos = [enrolment_photos(student.id)[0] for student in few]
    index = None
    for _ in rounds(killer, 30):
        shutil.rmtree(lab.cache)
        (lab.faces / "index.csv").unlink()
        killer.run("train")
        assert_every_file_opens(lab)
        named = invoke(lab, "identify", "--class", "lab", "--json", *photos)
        assert [photo["faces"][0]["id"] for photo in named] == [student.id for student in few]
        index = index or (lab.faces / "index.csv").read_text()
        assert (lab.faces / "index.csv").read_text() == index
        assert index.count("\n") == POSES * len(few)


def test_import(lab, killer, tmp_path):
    def listed():
        return invoke(lab, "roster", "show", "big", "--json")

    export, old = tmp_path / "export.csv", None
    for number in rounds(killer, 40):
        new = [{"id": f"s{n}", "name": f"Student {n}"} for n in range(10 * number, 10 * number + 200)]
        rows = "".join(f"{row['id']},{row['name']},{'no' if row is new[-1] else ''}\n" for row in new)
        export.write_text(f"id,name,consent\n{rows}")
        killer.run("roster", "import", export, "--class", "big")
        assert_every_file_opens(lab)
        assert listed() in (old, new)
        with lab.register() as register:
            assert listed() == old or new[-1]["id"] in register.consents(), "nobody joins without their opt-out"
        invoke(lab, "roster", "import", export, "--class", "big")
        assert (old := listed()) == new


def test_corrections_and_reports(lab, killer):
    past_session(lab, 1.8e9, {"006": 5})
    book = invoke(lab, "report", "lab").strip()
    invoke(lab, "term", "lab")
    for number in rounds(killer, 40):
        status, old = ("excused", "late", "absent")[number % 3], statuses(lab)["010"]
        edited = openpyxl.load_workbook(book)
        next(row for row in edited.active.iter_rows() if row[0].value == "005")[2].value = status
        edited.save(book)
        marking = number % 4 < 3
        printed = killer.run("mark", "lab", "010", status) if marking else killer.run("term", "lab")
        assert_every_file_opens(lab)
        marks = statuses(lab)
        assert marks["005"] == status, "a teacher's edit is never lost"
        assert marks["010"] == status if "present" in printed else marks["010"] in (old, status)
        assert workbook_statuses(lab) == as_written(lab)
        shutil.rmtree(lab.reports / "lab" / "edited", ignore_errors=True)
