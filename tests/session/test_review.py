import os
import time
from dataclasses import replace
from datetime import date

import pytest

from tests.support import POSES, STUDENTS, camera_photos, invoke, statuses
from tui_attend.errors import AttendError
from tui_attend.register.events import Consent, Kind
from tui_attend.session.recorder import Recorder
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.sightings import Doubtful, Recognised, Unrecognised


def opt_out(workspace, person):
    with workspace.register() as register:
        register.record_consent(Consent(person, False, date(2027, 1, 4), "", "admin"))


def session_with(workspace, *sightings):
    with workspace.register() as register:
        seats = {student.id: student.name for student in STUDENTS}
        session = register.begin("lab", seats, starts=1.8e9, late_after=600, source="/dev/video0")
        recorder = Recorder(workspace, register, session, session.starts)
        recorder.sighted(sightings)
        recorder.end(Kind.ENDED, 3000)


def unsure(person, at):
    return Doubtful(((person, 0.4),), at, read_photo(camera_photos(person)[0]))


def crops(workspace):
    return list(workspace.review_crops.glob("*"))


def test_accepting_marks_at_the_time_seen_and_can_keep_the_crop(lab):
    session_with(lab, unsure("006", 700), unsure("005", 20))
    assert [statuses(lab)[person] for person in ("006", "005", "010")] == ["unmarked", "unmarked", "absent"]
    first, second = invoke(lab, "review", "list", "--json")
    invoke(lab, "review", "accept", first["match"], "--keep")
    assert len(crops(lab)) == 1
    invoke(lab, "review", "dismiss", second["match"])
    assert [statuses(lab)[person] for person in ("006", "005")] == ["late", "absent"]
    assert not crops(lab)
    assert invoke(lab, "people", "--json")[0]["poses"] == POSES + 1


def test_a_crop_expires_but_the_student_still_awaits_review(lab):
    session_with(lab, unsure("006", 5))
    os.utime(crops(lab)[0], (time.time() - 7.01 * 86_400,) * 2)
    assert invoke(lab, "review", "list", "--json")[0]["crop"] is None
    assert (crops(lab), statuses(lab)["006"]) == ([], "unmarked")


@pytest.mark.parametrize("sighting", [Recognised("005", 1, 2, 0.9), unsure("005", 1)])
def test_an_opt_out_stops_their_marks_and_everyones_crops(lab, sighting):
    opt_out(lab, "005")
    session_with(lab, unsure("006", 5), sighting)
    assert statuses(lab)["005"] != "present"
    assert [match["candidates"][0]["id"] for match in invoke(lab, "review", "list", "--json")] == ["006"]
    assert not crops(lab)


def test_one_unsure_face_does_not_flood_the_queue(lab):
    session_with(lab, *(unsure("006", at) for at in range(0, 3000, 100)))
    assert len(invoke(lab, "review", "list", "--json")) == 2


def test_a_crop_is_not_kept_without_consent(lab):
    session_with(lab, unsure("006", 5))
    (match,) = invoke(lab, "review", "list", "--json")
    invoke(lab, "settings", "require_consent", "true")
    with pytest.raises(AttendError, match="No consent is recorded"):
        invoke(lab, "review", "accept", match["match"], "--keep")
    assert (len(list((lab.faces / "006").iterdir())), statuses(lab)["006"]) == (POSES, "unmarked")


def test_a_picture_is_labelled_in_the_queue_and_the_history(lab):
    session_with(lab, replace(unsure("006", 20), picture=True))
    assert [match["picture"] for match in invoke(lab, "review", "list", "--json")] == [True]
    assert "Looks like a picture: 006" in invoke(lab, "review", "list")
    assert "looked like a picture" in invoke(lab, "history", "lab", "006")


def test_an_unnamed_face_casts_doubt_only_on_those_of_the_class_whom_it_could_be(lab):
    session_with(lab, Unrecognised(20, frozenset({"005", "999"})), Recognised("006", 30, 30, 0.9, photo=True))
    assert [row["id"] for row in invoke(lab, "register", "lab", "--json") if not row["confirmed"]] == ["005"]
    assert "in a photo" in invoke(lab, "history", "lab", "006")
