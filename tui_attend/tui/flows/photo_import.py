"""Importing a folder or zip of photos, or those that lie loose in `faces/`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from tui_attend.errors import AttendError, explain
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form, typed_path
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.styles import BOLD, DIM, WARNING, Piece

if TYPE_CHECKING:
    from tui_attend.people.photo_import.plan import PhotoImport

MOST_LISTED = 200
ABOUT = "Photos named by ID, name or e-mail address, or listed in an index file beside them. You see the matches first."


async def import_photos(app: BaseApp) -> bool:
    """Ask for a folder or zip, and import it. Returns whether any photo was added."""
    field = Field("Folder or zip", hint="~/photos.zip", path=True, needed=True)

    def checked(typed: str) -> Path:
        nonlocal field
        field = field._replace(value=typed)
        (path := typed_path(typed)).stat()
        return path

    # After a source that will not do, what was typed is offered again.
    while path := await app.ask(Form("Import photos", [field], checked, about=ABOUT)):
        try:
            return await import_from(app, path)
        except (AttendError, OSError) as error:
            await app.report(explain(error))
    return False


async def import_from(app: BaseApp, path: Path | None) -> bool:
    """Show the plan for a folder or zip, or without one for the loose photos, and carry it out if that is agreed."""
    from tui_attend.actions import photos  # loads OpenCV

    plan = await app.work("Reading photos", partial(photos.plan_import, app.workspace, path), cancellable=True)
    if not plan.changes_photos:
        await app.ask(Message("Nothing to import", *_report(plan), classes="wide"))
        return False
    question = Confirm("Import these photos?", *_report(plan), yes="Move" if plan.moves else "Import", safe=True)
    if not await app.ask(question.add_class("wide", "asking")):
        return False
    with app.retraining.paused() if app.retraining else nullcontext():  # or each photo would be studied twice
        done = await app.work("Importing photos", partial(photos.import_photos, app.workspace, plan), cancellable=True)
    if done.sections():
        await app.ask(Message("Photos imported", *_report(done), classes="wide"))
    app.say(done.headline())
    return bool(done.new)


def _report(report: "PhotoImport") -> list[Piece | Text]:
    headline, *counts = report.summary()
    pieces: list[Piece | Text] = [(headline, BOLD), *counts]
    for heading, lines in report.details().items():
        pieces += ["", (heading, WARNING if heading in report.sections() else BOLD), *lines[:MOST_LISTED]]
        if len(lines) > MOST_LISTED:
            pieces.append((f"and {len(lines) - MOST_LISTED} more, which `photos import --dry-run` lists", DIM))
    return pieces
