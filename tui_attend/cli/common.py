"""Arguments and options that several commands share."""

import sys
from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Any

import click

from tui_attend.actions import reports
from tui_attend.actions.corrections import find_session, read_roll
from tui_attend.actions.start_up import erase_what_is_due, open_workspace
from tui_attend.cli import output
from tui_attend.cli.completion import class_names
from tui_attend.dates import parse_date
from tui_attend.errors import AttendError
from tui_attend.register.events import Session
from tui_attend.text import printable
from tui_attend.workspace import Workspace

CommandFunction = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
room_option = click.option("--room", metavar="NAME", help="One of the rooms that `tui-attend room list` shows.")
class_argument = click.argument("class_name", metavar="CLASS", shell_complete=class_names)


def date_option(*names: str, help: str) -> Callable[[CommandFunction], CommandFunction]:
    def to_date(_context: click.Context, _option: click.Parameter, typed: str | None) -> date | None:
        if typed is None:
            return None
        return parse_date(typed)

    return click.option(*names, metavar="YYYY-MM-DD", callback=to_date, help=help)


def make_sure(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise AttendError(f"{question} There is no terminal to ask on.", "Add --yes.")
    if not yes:
        click.confirm(printable(question), abort=True, err=True)


def publish(workspace: Workspace, session: Session) -> None:
    """Say which session a decision changed, and write its workbook. One that has to wait is no failure."""
    output.echo(f"{session}: {read_roll(workspace, session).totals()}")
    try:
        reports.publish(workspace, session)
    except reports.Postponed as postponed:
        output.remark(postponed)


def in_workspace(command: CommandFunction) -> CommandFunction:
    """Pass the opened workspace as the first argument."""

    @click.pass_obj
    @wraps(command)
    def opened(workspace: Workspace, /, **options: Any) -> None:
        open_workspace(workspace)
        for erased in erase_what_is_due(workspace).values():
            output.remark(*erased.lines())
        command(workspace, **options)

    return opened


def on_session(command: CommandFunction) -> CommandFunction:
    """Take CLASS, --date and --session, and pass the workspace and the session that they name."""

    @class_argument
    @date_option("--date", "day", help="That day's last session, in place of the latest.")
    @click.option("--session", "number", type=int, metavar="N", help="A session by its number in `session list`.")
    @in_workspace
    @wraps(command)
    def found(workspace: Workspace, class_name: str, day: date | None, number: int | None, **options: Any) -> None:
        command(workspace, find_session(workspace, class_name, day, number), **options)

    return found
