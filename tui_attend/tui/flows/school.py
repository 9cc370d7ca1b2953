"""Importing a whole school's export, starting a new year with one, and saying who teaches a class."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from rich.text import Text

from tui_attend.actions import rosters as actions
from tui_attend.actions.new_year import preview_new_year, start_new_year
from tui_attend.errors import AttendError, explain
from tui_attend.people.rosters.choices import Choices
from tui_attend.people.rosters.editing import set_teacher
from tui_attend.people.rosters.questions import Answers
from tui_attend.people.rosters.reading import OneClass
from tui_attend.people.rosters.school import SchoolExport, SchoolPreview, preview_school, read_export
from tui_attend.privacy.leavers import leavers
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form, typed_path
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.privacy import erase_leavers
from tui_attend.tui.flows.rosters import MOST_LISTED, read_asking
from tui_attend.tui.styles import BAD, BOLD, DIM, WARNING, Piece, styled
from tui_attend.workspace import Workspace

T = TypeVar("T")
_ABOUT = (
    "A table with a Class column, a workbook with a sheet for each class, or a zip or folder from OneRoster or "
    "Microsoft School Data Sync. You see the changes first."
)


async def import_school(app: BaseApp) -> bool:
    """Ask for an export, and import every class in it. Returns whether that was done."""
    if not (preview := await _ask_for_export(app, "Import every class", preview_school)):
        return False
    warnings = [(warning, BAD)] if (warning := preview.warning()) else []
    question = Confirm(
        "Import these classes?",
        (preview.summary(), BOLD),
        *warnings,
        *_details(preview),
        yes="Import",
        safe=not warning,
    )
    if not await app.ask(question.add_class("wide")):
        return False
    await _tell(app, await app.work("Importing", partial(actions.import_school, app.workspace, preview)))
    return True


async def new_year(app: BaseApp) -> None:
    if not (plan := await _ask_for_export(app, "New year: the new classes", preview_new_year)):
        return
    steps = [(f"{number}. {step}", BOLD) for number, step in enumerate(plan.steps(), 1)]
    question = Confirm("Start the new year?", *steps, "", *_details(plan.school), yes="Start it")
    if not await app.ask(question.add_class("wide")):
        return
    done = await app.work("Starting the new year", partial(start_new_year, app.workspace, plan))
    if await app.do(leavers, app.workspace):
        await erase_leavers(app)
    await _tell(app, done, " The new classes need their timetable.")


async def ask_teacher(app: BaseApp, class_name: str) -> None:
    record = app.state.class_records[class_name]
    fields = [Field("Teacher", record.teacher), Field("E-mail", record.email, "lee@example.edu")]
    if await app.ask(Form(f"Who teaches {class_name}?", fields, partial(set_teacher, app.workspace, class_name))):
        await app.reread()


async def _ask_for_export(app: BaseApp, title: str, preview: Callable[[Workspace, SchoolExport], T]) -> T | None:
    """After a file that will not do, what was typed is offered again."""
    fields = [Field("File", hint="~/export.xlsx", path=True, needed=True)]

    def checked(typed: str) -> Path:
        fields[0] = fields[0]._replace(value=typed)
        (path := typed_path(typed)).stat()
        return path

    def read(path: Path, choices: Choices, answers: Answers) -> T:
        try:
            export = read_export(path, choices, answers)
        except OneClass:
            export = read_export(path, choices, answers, path.stem)
        return preview(app.workspace, export)

    while path := await app.ask(Form(title, fields, checked, about=_ABOUT)):
        try:
            if found := await read_asking(app, path, partial(read, path)):
                return found
        except (AttendError, OSError) as error:
            await app.report(explain(error))
    return None


def _details(preview: SchoolPreview) -> list[Piece | Text]:
    classes = [
        styled(
            f"{each.class_name}: {len(each.students)}",
            (" · new" if each.class_name in preview.new_classes else f" · {len(each.joining)} join", DIM),
        )
        for each in preview.classes
        if each.joining or each.class_name in preview.new_classes
    ]
    lines: list[Piece | Text] = [*preview.departures_and_renames(), *classes]
    more = [f"and {len(lines) - MOST_LISTED} more"] * (len(lines) > MOST_LISTED)
    notes = [*((remark, WARNING) for remark in preview.remarks), *((note, DIM) for note in preview.column_notes)]
    return [*notes, "", *(lines[:MOST_LISTED] or ["Nobody joins, leaves or is renamed."]), *more]


async def _tell(app: BaseApp, done: SchoolPreview, hint: str = "") -> None:
    if done.afterwards:
        await app.ask(Message("Imported", *done.afterwards))
    app.say(f"{done.summary()}.{hint}")
