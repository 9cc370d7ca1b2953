"""Erasing face data, and handing over all that is held about someone."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text

from tui_attend.people.names import Student
from tui_attend.privacy import erasure, export
from tui_attend.privacy.leavers import leavers
from tui_attend.text import pluralise
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.backups import place_for_zip
from tui_attend.tui.styles import DIM, Piece, styled


async def forget_people(app: BaseApp, people: Sequence[Student], *listed: Piece | Text) -> None:
    who = people[0].name if len(people) == 1 else pluralise(len(people), "person", "people")
    effect = "Photos and all learnt from them go for good: no undo or restore brings them back. Attendance stays."
    if await app.ask(Confirm(f"Erase the face data of {who}?", effect, *listed, yes="Erase")):
        erased = await app.work("Erasing", lambda _: erasure.forget(app.workspace, people))
        await app.ask(Message("Erased", *erased.lines()))


async def erase_leavers(app: BaseApp) -> None:
    if not (found := await app.work("Looking for leavers", lambda _: leavers(app.workspace))):
        await app.ask(Message("Leavers", "No photos are held of anyone who has left every class."))
        return
    lines = [
        styled(f"{each.student.id} {each.student.name}", (f" · in no class since {each.since}", DIM)) for each in found
    ]
    await forget_people(app, [each.student for each in found], "", *lines)


async def export_person(app: BaseApp, person: Student) -> None:
    about = "A zip of their photos, consent and attendance, and of nobody else's."
    field = Field("Folder", "~", path=True, needed=True)
    if folder := await app.ask(Form(f"Export {person.name}", [field], partial(place_for_zip, app), about=about)):
        path = await app.work("Exporting", lambda _: export.export_person(app.workspace, person, folder))
        await app.ask(Message("Exported", str(path)))
