from datetime import date, datetime

import pytest

from tests.support import STUDENTS, past_session
from tests.tui.driving import running
from tui_attend.people.rosters.sync import save_roster

DAY, NINE = date(2026, 1, 5), datetime(2026, 1, 5, 9).timestamp()


@pytest.mark.slow
async def test_from_the_day_to_a_student_a_register_and_the_totals(workspace):
    save_roster(workspace, "lab", STUDENTS)
    past_session(workspace, NINE, {"006": 5, "005": 5})
    past_session(workspace, NINE + 3600, {"006": 5}, class_name="Art")
    async with running(workspace) as admin:
        await admin.press("8", "d")
        await admin.fill(str(DAY))
        assert "seen, then absent" in admin.row("Bruno Ferreira")
        await admin.press("enter")
        await admin.sees("50% (1 of 2)", "Never late")
        await admin.press("w", "escape", "escape", "w", "escape", "f")
        assert "10:00 Art" in admin.row("Amir Haddad")
        await admin.press("f", "tab", "j", "enter", "o")
        await admin.fill("10:20", "dentist")
        await admin.press("t")
        await admin.fill("Ms Okafor")
        await admin.press("8")
        assert "left early" in admin.row("Amir Haddad")
        await admin.sees("Ms Okafor (cover)")
        await admin.press("5", "a", "G", "enter")
        await admin.sees("Amir Haddad", "left early 1 time")
    assert {path.name for path in (workspace.reports / "-office").iterdir()} == {f"{DAY}.xlsx", "student_005.xlsx"}
