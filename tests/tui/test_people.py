import pytest

from tests.support import NEWCOMER, POSES, STUDENTS, copy_photos, invoke, load_rosters, past_session
from tests.tui.driving import running
from tui_attend.people.names import Student
from tui_attend.people.rosters.sync import save_roster

AWKWARD = ["[/]", "[bold]x[/bold]", "=1+1", "王小明", "محمد علي", "$x {y} \\["]


def names(workspace, class_name):
    return [student.name for student in load_rosters(workspace).students(class_name)]


@pytest.mark.slow
async def test_a_class_is_typed_edited_renamed_and_archived_with_undo(lab):
    async with running(lab) as admin:
        await admin.press("2", "n")
        await admin.fill("../up")
        await admin.sees("cannot be a class name")
        await admin.fill("Art")
        await admin.fill("Zoë Adams", "0007")
        await admin.fill("", "006")
        await admin.press("escape")
        assert names(lab, "Art") == ["Zoë Adams", "Amir Haddad"]
        await admin.sees("Amir Haddad · 006 · Art, lab")

        await admin.press("e")
        await admin.fill("Amir H. Haddad")
        assert names(lab, "lab")[0] == "Amir H. Haddad"
        await admin.press("d", "y")
        assert names(lab, "Art") == ["Zoë Adams"]
        await admin.press("z", "z")
        assert names(lab, "Art") == ["Zoë Adams", "Amir Haddad"]

        await admin.press("g", "m", "enter")
        assert names(lab, "lab")[-1] == "Zoë Adams"
        await admin.press("r")
        await admin.fill("Fine art")
        await admin.press("x", "y")
        assert list(load_rosters(lab).classes) == ["lab"]
        await admin.press("z")
    assert list(load_rosters(lab).classes) == ["Fine art", "lab"]


@pytest.mark.slow
async def test_an_import_asks_what_is_ambiguous_and_shows_what_changes(lab, tmp_path):
    (tmp_path / "new.csv").write_text("id,name\n006,Amir Hadad\n005,Bruno Ferreira\n035,Katya Morozova\n")
    (tmp_path / "odd.csv").write_text("Kind,Mutter\nAnna Berg,Eva Berg\nOle Falk,Ida Falk\n")
    async with running(lab) as admin:
        await admin.press("2", "j", "i")
        await admin.fill(str(tmp_path / "nowhere.csv"), "lab")
        await admin.sees("No such file")
        await admin.press("up")
        await admin.fill(str(tmp_path / "new.csv"), "lab")
        await admin.sees("1 join, 6 leave, 1 renamed", "Amir Hadad (was Amir Haddad)")
        await admin.press("enter")  # people would leave, so Enter alone declines
        assert len(names(lab, "lab")) == 8

        await admin.press("i")
        await admin.fill(str(tmp_path / "odd.csv"), "Odd")
        await admin.sees("Which one?")
        await admin.press("enter")
        await admin.sees("Import into Odd")
        await admin.press("y")
    assert "Anna Berg" in names(lab, "Odd")
    assert "Eva Berg" not in names(lab, "Odd")


async def test_the_list_follows_the_folders_and_flags_what_is_wrong(lab):
    past_session(lab, 1.8e9, {"006": 5})
    save_roster(lab, "lab", [*STUDENTS, NEWCOMER])
    async with running(lab) as admin:
        await admin.press("2", "enter", "/", *"katya", "enter")
        await admin.sees("!035  Katya", f"0/{POSES}", "no usable photos")
        assert "Amir" not in admin.screen
        copy_photos(NEWCOMER.id, lab.faces / NEWCOMER.id)
        (lab.faces / "nobody").mkdir()
        await admin.sees(f"{POSES}/{POSES}")
        await admin.until(lambda: "faces/nobody" in [problem.where for problem in admin.app.home.view.problems])
        await admin.press("p")
        await admin.sees("faces/nobody")
        await admin.press("escape", "escape", "g", "c", "j", "enter")
        await admin.fill("letter", "2026-12-01")
        await admin.until(lambda: admin.row("006  Amir").endswith(" - opt-out 100% │"))
    assert invoke(lab, "consent", "list", "--json")[0].items() >= {"given": False, "reference": "letter"}.items()


async def test_a_bad_photo_is_deleted_and_restored(lab):
    (lab.faces / "006" / "0-broken.jpg").write_bytes(b"half a photo")
    async with running(lab) as admin:
        await admin.press("2", "enter", "enter", "p")
        await admin.sees(f"{POSES + 1} photos", "unreadable")
        await admin.press("d")
        assert not (lab.faces / "006" / "0-broken.jpg").exists()
        await admin.sees(f"{POSES} photos")
        await admin.until(lambda: {"@", "▀"} & set(admin.screen))  # the picture is drawn
        await admin.press("z")
        assert (lab.faces / "006" / "0-broken.jpg").read_bytes() == b"half a photo"
        (lab.faces / "006" / "0-broken.jpg").unlink()
        await admin.until(lambda: len(admin.app.screen.photos.rows) == POSES)


@pytest.mark.parametrize("no_color", ["", "1"])
async def test_names_show_as_typed_everywhere(workspace, monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", no_color) if no_color else monkeypatch.delenv("NO_COLOR", raising=False)
    students = [Student(f"[{number}]", name) for number, name in enumerate(AWKWARD)]
    save_roster(workspace, "[b]", students)
    past_session(workspace, 1.8e9, {"[0]": 5}, class_name="[b]", students=students)
    async with running(workspace) as admin:
        for view in "1235":
            await admin.press(view)
            if view == "3":  # the roll widens once it is opened
                await admin.sees("Enter open")
                await admin.press("enter")
            await admin.sees("[b]", *AWKWARD)
        await admin.press("2", "enter")
        for name in AWKWARD:
            await admin.press("d")
            await admin.sees(f"Take {name} out of [b]?")
            await admin.press("escape", "e")
            await admin.sees(f"Name  {name}")
            await admin.press("escape", "j")
        await admin.press("3", "l")
        await admin.sees("[/]: late")


async def test_an_import_survives_wrong_paths_and_tab_completes_them(lab, tmp_path):
    (folder := tmp_path / "my lists").mkdir()
    (folder / "Art.csv").write_bytes(b"")
    async with running(lab) as admin:
        await admin.press("2", "i", "enter", "enter")
        await admin.sees("Fill in “File”")
        await admin.press(*f"{tmp_path}/my", "tab", "enter", "enter")
        await admin.sees("Name a file")
        await admin.press("up", "end", "tab", "tab", "enter")
        await admin.sees("That did not work")
        (folder / "Art.csv").write_text("id,name\n1,Ann Ash\n")
        await admin.press("escape", "enter", "enter")
        await admin.sees("Import into Art")
        await admin.press("y")
    assert names(lab, "Art") == ["Ann Ash"]


async def test_leave_is_granted_to_a_class_and_taken_back(lab):
    async with running(lab) as admin:
        await admin.press("2", "l")
        await admin.fill("4-8 Jan 2027", "[/] trip", "")
        await admin.sees("Leave for Amir Haddad, Bruno Ferreira")
        assert len(invoke(lab, "leave", "list", "--all", "--json")[0]["ids"]) == len(STUDENTS)
        await admin.press("L")
        await admin.sees("2027-01-04 to 2027-01-08")
        await admin.press("enter", "y")
        await admin.sees("Nobody has leave.")
