"""Commands for class rosters."""

import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from tui_attend.actions.new_year import preview_new_year, start_new_year
from tui_attend.actions.rosters import create_class, import_roster, import_school
from tui_attend.cli import classes, output
from tui_attend.cli.common import CommandFunction, class_argument, in_workspace, json_option, make_sure, yes_option
from tui_attend.cli.faces import print_people, run_training
from tui_attend.people.directory import read_directory
from tui_attend.people.names import checked_class_name
from tui_attend.people.rosters.columns import Choices
from tui_attend.people.rosters.editing import add_person, remove_person, rename_person
from tui_attend.people.rosters.importing import ImportPreview, preview_import
from tui_attend.people.rosters.questions import Answers
from tui_attend.people.rosters.school import SchoolPreview, preview_school, read_export
from tui_attend.privacy.erasure import forget
from tui_attend.privacy.leavers import leavers
from tui_attend.text import pluralise
from tui_attend.workspace import Workspace


@click.group()
def roster() -> None:
    """Import, show and edit class rosters."""


def _reads_roster(command: CommandFunction) -> CommandFunction:
    """Add FILE and the options that say how to read it."""
    many = partial(click.option, multiple=True)
    parameters = (
        click.argument("file", type=click.Path(exists=True, path_type=Path)),
        click.option(
            "--class", "class_name", metavar="NAME", help="The one class that it lists. Default: all of its own."
        ),
        click.option(
            "--id-column", default="", metavar="COLUMN", help="Its heading or number, or `none` to generate IDs."
        ),
        click.option("--name-column", default="", metavar="COLUMN", help="Its heading or number. Join two with +."),
        click.option("--class-column", default="", metavar="COLUMN", help="Its heading or number. Join two with +."),
        click.option(
            "--part", "--sheet", default="", metavar="TITLE", help="With --class: which sheet or class, or `all`."
        ),
        many("--consent-column", metavar="COLUMN", help="Yes in it is consent, no a refusal. Repeatable."),
        many("--opt-out-column", metavar="COLUMN", help="Yes or a mark in it is a refusal. Repeatable."),
        many("--ignore-column", metavar="COLUMN", help="It is about something else. Repeatable."),
        click.option("--encoding", default="", metavar="NAME", help="Such as cp1252, if accents come out wrong."),
        many("--same-person", metavar="ID", help="This ID's new name is the same person's. Repeatable."),
        many("--new-person", metavar="ID", help="The row in question is not this ID's owner. Repeatable."),
        click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing."),
        yes_option,
    )
    for parameter in reversed(parameters):
        command = parameter(command)
    return command


def _answers(class_name: str | None, options: dict[str, Any]) -> tuple[Choices, Answers]:
    if class_name is not None:
        checked_class_name(class_name)
    if options["part"] and not class_name:
        raise click.UsageError("--part chooses one class of the file. Give it a name with --class.")
    if options["class_column"] and class_name:
        raise click.UsageError("--class-column is for importing every class. Leave out --class.")
    answers = Answers(options.pop("same_person"), options.pop("new_person"))
    return Choices(**options), answers


@roster.command("import")
@_reads_roster
@in_workspace
def import_(workspace: Workspace, file: Path, class_name: str | None, dry_run: bool, yes: bool, **options: Any) -> None:
    """Import one class, or every class that FILE lists.

    FILE is a CSV, TSV, xlsx, xls or ods file, a Canvas, Moodle or Blackboard export, a list of names, or a zip or
    folder from OneRoster or Microsoft School Data Sync.
    """
    choices, answers = _answers(class_name, options)
    if class_name:
        _import_class(workspace, preview_import(workspace, file, class_name, choices, answers), dry_run)
        return
    preview = preview_school(workspace, read_export(file, choices, answers))
    _print_school(preview)
    if dry_run:
        output.remark(*filter(None, [preview.warning()]))
        output.echo(f"{preview.summary()}; nothing was changed")
        return
    if warning := preview.warning():
        make_sure(f"{warning} Import it?", yes)
    with output.progress("Importing") as progress:
        done = import_school(workspace, preview, progress)
    _print_done(workspace, done)


def _import_class(workspace: Workspace, changes: ImportPreview, dry_run: bool) -> None:
    if not dry_run:
        changes = import_roster(workspace, changes)
    rows = [
        *(("joins", student.id, student.name) for student in changes.joining),
        *(("leaves", student.id, student.name) for student in changes.leaving),
        *(("renamed", new.id, f"{new.name} (was {old.name})") for old, new in changes.renamed),
    ]
    if rows:
        output.print_table(("Change", "ID", "Name"), rows)
    output.remark(*changes.listing.column_notes, *changes.remarks)
    where = f"{changes.class_name}; nothing was changed" if dry_run else workspace.rosters / f"{changes.class_name}.csv"
    output.echo(f"{pluralise(len(changes.students), 'student')} in {where}")


def _print_school(preview: SchoolPreview) -> None:
    rows = [(c.class_name, len(c.students), len(c.joining), len(c.leaving), len(c.renamed)) for c in preview.classes]
    output.print_table(("Class", "Students", "Join", "Leave", "Renamed"), rows)
    output.echo(*preview.departures_and_renames())
    output.remark(*preview.column_notes, *preview.remarks)


def _print_done(workspace: Workspace, done: SchoolPreview) -> None:
    output.remark(*done.afterwards)
    output.echo(f"{done.summary()}, in {workspace.rosters}")


@click.command("new-year")
@_reads_roster
@click.option("--erase-leavers", is_flag=True, help="Then erase the faces of everyone who is in no class.")
@in_workspace
def new_year(
    workspace: Workspace,
    file: Path,
    class_name: str | None,
    dry_run: bool,
    yes: bool,
    erase_leavers: bool,
    **options: Any,
) -> None:
    """End every class, and import the new year's.

    It writes the final term reports, archives the classes, and imports FILE as `roster import` does. Those who stay
    keep their photos and consent. If it is cut short, run it again.
    """
    plan = preview_new_year(workspace, read_export(file, *_answers(class_name, options), class_name or ""))
    _print_school(plan.school)
    output.echo(*(f"{number}. {step}" for number, step in enumerate(plan.steps(), 1)))
    if dry_run:
        output.echo("Nothing was changed.")
        return
    make_sure("Start the new year?", yes)
    with output.progress("Starting the new year") as progress:
        done = start_new_year(workspace, plan, progress)
    _print_done(workspace, done)
    output.remark("The new classes need their lessons: `tui-attend timetable import FILE`.")
    if gone := [each.student for each in leavers(workspace)]:
        held = f"Photos are held of {pluralise(len(gone), 'leaver')}."
        if erase_leavers or (sys.stdin.isatty() and not yes and click.confirm(f"{held} Erase them?", err=True)):
            output.echo(*forget(workspace, gone).lines())
        else:
            output.remark(f"{held} `tui-attend leavers` lists them, and can erase them.")


roster.add_command(classes.list_)


@roster.command()
@class_argument
@in_workspace
def create(workspace: Workspace, class_name: str) -> None:
    """Create a class with nobody in it."""
    output.echo(f"Created {create_class(workspace, class_name)}.")


@roster.command()
@class_argument
@click.argument("name", default="")
@click.option("--id", "person", default="", metavar="ID", help="Default: a new one. A known ID needs no NAME.")
@click.option("--same-person", is_flag=True, help="NAME is a new name of the person who has this ID.")
@click.option("--new-person", is_flag=True, help="They are not the student of the same name who opted out.")
@in_workspace
def add(workspace: Workspace, class_name: str, name: str, person: str, **answers: bool) -> None:
    """Add one person to a class."""
    if not (name or person):
        raise click.UsageError("Give a NAME, or the --id of someone in another class.")
    student = add_person(workspace, class_name, name, person, **answers)
    output.echo(f"Added {student.name}, with ID {student.id}.")


@roster.command()
@click.argument("person", metavar="ID")
@click.argument("name")
@in_workspace
def rename(workspace: Workspace, person: str, name: str) -> None:
    """Change a person's name in every class."""
    student = rename_person(workspace, person, name)
    output.echo(f"{student.id} is now {student.name}.")


@roster.command()
@class_argument
@click.argument("person", metavar="ID")
@in_workspace
def remove(workspace: Workspace, class_name: str, person: str) -> None:
    """Take a person out of a class. Their attendance and photos stay."""
    output.echo(f"Removed {remove_person(workspace, class_name, person).name}.")


@roster.command()
@class_argument
@json_option
@in_workspace
def show(workspace: Workspace, class_name: str, as_json: bool) -> None:
    """List a class's students."""
    students = read_directory(workspace).rosters.students(class_name)
    if as_json:
        output.print_json([asdict(student) for student in students])
    else:
        print_people(run_training(workspace, class_name), students)
