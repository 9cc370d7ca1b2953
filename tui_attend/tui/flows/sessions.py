"""Starting and stopping a session."""

from functools import partial

from tui_attend.actions import sessions
from tui_attend.actions.lookups import numbered_roll
from tui_attend.errors import AttendError
from tui_attend.register.events import Session
from tui_attend.session.plan import RunnerStatus
from tui_attend.text import format_time, pluralise
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.rooms import choose_room
from tui_attend.tui.styles import BOLD, WARNING, totals


def class_options(app: BaseApp) -> list[Option[str]]:
    classes = {name: students for name, students in app.state.rosters.classes.items() if students}
    if not classes:
        for broken in app.state.rosters.broken.values():
            raise broken
        raise AttendError("No class has any students yet.", "Press 2, then i to import a roster or n to type one.")
    return [Option(name, name, pluralise(len(students), "student")) for name, students in classes.items()]


async def start_session(app: BaseApp, due: str | None, room: str | None) -> None:
    """`due` is the class that the timetable has now, and `room` the one to offer first."""
    busy = {each.live.class_name for each in app.rooms if each.live}
    options = [Option[str | Session](one.value, one.label, one.detail) for one in class_options(app)]
    options = [option for option in options if option.value not in busy] or options
    start: str | Session = due or (app.state.roll.session.class_name if app.state.roll else "")
    for cut in await app.do(sessions.resumable, app.workspace):
        if not app.room or len(app.rooms) == 1 or cut.room == app.room.name:
            options.insert(0, Option(cut, f"Resume {sessions.describe([cut])}", f"began at {format_time(cut.starts)}"))
            start = cut if app.room or cut.room == room else start
    if not (chosen := await app.ask(Choose("Start a session", options, start=start))):
        return
    if isinstance(chosen, Session):
        plan = await app.do(sessions.plan_resume, app.workspace, chosen)
    else:
        room = app.room.name if app.room else await choose_room(app, f"{chosen} in which room?", idle=True, start=room)
        if room is None:
            return
        plan = await app.do(sessions.plan_session, app.workspace, chosen, room=room)
    flags = await app.work(f"Starting {plan.class_name}", partial(sessions.start, app.workspace, plan))
    attention = f" {pluralise(len(flags), 'student')} with ! may be missed." if flags else ""
    app.say("Taking attendance. It goes on if you log out.", (attention, WARNING))


async def stop_session(app: BaseApp, live: RunnerStatus) -> None:
    assert live.session
    name, number = live.class_name, live.session
    unseen = "The bell has not rung, so nobody is" if live.elapsed < 0 else "Those who were not seen become"
    question = Confirm(
        f"Stop {sessions.describe([live])}?", f"{unseen} absent, and the workbook is written.", yes="Stop"
    )
    if not await app.ask(question):
        return
    # The timetable may have begun the next class meanwhile.
    if not any(room.live and room.live.session == number for room in app.rooms):
        raise AttendError("That session has ended already.")
    remarks: list[str] = []
    workbook = await app.work(
        "Writing the workbook", lambda _: sessions.stop(app.workspace, live.room, remark=remarks.append)
    )
    roll = await app.do(numbered_roll, app.workspace, number)  # the latest may be a roll call taken meanwhile
    warnings = [(warning, WARNING) for warning in (*roll.warnings(), *remarks)]
    await app.ask(Message(f"{name} has ended", totals(roll), *warnings, "", ("The workbook", BOLD), str(workbook)))
