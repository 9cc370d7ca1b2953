import shutil
import sqlite3
import threading
import time
import zipfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest

from tests.support import (
    ENGINES,
    STUDENTS,
    attend,
    enrolment_photos,
    eventually,
    invoke,
    past_session,
    statuses,
)
from tui_attend.actions import corrections
from tui_attend.errors import AttendError
from tui_attend.files import locked, private_folder
from tui_attend.people.crops import crop_path
from tui_attend.people.photos import photos_of, trash_photo
from tui_attend.people.rosters.sync import save_roster
from tui_attend.privacy.erasure import forget
from tui_attend.privacy.leavers import apply_retention, leavers
from tui_attend.session import client
from tui_attend.session.exclusions import Exclusions
from tui_attend.settings import save_settings
from tui_attend.training.outcome import NO_PHOTOS
from tui_attend.workspace import Workspace

AMIR = STUDENTS[0]


def traces_of(workspace, person):
    """A piece of each of their photos and cached samples, and of each model that learnt from them."""
    whole = [photo.read_bytes() for photo in enrolment_photos(person)]
    for cache in workspace.cache.glob("*/samples.sqlite3"):
        with closing(sqlite3.connect(cache)) as db:
            query = "SELECT sample FROM samples JOIN photos USING (digest) WHERE folder = ?"
            whole += [sample for (sample,) in db.execute(query, (person.encode(),))]
    whole += [model.read_bytes() for model in workspace.cache.glob("*/*.npz")]
    # Short, as SQLite splits a value between pages; from the busiest part, as a run of zeros is nobody's.
    pieces = ([each[start : start + 48] for start in range(len(each) // 3, len(each) - 48, 997)] for each in whole)
    return [max(some, key=lambda piece: len(set(piece))) for some in pieces] + [f"{person}/".encode()]


def files_holding(workspace, traces):
    contents = {path: path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()}
    return {path for path, content in contents.items() if any(trace in content for trace in traces)}


@pytest.mark.parametrize("engine_name", ENGINES)
def test_nothing_of_a_forgotten_face_is_left_but_in_the_backups_that_are_named(lab, tmp_path):
    save_roster(lab, "other", STUDENTS[1:])  # whose model has them as an example of a stranger
    invoke(lab, "train")
    session, traces = past_session(lab, 1.8e9, {"006": 5}), traces_of(lab, "006")
    invoke(lab, "report", "lab")
    (lab.faces / "006").rename(lab.faces / "Haddad, Amir")
    trash_photo(lab, "006", photos_of(lab, "006")[0])
    private_folder(lab.review_crops)
    crop_path(lab, session.number, 1).write_bytes(enrolment_photos("006")[0].read_bytes())
    inside, outside, deleted = (invoke(lab, "backup", *to).strip() for to in ([], [tmp_path], [tmp_path / "old.zip"]))
    (tmp_path / "old.zip").unlink()
    assert {".pgm", ".sqlite3", ".npz", ".csv", ".jpg", ".zip"} <= {path.suffix for path in files_holding(lab, traces)}

    told = invoke(lab, "forget", "006", "--yes")
    assert set(map(str, files_holding(lab, traces))) == {inside}
    assert (inside in told, outside in told, deleted in told) == (True, True, False)
    assert statuses(lab)["006"] == "present"
    found = invoke(lab, "identify", "--class", "lab", "--json", *(enrolment_photos(p)[0] for p in ("006", "005")))
    assert [photo["faces"][0]["id"] for photo in found] == [None, "005"]


def test_backups_are_named_where_they_are_after_the_workspace_has_moved(lab, tmp_path):
    name = Path(invoke(lab, "backup").strip()).name
    moved = Workspace(Path(shutil.copytree(lab.root, tmp_path / "moved")))
    assert invoke(moved, "forget", "006", "--yes").splitlines()[1:] == [
        f"Their photos are still in {moved.backups / name}"
    ]


@pytest.mark.slow
def test_forgetting_in_mid_session(lab, camera):
    invoke(lab, "train")
    traces = traces_of(lab, "006")
    invoke(lab, "session", "start", "lab", "--source", camera.url)
    invoke(lab, "forget", "006", "--yes")
    camera.show("006")
    session = corrections.find_session(lab, "lab")
    for _ in range(40):  # long enough in view to be marked, were they still known
        eventually(lambda: (preview := client.watch(lab, (80, 48))[1]) and preview.outlines)
        time.sleep(0.05)
    invoke(lab, "session", "stop")
    assert corrections.read_roll(lab, session).lines[0].how == "no usable photos"
    assert not files_holding(lab, traces)
    assert not list(lab.root.rglob("*.jpg"))


@pytest.mark.parametrize("damaged", [False, True])
def test_a_session_leaves_the_erased_alone_until_a_training_has_dropped_them(lab, damaged):
    if damaged:
        lab.privacy_log.touch()
    with lab.register() as register:
        exclusions = Exclusions(lab, register)
        forget(lab, [AMIR])
        reasons = []
        # As each training reports: one from before the erasure, one from after it, and one after a new enrolment.
        for untrained in ({}, {"006": NO_PHOTOS}, {}):
            exclusions.refresh()
            exclusions.untrained = untrained
            reasons.append(exclusions.reason("006"))
    assert reasons == [NO_PHOTOS, NO_PHOTOS, None]


def test_an_erasure_comes_after_a_training_that_is_under_way(lab):
    erasing = threading.Thread(target=forget, args=(lab, [AMIR]), daemon=True)
    with locked(lab.faces_lock, shared=True):
        erasing.start()
        erasing.join(0.3)
        late = next(lab.cache.glob("*/")) / "written-by-that-training.npz"
        late.touch()
    erasing.join(60)
    assert not erasing.is_alive()
    assert not late.exists()


def test_forget_never_prompts_without_a_terminal(lab):
    refused = attend(lab, "forget", "006", check=False)
    assert (refused.returncode, "--yes" in refused.stderr, (lab.faces / "006").exists()) == (1, True, True)


def test_what_only_may_be_theirs_is_named_and_left(lab, tmp_path):
    (lab.faces / "006").rename(elsewhere := tmp_path / "originals")
    (lab.faces / "006").symlink_to(elsewhere)
    (lab.faces / "amir haddad.jpg").touch()
    told = invoke(lab, "forget", "006", "--yes")
    assert (str(elsewhere) in told, "amir haddad.jpg" in told, any(elsewhere.iterdir())) == (True, True, True)


def test_leavers_are_those_in_no_class_and_go_in_one_step(lab):
    (lab.faces / "006").rename(lab.faces / "Amir Haddad")
    save_roster(lab, "other", STUDENTS[2:])
    invoke(lab, "class", "archive", "lab")
    assert {(row["id"], row["photos"]) for row in invoke(lab, "leavers", "--json")} == {("005", 7), ("006", 7)}
    invoke(lab, "leavers", "--erase", "--yes")
    assert {path.name for path in lab.faces.glob("*/")} == {student.id for student in STUDENTS[2:]}


def test_retention_counts_from_leaving_and_starts_again_for_someone_who_comes_back(lab):
    def erased_after(days):
        erased = apply_retention(lab, date(2026, 7, 1) + timedelta(days))
        return erased and erased.people

    save_roster(lab, "lab", STUDENTS[1:])
    assert leavers(lab, date(2020, 1, 1))
    assert not erased_after(0), "there is no limit by default"
    save_settings(lab.settings_file, erase_leavers_after_days=30)
    assert not erased_after(0)
    save_roster(lab, "lab", STUDENTS)
    assert not erased_after(10)
    save_roster(lab, "lab", STUDENTS[1:])
    assert [erased_after(days) for days in (20, 49, 50, 51)] == [None, None, [AMIR], None]


def test_retention_also_holds_where_serve_never_runs(lab):
    save_settings(lab.settings_file, erase_leavers_after_days=30)
    save_roster(lab, "lab", STUDENTS[1:])
    apply_retention(lab, date.today() - timedelta(30))
    invoke(lab, "status")
    assert not (lab.faces / "006").exists()


def test_a_roster_that_cannot_be_read_makes_no_leavers(lab):
    (lab.rosters / "lab.csv").write_text("id,name\n1,A\n1,B\n")
    with pytest.raises(AttendError, match="cannot be told"):
        invoke(lab, "leavers", "--erase", "--yes")


def test_an_export_holds_all_of_one_person_and_nothing_of_another(lab, tmp_path):
    rows = "".join(f"{student.id},{student.name},house {student.id}\n" for student in STUDENTS)
    (lab.rosters / "lab.csv").write_text(f"id,name,House\n{rows}")
    past_session(lab, 1.8e9, {"006": 700, "005": 5})
    invoke(lab, "mark", "lab", "006", "excused", "--reason", "=dentist")
    invoke(lab, "consent", "give", "006", "--reference", "form 12")
    trash_photo(lab, "006", photos_of(lab, "006")[0])
    path = invoke(lab, "export", "006", tmp_path).strip()
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    photos = {content for name, content in files.items() if "photos/" in name}
    assert photos == {photo.read_bytes() for photo in enrolment_photos("006")}
    text = b"".join(content for name, content in files.items() if "/" not in name).decode()
    assert all(fact in text for fact in ("Amir Haddad", "house 006", "form 12", "'=dentist", "recognised them"))
    assert not any(other.name in text or f"house {other.id}" in text for other in STUDENTS[1:])
    assert path in invoke(lab, "forget", "006", "--yes")
