"""The Live view with several rooms, on real runners."""

import pytest

from tests.support import invoke, statuses
from tests.tui.driving import running
from tui_attend.rooms import read_rooms
from tui_attend.session import client


@pytest.mark.slow
async def test_the_overview_starts_opens_and_stops_one_room_and_warns_of_another(lab, two_rooms):
    east, west = two_rooms
    invoke(lab, "session", "start", "lab", "--room", "East")
    async with running(lab) as admin:
        await admin.sees("1 of 2 rooms in session", "Nothing needs doing.")
        await admin.press("j", "s", "enter")  # one class and one room are free
        await admin.sees("2 of 2 rooms in session")
        west.show("005")
        await admin.until(lambda: "West art 1/8 ok" in admin.row("│ West"))
        await admin.press("p", "enter")  # no roll is shown, so p marks nobody
        await admin.sees("West · http", "1 present")
        await admin.press("e")
        east.stalled = True
        await admin.sees("East: no picture")
        await admin.press("escape", "x", "y")
        await admin.sees("art has ended")
    assert [live.room for live in client.running(lab)] == ["East"]
    assert (statuses(lab, "art")["006"], statuses(lab)["006"]) == ("excused", "unmarked")


async def test_rooms_are_added_chosen_renamed_and_removed(lab, camera):
    invoke(lab, "settings", "source", camera.url)
    async with running(lab) as admin:
        await admin.sees("No session is running")
        assert "room" not in admin.screen.lower().replace(lab.root.name, "")
        await admin.press("n")
        await admin.fill("[b]Lab", "rtsp://admin:hunter2@127.0.0.1:1/door")
        await admin.sees("0 of 2 rooms", "This PC", "Added [b]Lab.")
        await admin.press("s", "enter")
        await admin.sees("lab in which room?")
        assert "hunter2" not in admin.screen
        await admin.press("escape", "m")
        await admin.fill("[i]Lab")
        await admin.sees("[b]Lab is now [i]Lab.")
        await admin.press("G", "d", "y")
        await admin.sees("No session is running", "Removed [i]Lab.")
    assert read_rooms(lab) == {}
