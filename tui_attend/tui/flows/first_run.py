"""From an empty folder to a class with faces. Each step after the first can be skipped, and done later in a view."""

from collections.abc import Awaitable, Callable

from tui_attend.actions.setup import set_up
from tui_attend.errors import AttendError, explain
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.camera import choose_camera
from tui_attend.tui.flows.enrolling import enrol_people, needs_enrolling
from tui_attend.tui.flows.rosters import import_roster, type_class
from tui_attend.tui.styles import BOLD, DIM, key_hint


async def first_run(app: BaseApp) -> None:
    welcome = Confirm(
        "Welcome to tui-attend",
        "There is no workspace here yet. Create one in",
        (str(app.workspace.root), BOLD),
        "",
        "It will hold the rosters, faces, register and reports. Then come the face models (13 MB), the camera, "
        "a class and its faces.",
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
    if name := await _first_class(app):
        await _first_faces(app, name)
    app.say("All set. " if name else "", key_hint("?", "shows the keys of each view."))


async def _first_class(app: BaseApp) -> str | None:
    options: list[Option[Callable[[BaseApp], Awaitable[str | None]]]] = [
        Option(import_roster, "Import a roster", "from a file"),
        Option(type_class, "Type the names", "one by one"),
    ]
    while not app.state.rosters.classes and (way := await app.ask(Choose("Your first class", options))):
        try:
            await way(app)
        except (AttendError, OSError) as error:
            await app.report(explain(error))
    return next(iter(app.state.rosters.classes), None)


async def _first_faces(app: BaseApp, class_name: str) -> None:
    if waiting := [each for each in app.state.rosters.students(class_name) if needs_enrolling(app, each)]:
        how = f"Each student looks at the camera for some seconds. The first is {waiting[0].name}."
        later = key_hint("2", "then f does it later. Photos copied to faces/<ID>/ work too.")
        if await app.ask(Confirm("Enrol faces now?", how, "", later, yes="Enrol", no="Later", safe=True)):
            await enrol_people(app, waiting[0], waiting)
