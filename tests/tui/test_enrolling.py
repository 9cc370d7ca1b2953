"""From an empty folder to faces, by keys alone."""

import pytest

from tests.enrolment.filming import Actor, write_video
from tests.support import ENGINES, SHARED, copy_photos, invoke, needs_shared, statuses
from tests.tui.driving import running
from tui_attend.session import client
from tui_attend.workspace import Workspace


def photos(workspace, person):
    return sorted(path.name for path in (workspace.faces / person).glob("*"))


async def consent(admin):
    await admin.sees("Consent:")
    await admin.press("enter", *"form 7", "enter", "enter")


async def enrol_from(admin, source):
    await admin.sees("video or photos")
    await admin.press("s")
    await admin.fill(str(source))


async def test_declining_the_first_run_creates_nothing(tmp_path):
    async with running(Workspace(tmp_path / "school")) as admin:
        await admin.sees("Welcome")
        await admin.pilot.press("n")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
async def test_first_run_with_no_models(tmp_path, monkeypatch, camera):
    monkeypatch.setenv("TUI_ATTEND_MODELS", str(tmp_path / "none"))
    school = Workspace(tmp_path / "school")
    async with running(school) as admin:
        await admin.press("enter")
        await admin.sees("The lbph engine is used")
        await admin.press("escape", "G", "enter")
        await admin.fill(camera.url)
        await admin.sees("640x480", "camera ok")
        await admin.press("enter")
        await admin.sees("Your first class")
        await admin.press("j", "enter")
        await admin.fill("Art")
        await admin.fill("Ann Ash", "1")
        await admin.fill("Ben Birch", "2")
        await admin.press("escape")
        await admin.sees("Must consent be recorded")
        await admin.press("enter")
        await admin.sees("Enrol faces now?")
        await admin.press("enter")
        for person, subject in [("1", "005"), ("2", "010")]:
            await consent(admin)
            await enrol_from(admin, copy_photos(subject, tmp_path / subject))
            await admin.sees("Save these?")
            assert not photos(school, person)
            await admin.press("enter")
            await admin.sees("Saved")
            await admin.press("n" if person == "1" else "enter")
        await admin.sees("All set")
    assert (school.settings().engine, school.settings().source) == ("lbph", camera.url)
    assert min(len(photos(school, "1")), len(photos(school, "2"))) >= 4
    assert [row["reference"] for row in invoke(school, "consent", "list", "--json")] == ["form 7"] * 2


@pytest.mark.slow
async def test_an_opt_out_ends_it_and_cancelling_loses_no_photo(lab, camera):
    invoke(lab, "settings", "source", camera.url)
    before = photos(lab, "005")
    camera.show("005")
    async with running(lab) as admin:
        await admin.press("2", "enter", "f", "j", "enter", "enter", "enter")
        await admin.sees("opted out on")
        assert "Enrol" not in admin.screen
        await admin.press("j", "f")
        await consent(admin)
        await admin.until(lambda: admin.app.screen.taken)
        await admin.press("escape")
        await admin.sees("Everyone")
        assert photos(lab, "005") == before

        await admin.press("f")
        await admin.until(lambda: admin.app.screen.taken)
        await admin.press("enter")
        await admin.sees("Save these?")
        await admin.press("enter")
        await admin.sees("Saved")
    assert set(photos(lab, "005")) > set(before)


@pytest.mark.slow
async def test_a_capture_that_ended_behind_the_form_leaves_the_next_one_alone(lab, camera, tmp_path):
    invoke(lab, "settings", "source", camera.url)
    invoke(lab, "settings", "poses_needed", "15")  # more than the folder has, so that it asks before saving
    invoke(lab, "roster", "add", "lab", "Ann Ash", "--id", "n1")
    async with running(lab) as admin:
        await admin.press("2", "enter", "/", *"ann ash", "enter", "f")
        await consent(admin)
        await admin.until(lambda: admin.app.screen.step)
        page, ask = admin.app.screen, admin.app.ask

        async def ask_and_tick(dialog):  # the page's timer may fire between a dialog's closing and its answer
            answer = await ask(dialog)
            await page._draw()
            return answer

        admin.app.ask = ask_and_tick
        await admin.press("s")
        page._feed.stop.set()
        await admin.until(page._feed.outcome.done)
        page._feed.stop.clear()  # as if it had ended by itself
        await admin.fill(str(copy_photos("035", tmp_path / "photos")))
        await admin.sees("Save these?")
        await admin.press("y")
        await admin.sees("Saved")
        await admin.press("escape")
        assert page not in admin.app.screen_stack
    assert len(photos(lab, "n1")) >= 4


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("engine_name", ENGINES)
async def test_a_video_of_poses_enrols_warns_of_a_second_id_and_is_then_recognised(lab, tmp_path):
    poses = write_video(tmp_path / "poses.mp4", Actor(SHARED / "data", 9).perform())
    for person in ("k1", "k2"):
        invoke(lab, "roster", "add", "lab", f"Kim {person}", "--id", person)
    invoke(lab, "settings", "poses_needed", "15")
    async with running(lab) as admin:
        await admin.press("2", "enter", "/", *"kim", "enter", "f")
        await consent(admin)
        await enrol_from(admin, poses)
        await admin.sees("Saved 15 photos", "n enrols Kim k2")
        await admin.press("n")
        await consent(admin)
        await enrol_from(admin, poses)
        await admin.sees("already enrolled as k1 Kim k1")
        await admin.press("enter")
        await admin.sees("Nothing was saved")
        assert (len(photos(lab, "k1")), photos(lab, "k2")) == (15, [])

        invoke(lab, "settings", "source", poses)
        await admin.press("escape", "1")
        await admin.until(lambda: admin.app.state.settings.source == str(poses))
        await admin.press("s", "enter")
        await admin.sees("1 present")
        assert statuses(lab)["k1"] == "present"
        assert client.status(lab)


@pytest.mark.slow
async def test_a_class_is_enrolled_from_its_row_past_an_opt_out_and_wrong_paths(lab, tmp_path):
    for person, name in [("n1", "Ann Ash"), ("n2", "Ben Birch"), ("n3", "Cy Cedar")]:
        invoke(lab, "roster", "add", "lab", name, "--id", person)
    folder = copy_photos("035", tmp_path / "Ann's photos")
    (folder / "notes.txt").write_text("")
    async with running(lab) as admin:
        await admin.trained()
        await admin.press("2", "f")
        await consent(admin)
        await enrol_from(admin, "~nobody-here/photos")
        await admin.sees("There is no source called")
        await admin.fill(f'"{folder}"')
        await admin.until(lambda: "Save these?" in admin.screen or "Saved" in admin.screen)
        await admin.press("y")
        await admin.sees("Saved", "notes.txt: not a photo")
        await admin.press("n", "j", "enter", "enter", "enter")
        await admin.sees("Consent: Cy Cedar")
    assert photos(lab, "n1")
