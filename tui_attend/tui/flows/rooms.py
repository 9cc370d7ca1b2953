"""Choosing, adding, renaming and removing rooms."""

from functools import partial

from tui_attend.actions import rooms
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form, unquoted


async def choose_room(app: BaseApp, title: str, *, idle: bool = False, start: str | None = None) -> str | None:
    """Return a room with a camera and, if `idle`, no session. Ask only if there are several. None if cancelled."""
    usable = [room for room in app.rooms if room.has_camera and not (idle and room.live)] or app.rooms
    if len(usable) <= 1:
        return usable[0].name if usable else ""
    options = [Option(room.name, room.label, room.live.class_name if room.live else "") for room in usable]
    return await app.ask(Choose(title, options, start=app.room.name if app.room else start))


async def add_room(app: BaseApp) -> str | None:
    """Return the new room's name."""
    fields = [
        Field("Name", hint="Lab 1", needed=True),
        Field("Camera", hint="rtsp://user:password@host/stream", path=True),
    ]

    def add(name: str, source: str) -> str:
        return rooms.add_room(app.workspace, name, unquoted(source))

    about = "Sessions in different rooms run at once. The camera may be left for later."
    if name := await app.ask(Form("Add a room", fields, add, about=about)):
        await app.open_room(None)
        app.say(f"Added {name}.")
    return name


async def rename_room(app: BaseApp, name: str) -> None:
    field, about = Field("New name", name, needed=True), "Its lessons follow. Past sessions keep the old name."
    rename = partial(rooms.rename_room, app.workspace, name)
    if told := await app.ask(Form(f"Rename {name}", [field], rename, about=about)):
        await app.reread()
        app.say(" ".join(told))


async def remove_room(app: BaseApp, name: str) -> None:
    if await app.ask(Confirm(f"Remove {name}?", "Its past sessions stay.", yes="Remove")):
        app.say(" ".join(await app.do(rooms.remove_room, app.workspace, name)))
