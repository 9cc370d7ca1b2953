from datetime import date

from tests.support import invoke
from tests.tui.driving import running


def entries(workspace):
    return [row["entry"] for row in invoke(workspace, "timetable", "list", "--json")]


async def test_lessons_and_holidays_are_added_changed_and_deleted(lab):
    async with running(lab) as admin:
        await admin.press("6", "a", "enter")
        await admin.fill("mon & wed", "9-9.50", "5", "")
        await admin.press("a", "enter")
        await admin.fill("Wednesday", "9:30-10:30", "", "")
        await admin.sees("overlaps")
        await admin.press("escape", "h")
        await admin.fill("15-19 Feb 2027", "half term")
        await admin.press("g", "e")
        await admin.fill("Tue", "14:00-15:00", "", "")
        assert entries(lab) == ["lab: Tue 14:00-15:00", "Holiday: 2027-02-15 to 2027-02-19 (half term)"]
        await admin.press("d", "z", "z")
        assert entries(lab)[0] == "lab: Mon, Wed 09:00-09:50, late after 5"

        await admin.press("t")
        await admin.fill("4-8 Jan 2027, spring", "")
        assert entries(lab)[-1] == "Term: 2027-01-04 to 2027-01-08 (spring)"

        with lab.timetable_file.open("a") as file:
            file.write("chemistry: Fri 9-10\n")
        await admin.sees("There is no class called chemistry")


async def test_a_table_is_imported_and_one_lesson_cancelled_and_one_moved(lab, tmp_path):
    (file := tmp_path / "lessons.csv").write_text("Class,Day,Time,Week\nLAB,daily,9-10,A\nChess,Mon,11-12,")
    async with running(lab) as admin:
        await admin.press("6", "i")
        await admin.sees("Import a timetable")
        await admin.fill(str(file))
        await admin.sees("When is week A?")
        await admin.fill(str(today := date.today()))
        await admin.sees("“Chess” fits no class")
        assert entries(lab) == []
        await admin.press("y", "m", "enter")
        await admin.fill(str(today), "14:00")
        await admin.press("c", "enter")
        await admin.fill("trip")
        assert entries(lab) == [
            "lab: Mon-Sun 09:00-10:00, week A",
            f"Week A: {today}",
            f"lab: moved {today} 09:00 to {today:%a} {today} 14:00-15:00",
            f"lab: cancelled {today} 14:00 (trip)",
        ]
        await admin.press("z", "z")
        assert len(entries(lab)) == 2
