import time

from tests.mail import MailHost
from tests.support import STUDENTS, invoke, past_session, statuses
from tests.tui.driving import running
from tui_attend.register.events import Event, Kind
from tui_attend.settings import save_settings


async def test_it_opens_on_the_list_and_one_key_leads_to_the_remedy(lab):
    starts = time.time() - 9 * 86_400
    past_session(lab, starts, {}, events=[Event(Kind.OUTAGE, starts, reason="no picture")])
    past_session(lab, starts + 86_400, {"006": 5}, events=[Event(Kind.UNRECOGNISED, starts + 86_420)])
    async with running(lab) as admin:
        await admin.sees("A mark", "the camera failed; 8 unmarked", "B confirm")
        assert "tui-attend " not in admin.row("the camera failed")
        await admin.press("A", "*", "p", "1")
        await admin.sees("A confirm")
        assert statuses(lab)["005"] == "absent"
        await admin.press("T", "enter", "c", "1")
        await admin.sees("Nothing needs doing.")
    assert {row["status"] for row in invoke(lab, "register", "lab", "--session", 1, "--json")} == {"present"}


async def test_the_remedy_lists_only_those_who_wait_so_that_no_other_mark_is_overwritten(lab):
    starts = time.time() - 86_400
    past_session(lab, starts, {"006": 5}, events=[Event(Kind.EXCLUDED, starts, "022", reason="opted out")])
    async with running(lab) as admin:
        await admin.sees("A mark", "1 unmarked")
        await admin.press("A", "*", "e")
    assert [statuses(lab)[person] for person in ("006", "005", "022")] == ["present", "absent", "excused"]


async def test_mail_is_sent_from_upkeep_which_never_shows_its_password(lab):
    invoke(lab, "class", "set", "lab", "--email", "lee@school.example")
    with MailHost() as host:
        save_settings(lab.settings_file, mail_server=host.url, mail_from="register@school.example")
        past_session(lab, time.time(), {STUDENTS[0].id: 5})
        async with running(lab) as admin:
            await admin.press("7", "n")
            await admin.sees("Sent 1 sheet to teachers.")
            save_settings(lab.settings_file, mail_server=(secret := host.url.replace("//", "//lee:hunter2@")))
            await admin.until(lambda: admin.app.state.settings.mail_server == secret)
            await admin.press("s", "/", *"mail_server", "enter", "enter")
            await admin.sees("Value")
            assert "hunter2" not in admin.screen
            await admin.press("enter")
    assert lab.settings().mail_server == secret
