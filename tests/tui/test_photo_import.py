import shutil
import time

from tests.support import enrolment_photos, invoke, past_session
from tests.tui.driving import running
from tui_attend.people.names import Student
from tui_attend.people.photos import photos_of
from tui_attend.people.rosters.sync import save_roster

PAIR = [Student("005", "Bruno Ferreira"), Student("006", "Amir Haddad")]


async def test_photos_are_imported_after_a_look_and_the_often_missed_are_listed(workspace, tmp_path):
    save_roster(workspace, "lab", PAIR)
    (tmp_path / "in").mkdir()
    shutil.copy(enrolment_photos("005")[0], tmp_path / "in" / "5.pgm")
    shutil.copy(enrolment_photos("006")[0], workspace.faces / "Haddad, Amir.pgm")
    for days_ago in (3, 2, 1):
        past_session(workspace, time.time() - days_ago * 86_400, {"006": 5}, students=PAIR)
        invoke(workspace, "mark", "lab", "005", "present")
    async with running(workspace) as admin:
        await admin.press("2")
        await admin.sees("1 file lies loose in faces/")
        await admin.press("P")
        await admin.sees("Will move 1 photo", "Haddad, Amir.pgm: 006 Amir Haddad")
        assert not photos_of(workspace, "006")
        await admin.press("enter")
        await admin.sees("Photos imported", "Still no photo: 1")
        await admin.press("enter", "I")
        await admin.fill(str(tmp_path / "in"))
        await admin.sees("Will add 1 photo")
        await admin.press("enter")
        await admin.until(lambda: "1/15" in admin.row("Bruno") and "1 needs attention" in admin.screen)
        assert "!005 Bruno" in admin.row("Bruno")
        await admin.press("F")
        await admin.sees("missed 3 of 3, 1 pose")
        await admin.press("escape")
