"""Commands that list, rename and archive classes."""

import click

from tui_attend import classes
from tui_attend.cli import output
from tui_attend.cli.common import class_argument, in_workspace, json_option
from tui_attend.people.directory import read_directory
from tui_attend.people.rosters.editing import set_teacher
from tui_attend.people.rosters.folder import archived_rosters
from tui_attend.workspace import Workspace


@click.group("class")
def class_() -> None:
    """List, rename and archive classes, and set their teachers."""


@class_.command("list")
@json_option
@in_workspace
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the classes, archived ones last."""
    directory = read_directory(workspace)
    rosters, teachers = directory.rosters, {n: (r.teacher, r.email) for n, r in directory.class_records.items()}
    rows: list[tuple[str, int | None, str]] = [
        *((name, len(students), "active") for name, students in rosters.classes.items()),
        *((name, None, str(error)) for name, error in rosters.broken.items()),
        *((name, None, "archived") for name in archived_rosters(workspace)),
    ]
    columns = {"class": "Class", "students": "Students", "state": "State"}
    if as_json or any(map(any, teachers.values())):
        columns |= {"teacher": "Teacher", "email": "E-mail"}
    output.print_rows(columns, ((*row, *teachers.get(row[0], ("", "")))[: len(columns)] for row in rows), as_json)


@class_.command("set")
@class_argument
@click.option("--teacher", metavar="NAME", help="Who teaches it.")
@click.option("--email", metavar="ADDRESS", help="The teacher's address. An empty one clears it.")
@in_workspace
def set_(workspace: Workspace, class_name: str, teacher: str | None, email: str | None) -> None:
    """Set a class's teacher and their address."""
    if teacher is None and email is None:
        raise click.UsageError("Give --teacher, --email or both.")
    record = set_teacher(workspace, class_name, teacher, email)
    output.echo(f"{record.name}: {record.teacher or 'no teacher'}, {record.email or 'no address'}.")


@class_.command()
@class_argument
@click.argument("new_name", metavar="NEW")
@in_workspace
def rename(workspace: Workspace, class_name: str, new_name: str) -> None:
    """Rename a class, with its sessions, reports and lessons."""
    output.echo(f"{class_name} is now {classes.rename_class(workspace, class_name, new_name)}.")


@class_.command()
@class_argument
@in_workspace
def archive(workspace: Workspace, class_name: str) -> None:
    """Put a class away. Its attendance and reports stay."""
    output.echo(f"Archived {classes.archive_class(workspace, class_name)}.")
    output.remark("Students who are in no other class are now listed by `tui-attend leavers`.")


@class_.command()
@class_argument
@in_workspace
def unarchive(workspace: Workspace, class_name: str) -> None:
    """Bring an archived class back."""
    output.echo(f"{classes.unarchive_class(workspace, class_name)} is back.")
