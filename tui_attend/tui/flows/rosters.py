"""Getting a class's people in: from a file, or typed one by one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from tui_attend.actions import rosters as actions
from tui_attend.errors import AttendError, explain
from tui_attend.people.names import Student, checked_class_name
from tui_attend.people.rosters import editing
from tui_attend.people.rosters.choices import NO_COLUMN, Ambiguous, Choices
from tui_attend.people.rosters.importing import ImportPreview, preview_import
from tui_attend.people.rosters.questions import Answers, IdentityQuestion
from tui_attend.text import pluralise
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form, existing_file
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, WARNING, styled

T = TypeVar("T")
MOST_LISTED = 200


async def import_roster(app: BaseApp, class_name: str = "") -> str | None:
    """Return the class's name."""

    fields = [
        Field("File", hint="~/class-list.xlsx", path=True, needed=True),
        Field("Class", class_name, "the file's name"),
    ]

    def checked(file: str, name: str) -> tuple[Path, str]:
        fields[:] = fields[0]._replace(value=file), fields[1]._replace(value=name)
        path = existing_file(file)
        return path, checked_class_name(name or path.stem)

    about = "CSV, xlsx, xls or ods, a Canvas, Moodle, Blackboard or OneRoster export, or a list of names."
    preview = None
    while not preview:  # after a file that will not do, what was typed is offered again
        if not (answer := await app.ask(Form("Import a roster", fields, checked, about=about))):
            return None
        try:
            preview = await read_asking(app, answer[0], partial(preview_import, app.workspace, *answer))
        except (AttendError, OSError) as error:
            await app.report(explain(error))
    if not await app.ask(_changes(preview)):
        return None
    done = await app.do(actions.import_roster, app.workspace, preview)
    app.say(f"{pluralise(len(done.students), 'student')} in {done.class_name}.")
    return done.class_name


async def type_class(app: BaseApp) -> str | None:
    form = Form(
        "New class", [Field("Name", hint="Physics 9B", needed=True)], partial(actions.create_class, app.workspace)
    )
    if name := await app.ask(form):
        await app.reread()
        await type_people(app, name)
    return name


async def type_people(app: BaseApp, class_name: str) -> Student | None:
    """Asks again and again, until Esc. Returns the last who was added."""
    fields = [Field("Name"), Field("ID", hint="empty for a new one; a known ID needs no name")]
    last, about = None, "Esc ends the list."
    add = partial(editing.add_person, app.workspace, class_name)
    while added := await app.ask(Form(f"Add to {class_name}", fields, add, about=about)):
        last, about = added, f"Added {added.name}, with ID {added.id}. Add another, or end with Esc."
        await app.reread()
    return last


async def read_asking(app: BaseApp, path: Path, preview: Callable[[Choices, Answers], T]) -> T | None:
    """Call `preview`, and ask about whatever the file leaves open. None if the admin gives up."""
    choices, answers = Choices(), Answers()

    def read(_: object) -> T:
        return preview(choices, answers)

    while True:
        try:
            return await app.work(f"Reading {path.name}", read)
        except Ambiguous as doubt:
            if not (offered := [Option(answer, answer.label) for answer in doubt.answers]):
                raise
            if not (answer := await app.ask(Choose("Which one?", offered, about=doubt.cause))):
                return None
            choices = choices.with_answer(answer)
        except IdentityQuestion as question:
            first = question.clashes[0]
            if first.subject in (*answers.same, *answers.new):
                raise
            options = [
                Option("new", "Somebody else: give them an ID of their own"),
                Option("same", "The same person: they keep the face, consent and history"),
            ]
            if sum(clash.subject == clash.known for clash in question.clashes) > 1 and choices.id_column != NO_COLUMN:
                options.insert(0, Option("names", "Its numbers are no IDs: go by the names"))
            match await app.ask(Choose("Who is this?", options, about=f"{first.told}.")):
                case "new":
                    answers = replace(answers, new=[*answers.new, first.subject])
                case "same":
                    answers = replace(answers, same=[*answers.same, first.subject])
                case "names":
                    choices = replace(choices, id_column=NO_COLUMN)
                case _:
                    return None


def _changes(preview: ImportPreview) -> Confirm:
    counts = f"{len(preview.joining)} join, {len(preview.leaving)} leave, {len(preview.renamed)} renamed."
    lines = [
        *(styled(("- ", BAD), (f"{each.id}  ", DIM), each.name) for each in preview.leaving),
        *(
            styled(("~ ", WARNING), (f"{new.id}  ", DIM), f"{new.name} (was {old.name})")
            for old, new in preview.renamed
        ),
        *(styled(("+ ", GOOD), (f"{each.id}  ", DIM), each.name) for each in preview.joining),
    ]
    more = [styled(f"and {len(lines) - MOST_LISTED} more")] * (len(lines) > MOST_LISTED)
    remarks = [(note, DIM) for note in preview.listing.column_notes] + [(remark, WARNING) for remark in preview.remarks]
    listed = [styled(), *lines[:MOST_LISTED], *more] if lines else []
    return Confirm(
        f"Import into {preview.class_name}?", (counts, BOLD), *remarks, *listed, yes="Import", safe=not preview.leaving
    )
