"""Commands for planned leave."""

from collections.abc import Sequence
from datetime import date

import click

from tui_attend.actions.leave import cancel_leave, grant_leave, list_leave
from tui_attend.cli import output
from tui_attend.cli.common import date_option, in_workspace, json_option
from tui_attend.register.events import Session
from tui_attend.workspace import Workspace


@click.group()
def leave() -> None:
    """Excuse students ahead of time."""


@leave.command()
@click.argument("people", nargs=-1, metavar="[ID]...")
@date_option("--from", "first", help="The first day. Default: today.")
@date_option("--to", "last", help="The last day. Default: the first.")
@click.option("--reason", default="", metavar="TEXT", help="Shown as a note in the workbook.")
@click.option("--class", "whole_class", default="", metavar="CLASS", help="Everyone who is in this class now.")
@click.option("--only", default="", metavar="CLASS", help="From this class's lessons only.")
@click.option("--times", default="", metavar="HH:MM-HH:MM", help="From the lessons that begin between these only.")
@in_workspace
def add(workspace: Workspace, people: tuple[str, ...], first: date | None, last: date | None, **terms: str) -> None:
    """Excuse students from every session on those days, past or to come.

    Anyone who turns up is present all the same.
    """
    grant, held = grant_leave(workspace, people, first or date.today(), last, **terms)
    output.echo(f"Leave {grant.first.number}: {grant}")
    _name(held)


@leave.command("list")
@click.option("--all", "past", is_flag=True, help="Also leave that is over.")
@json_option
@in_workspace
def list_(workspace: Workspace, past: bool, as_json: bool) -> None:
    """List the leave that is not over."""
    grants = list_leave(workspace, past=past)
    if not as_json:
        rows = ((grant.first.number, grant.when, grant.who, grant.first.reason) for grant in grants)
        output.print_table(("Leave", "When", "Who", "Reason"), rows)
        return
    output.print_json(
        [
            {
                "leave": grant.first.number,
                "ids": [student.id for student in grant.students],
                "starts": output.moment(grant.first.starts),
                "ends": output.moment(grant.first.ends),
                "class": grant.first.class_name,
                "reason": grant.first.reason,
            }
            for grant in grants
        ]
    )


@leave.command()
@click.argument("number", type=int, metavar="LEAVE")
@in_workspace
def remove(workspace: Workspace, number: int) -> None:
    """Take leave back, by its number in `leave list`."""
    grant, held = cancel_leave(workspace, number)
    output.echo(f"Took back leave {number}: {grant}")
    _name(held)


def _name(held: Sequence[Session]) -> None:
    for session in held:
        output.echo(f"It covers {session}.")
