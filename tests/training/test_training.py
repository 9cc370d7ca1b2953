import os
import shutil
import stat

import cv2
import numpy as np
import pytest

from tests.support import (
    ENGINES,
    NEWCOMER,
    POSES,
    STUDENTS,
    camera_photos,
    copy_photos,
    enrolment_photos,
    eventually,
    invoke,
)
from tui_attend.people.rosters.sync import save_roster
from tui_attend.settings import save_settings
from tui_attend.training.background import BackgroundTraining
from tui_attend.training.trainer import Trainer
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.image_files import read_photo


def train(workspace, class_name=None):
    settings = workspace.settings()
    return Trainer(workspace, settings.engine).train(settings, class_name)


def index(workspace):
    lines = os.fsdecode((workspace.faces / "index.csv").read_bytes()).splitlines()
    return dict(line.split(";") for line in lines)


def test_only_what_changed_is_studied(lab):
    assert train(lab).studied == 0
    (lab.faces / "006").rename(lab.faces / "Amir Haddad")
    (lab.faces / "005" / "1.pgm").rename(lab.faces / "005" / "first.PGM")
    shutil.copyfile(camera_photos("010")[0], lab.faces / "010" / "1.pgm")
    (lab.faces / "012" / "3.pgm").unlink()
    training = train(lab)
    assert training.studied == 1
    assert [training.poses[person] for person in ("006", "005", "010", "012")] == [POSES, POSES, POSES, POSES - 1]
    assert all((lab.faces / path).is_file() for path in index(lab))
    assert len(index(lab)) == len(STUDENTS) * POSES - 1


def test_a_label_never_changes_or_passes_to_someone_else(lab):
    before = index(lab)
    shutil.rmtree(lab.faces / "026")
    shutil.rmtree(lab.cache)
    save_roster(lab, "lab", [NEWCOMER, *STUDENTS[:-1]])
    copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
    train(lab)
    after = index(lab)
    assert after["006/1.pgm"] == before["006/1.pgm"]
    assert after["035/1.pgm"] not in before.values()


@pytest.mark.parametrize("engine_name", ENGINES)
def test_bad_photos_are_reported_and_stop_nothing(lab):
    folder = lab.faces / "006"
    face = read_photo(enrolment_photos("006")[0])
    jpeg = cv2.imencode(".jpg", face)[1].tobytes()
    (folder / "cut.jpg").write_bytes(jpeg[: len(jpeg) // 2])
    (folder / "notes.txt").write_text("hello")
    (folder / os.fsdecode(b"caf\xe9.jpg")).write_bytes(jpeg)
    shutil.copyfile(folder / "1.pgm", folder / "1 - Copy.pgm")
    cv2.imwrite(str(folder / "wall.png"), np.full((200, 200), 128, np.uint8))
    pair = np.hstack([face, read_photo(enrolment_photos("005")[0])])
    cv2.imwrite(str(folder / "pair.png"), cv2.copyMakeBorder(pair, 40, 40, 40, 40, cv2.BORDER_CONSTANT))
    (lab.faces / "nobody").mkdir()
    training = train(lab)
    reasons = {problem.where.rpartition("/")[2]: problem.reason for problem in training.problems}
    assert reasons.keys() == {"cut.jpg", "notes.txt", "1 - Copy.pgm", "wall.png", "pair.png", "nobody"}
    assert (reasons["wall.png"], reasons["pair.png"]) == ("no face", "no clear main face")
    assert reasons["1 - Copy.pgm"] == "a copy of 1.pgm"
    assert training.poses["006"] == POSES + 1
    assert "Passed over faces/006/wall.png: no face" in invoke(lab, "train")


def test_few_poses_are_shown_wherever_people_are_listed_but_need_no_attention(lab):
    save_settings(lab.settings_file, poses_needed=15)
    for command in (["people"], ["roster", "show", "lab"]):
        assert invoke(lab, *command).count("7/15\n") == len(STUDENTS)
    assert f"{len(STUDENTS)} people have fewer than 15 poses. That needs no action" in invoke(lab, "train")
    assert not any(person["flag"] for person in invoke(lab, "people", "--json"))


@pytest.mark.parametrize("pattern", ["*/samples.sqlite3", "*/*.npz", "*/*.json", "*.json", "../../faces/index.csv"])
def test_a_damaged_cache_or_index_is_rebuilt(lab, pattern):
    train(lab)
    before, damaged = index(lab), list(lab.cache.glob(pattern))
    assert damaged
    for path in damaged:
        path.write_bytes(b"\xffrubbish" * 200)
    assert set(train(lab, "lab").gallery.people) == {student.id for student in STUDENTS}
    assert index(lab) == before


def test_a_class_in_a_hurry_studies_only_its_own_and_none_recognises_others(lab):
    save_roster(lab, "art", [NEWCOMER])
    copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
    hurried = Trainer(lab, "lbph").train(lab.settings(), "lab", hurry=True)
    assert (hurried.studied, hurried.unstudied) == (0, (NEWCOMER.id,))
    assert train(lab, "lab").studied == POSES
    assert NEWCOMER.id not in train(lab, "lab").gallery.people


def test_everything_but_the_reports_is_owner_only(lab):
    lab.faces.chmod(0o755)
    invoke(lab, "train")
    invoke(lab, "session", "roll-call", "lab")
    private = [
        lab.faces,
        lab.rosters,
        lab.register_file,
        lab.settings_file,
        lab.faces / "index.csv",
        *lab.state.rglob("*"),
    ]
    assert not [path for path in private if stat.S_IMODE(path.stat().st_mode) & 0o077]
    assert next(lab.reports.rglob("*.xlsx")).stat().st_mode & 0o044 == 0o044


def test_the_watcher_follows_every_kind_of_change(lab, tmp_path):
    results = []
    background = BackgroundTraining(lab, results.append)

    def poses_become(person, number):
        eventually(lambda: results and results[-1].poses.get(person) == number, timeout=20)

    background.start()
    try:
        poses_become("006", POSES)
        (lab.faces / "006").rename(tmp_path / "moved out")
        poses_become("006", 0)
        (tmp_path / "moved out").rename(lab.faces / "006")
        poses_become("006", POSES)
        (lab.faces / "006" / "1.pgm").unlink()
        poses_become("006", POSES - 1)
        lab.faces.rename(tmp_path / "old faces")
        copy_photos("005", lab.faces / "005")
        poses_become("006", 0)
        copy_photos("010", lab.faces / "010")
        poses_become("010", POSES)
        copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
        save_roster(lab, "art", [NEWCOMER])
        poses_become(NEWCOMER.id, POSES)
    finally:
        background.stop()
    assert len(results) < 30, "training must not set itself off"


@pytest.mark.parametrize("engine_name", ENGINES)
def test_a_folder_of_two_people_is_flagged_until_it_is_sorted_out(lab):
    [folder] = lab.faces.glob("005*")
    foreign = [folder / f"other {photo.name}" for photo in enrolment_photos(NEWCOMER.id)]
    for photo, copy in zip(enrolment_photos(NEWCOMER.id), foreign, strict=True):
        shutil.copyfile(photo, copy)
    for class_name in ("lab", None, "lab"):  # the later ones read what the first stored
        assert train(lab, class_name).flags("lab") == ["005 Bruno Ferreira: photos look like two people"]
    for copy in foreign:
        copy.unlink()
    assert train(lab).flags("lab") == []


def test_photos_that_were_only_copied_or_touched_are_not_learnt_again(lab, monkeypatch):
    real, fitted = Gallery.fit, []
    monkeypatch.setattr(Gallery, "fit", lambda *args: fitted.append(args) or real(*args))
    (lab.faces / "006" / "1.pgm").touch()
    train(lab)
    assert not fitted
    shutil.copyfile(camera_photos("006")[0], lab.faces / "006" / "1.pgm")
    train(lab)
    assert fitted


def test_one_face_under_two_ids_is_found_across_classes(lab):
    save_roster(lab, "art", [NEWCOMER])
    copy_photos("005", lab.faces / NEWCOMER.id)
    (lab.faces / NEWCOMER.id / "1.pgm").unlink()
    shutil.copyfile(camera_photos("005")[0], lab.faces / NEWCOMER.id / "other.pgm")
    assert train(lab).look_alikes == [("005", NEWCOMER.id)]
    assert train(lab, "lab").flags("lab") == [f"005 Bruno Ferreira: looks like {NEWCOMER.id}"]
    shutil.rmtree(lab.faces / NEWCOMER.id)
    copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
    assert train(lab).look_alikes == []


def test_progress_rises_to_its_end_and_is_silent_when_there_is_no_work(lab):
    def reports():
        told = []
        Trainer(lab, "lbph").train(lab.settings(), progress=lambda done, total: told.append(done / total))
        return told

    save_roster(lab, "art", [NEWCOMER])
    copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
    told = reports()
    assert (told, told.count(1), told[-1]) == (sorted(told), 1, 1)
    assert reports() == []


@pytest.mark.parametrize("engine_name", ["lbp"])
def test_a_slow_learner_can_be_stopped_and_starts_a_session_on_its_last_gallery(lab):
    def hurried():
        return Trainer(lab, "lbp").train(lab.settings(), "lab", hurry=True)

    def cancel(done, total):
        raise KeyboardInterrupt

    train(lab)
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
    assert hurried().flags("lab") == ["035 Katya Morozova: still being learnt"]
    with pytest.raises(KeyboardInterrupt):
        Trainer(lab, "lbp").train(lab.settings(), "lab", progress=cancel)
    assert NEWCOMER.id not in hurried().gallery.people
    shutil.rmtree(lab.faces / "006")
    assert set(hurried().gallery.people) == {student.id for student in [*STUDENTS[1:], NEWCOMER]}
