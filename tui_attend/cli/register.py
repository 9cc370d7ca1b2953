"""Commands that read and correct the register."""

import click

from tui_attend.actions import corrections
from tui_attend.actions.lookups import history_of
from tui_attend.cli import output
from tui_attend.cli.common import json_option, on_session, publish
from tui_attend.cli.reports import take_in_edits
from tui_attend.register.events import Session, Status
from tui_attend.workspace import Workspace


@click.command()
@on_session
@json_option
def register(workspace: Workspace, session: Session, as_json: bool) -> None:
    """Show a class's latest session, running or ended."""
    take_in_edits(workspace, session.class_name)
    roll = corrections.read_roll(workspace, session)
    if not as_json:
        output.print_roll(roll)
        return
    output.print_json([output.line_json(line) for line in roll.lines])


@click.command()
@on_session
@click.argument("people", nargs=-1, required=True, metavar="ID...")
@click.argument("status", type=click.Choice([s.value for s in Status], case_sensitive=False), metavar="STATUS")
@click.option("--reason", default="", help="Shown as a note in the workbook.")
def mark(workspace: Workspace, session: Session, people: tuple[str, ...], status: str, reason: str) -> None:
    """Correct a class's latest session.

    STATUS is present, late, absent, excused or unmarked. It outranks whatever the camera sees.
    """
    corrections.mark(workspace, session, people, Status(status), reason)
    publish(workspace, session)


@click.command()
@on_session
@click.argument("people", nargs=-1, required=True, metavar="ID...")
@click.argument("reason")
def note(workspace: Workspace, session: Session, people: tuple[str, ...], reason: str) -> None:
    """Give a reason, and leave the status as it is."""
    corrections.note(workspace, session, people, reason)
    publish(workspace, session)


@click.command("left-early")
@on_session
@click.argument("people", nargs=-1, required=True, metavar="ID...")
@click.option("--at", "typed_time", default="", metavar="HH:MM", help="Default: now.")
@click.option("--reason", default="", help="Shown beside the time.")
def left_early(workspace: Workspace, session: Session, people: tuple[str, ...], typed_time: str, reason: str) -> None:
    """Record that a student left early. Their status stays."""
    corrections.left_early(workspace, session, people, typed_time, reason)
    publish(workspace, session)


@click.command()
@on_session
@click.argument("teacher", metavar="NAME")
def cover(workspace: Workspace, session: Session, teacher: str) -> None:
    """Record who took a lesson in place of its teacher."""
    corrections.cover(workspace, session, teacher)
    publish(workspace, session)


@click.command()
@on_session
def confirm(workspace: Workspace, session: Session) -> None:
    """Confirm the absences that the camera could not."""
    corrections.confirm(workspace, session)
    publish(workspace, session)


@click.command()
@on_session
def undo(workspace: Workspace, session: Session) -> None:
    """Take back the latest correction to a session."""
    output.echo(f"Undid {corrections.undo(workspace, session)}.")
    publish(workspace, session)


@click.command()
@on_session
@click.argument("person", metavar="ID")
def history(workspace: Workspace, session: Session, person: str) -> None:
    """Show who changed a student's status, and when."""
    person = corrections.seated(corrections.read_roll(workspace, session), person)
    rows = ((output.moment(entry.at), entry.author, entry.what) for entry in history_of(workspace, session, person))
    output.print_table(("When", "Who", "What"), rows)
