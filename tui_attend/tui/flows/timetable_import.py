"""Importing a timetable from a calendar or a table, after showing what that will do."""

from datetime import date
from functools import partial
from pathlib import Path

from rich.text import Text

from tui_attend.actions import timetable as actions
from tui_attend.dates import parse_date
from tui_attend.errors import AttendError, explain
from tui_attend.timetable.importing.preview import TimetablePreview, WeekNeeded
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form, existing_file
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, WARNING, styled

MOST_LISTED = 200


async def import_timetable(app: BaseApp) -> bool:
    """Ask for a file and import it. Return whether the timetable now holds its lessons."""
    fields = [Field("File", hint="~/timetable.ics", path=True, needed=True)]

    def checked(file: str) -> Path:
        fields[0] = fields[0]._replace(value=file)
        return existing_file(file)

    about = "An iCalendar file, or a CSV, xlsx, xls or ods with a row for each lesson: class, day, start, end and room."
    preview = None
    while not preview:  # after a file that will not do, what was typed is offered again
        if not (path := await app.ask(Form("Import a timetable", fields, checked, about=about))):
            return False
        try:
            preview = await _preview(app, path)
        except (AttendError, OSError) as error:
            await app.report(explain(error))
    if not preview.changes:
        await app.ask(Message("Nothing to import", *_described(preview), classes="wide"))
        return True
    question = Confirm("Import the timetable?", *_described(preview), yes="Import", safe=not preview.emptied)
    if not await app.ask(question):
        return False
    await app.do(actions.import_timetable, app.workspace, preview)
    app.say(preview.summary)
    return True


async def _preview(app: BaseApp, path: Path) -> TimetablePreview | None:
    listing = await app.work(f"Reading {path.name}", partial(actions.read_lessons, app.workspace, path))
    try:
        return await app.do(actions.preview_import, app.workspace, listing)
    except WeekNeeded as needed:
        field = Field("A day in it", hint=str(date.today()), needed=True)

        def preview(day: str) -> TimetablePreview:
            return actions.preview_import(app.workspace, listing, parse_date(day))

        return await app.ask(Form(f"When is {needed.week}?", [field], preview, about="The others are counted from it."))


def _described(preview: TimetablePreview) -> list[Text]:
    lines = [
        *(styled((f"Left out: {why}", WARNING)) for why in preview.left_out),
        *(styled((note, DIM)) for note in preview.notes),
        *(styled(("- ", BAD), str(entry)) for entry in preview.removed),
        *(styled(("+ ", GOOD), str(entry)) for entry in preview.added),
    ]
    more = [styled(f"and {len(lines) - MOST_LISTED} more")] * (len(lines) > MOST_LISTED)
    warnings = [styled((warning, WARNING)) for warning in preview.warnings]
    return [styled((preview.summary, BOLD)), *warnings, *lines[:MOST_LISTED], *more]
