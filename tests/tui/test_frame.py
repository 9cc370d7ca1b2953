"""What holds in every view: help, the palette, and errors."""

import pytest

from tests.support import STUDENTS, past_session, statuses
from tests.tui.driving import running
from tui_attend.actions import corrections
from tui_attend.people.names import Student
from tui_attend.tui.app import AttendApp
from tui_attend.tui.commands import declared
from tui_attend.tui.home import VIEWS


async def test_help_lists_every_key_of_each_view_and_escape_never_quits(lab):
    async with running(lab, (100, 50)) as admin:
        for number, view in enumerate(VIEWS, 1):
            await admin.press(str(number), "?")
            await admin.sees(*(command.about for command in declared(view)))
            await admin.press(*["escape"] * 4)
        assert admin.app.is_running


async def test_the_palette_reaches_other_views_but_marks_nobody_unseen(lab):
    past_session(lab, 1.8e9, {"006": 5})
    async with running(lab) as admin:
        await admin.press("2", "ctrl+p", *"mark absent live", "enter")
        assert statuses(lab)["006"] == "present"
        await admin.sees("Choose the row")
        await admin.press("ctrl+p", *"term work", "enter")
        await admin.sees("The term workbook")
    assert (lab.reports / "lab" / "term.xlsx").exists()


async def test_an_unforeseen_failure_is_a_message_and_the_app_goes_on(lab, monkeypatch):
    past_session(lab, 1.8e9, {})
    async with running(lab) as admin:
        with monkeypatch.context() as patch:
            patch.setattr(corrections, "mark", lambda *_: 1 / 0)
            await admin.press("p")
            await admin.sees("Something unexpected went wrong")
        await admin.press("escape", "p")
        assert "ZeroDivisionError" in lab.log_file.read_text()
        lab.log_file.write_text("")
    assert statuses(lab)["006"] == "present"


@pytest.mark.slow
async def test_every_view_survives_a_tiny_terminal(lab):
    past_session(lab, 1.8e9, {"006": 5})
    async with running(lab) as admin:
        for number in range(1, len(VIEWS) + 1):
            await admin.press(str(number))
            for size, tabs in [((20, 6), "1 Live"), ((3, 2), "…"), ((80, 24), "7 Upkeep")]:
                await admin.pilot.resize_terminal(*size)
                await admin.press()
                assert tabs in admin.screen.splitlines()[0]
                assert isinstance(admin.app.home.view, VIEWS[number - 1])
        await admin.press("1")
        await admin.sees("Amir Haddad")


async def test_digits_of_other_kinds_are_not_views(lab):
    async with running(lab) as admin:
        await admin.press("²", "②", "٣", "0", "9")  # the first has a key of its own on a French keyboard
        assert admin.app.home.view.NAME == "Live"


async def test_ctrl_c_goes_back_wherever_escape_does(lab):
    async with running(lab) as admin:
        await admin.press("2", "enter")
        for opening in (["?"], ["e", "x"], ["d"], ["c"], ["enter"], ["ctrl+p", "x"], ["/", "x"]):
            await admin.press(*opening, "ctrl+c")
            assert admin.app.screen is admin.app.home
            assert admin.app.focused.rows == STUDENTS


@pytest.mark.parametrize(
    ("name", "told"), [("tui-attend.toml", "is gone"), ("register.sqlite3", "missing or empty"), ("", "is gone")]
)
@pytest.mark.slow
async def test_a_file_that_goes_is_told_of_and_nothing_takes_its_place(lab, tmp_path, name, told):
    past_session(lab, 1.8e9, {"006": 5})
    async with running(lab, (200, 24)) as admin:
        await admin.trained()
        (lab.root / name).rename(tmp_path / "aside")
        await admin.sees(told)
        await admin.press("3", "5", "2", "1")
        (tmp_path / "aside").rename(lab.root / name)
        await admin.until(lambda: told not in admin.screen)
        await admin.press("l")
        await admin.sees("1 late")


async def test_a_workspace_that_cannot_be_opened_ends_the_app_with_the_remedy(lab):
    lab.register_file.unlink()
    app = AttendApp(lab)
    await app.run_async(headless=True)
    app.finish()
    assert "restore" in app.crash.remedy


async def test_a_roster_that_an_edit_broke_is_told_of_in_every_view(lab):
    async with running(lab, (200, 24)) as admin:
        (lab.rosters / "lab.csv").write_text("id,name\n1,Ann\n1,Ben\n")
        await admin.sees("ID 1 is on rows 2 and 3")
        assert "no class yet" not in admin.screen
        await admin.press("s")
        assert "Give each student one row" in admin.app.screen.text


async def test_namesakes_are_told_apart(lab):
    students = [Student("71", "Sam Lee"), Student("72", "Sam Lee"), Student("73", "Ann Ash")]
    past_session(lab, 1.8e9, {"72": 5}, students=students)
    async with running(lab) as admin:
        for view, came in [("1", "present"), ("3", "present"), ("5", "100%")]:
            await admin.press(view)
            assert came in admin.row("72 Sam Lee")
            assert "73 Ann" not in admin.screen


async def test_a_dialog_says_when_there_is_more_to_read(lab):
    async with running(lab) as admin:
        await admin.press("2", "?")
        await admin.sees("j k scroll")
        await admin.press(*"j" * 20)
        await admin.sees("Go to a view")
        await admin.pilot.resize_terminal(100, 50)
        await admin.until(lambda: "scroll" not in admin.screen)
