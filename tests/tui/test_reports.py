from datetime import date

from tests.reports.test_edits import cell_of, line, opened
from tests.support import past_session
from tests.tui.driving import running
from tui_attend.reports.publishing import catch_up, write_day


async def test_rates_dates_and_files(lab):
    days = [1.8e9 + 86_400 * day for day in range(4)]
    for number, day in enumerate(days):
        past_session(lab, day, {"006": 5, "005": 700} if number else {"006": 5})
    async with running(lab) as admin:
        await admin.press("5")
        await admin.sees("4 sessions", "7 under 80%")
        assert "Bruno Ferreira 75%" in admin.row("Bruno")
        assert "ALLL" in admin.row("Bruno")

        await admin.press("d")
        await admin.fill("soon", "")
        await admin.sees("soon")
        await admin.press("up")
        await admin.fill(str(date.fromtimestamp(days[1])), "")
        await admin.sees("3 sessions")
        assert "Bruno Ferreira 100%" in admin.row("Bruno")

        for keys, title in [("t", "The term workbook"), ("c", "The CSV file"), (["m", "enter"], "for Moodle")]:
            await admin.press(*keys)
            await admin.sees(title)
            await admin.press("escape")
    written = sorted(path.name[:9] + path.suffix for path in (lab.reports / "lab").glob("[tm]*"))
    assert written == ["moodle_20.csv", "term_from.csv", "term_from.xlsx"]


async def test_a_held_workbook_is_shown_with_its_reason_and_settled_whole(lab):
    monday, _ = (past_session(lab, 1.8e9 + 86_400 * day, {"006": 5}) for day in range(2))
    with opened(write_day(lab, "lab", monday.day)) as sheet:
        sheet["A1"] = "lab · tomorrow"
        cell_of(sheet, "005").value = "Late"
    catch_up(lab)
    async with running(lab) as admin:
        await admin.press("5")
        await admin.sees("nothing was taken from it", "settles it")
        await admin.press("w")
        await admin.sees("Take it for another session")
        await admin.press("down", "down", "enter")
        await admin.sees("Which session is it for?")
        await admin.press("enter")
        await admin.sees("Took in 1 edit")
    assert [line(lab, "005", session).status for session in (1, 2)] == ["absent", "late"]
