"""A whole school, from an empty folder to its second year, by keys alone."""

import pytest

from tests.people.test_school import ROWS, classes
from tests.support import invoke
from tests.tui.driving import running
from tui_attend.workspace import Workspace


@pytest.mark.slow
async def test_first_run_then_a_teacher_then_a_new_year(tmp_path, monkeypatch):
    monkeypatch.setenv("TUI_ATTEND_MODELS", str(tmp_path / "none"))
    school, export, lessons = Workspace(tmp_path / "school"), tmp_path / "export.csv", tmp_path / "lessons.csv"
    export.write_text(ROWS)
    lessons.write_text("Class,Day,Start,End\n7A/Ma1,Mon,09:00,10:00\n")
    async with running(school) as admin:
        await admin.press("enter")
        await admin.sees("The lbph engine is used")
        await admin.press("escape", "escape", "G", "enter")
        await admin.fill(str(export))
        await admin.sees("2 students in 2 classes", "7A/Ma1 is 7A-Ma1")
        await admin.press("enter")
        await admin.sees("Must consent be recorded")
        await admin.press("j", "enter")
        await admin.sees("Import ID photos now?")
        await admin.press("n", "enter")
        await admin.fill(str(lessons))
        await admin.sees("Import the timetable?")
        await admin.press("enter")
        await admin.sees("All set")
        assert school.settings().require_consent
        assert invoke(school, "people", "--json")[0]["tutor_group"] == "7A"

        await admin.press("2", "j")
        await admin.sees("Mr Roy", "roy@example.edu")
        await admin.press("t", "end", "s", "enter", "enter")
        await admin.sees("Mr Roys")

        export.write_text("ID,Name,Class\n007,Ann Lee,8A\n009,Cy Dow,7A/Ma1\n")
        await admin.press("Y")
        await admin.fill(str(export))
        await admin.sees("Start the new year?", "1 keep their photos")
        await admin.press("y")
        await admin.sees("need their timetable")
    assert classes(school) == {"7A-Ma1": ["009"], "8A": ["007"]}
