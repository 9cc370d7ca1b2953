"""The camera earns each absence: whole sessions on recordings and on a network camera."""

import json
import threading
from contextlib import closing

import cv2
import pytest

from tests.faults.checks import arrives, roll
from tests.spoiling import SPOILT, noisy, with_clock
from tests.support import ENGINES, enrolment_photos, eventually, invoke, statuses
from tui_attend.demo.doorway import Arrival, film
from tui_attend.doctor.camera import check_camera
from tui_attend.enrolment.feed import own_frames
from tui_attend.session import client
from tui_attend.session.camera_memory import CameraMemory
from tui_attend.settings import save_settings
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.frame import Frame
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.rotation import rotated

RATE = 6


def scene(seconds, **enters):
    arrivals = [Arrival(enrolment_photos(who[1:])[:3], at, 2) for who, at in enters.items()]
    return list(film(arrivals, seconds))[::2]


def recording(path, pictures):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE, pictures[0].shape[1::-1])
    for picture in pictures:
        video.write(picture)
    video.release()
    return path


def confirmed_absent(workspace):
    return {line.id for line in roll(workspace).lines if line.status == "absent" and line.confirmed}


def test_a_healthy_recording_confirms_its_absences(lab, tmp_path):
    invoke(lab, "session", "run", "lab", "--source", recording(tmp_path / "a.mp4", scene(9, _006=1)))
    assert (len(confirmed_absent(lab)), roll(lab).warnings()) == (7, [])


@pytest.mark.parametrize(
    "name", ["paper", *(pytest.param(name, marks=pytest.mark.slow) for name in (*SPOILT, "frozen") if name != "paper")]
)
def test_nobody_is_confirmed_absent_who_may_have_come_while_the_view_was_spoilt(lab, tmp_path, name):
    pictures = [noisy(picture) for picture in scene(12, _006=0.7)]
    spoil, reason = SPOILT.get(name, (lambda _, still=pictures[3 * RATE]: still, "frozen"))
    pictures[3 * RATE : 11 * RATE] = map(spoil, pictures[3 * RATE : 11 * RATE])
    pictures = [with_clock(picture, number / RATE) for number, picture in enumerate(pictures)]
    invoke(lab, "session", "run", "lab", "--source", recording(tmp_path / "a.mp4", pictures))
    assert (statuses(lab)["006"], confirmed_absent(lab)) == ("present", set())
    assert [outage.reason for outage in roll(lab).outages] == [reason]


def test_a_lesson_that_is_run_in_two_parts_is_one_session(lab, tmp_path):
    parts = {"09:00": scene(4, _006=1), "09:25": scene(4, _005=1)}
    for when, pictures in [*parts.items(), ("11:00", parts["09:00"])]:
        source = recording(tmp_path / "part.mp4", pictures)
        invoke(lab, "session", "run", "lab", "--source", source, "--at", f"2026-03-02 {when}")
    assert [(row["time"], row["totals"]) for row in invoke(lab, "session", "list", "lab", "--json")] == [
        ("09:00", "2 present · 0 late · 0 absent · 0 excused · 6 unmarked"),
        ("11:00", "1 present · 0 late · 7 absent · 0 excused · 0 unmarked"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("again", [("start", "lab"), ("resume",)])
def test_a_stopped_session_goes_on_in_the_same_lesson(lab, camera, again):
    save_settings(lab.settings_file, source=camera.url)
    for words, person in ((("start", "lab"), "006"), (again, "005")):
        invoke(lab, "session", *words)
        arrives(lab, camera, person)
        invoke(lab, "session", "stop")
    assert (len(invoke(lab, "session", "list", "lab", "--json")), roll(lab).attended) == (1, 2)


def test_a_new_view_becomes_the_expected_one_once_students_are_recognised_in_it(lab, tmp_path):
    invoke(lab, "session", "run", "lab", "--source", recording(tmp_path / "a.mp4", scene(4, _006=1)))
    memory, room = CameraMemory(lab, Address.parse("rtsp://127.0.0.1/door")), scene(4)[::3]

    def lesson(view):
        health = HealthMonitor(memory.view())
        for number, picture in enumerate(room):
            health.check(Frame(number / 2, view(picture)))
        memory.learn(health, roll(lab))
        return health.trouble and health.trouble.reason

    door, other = noisy, SPOILT["ceiling"][0]
    assert [lesson(view) for view in (door, door, other, door)] == [None, None, "view changed", None]
    assert [lesson(other) for _ in range(4)] == ["view changed"] * 3 + [None]
    with lab.register() as register:
        kept = register.fact(f"camera {Address.parse('rtsp://127.0.0.1/door').key} view")
    assert len(json.dumps(kept)) < 12_000, "far too little to be a picture"
    memory.aim(0)
    assert lesson(door) is None


@pytest.mark.slow
def test_a_camera_that_was_turned_away_between_lessons_says_so(lab, camera):
    invoke(lab, "session", "start", "lab", "--source", camera.url)
    eventually(lambda: client.status(lab).elapsed > 3)
    arrives(lab, camera, "006")
    invoke(lab, "session", "stop")
    camera.frames = [cv2.imencode(".jpg", SPOILT["ceiling"][0](picture))[1].tobytes() for picture in scene(2)]
    invoke(lab, "session", "start", "lab", "--source", camera.url)
    eventually(lambda: "Camera: view changed" in invoke(lab, "status"))


@pytest.mark.parametrize("engine_name", ENGINES)
@pytest.mark.parametrize("mounted", [180, *(pytest.param(each, marks=pytest.mark.slow) for each in (0, 90, 270))])
def test_doctor_finds_the_way_up_for_sessions_and_enrolment(lab, tmp_path, mounted):
    pictures = list(film([Arrival(enrolment_photos("006")[:3], 0.5, 3)], 4))[::2]
    source = recording(tmp_path / "a.mp4", [rotated(picture, mounted) for picture in pictures])
    for _ in range(2):
        found = {finding.topic: finding for finding in check_camera(lab, str(source))}
        assert ("Way up" in found, found["Face size"].level) == (bool(mounted), "ok")
    invoke(lab, "session", "run", "lab", "--source", source)
    matched = {person for doubt in roll(lab).doubts for person, _ in doubt.candidates}  # a pasted head may be queried
    assert statuses(lab)["006"] == "present" or matched == {"006"}
    with closing(own_frames(lab, Address.parse(str(source)), threading.Event(), paced=False)) as frames:
        assert cv2.absdiff(next(frames).image, pictures[0]).mean() < 4
