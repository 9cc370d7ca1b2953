"""Face folders as admins really handle them, and what a crash or a bad disk leaves behind."""

import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
import zlib

import cv2
import pytest
from watchdog.events import EventsLostEvent

from tests.support import (
    COMMAND,
    NEWCOMER,
    POSES,
    STUDENTS,
    attend,
    camera_photos,
    copy_photos,
    enrolment_photos,
    eventually,
    invoke,
    statuses,
)
from tui_attend.people.rosters.sync import save_roster
from tui_attend.training import extraction, watcher
from tui_attend.training.background import BackgroundTraining
from tui_attend.training.trainer import Trainer
from tui_attend.vision.image_files import read_photo

EVERYONE = {student.id for student in STUDENTS}
RSYNC = pytest.param(
    ["rsync", "-a"], marks=pytest.mark.skipif(not shutil.which("rsync"), reason="no rsync"), id="rsync"
)
COPIERS = [pytest.param(["cp", "-r"], id="cp"), pytest.param(["mv"], id="mv"), RSYNC]


def train(workspace, class_name=None):
    return Trainer(workspace, "lbph").train(workspace.settings(), class_name)


def jpeg(path):
    return cv2.imencode(".jpg", read_photo(path))[1].tobytes()


@pytest.fixture
def latest(lab):
    """What training in the background last found, once it has run."""
    results = []
    background = BackgroundTraining(lab, results.append)
    background.start()
    eventually(lambda: results)
    yield lambda: results[-1]
    background.stop()


@pytest.mark.slow
@pytest.mark.parametrize("copier", COPIERS)
def test_a_folder_that_arrives_during_a_session_is_recognised(lab, camera, tmp_path, copier):
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    folder = copy_photos(NEWCOMER.id, tmp_path / NEWCOMER.id)
    camera.show(NEWCOMER.id)
    invoke(lab, "session", "start", "lab", "--source", camera.url)
    subprocess.run([*copier, folder, lab.faces], check=True)
    eventually(lambda: statuses(lab)[NEWCOMER.id] == "present")
    invoke(lab, "session", "stop")
    assert list(statuses(lab).values()).count("present") == 1


def test_a_half_written_photo_is_used_once_it_is_whole(lab, latest):
    content = jpeg(camera_photos("006")[0])
    with (lab.faces / "006" / "slow.jpg").open("wb", buffering=0) as file:
        file.write(content[: len(content) // 2])
        eventually(lambda: [problem.where for problem in latest().problems] == ["faces/006/slow.jpg"])
        assert latest().poses["006"] == POSES
        file.write(content[len(content) // 2 :])
    eventually(lambda: latest().poses["006"] == POSES + 1 and not latest().problems)


def test_faces_replaced_in_two_steps_is_not_made_again_in_between(lab, latest, tmp_path):
    """If it were, `mv` would put the new folder inside it."""
    shutil.copytree(lab.faces, tmp_path / "new", ignore=shutil.ignore_patterns("005"))
    lab.faces.rename(tmp_path / "old")
    eventually(lambda: not any(latest().poses.values()))
    subprocess.run(["mv", tmp_path / "new", lab.faces], check=True)
    eventually(lambda: latest().poses["006"] == POSES)
    assert latest().poses["005"] == 0
    assert latest().studied < POSES
    copy_photos("005", lab.faces / "005")
    eventually(lambda: latest().poses["005"] == POSES)


@pytest.mark.parametrize("trick", ["moved away and back", "swapped for someone else's"])
def test_a_photo_that_changes_while_it_is_read_is_read_again(lab, monkeypatch, tmp_path, trick):
    folder, sample_of_file = lab.faces / "006", extraction.sample_of_file
    train(lab)
    shutil.copyfile(camera_photos("006")[0], folder / "new.pgm")

    def interfering(engine, path):
        if trick == "moved away and back":
            folder.rename(tmp_path / "away")
        else:
            path.rename(folder / "renamed.pgm")
            shutil.copyfile(camera_photos("005")[0], path)
        try:
            return sample_of_file(engine, path)
        finally:
            (tmp_path / "away").rename(folder) if trick == "moved away and back" else path.unlink()

    with monkeypatch.context() as patched:
        patched.setattr(extraction, "sample_of_file", interfering)
        assert train(lab).poses["006"] == POSES
    training = train(lab)
    assert (training.poses["006"], training.studied) == (POSES + 1, 1)


def test_system_files_capitals_and_names_that_are_not_utf8(lab):
    folder = lab.faces / os.fsdecode(b"006 Am\xefr")
    (lab.faces / "006").rename(folder)
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._1.pgm", ".1.pgm.Xa3f"):
        for place in (folder, lab.faces):
            (place / name).write_bytes(b"\0\1rubbish")
    for name, photo in zip((b"IMG_1.JPG", b"caf\xe9;\n.JPEG"), camera_photos("006"), strict=False):
        (folder / os.fsdecode(name)).write_bytes(jpeg(photo))
    training = train(lab)
    assert (training.poses["006"], training.problems) == (POSES + 2, [])
    assert b"006 Am\xefr/IMG_1.JPG;" in (lab.faces / "index.csv").read_bytes()
    (lab.faces / os.fsdecode(b"\xff\x1b[2J")).mkdir()
    os.mkfifo(folder / "pipe.jpg")
    (folder / "gone.jpg").symlink_to("nowhere")
    assert invoke(lab, "train").count("Passed over") == 3
    assert len(invoke(lab, "photos", "list", "006").splitlines()) == 1 + POSES + 4


def damage(path, chance):
    content = bytearray(path.read_bytes())
    start = chance.randrange(len(content) if chance.random() < 0.5 else min(len(content), 60_000))
    match chance.choice(["cut", "zeros", "noise", "bits"]):
        case "cut":
            del content[start:]
        case "zeros":
            content[start : start + 4096] = bytes(len(content[start : start + 4096]))
        case "noise":
            content[start : start + 300] = chance.randbytes(len(content[start : start + 300]))
        case "bits":
            for place in chance.sample(range(len(content)), min(len(content), 20)):
                content[place] ^= 1 << chance.randrange(8)
    path.write_bytes(content)


@pytest.mark.parametrize("rounds", [2, pytest.param(15, marks=pytest.mark.slow)])
@pytest.mark.parametrize("pattern", ["*/samples.sqlite3", "*/*.npz", "*/lab.json", "../../faces/index.csv"])
@pytest.mark.slow
def test_damage_anywhere_in_a_derived_file_changes_no_result(lab, pattern, rounds):
    def result():
        training = train(lab, "lab")
        model = {name: array.tobytes() for name, array in training.gallery.model.items()}
        return training.poses, training.problems, training.gallery.people, model, (lab.faces / "index.csv").read_bytes()

    train(lab)
    before, chance = result(), random.Random(rounds)
    for _ in range(rounds):
        for path in lab.cache.glob(pattern):
            damage(path, chance)
        if pattern.endswith("sqlite3"):  # or nothing would need it
            for path in [*lab.cache.glob("*/*.npz"), lab.faces / "index.csv"]:
                path.unlink()
        assert result() == before
        train(lab)


def png_claiming(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    rows = zlib.compress(bytes((2 + width // 8) * min(height, 11_000)))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


@pytest.mark.slow
def test_oversized_images_are_refused_under_a_memory_cap(lab):
    folder = lab.faces / "006"
    (folder / "bomb.png").write_bytes(png_claiming(60_000, 60_000))
    (folder / "nearly.png").write_bytes(png_claiming(10_900, 10_900))
    (folder / "bomb.pgm").write_bytes(b"P5 20000 20000 255 ")
    small = bytearray(jpeg(enrolment_photos("006")[0]))
    at = small.index(b"\xff\xc0") + 5
    (folder / "bomb.jpg").write_bytes(small[:at] + struct.pack(">HH", 12_000, 12_000) + small[at + 4 :])
    with (folder / "huge.jpg").open("wb") as file:
        file.truncate(50_000_000_000)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600_000_000,) * 2)

    done = subprocess.run(
        [COMMAND, "-w", lab.root, "train"], preexec_fn=cap, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("megapixels") == 4
    assert "huge.jpg: unreadable: not an ordinary file under 100 MB" in done.stdout
    assert train(lab).poses["006"] == POSES


def kill_at_a_random_moment(workspace, words, usual, chance):
    with subprocess.Popen(
        [COMMAND, "-w", workspace.root, *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        time.sleep(chance.uniform(0.3, 1) * usual)
        process.kill()
    return process.returncode == -signal.SIGKILL


def timed(workspace, *words):
    began = time.monotonic()
    attend(workspace, *words)
    return time.monotonic() - began


@pytest.mark.slow
def test_training_killed_at_any_moment_is_finished_by_the_next(lab):
    shutil.rmtree(lab.cache)
    usual, index, chance, kills = timed(lab, "train"), (lab.faces / "index.csv").read_bytes(), random.Random(0), 0
    while kills < 15:
        shutil.rmtree(lab.cache)
        killed = kill_at_a_random_moment(lab, ["train"], usual, chance)
        kills, usual = kills + killed, usual if killed else 0.9 * usual
        assert (lab.faces / "index.csv").read_bytes() == index
        training = train(lab, "lab")
        assert (set(training.gallery.people), set(training.poses.values())) == (EVERYONE, {POSES})


@pytest.mark.slow
def test_enrolment_killed_at_any_moment_loses_no_earlier_photo(lab, tmp_path):
    folder, earlier = lab.faces / "006", {p: p.read_bytes() for p in (lab.faces / "006").iterdir()}
    (phone := tmp_path / "phone").mkdir()
    for photo in camera_photos("006"):
        shutil.copyfile(photo, phone / photo.name)
    words = ["enroll", "006", "--yes", "--photos", phone]
    usual, chance, kills = timed(lab, *words), random.Random(0), 0
    while kills < 15:
        for photo in folder.glob("*.jpg"):
            photo.unlink()
        killed = kill_at_a_random_moment(lab, words, usual, chance)
        kills, usual = kills + killed, usual if killed else 0.9 * usual
        assert {path: path.read_bytes() for path in earlier} == earlier
        training = train(lab)
        assert (training.problems, training.poses["006"]) == ([], POSES + len(list(folder.glob("*.jpg"))))


def test_faces_may_be_a_link_to_another_disk(lab, tmp_path, monkeypatch, request):
    monkeypatch.setattr(watcher, "RESCAN", 3600)
    lab.faces.symlink_to(lab.faces.rename(tmp_path / "elsewhere"))
    latest = request.getfixturevalue("latest")
    (lab.faces / "006").rename(tmp_path / "moved out")
    eventually(lambda: latest().poses["006"] == 0)


def test_events_that_the_kernel_dropped_bring_a_full_scan(lab, monkeypatch):
    monkeypatch.setattr(watcher, "RESCAN", 3600)
    rescans = []
    watching = watcher.Watcher(lab, lambda _, rescan: rescans.append(rescan))
    watching.start()
    eventually(lambda: rescans)
    watching.dispatch(EventsLostEvent(str(lab.faces)))
    eventually(lambda: rescans.count(True) == 2)
    watching.stop()
