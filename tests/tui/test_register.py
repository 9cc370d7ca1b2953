import openpyxl

from tests.support import STUDENTS, invoke, past_session, statuses
from tests.tui.driving import running
from tui_attend.register.events import Event, Kind

MONDAY, TUESDAY = 1.8e9, 1.8e9 + 86_400


def marks(workspace, number):
    return {row["id"]: row["status"] for row in invoke(workspace, "register", "lab", "--session", number, "--json")}


async def test_a_past_session_is_corrected_and_its_workbook_follows(lab):
    monday = past_session(lab, MONDAY, {"006": 5})
    past_session(lab, TUESDAY, {"006": 5})
    async with running(lab) as admin:
        await admin.press("3", "j", "enter", "/", *"emile", "enter", "e", "r")
        await admin.fill("=dentist [/]")
        await admin.press("enter", "enter")
        await admin.sees("marked excused", "noted: =dentist [/]")
    assert (marks(lab, 1)["012"], marks(lab, 2)["012"]) == ("excused", "absent")
    rows = openpyxl.load_workbook(lab.reports / "lab" / f"{monday.day}.xlsx").active.iter_rows(values_only=True)
    assert {"Excused", "=dentist [/]"} <= set(next(row for row in rows if row[0] == "012"))


async def test_bulk_marking_is_one_step_to_undo(lab):
    past_session(lab, MONDAY, {"006": 5, "005": 9})
    before = statuses(lab)
    async with running(lab) as admin:
        await admin.press("3", "enter", "/", *"absent", "enter", "*", "e")
        assert sorted(statuses(lab).values()) == ["excused"] * 6 + ["present"] * 2
        await admin.press("z")
        assert statuses(lab) == before
        await admin.press("escape", "g", "space", "j", "space", "l")
    assert [person for person, status in statuses(lab).items() if status == "late"] == ["006", "010"]


async def test_a_burst_of_keys_marks_exactly_whom_it_would_if_typed_slowly(lab):
    past_session(lab, MONDAY, {"006": 5})
    async with running(lab) as admin:
        # Every letter of "paleur" is a mark, if it reaches the roll instead of the filter or the form.
        await admin.press("3", "enter", "l", "/", *"clara", "enter", "p", "r", *"paleur", "enter", "escape", "j", "e")
    changed = {person: status for person, status in statuses(lab).items() if status != "absent"}
    assert changed == {"006": "late", "010": "present", "012": "excused"}


async def test_a_roll_call_goes_down_the_list(lab):
    async with running(lab) as admin:
        await admin.press("3", "n", "enter", "enter", "enter")
        await admin.sees("8 unmarked")
        await admin.press(*"ppalep")
    assert list(statuses(lab).values()) == [*["present"] * 2, "absent", "late", "excused", "present", *["unmarked"] * 2]


async def test_a_roll_call_can_be_for_an_earlier_day_and_the_list_shows_how_far_it_has_got(lab):
    async with running(lab) as admin:
        await admin.press("3", "n", "enter")
        await admin.fill("2020-03-02", "")
        await admin.sees("Give the time")
        await admin.fill("9:00")
        await admin.press("escape")
        await admin.until(lambda: "Mon 02 Mar 09:00 lab not taken" in " ".join(admin.screen.split()))
        await admin.press("enter", "p", "a", "escape")
        await admin.sees("1/8  to check")
        await admin.press("enter", *"pppppl", "escape")
        await admin.sees("7/8  complete")


async def test_confirming_and_cancelling(lab):
    past_session(lab, MONDAY, {"006": 5}, events=[Event(Kind.UNRECOGNISED, MONDAY + 9)])
    async with running(lab) as admin:
        await admin.press("3")
        await admin.sees("7 not confirmed", "absent?")
        await admin.press("c")
        assert "not confirmed" not in admin.screen
        await admin.press("x", "enter")
        assert invoke(lab, "session", "list", "lab", "--json")[0]["state"] == "ended"
        await admin.press("x", "y")
        assert invoke(lab, "session", "list", "lab", "--json")[0]["state"] == "cancelled"
        await admin.press("z")
    assert invoke(lab, "session", "list", "lab", "--json")[0]["state"] == "ended"


async def test_the_selection_survives_another_admins_changes(lab):
    past_session(lab, MONDAY, {})
    async with running(lab) as admin:
        await admin.press("3", "enter", "j", "j")
        past_session(lab, TUESDAY, {}, students=STUDENTS[::-1])
        invoke(lab, "mark", "lab", "--session", 1, "026", "late")
        await admin.sees("1 late")
        await admin.press("p")
    assert marks(lab, 1)["010"] == "present"
    assert set(marks(lab, 2).values()) == {"unmarked"}
