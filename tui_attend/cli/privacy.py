"""Commands for consent, erasure and access to one's data."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import click

from tui_attend.actions.consent import set_consent
from tui_attend.cli import output
from tui_attend.cli.common import CommandFunction, date_option, in_workspace, json_option, make_sure, yes_option
from tui_attend.people.consent import describe_consent
from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.privacy import erasure
from tui_attend.privacy.export import export_person
from tui_attend.privacy.leavers import leavers
from tui_attend.workspace import Workspace

people_argument = click.argument("people", nargs=-1, required=True, metavar="ID...")


@click.group()
def consent() -> None:
    """Record consent and opt-outs."""


def _consent_options(command: CommandFunction) -> CommandFunction:
    dated = date_option("--date", "day", help="The date on the form. Default: today.")
    referenced = click.option("--reference", default="", metavar="TEXT", help="Where the form is kept, or who signed.")
    return people_argument(dated(referenced(in_workspace(command))))


def _record(workspace: Workspace, typed: Sequence[str], day: date | None, reference: str, *, given: bool) -> None:
    students = read_directory(workspace).find(typed)
    output.remark(*set_consent(workspace, students, day, reference, given=given))
    consents = read_directory(workspace).consents
    for student in students:
        output.echo(f"{student.id} {student.name}: {describe_consent(consents[student.id])}")


@consent.command()
@_consent_options
def give(workspace: Workspace, people: tuple[str, ...], day: date | None, reference: str) -> None:
    """Record that these people may be matched by face."""
    _record(workspace, people, day, reference, given=True)


@consent.command()
@_consent_options
def withdraw(workspace: Workspace, people: tuple[str, ...], day: date | None, reference: str) -> None:
    """Record an opt-out. It holds at once, even in mid-session."""
    _record(workspace, people, day, reference, given=False)
    output.remark("Mark them by hand from now on. `tui-attend forget ID` erases their photos too.")


@consent.command("list")
@click.argument("class_name", metavar="[CLASS]", required=False)
@json_option
@in_workspace
def list_(workspace: Workspace, class_name: str | None, as_json: bool) -> None:
    """Show what is recorded of everyone, or of one class."""
    directory = read_directory(workspace)
    students = directory.rosters.students(class_name) if class_name else list(directory.current.values())
    consents, left_alone = directory.consents, directory.barred
    if not as_json:
        rows = (
            (s.id, s.name, "by hand" if s.id in left_alone else "by face", describe_consent(consents.get(s.id)))
            for s in students
        )
        output.print_table(("ID", "Name", "Marked", "Consent"), rows)
        return
    output.print_json(
        [
            {
                "id": student.id,
                "name": student.name,
                "given": last and last.given,
                "date": last and last.day.isoformat(),
                "reference": last and last.reference,
                "matched": student.id not in left_alone,
            }
            for student, last in ((student, consents.get(student.id)) for student in students)
        ]
    )


@click.command()
@people_argument
@yes_option
@in_workspace
def forget(workspace: Workspace, people: tuple[str, ...], yes: bool) -> None:
    """Erase a person's photos and all learnt from them.

    Their attendance stays. It cannot be undone, not even by restoring a backup.
    """
    _erase(workspace, read_directory(workspace).find(people), yes)


def _erase(workspace: Workspace, students: Sequence[Student], yes: bool) -> None:
    who = ", ".join(student.name for student in students) if len(students) < 4 else f"{len(students)} people"
    make_sure(f"Erase the face data of {who} for good?", yes)
    output.echo(*erasure.forget(workspace, students).lines())


@click.command("leavers")
@click.option("--erase", is_flag=True, help="Erase the face data of all of them.")
@yes_option
@json_option
@in_workspace
def list_leavers(workspace: Workspace, erase: bool, yes: bool, as_json: bool) -> None:
    """List those in no class whose photos are still held."""
    found = leavers(workspace)
    rows = [(f.student.id, f.student.name, str(f.since), f.photos, f.erased_on and str(f.erased_on)) for f in found]
    if as_json and not erase:
        output.print_json([dict(zip(("id", "name", "since", "photos", "erased_on"), r, strict=True)) for r in rows])
    elif not found:
        output.echo("No photos are held of anyone who has left.")
    else:
        output.print_table(("ID", "Name", "Since", "Photos", "To be erased"), ((*r[:4], r[4] or "") for r in rows))
        if erase:
            _erase(workspace, [leaver.student for leaver in found], yes)


@click.command()
@click.argument("person", metavar="ID")
@click.argument("target", type=click.Path(path_type=Path), metavar="[FOLDER]", default=".")
@in_workspace
def export(workspace: Workspace, person: str, target: Path) -> None:
    """Write all that is held about one person to a zip."""
    output.echo(export_person(workspace, read_directory(workspace).find([person])[0], target))
