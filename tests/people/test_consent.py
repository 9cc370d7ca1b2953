from datetime import date, timedelta

import pytest

from tests.support import STUDENTS, camera_photos, enrolment_photos, invoke, statuses
from tui_attend.errors import AttendError
from tui_attend.people.consent import record_consent
from tui_attend.register.events import Kind
from tui_attend.session.recorder import Recorder
from tui_attend.settings import save_settings
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.sightings import Doubtful, Recognised


@pytest.fixture
def recorder(lab):
    with lab.register() as register:
        seats = {student.id: student.name for student in STUDENTS}
        session = register.begin("lab", seats, starts=1.8e9, late_after=600, source="/dev/video0")
        yield Recorder(lab, register, session, session.starts)


def unsure(person, at):
    return Doubtful(((person, 0.4),), at, read_photo(camera_photos(person)[0]))


def test_consent_is_kept_with_its_date_and_reference(lab):
    invoke(lab, "consent", "give", "006", "005", "--date", "2025-09-01", "--reference", "form 12")
    invoke(lab, "consent", "withdraw", "005", "--date", "2025-10-01")
    rows = [(r["given"], r["date"], r["reference"], r["matched"]) for r in invoke(lab, "consent", "list", "--json")]
    assert rows[:3] == [
        (True, "2025-09-01", "form 12", True),
        (False, "2025-10-01", "", False),
        (None, None, None, True),
    ]


def test_an_old_or_future_form_does_not_undo_an_opt_out(lab):
    record_consent(lab, ["005"], given=False, day=date(2025, 10, 1))
    for day, cause in [(date(2025, 9, 1), "opted out on"), (date.today() + timedelta(2), "still to come")]:
        with pytest.raises(AttendError, match=cause):
            record_consent(lab, ["006", "005"], given=True, day=day)
    assert [row["given"] for row in invoke(lab, "consent", "list", "--json")[:2]] == [None, False]


def test_an_opt_out_holds_from_the_next_face_with_no_training(lab, recorder):
    recorder.sighted([unsure("010", 1)])
    recorder.flush(1)
    assert len(list(lab.review_crops.iterdir())) == 1
    invoke(lab, "consent", "withdraw", "005")
    assert not list(lab.review_crops.iterdir())
    recorder.sighted([Recognised("005", 1, 1.1, 0.9), Recognised("006", 1, 1.1, 0.9), unsure("012", 1)])
    recorder.end(Kind.ENDED, 3000)
    amir, bruno, *_ = invoke(lab, "register", "lab", "--json")
    assert (amir["status"], bruno["status"], bruno["how"]) == ("present", "unmarked", "opted out")
    assert not list(lab.review_crops.iterdir())


def test_requiring_consent_holds_in_mid_session_and_through_a_slip_in_the_settings(lab, recorder):
    record_consent(lab, ["006"], given=True)
    save_settings(lab.settings_file, require_consent=True)
    recorder.flush(1)
    good = lab.settings_file.read_text()
    lab.settings_file.write_text("require_consent = = true")
    recorder.sighted([Recognised("005", 1, 2, 0.9), Recognised("006", 1, 2, 0.9)])
    recorder.end(Kind.ENDED, 3000)
    lab.settings_file.write_text(good)
    assert [statuses(lab)[person] for person in ("006", "005", "010")] == ["present", "unmarked", "unmarked"]


def test_without_required_consent_nobody_is_named_in_a_photo(lab):
    save_settings(lab.settings_file, require_consent=True)
    record_consent(lab, ["006", "010"], given=True)
    photos = [enrolment_photos(person)[0] for person in ("006", "005")]
    found = invoke(lab, "identify", "--class", "lab", "--json", *photos)
    assert [[face["id"] for face in photo["faces"]] for photo in found] == [["006"], [None]]
