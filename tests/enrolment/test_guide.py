import itertools
import shutil
import subprocess
import sys
import threading

import cv2
import numpy as np
import PIL.Image
import pillow_heif
import pytest

from tests.enrolment.filming import Actor, Pose, write_video
from tests.support import (
    ENGINES,
    NEWCOMER,
    POSES,
    SHARED,
    STUDENTS,
    attend,
    camera_photos,
    copy_photos,
    enrolment_photos,
    eventually,
    invoke,
    needs_models,
    needs_shared,
    statuses,
)
from tui_attend.enrolment import face_finder, guide, video_enroller
from tui_attend.enrolment.poses import PROMPTS, plan
from tui_attend.errors import AttendError
from tui_attend.people.consent import record_consent
from tui_attend.people.rosters.sync import save_roster
from tui_attend.settings import save_settings
from tui_attend.training.trainer import Trainer
from tui_attend.vision.faces import unit
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.sources.frame import Frame

SLOW_SFACE = ["lbph", pytest.param("sface", marks=[needs_models, pytest.mark.slow])]


@pytest.fixture
def school(lab):
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    return lab


@pytest.fixture(scope="module")
def poses_video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "poses.mp4", itertools.islice(actor(9).perform(), 240))


def actor(person):
    return Actor(SHARED / "data", person)


def enrol(workspace, source, person=NEWCOMER.id, stop_at=None):
    steps, stop = [], threading.Event()

    def show(step):
        steps.append(step)
        if stop_at and step.filled >= stop_at:
            stop.set()

    source = source and str(source)
    return guide.enrol(workspace, person, source, show=show, stop=stop, preview_size=(60, 40), paced=False), steps


def watch(workspace, frames):
    """The steps for frames at 5 a second, and the photos."""
    watcher = video_enroller.VideoEnroller(Trainer(workspace, workspace.settings().engine).engine, 15, (60, 40))
    return [watcher.see(Frame(number / 5, frame)) for number, frame in enumerate(frames, 1)], watcher.finish()


def scene(*people, scale=1.5):
    faces = np.hstack([read_photo(enrolment_photos(person)[0]) for person in people])
    faces = cv2.resize(faces, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = (240 - faces.shape[0]) // 2, (320 - faces.shape[1]) // 2
    return cv2.copyMakeBorder(faces, rows, rows, columns, columns, cv2.BORDER_CONSTANT, value=(70, 70, 70))


@needs_shared
@pytest.mark.parametrize("engine_name", SLOW_SFACE)
def test_a_cooperative_person_gives_fifteen_poses_that_all_train(school, poses_video):
    save_settings(school.settings_file, poses_needed=15)
    captured, steps = enrol(school, poses_video)
    assert (captured.complete, captured.enrolled_as, captured.differs_from_own) == (True, None, False)
    assert steps[-1].complete
    assert {slot.pose for slot in steps[-1].slots} >= PROMPTS.keys() - {"smiling"}
    asked = list(dict.fromkeys(step.prompt for step in steps if step.prompt in PROMPTS.values()))
    assert asked == [prompt for prompt in PROMPTS.values() if prompt in asked]
    assert len(asked) >= 5
    first_turn = next(slot for step in steps for slot in step.slots[1:] if slot.thumbnail)
    assert first_turn.pose == "left"
    assert not (school.faces / NEWCOMER.id).exists()
    assert len(set(guide.save(school, NEWCOMER.id, captured))) == 15
    assert invoke(school, "people", "--json")[-1].items() >= {"poses": 15, "flag": ""}.items()


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("engine_name", ENGINES)
def test_the_poses_may_come_in_another_order(workspace):
    order = ["straight", "nearer", "down", "right", "tilted", "up", "left"]
    assert len(watch(workspace, itertools.islice(actor(12).perform(order), 0, None, 2))[1]) == 15


@needs_shared
@pytest.mark.parametrize("engine_name", SLOW_SFACE)
@pytest.mark.slow
def test_someone_who_steps_in_is_noticed_and_not_kept(workspace):
    first = list(itertools.islice(actor(10).perform(), 0, 60, 3))
    steps, _ = watch(workspace, first + list(itertools.islice(actor(13).perform(), 0, 60, 3)))
    assert steps[-1].filled == steps[len(first) - 1].filled > video_enroller.MOST_OF_A_BYSTANDER
    assert (steps[len(first) - 1].warning, steps[-1].warning) == ("", video_enroller.STEPPED_IN)


@pytest.mark.parametrize("engine_name", SLOW_SFACE)
def test_the_previous_student_still_in_view_is_dropped(workspace):
    _, (own,) = watch(workspace, [scene("016")] * 4)
    steps, shots = watch(workspace, [scene("005")] * 4 + [scene("016")] * 14)
    assert steps[3].filled == 1
    assert [unit(shot.description) @ unit(own.description) for shot in shots] == [pytest.approx(1, abs=0.04)]
    assert steps[-1].warning == video_enroller.STARTED_AGAIN


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("engine_name", ENGINES)
def test_holding_still_or_waving_a_portrait_never_completes(workspace):
    still = actor(11)
    assert len(watch(workspace, itertools.islice(still.hold(45), 0, None, 3))[1]) <= 3
    waves = [Pose(roll=roll, zoom=zoom) for zoom in (1, 1.35, 0.75) for roll in (25, -25)]
    assert len(watch(workspace, itertools.islice(itertools.chain(*map(still.move, waves * 2)), 0, None, 3))[1]) < 15


def test_an_unfinished_enrolment_fails_and_says_why(school, tmp_path):
    video = write_video(tmp_path / "still.mp4", [scene(NEWCOMER.id)] * 30)
    done = attend(school, "enroll", NEWCOMER.id, "--source", video, check=False)
    assert done.returncode == 1
    assert f"1/{POSES}  {PROMPTS['left']}" in done.stderr
    assert "not complete: only 1 pose" in done.stderr
    with pytest.raises(AttendError, match=r"no usable photo\. Too dark"):
        invoke(school, "enroll", NEWCOMER.id, "--source", write_video(video, [scene(NEWCOMER.id) // 12] * 5))


@pytest.mark.parametrize("engine_name", ENGINES)
def test_each_poor_frame_gets_its_reason(workspace):
    frames = {
        face_finder.NO_PICTURE: None,
        face_finder.NO_FACE: np.full((240, 320, 3), 128, np.uint8),
        face_finder.TOO_DARK: scene("006") // 7,
        face_finder.TOO_SMALL: scene("005", scale=0.5),
        face_finder.TWO_FACES: scene("006", "005"),
        face_finder.BLURRED: cv2.blur(scene("006"), (17, 1)),
        "": scene("006"),
    }
    assert [watch(workspace, [frame])[0][0].hint for frame in frames.values()] == list(frames)


def test_every_plan_starts_straight_and_has_short_labels():
    for wanted in range(1, guide.MOST_SLOTS + 1):
        assert (len(plan(wanted)), plan(wanted)[0]) == (wanted, "straight")
    assert set(plan(15)) == PROMPTS.keys()
    assert max(map(len, PROMPTS)) <= 8


def test_cancelling_keeps_earlier_photos_and_adds_none(school, tmp_path):
    before = sorted(school.faces.rglob("*"))
    captured, _ = enrol(school, copy_photos("006", tmp_path / "phone"), "006", stop_at=2)
    assert (captured.photos, guide.save(school, "006", captured)) == ((), [])
    assert sorted(school.faces.rglob("*")) == before


def test_consent_is_heeded_before_and_after_the_capture(school, tmp_path):
    phone = copy_photos(NEWCOMER.id, tmp_path / "phone")
    save_settings(school.settings_file, require_consent=True)
    with pytest.raises(AttendError, match="No consent is recorded"):
        enrol(school, phone)
    record_consent(school, [NEWCOMER.id], given=True)
    captured, _ = enrol(school, phone)
    record_consent(school, [NEWCOMER.id], given=False)
    for attempt in (lambda: guide.save(school, NEWCOMER.id, captured), lambda: enrol(school, phone)):
        with pytest.raises(AttendError, match="has opted out"):
            attempt()
    assert not (school.faces / NEWCOMER.id).exists()


def test_phone_photos_lose_their_metadata_and_repeats(school, tmp_path):
    (phone := tmp_path / "phone").mkdir()
    pillow_heif.register_heif_opener()
    exif = PIL.Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretPhone"
    for photo, name in zip(enrolment_photos(NEWCOMER.id), ("a.HEIC", "b.JPG", "c.jpg"), strict=False):
        PIL.Image.open(photo).convert("RGB").resize((368, 448)).rotate(90, expand=True).save(
            phone / name, exif=exif.tobytes()
        )
    PIL.Image.open(phone / "c.jpg").save(phone / "d.jpg", quality=60, exif=exif)
    (phone / "clip.mov").write_bytes(b"video")
    captured, _ = enrol(school, phone)
    assert [problem.reason for problem in captured.passed_over] == ["not a photo", "almost the same as c.jpg"]
    assert (len(captured.photos), captured.complete) == (3, False)
    assert not any(b"SecretPhone" in photo for photo in captured.photos)


@needs_models
@pytest.mark.parametrize("engine_name", ["sface"])
def test_someone_elses_photo_in_a_folder_is_left_out(school, tmp_path):
    phone = copy_photos(NEWCOMER.id, tmp_path / "phone")
    shutil.copyfile(camera_photos("005")[0], phone / "0.pgm")
    assert [problem.where for problem in enrol(school, phone)[0].passed_over] == [str(phone / "0.pgm")]


@pytest.mark.parametrize("engine_name", ENGINES)
def test_a_face_that_is_someone_elses_is_warned_of(school, tmp_path):
    (phone := tmp_path / "phone").mkdir()
    for photo in camera_photos("005"):
        shutil.copyfile(photo, phone / photo.name)
    assert enrol(school, phone, "005")[1][-1].warning == ""
    assert enrol(school, phone)[1][-1].warning == "This face is already enrolled as 005 Bruno Ferreira."
    with pytest.raises(AttendError, match="Nothing was saved"):
        invoke(school, "enroll", "016", "--photos", phone)
    assert len(list((school.faces / "016").iterdir())) == POSES


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("engine_name", ENGINES)
def test_a_latecomer_is_enrolled_through_the_running_session(school, camera):
    camera.frames = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in actor(14).perform()]
    invoke(school, "session", "start", "lab", "--source", camera.url)
    assert f"Added {POSES} photos" in invoke(school, "enroll", NEWCOMER.id, "--source", camera.url)
    eventually(lambda: statuses(school)[NEWCOMER.id] == "present", timeout=60)
    invoke(school, "session", "stop")
    assert list(statuses(school).values()).count("present") == 1


def test_a_camera_with_nobody_before_it_is_given_up(school, camera, monkeypatch):
    monkeypatch.setattr(guide, "IDLE_TIMEOUT", 0.5)
    save_settings(school.settings_file, source=camera.url)
    captured, steps = enrol(school, None)
    assert (captured.photos, steps[-1].hint) == ((), face_finder.NO_FACE)


def test_the_app_can_draw_progress_without_opencv():
    code = "import sys, tui_attend.enrolment.progress; sys.exit('cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def many_people():
    return [photo for student in (*STUDENTS, NEWCOMER) for photo in enrolment_photos(student.id)[:1]]


@pytest.mark.parametrize("engine_name", SLOW_SFACE)
def test_a_folder_of_many_people_is_refused_but_not_one_with_strays(school, tmp_path):
    (everyone := tmp_path / "everyone").mkdir()
    for number, photo in enumerate(many_people()):
        shutil.copyfile(photo, everyone / f"{number}.pgm")
    for option in ("--photos", "--source"):
        with pytest.raises(AttendError, match="several people"):
            invoke(school, "enroll", NEWCOMER.id, option, everyone, "--yes")
    assert not (school.faces / NEWCOMER.id).exists()
    phone = copy_photos(NEWCOMER.id, tmp_path / "phone")
    for stray in ("0.pgm", "1.pgm"):
        shutil.copyfile(everyone / stray, phone / f"stray-{stray}")
    assert len(enrol(school, phone)[0].photos) >= POSES


@pytest.mark.parametrize("engine_name", SLOW_SFACE)
def test_a_video_of_a_queue_is_refused(school, tmp_path):
    frames = [scene(student.id) for student in (*STUDENTS, NEWCOMER) for _ in range(20)]
    with pytest.raises(AttendError, match="several people"):
        enrol(school, write_video(tmp_path / "queue.mp4", frames))
