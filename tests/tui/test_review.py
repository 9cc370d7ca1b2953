import openpyxl

from tests.session.test_review import session_with, unsure
from tests.support import POSES, camera_photos, invoke, past_session, statuses
from tests.tui.driving import running
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.sightings import Doubtful


async def test_accept_reassign_dismiss_and_undo(lab):
    session_with(lab, unsure("006", 20), unsure("005", 700), unsure("010", 800))
    async with running(lab) as admin:
        await admin.press("4")
        await admin.sees("Review(3)", "Is this Amir Haddad?", "─ Amir Haddad ─")
        await admin.until(lambda: {"@", "▀"} & set(admin.screen))  # the picture is drawn
        await admin.press("f", "r", *"hugo", "enter", "d")
        assert [statuses(lab)[p] for p in ("006", "005", "022", "010")] == ["present", "absent", "late", "absent"]
        assert len(list((lab.faces / "006").iterdir())) == POSES + 1
        await admin.sees("Nothing waits")
        await admin.press("z")
        await admin.sees("Is this Clara Lindqvist?")
    assert statuses(lab)["010"] == "unmarked"


async def test_two_candidates_are_never_settled_by_one_key(lab):
    session_with(lab, Doubtful((("006", 0.5), ("005", 0.49)), 20, read_photo(camera_photos("005")[0])))
    async with running(lab) as admin:
        await admin.press("4")
        await admin.sees("Amir Haddad or Bruno Ferreira")
        await admin.press("a")
        assert statuses(lab)["006"] == "unmarked"
        await admin.press("j", "enter")
    assert (statuses(lab)["006"], statuses(lab)["005"]) == ("absent", "present")


async def test_enter_opens_each_student_whom_the_face_could_be_and_decides_nothing(lab):
    session_with(lab, Doubtful((("006", 0.5), ("005", 0.49)), 20, read_photo(camera_photos("005")[0])))
    async with running(lab) as admin:
        await admin.press("4")
        await admin.sees("Amir Haddad or Bruno Ferreira")
        await admin.press("enter")
        await admin.sees("Amir Haddad · 006", "awaits review")
        await admin.press("n")
        await admin.sees("Bruno Ferreira · 005", "awaits review")
        await admin.press("escape")
        await admin.sees("Amir Haddad or Bruno Ferreira")


async def test_a_suspected_print_is_labelled_and_enlarging_it_decides_nothing(lab):
    session_with(lab, Doubtful((("006", 0.9),), 20, read_photo(camera_photos("006")[0]), picture=True))
    async with running(lab) as admin:
        await admin.press("4")
        await admin.sees("Looks like a picture of Amir Haddad", "A print or a screen?")
        await admin.press("space")
        await admin.sees("mark them", "A print or a screen?", "─ Amir Haddad ─")
        await admin.press("escape", "r", *"vq", "backspace", "backspace", *"hugo")
        await admin.sees("A print or a screen?", "─ Hugo")
    assert statuses(lab)["006"] == "unmarked"


async def test_a_teachers_returned_workbook_comes_in_and_its_clash_is_settled(lab, tmp_path):
    past_session(lab, 1.8e9, {"006": 5})
    book = openpyxl.load_workbook(invoke(lab, "report", "lab").strip())
    for row in book.active.iter_rows():
        if row[0].value in ("005", "010"):
            row[2].value = "Excused"
    book.save(tmp_path / "returned.xlsx")
    invoke(lab, "mark", "lab", "010", "late")
    async with running(lab) as admin:
        await admin.press("5")
        await admin.sees("By student", "Amir")
        await admin.press("i")
        await admin.fill(str(tmp_path / "returned.xlsx"))
        await admin.sees("Bruno Ferreira: excused", "1 edit to settle")
        assert statuses(lab)["010"] == "late"
        await admin.press("escape", "4")
        await admin.sees("A teacher's edit to Clara Lindqvist")
        await admin.press("a")
    assert (statuses(lab)["005"], statuses(lab)["010"]) == ("excused", "excused")


async def test_undo_takes_back_the_review_and_its_kept_picture_and_no_later_mark(lab):
    session_with(lab, Doubtful((("006", 0.4),), 20, read_photo(camera_photos("005")[0])))
    before = set((lab.faces / "006").iterdir())
    async with running(lab) as admin:
        await admin.press("4")
        await admin.sees("Is this Amir Haddad?")
        await admin.press("f", "1", "G", "e", "4", "z")
        await admin.sees("Undid a review for Amir Haddad")
        assert (statuses(lab)["006"], statuses(lab)["026"]) == ("unmarked", "excused")
        assert set((lab.faces / "006").iterdir()) == before

        await admin.press("d", "1", "z", "4", "z")
        await admin.sees("undone already")
    assert statuses(lab)["026"] == "excused"
