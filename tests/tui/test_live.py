"""The Live view, on a real runner and a real network camera."""

import asyncio
import os
import signal

import pytest

from tests.support import invoke, past_session, statuses
from tests.tui.driving import running
from tui_attend.files import locked
from tui_attend.session import client
from tui_attend.session.plan import Plan
from tui_attend.settings import save_settings


async def start(admin):
    await admin.press("s", "enter")
    await admin.sees("camera ok")


async def test_a_session_from_start_to_workbook(lab, camera):
    save_settings(lab.settings_file, source=camera.url)
    async with running(lab) as admin:
        rings = []
        admin.app.bell = lambda: rings.append(True)
        await admin.press("b")
        await start(admin)
        camera.show("006")
        await admin.until(lambda: any("Amir Haddad" in line[:44] for line in admin.screen.splitlines()[3:20]))
        assert statuses(lab)["006"] == "present"  # what the picture names, the register holds
        await admin.sees("1 present", "training up to date")
        await admin.press("j", "e")
        assert "excused" in admin.row("│ Bruno Ferreira")
        assert rings == [True]

        await admin.press("w")
        await admin.sees("PAUSED")
        await admin.press("w")
        await admin.until(lambda: "PAUSED" not in admin.screen)

        await admin.press("x", "enter")  # Enter alone declines
        assert client.status(lab)
        await admin.press("x", "y")
        await admin.sees("lab has ended", ".xlsx")
    assert not client.status(lab)
    assert statuses(lab)["005"] == "excused"
    assert list(lab.reports.glob("lab/*.xlsx"))


@pytest.mark.slow
async def test_the_app_reattaches_warns_of_a_dead_camera_and_resumes_after_a_crash(lab, camera):
    save_settings(lab.settings_file, source=camera.url.replace("//", "//admin:hunter2@"))
    async with running(lab) as admin:
        await start(admin)
    assert invoke(lab, "status", "--json")["running"]

    async with running(lab) as admin:
        await admin.sees("camera ok")
        camera.stalled = True
        await admin.press("2")
        await admin.sees("CAMERA: no picture")  # in every view
        camera.stalled = False
        await admin.until(lambda: "CAMERA" not in admin.screen)
        await admin.press("1")
        assert "hunter2" not in admin.screen

        number = client.status(lab).session
        os.kill(client.status(lab).process, signal.SIGKILL)
        await admin.sees("interrupted", "s resumes it")
        await start(admin)
        assert client.status(lab).session == number


async def test_a_missing_camera_is_a_message_with_its_remedy(lab):
    save_settings(lab.settings_file, source="/dev/video99")
    async with running(lab) as admin:
        await admin.press("s", "enter")
        await admin.sees("There is no camera at /dev/video99.", "Plug it in")
        await admin.press("escape", "escape")
        await admin.sees("No session is running")


async def test_a_mistyped_setting_shows_until_it_is_put_right(lab):
    good = lab.settings_file.read_text()
    lab.settings_file.write_text(good + "late_after_minuts = 5\n")
    async with running(lab) as admin:
        await admin.sees("late_after_minuts")
        lab.settings_file.write_text(good)
        await admin.until(lambda: "late_after_minuts" not in admin.screen)


async def test_stopping_tells_of_that_session_and_not_of_a_later_roll_call(lab, camera):
    save_settings(lab.settings_file, source=camera.url)
    async with running(lab) as admin:
        await start(admin)
        invoke(lab, "session", "roll-call", "lab")
        await admin.press("e", "x", "y")
        await admin.sees("lab has ended")
        assert "1 excused" in admin.app.screen.text


async def test_while_a_session_is_starting_no_mark_goes_to_the_last_one(lab, camera):
    save_settings(lab.settings_file, source=camera.url)
    past_session(lab, 1.7e9, {"006": 5})
    async with running(lab) as admin:
        await admin.trained()
        with locked(lab.faces_lock):  # holds up the runner's training
            starting = asyncio.create_task(asyncio.to_thread(client.start, lab, Plan("lab", camera.url), lambda *_: 0))
            await admin.sees("lab · starting")
            await admin.press("a")
            assert statuses(lab)["006"] == "present"
        await starting
        await admin.sees("camera ok", "8 unmarked")
