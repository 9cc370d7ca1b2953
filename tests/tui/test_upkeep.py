import shutil
from datetime import date, timedelta

from tests.support import MODELS, STUDENTS, invoke, needs_models, past_session, statuses
from tests.tui.driving import running
from tui_attend.people.rosters.sync import save_roster
from tui_attend.privacy.leavers import apply_retention
from tui_attend.settings import save_settings


async def test_settings_are_checked_and_saved(lab):
    async with running(lab) as admin:
        await admin.press("7", "s", "/", *"late", "enter", "enter")
        await admin.fill("soon")
        await admin.sees("Make it a number")
        await admin.fill("5")
        await admin.press("escape", "/", *"require", "enter", "enter", "k", "enter")
    assert (lab.settings().late_after_minutes, lab.settings().require_consent) == (5, True)


@needs_models
async def test_models_come_from_a_folder(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("TUI_ATTEND_MODELS", str(tmp_path / "models"))
    async with running(workspace) as admin:
        await admin.press("7", "m", "j", "enter")
        await admin.fill(str(MODELS))
        await admin.sees("The engine is sface")
    assert workspace.settings().engine == "sface"


async def test_backup_erasure_export_and_restore(lab, tmp_path):
    past_session(lab, 1.8e9, {"006": 5})
    save_roster(lab, "lab", STUDENTS[:-1])
    async with running(lab) as admin:
        await admin.press("7", "b")
        await admin.fill(str(tmp_path / "usb"))
        assert admin.app.focused.value.endswith("usb")  # refused, and still there to be corrected
        await admin.fill("")
        await admin.sees("Backed up")
        await admin.press("escape", "1", "l", "2", "enter", "o")
        await admin.fill(str(tmp_path))
        await admin.sees("Exported")
        assert list(tmp_path.glob("*.zip"))
        await admin.press("escape", "X", "enter")
        assert (lab.faces / "006").exists()
        await admin.press("X", "y")
        await admin.sees("Erased")
        await admin.press("escape", "7", "l")
        await admin.sees("Erase the face data of Ivan Petrov?")
        await admin.press("y")
        await admin.sees("─ Erased")
        assert statuses(lab)["006"] == "late"
        shutil.rmtree(lab.faces / "005")
        await admin.press("escape", "r", "enter", "y")
        await admin.sees("─ Restored")
        await admin.press("escape", "1")
        await admin.sees("1 present · 0 late")
    assert [(lab.faces / person).exists() for person in ("006", "026", "005")] == [False, False, True]


async def test_the_backup_key_is_shown_and_asked_for(lab, tmp_path):
    async with running(lab) as admin:
        await admin.press("7", "b")
        await admin.fill(str(tmp_path / "stick.zip"))
        await admin.sees("Backed up")
        await admin.sees(key := invoke(lab, "backup-key").strip())
        await admin.press("escape", "y")
        await admin.sees("It opens the backups")
        await admin.sees(key)
        lab.backup_key_file.unlink()
        shutil.rmtree(lab.faces / "005")
        await admin.press("escape", "r")
        await admin.fill(str(tmp_path / "stick.zip"))
        await admin.sees("are encrypted")
        await admin.fill("a guess")
        await admin.sees("not a backup key")
        await admin.fill(key)
        await admin.sees("Go back to")
        await admin.press("y")
        await admin.sees("─ Restored")
    assert (lab.faces / "005").exists()


async def test_an_erasure_that_fell_due_names_the_backups(lab):
    invoke(lab, "backup")
    save_settings(lab.settings_file, erase_leavers_after_days=30)
    save_roster(lab, "lab", STUDENTS[1:])
    apply_retention(lab, date.today() - timedelta(30))
    async with running(lab) as admin:
        await admin.sees("Erased the face data of Amir Haddad", "still in")
    assert not (lab.faces / "006").exists()


async def test_the_doctor_gives_a_remedy(lab):
    invoke(lab, "settings", "source", "/dev/video99")
    async with running(lab) as admin:
        await admin.press("7", "d")
        await admin.sees("check again", "There is no camera at /dev/video99")
        findings = admin.app.screen.findings
        row = next(index for index, finding in enumerate(findings.rows) if "no camera" in finding.found)
        await admin.press("g", *"j" * row)
        assert "no camera" in findings.current.found
        await admin.sees("Plug it in")


async def test_methods_are_compared_on_the_workspaces_faces(lab, monkeypatch, tmp_path):
    monkeypatch.setenv("TUI_ATTEND_MODELS", str(tmp_path / "none"))
    async with running(lab) as admin:
        await admin.press("7", "e", "/", *"symmetric", "enter", "enter")
        await admin.sees("Methods compared", "Errors by threshold: slgs")
        await admin.press("w", "enter")
        await admin.sees("The workbook")
        await admin.press("escape", "u", "y")
    assert lab.settings().engine == "slgs"
    assert (lab.root / "methods.xlsx").exists()
