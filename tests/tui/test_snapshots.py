"""Each view as text, at both sizes. After a change, look at the difference and run `pytest --snapshot-update`."""

from datetime import datetime

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.support import NEWCOMER, STUDENTS, invoke, past_session
from tests.tui.driving import running
from tui_attend.people.rosters.sync import save_roster
from tui_attend.register.events import Event, Kind
from tui_attend.timetable.calendar import Timetable
from tui_attend.tui.home import VIEWS


class TextFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.fixture
def term(lab, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "admin")
    upcoming, saturday = Timetable.upcoming, datetime(2021, 1, 30).timestamp()
    monkeypatch.setattr(Timetable, "upcoming", lambda self, _, most=1: upcoming(self, saturday, most))
    save_roster(lab, "Art club", [*STUDENTS[:2], NEWCOMER])
    for number in range(8):
        starts = datetime(2021, 1, 4 + number // 2 * 7 + number % 2 * 2, 9).timestamp()
        came = {s.id: 900 if (n + number) % 7 == 0 else 60 * n for n, s in enumerate(STUDENTS) if (n * number) % 5 != 3}
        doubt = Event(Kind.DOUBT, starts + 70, detail={"candidates": [["016", 0.41]]})
        past_session(lab, starts, came, events=[doubt, Event(Kind.UNRECOGNISED, starts + 80)] * (number == 7))
    invoke(lab, "mark", "lab", "005", "excused", "--reason", "dentist")
    invoke(lab, "consent", "give", "006", "005", "--date", "2020-09-01")
    invoke(lab, "timetable", "add", "lab", "Mon,Wed 9:00-9:50")
    invoke(lab, "timetable", "term", "4 Jan to 26 Mar 2021, spring")
    for photo in (lab.faces / "016").iterdir():  # so that no face is in a snapshot
        photo.unlink()
    return lab


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])
async def test_views(term, size, snapshot):
    async with running(term, size) as admin:
        await admin.trained()
        await admin.sees("Review(1)", "Next: lab", "To do")
        for number, view in enumerate(VIEWS, 1):
            await admin.press(str(number))
            if view.NAME == "Day":
                await admin.press("d")
                await admin.fill("2021-01-27")
            await admin.sees({"People": "%", "Register": "to check"}.get(view.NAME, ""))
            await admin.pilot.pause()
            assert admin.screen == snapshot(name=view.NAME, extension_class=TextFile)


async def test_empty_views_say_what_to_do_next(workspace, snapshot):
    async with running(workspace) as admin:
        await admin.sees("Nothing needs doing.")
        for number, view in enumerate(VIEWS[:6], 1):
            await admin.press(str(number))
            await admin.pilot.pause()
            assert admin.screen == snapshot(name=view.NAME, extension_class=TextFile)
