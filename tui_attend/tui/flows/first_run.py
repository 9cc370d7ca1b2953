"""From an empty folder to a class with faces, or a whole school. Later steps can be skipped, and done in a view."""

from collections.abc import Awaitable, Callable

from tui_attend.actions.setup import change_setting, set_up
from tui_attend.errors import AttendError, explain
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.camera import choose_camera
from tui_attend.tui.flows.enrolling import enrol_people, needs_enrolling
from tui_attend.tui.flows.photo_import import import_photos
from tui_attend.tui.flows.rosters import import_roster, type_class
from tui_attend.tui.flows.school import import_school
from tui_attend.tui.flows.timetable_import import import_timetable
from tui_attend.tui.styles import BOLD, DIM, key_hint


async def first_run(app: BaseApp) -> None:
    welcome = Confirm(
        "Welcome to tui-attend",
        "There is no workspace here yet. Create one in",
        (str(app.workspace.root), BOLD),
        "",
        "It will hold the rosters, faces, register and reports. Then come the face models (13 MB), the camera, "
        "a class or a whole school, and the faces.",
        "",
        ("For another folder, quit and run: tui-attend -w DIR", DIM),
        yes="Create it",
        no="Quit",
        safe=True,
    )
    if not await app.ask(welcome):
        app.exit()
        return
    choice = await app.work("Fetching the face models", lambda progress: set_up(app.workspace, None, progress))
    await app.open_workspace()
    if why := choice.why_not_sface:
        upgrade = key_hint("7", "then “Face models” gets them later, also from a USB stick.")
        lesser = "The lbph engine is used instead. It needs no download, but misses more faces."
        await app.ask(Message("No face models", why.cause, "", lesser, "", upgrade))
    await choose_camera(app)
    name = await _first_class(app)
    await _ask_about_consent(app)
    if len(app.state.rosters.classes) > 1:
        await _photos_and_timetable(app)
    elif name:
        await _first_faces(app, name)
    app.say("All set. " if name else "", key_hint("?", "shows the keys of each view."))


async def _first_class(app: BaseApp) -> str | None:
    options: list[Option[Callable[[BaseApp], Awaitable[object]]]] = [
        Option(import_roster, "Import a roster", "one class, from a file"),
        Option(type_class, "Type the names", "one by one"),
        Option(import_school, "Import a whole school", "classes, ID photos, timetable"),
    ]
    while not app.state.rosters.classes and (way := await app.ask(Choose("Your first class", options))):
        try:
            await way(app)
        except (AttendError, OSError) as error:
            await app.report(explain(error))
    return next(iter(app.state.rosters.classes), None)


async def _ask_about_consent(app: BaseApp) -> None:
    options = [
        Option("false", "No", "match everyone who has not opted out"),
        Option("true", "Yes", "match only those whose consent is recorded"),
    ]
    about = "Many countries ask for consent to face recognition. You can change this later, in the settings."
    if answer := await app.ask(Choose("Must consent be recorded before anyone is matched?", options, about=about)):
        await app.do(change_setting, app.workspace, "require_consent", answer)


async def _photos_and_timetable(app: BaseApp) -> None:
    offers = [
        (import_photos, "Import ID photos now?", "A folder or zip of photos, named by ID or by name.", "People"),
        (import_timetable, "Import the timetable now?", "An iCalendar file, or a table of lessons.", "Timetable"),
    ]
    for flow, question, what, view in offers:
        later = (f"The {view} view can do it later.", DIM)
        if await app.ask(Confirm(question, what, "", later, yes="Import", no="Later", safe=True)):
            try:
                await flow(app)
            except (AttendError, OSError) as error:
                await app.report(explain(error))


async def _first_faces(app: BaseApp, class_name: str) -> None:
    if waiting := [each for each in app.state.rosters.students(class_name) if needs_enrolling(app, each)]:
        how = f"Each student looks at the camera for some seconds. The first is {waiting[0].name}."
        later = key_hint("2", "then f does it later. Photos copied to faces/<ID>/ work too.")
        if await app.ask(Confirm("Enrol faces now?", how, "", later, yes="Enrol", no="Later", safe=True)):
            await enrol_people(app, waiting[0], waiting)
