"""Commands for class rosters."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from tui_attend.actions.rosters import create_class, import_roster
from tui_attend.cli import classes, output
from tui_attend.cli.common import class_argument, in_workspace, json_option
from tui_attend.cli.faces import print_people, run_training
from tui_attend.people.directory import read_directory
from tui_attend.people.rosters.columns import Choices
from tui_attend.people.rosters.editing import add_person, remove_person, rename_person
from tui_attend.people.rosters.importing import preview_import
from tui_attend.people.rosters.questions import Answers
from tui_attend.text import pluralise
from tui_attend.workspace import Workspace


@click.group()
def roster() -> None:
    """Import, show and edit class rosters."""


@roster.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--class", "class_name", required=True, metavar="NAME", help="The class to create or replace.")
@click.option("--id-column", default="", metavar="COLUMN", help="Its heading or number, or `none` to generate IDs.")
@click.option("--name-column", default="", metavar="COLUMN", help="Its heading or number. Join two with +.")
@click.option("--part", "--sheet", default="", metavar="TITLE", help="Which sheet or class of the file, or `all`.")
@click.option(
    "--consent-column", multiple=True, metavar="COLUMN", help="Yes in it is consent, no a refusal. Repeatable."
)
@click.option("--opt-out-column", multiple=True, metavar="COLUMN", help="Yes or a mark in it is a refusal. Repeatable.")
@click.option("--ignore-column", multiple=True, metavar="COLUMN", help="It is about something else. Repeatable.")
@click.option("--encoding", default="", metavar="NAME", help="Such as cp1252, if accents come out wrong.")
@click.option("--same-person", multiple=True, metavar="ID", help="This ID's new name is the same person's. Repeatable.")
@click.option(
    "--new-person", multiple=True, metavar="ID", help="The row in question is not this ID's owner. Repeatable."
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@in_workspace
def import_(
    workspace: Workspace,
    file: Path,
    class_name: str,
    same_person: tuple[str, ...],
    new_person: tuple[str, ...],
    dry_run: bool,
    **choices: Any,
) -> None:
    """Make FILE the roster of a class.

    FILE is a CSV, TSV, xlsx, xls or ods file, a Canvas, Moodle, Blackboard or OneRoster export, or a list of names.
    """
    changes = preview_import(workspace, file, class_name, Choices(**choices), Answers(same_person, new_person))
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
