"""Arguments and options that several commands share."""

import sqlite3
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import wraps
from typing import Any

import click

from tui_attend.actions import corrections
from tui_attend.actions.corrections import find_session
from tui_attend.classes import sync_classes
from tui_attend.cli import output
from tui_attend.cli.completion import class_names
from tui_attend.errors import AttendError
from tui_attend.privacy.erasure import finish_erasures
from tui_attend.register.events import Session
from tui_attend.reports.publishing import Postponed
from tui_attend.service.housekeeping import tidy_up
from tui_attend.text import printable
from tui_attend.workspace import Workspace

CommandFunction = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
class_argument = click.argument("class_name", metavar="CLASS", shell_complete=class_names)


def date_option(*names: str, help: str) -> Callable[[CommandFunction], CommandFunction]:
    def to_date(_context: click.Context, _option: click.Parameter, typed: str | None) -> date | None:
        if typed is None:
            return None
        from tui_attend.dates import parse_date

        return parse_date(typed)

    return click.option(*names, metavar="YYYY-MM-DD", callback=to_date, help=help)


def make_sure(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise AttendError(f"{question} There is no terminal to ask on.", "Add --yes.")
    if not yes:
        click.confirm(printable(question), abort=True, err=True)


def publish(workspace: Workspace, session: Session) -> None:
    """Say which session a decision changed, and write its workbook. One that has to wait is no failure."""
    output.echo(f"{session}: {corrections.read_roll(workspace, session).totals()}")
    try:
        corrections.publish(workspace, session)
    except Postponed as postponed:
        output.remark(postponed)


def in_workspace(command: CommandFunction) -> CommandFunction:
    """Pass the opened workspace as the first argument."""

    @click.pass_obj
    @wraps(command)
    def opened(workspace: Workspace, /, **options: Any) -> None:
        tidy_up(workspace.open())
        with suppress(AttendError, OSError, sqlite3.OperationalError):  # a full disk must not hinder the command
            sync_classes(workspace)
        _apply_retention(workspace)
        command(workspace, **options)

    return opened


def _apply_retention(workspace: Workspace) -> None:
    """For a PC on which `serve` never runs. What hinders it must not hinder the command, and `doctor` reports it."""
    with suppress(AttendError, OSError, sqlite3.OperationalError):
        erased = finish_erasures(workspace)
        for line in erased.lines() if erased else ():
            output.remark(line)
        if workspace.settings().erase_leavers_after_days:
            from tui_attend.privacy.leavers import apply_retention

            erased = apply_retention(workspace, timeout=0)
            for line in erased.lines() if erased else ():
                output.remark(line)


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
