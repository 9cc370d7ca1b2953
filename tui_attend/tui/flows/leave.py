"""Granting planned leave, and taking it back."""

from collections.abc import Sequence
from datetime import date

from tui_attend.actions.leave import Grant, cancel_leave, grant_leave, list_leave
from tui_attend.dates import parse_dates
from tui_attend.people.names import Student
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form


async def add_leave(app: BaseApp, who: str, students: Sequence[Student]) -> None:
    def grant(days: str, reason: str, times: str) -> Grant:
        return grant_leave(app.workspace, [each.id for each in students], *parse_dates(days), reason, times=times)[0]

    fields = [
        Field("Days", str(date.today()), "4 Jan 2027, or 4-8 Jan 2027", needed=True),
        Field("Reason", hint="shown in the workbook"),
        Field("Times", hint="empty for all day, or 10:00-12:30"),
    ]
    about = "Excused from every lesson then. Anyone who turns up is present."
    if granted := await app.ask(Form(f"Leave: {who}", fields, grant, about=about)):
        await app.reread()
        app.say(f"Leave for {granted}")


async def browse_leave(app: BaseApp) -> None:
    """Lists it, the latest first. Choosing one offers to take it back."""
    while grants := await app.do(list_leave, app.workspace, past=True):
        options = [Option(each, f"{each.when}  {each.who}", each.first.reason) for each in reversed(grants)]
        if not (grant := await app.ask(Choose("Leave", options, about="Enter offers to take one back."))):
            return
        if await app.ask(Confirm("Take this leave back?", str(grant), yes="Take it back")):
            await app.do(cancel_leave, app.workspace, grant.first.number)
    app.say("Nobody has leave.")
