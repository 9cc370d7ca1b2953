import json
import shutil
import time
from contextlib import closing

import pytest

from tests.support import NEWCOMER, POSES, STUDENTS, copy_photos, invoke
from tui_attend.errors import AttendError
from tui_attend.people import photos
from tui_attend.people.rosters.sync import save_roster
from tui_attend.training.cache import SampleCache
from tui_attend.training.purging import purge


def contents(workspace, person):
    return {path: path.read_bytes() for path in photos.photos_of(workspace, person)}


def test_deleted_photos_come_back_last_first(lab):
    before = contents(lab, "006")
    assert f"{POSES - 2}/{POSES}" in invoke(lab, "photos", "delete", "006", "1.pgm", "faces/006/3.pgm")
    assert len(invoke(lab, "photos", "list", "006", "--json")) == POSES - 2
    assert [photos.restore_photo(lab, "006").name for _ in range(2)] == ["3.pgm", "1.pgm"]
    assert contents(lab, "006") == before
    with pytest.raises(AttendError, match="no deleted photo"):
        invoke(lab, "photos", "restore", "006")


def test_only_the_persons_own_photos_can_be_deleted(lab):
    with pytest.raises(AttendError, match="Nothing was deleted"):
        invoke(lab, "photos", "delete", "006", "1.pgm", "faces/005/1.pgm")
    with pytest.raises(AttendError, match="has no photo"):
        photos.trash_photo(lab, "006", lab.faces / "005" / "1.pgm")
    assert len(contents(lab, "006")) == len(contents(lab, "005")) == POSES


def test_restoring_replaces_no_other_photo(lab):
    photo = lab.faces / "006" / "1.pgm"
    original = photo.read_bytes()
    photos.trash_photo(lab, "006", photo)
    photo.write_bytes(b"newer")
    assert photos.restore_photo(lab, "006").read_bytes() == original
    assert photo.read_bytes() == b"newer"


@pytest.mark.parametrize("command", ["train", "status"])
def test_undo_copies_expire(lab, monkeypatch, command):
    photos.trash_photo(lab, "006", lab.faces / "006" / "1.pgm")
    later = time.time() + photos.UNDO_DAYS * 86_400 + 60
    monkeypatch.setattr(time, "time", lambda: later)
    invoke(lab, command)
    assert not list(lab.trash.rglob("*.pgm"))


def test_a_purge_leaves_nothing_of_a_face(lab):
    save_roster(lab, "art", [NEWCOMER])
    folder = copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.name)
    shutil.rmtree(lab.cache)
    invoke(lab, "train")
    (engine_folder,) = lab.cache.glob("*/")
    assert NEWCOMER.id in json.loads((engine_folder / "lab.json").read_bytes())["outsiders"]
    with closing(SampleCache(engine_folder)) as cache:  # left open, as by a running session
        traces = [photo.sample[300:500] for photo in cache.photos(folder.name).values()]
        photos.trash_photo(lab, NEWCOMER.id, folder / "1.pgm")
        traces.append(next(lab.trash.rglob("*.pgm")).read_bytes())
        (lab.rosters / "art.csv").unlink()
        purge(lab, NEWCOMER)
        everything = b"".join(path.read_bytes() for path in lab.root.rglob("*") if path.is_file())
    assert not any(trace in everything for trace in traces)
    assert not folder.exists()
    assert not list(lab.cache.rglob("*.npz"))
    assert len((lab.faces / "index.csv").read_text().splitlines()) == POSES * len(STUDENTS)
    assert "0 new or changed" in invoke(lab, "train")
