"""Commands that write files for teachers, and take their edits back."""

from dataclasses import asdict
from datetime import date
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from tui_attend.actions import reports
from tui_attend.actions.corrections import find_session
from tui_attend.actions.lookups import numbered_roll
from tui_attend.cli import output
from tui_attend.cli.common import (
    CommandFunction,
    class_argument,
    date_option,
    in_workspace,
    json_option,
    on_session,
    publish,
)
from tui_attend.errors import AttendError, explain
from tui_attend.register.events import Session
from tui_attend.reports import exports
from tui_attend.reports.attendance import class_attendance
from tui_attend.reports.disputes import Dispute, open_disputes, settle
from tui_attend.reports.edits import SyncResult
from tui_attend.text import format_time, pluralise
from tui_attend.workspace import Workspace

output_option = click.option(
    "-o", "--output", "path", type=click.Path(dir_okay=False, path_type=Path), help="Default: in the class's reports."
)


def date_range(first: date | None, last: date | None) -> tuple[date, date]:
    if first and last and first > last:
        raise click.UsageError("--from is after --to.")
    return first or date.min, last or date.max


def over_dates(command: CommandFunction) -> CommandFunction:
    """Take CLASS, --from and --to, and pass the workspace, the class's own name and both days."""

    @class_argument
    @date_option("--from", "first", help="Default: the first session.")
    @date_option("--to", "last", help="Default: the latest session.")
    @in_workspace
    @wraps(command)
    def found(workspace: Workspace, class_name: str, first: date | None, last: date | None, **options: Any) -> None:
        dates = date_range(first, last)
        name = find_session(workspace, class_name).class_name
        take_in_edits(workspace, name)
        command(workspace, name, *dates, **options)

    return found


def take_in_edits(workspace: Workspace, class_name: str) -> None:
    """Before a command that shows or writes a class's marks. No trouble with a workbook stops it."""
    try:
        result = reports.catch_up(workspace, class_name)
    except (AttendError, OSError) as error:
        result = SyncResult(problems=[explain(error)])
    for problem in result.problems:
        if not isinstance(problem, reports.Postponed):  # that was said when it happened
            output.remark(problem)
    if result.corrections:
        output.remark(f"Took in {pluralise(len(result.corrections), 'edit')} from the workbooks.")
    remark_on_disputes(workspace, class_name)


def remark_on_disputes(workspace: Workspace, class_name: str | None = None) -> None:
    if waiting := open_disputes(workspace, class_name):
        for dispute in waiting:
            if dispute.held:
                output.remark(f"{dispute.session.class_name}, {dispute.source}: {dispute.problem}")
        output.remark(f"{pluralise(len(waiting), 'edit')} not applied: see `tui-attend edits list`.")


@click.command()
@on_session
def report(workspace: Workspace, session: Session) -> None:
    """Rewrite the daily workbook of a class's latest session."""
    take_in_edits(workspace, session.class_name)
    output.echo(reports.publish(workspace, session))


@click.command()
@over_dates
def term(workspace: Workspace, class_name: str, first: date, last: date) -> None:
    """Write a class's term workbook, with totals and a chart."""
    output.echo(reports.write_term(workspace, class_name, first, last))


@click.command()
@over_dates
@json_option
def totals(workspace: Workspace, class_name: str, first: date, last: date, as_json: bool) -> None:
    """Show each student's attendance in a class."""
    attendance = class_attendance(workspace, class_name, first, last)
    if as_json:
        output.print_json(
            [
                {"id": s.id, "name": s.name, "left": s.left, "rate": s.tally.rate, **asdict(s.tally)}
                for s in attendance.students
            ]
        )
    else:
        rows = ((s.id, s.name + " (left)" * s.left, s.tally) for s in attendance.students)
        output.print_table(("ID", "Name", "Attendance"), rows)
        output.echo(f"{pluralise(len(attendance.rolls), 'session')}: {attendance.total}")


@click.command()
@over_dates
@output_option
def csv(workspace: Workspace, class_name: str, first: date, last: date, path: Path | None) -> None:
    """Write a class's marks as CSV, one on each row."""
    output.echo(exports.write_csv(workspace, class_name, first, last, path))


@click.command()
@on_session
@click.option(
    "--acronyms",
    default=",".join(exports.MOODLE_ACRONYMS),
    show_default=True,
    help="Moodle's own for present, late, excused and absent.",
)
@click.option(
    "--identifier",
    type=click.Choice(exports.MOODLE_IDENTIFIERS),
    help="What Moodle knows the IDs as. Default: the column that they were imported from.",
)
@output_option
def moodle(workspace: Workspace, session: Session, acronyms: str, identifier: str | None, path: Path | None) -> None:
    """Write a session for Moodle's attendance plugin."""
    take_in_edits(workspace, session.class_name)
    path, remarks = exports.write_moodle(
        workspace, session, [word.strip() for word in acronyms.split(",")], path, identifier
    )
    output.remark(*remarks)
    output.echo(path)


@click.group()
def edits() -> None:
    """Take in teachers' edits to workbooks, and settle conflicts."""


as_written_option = click.option(
    "--as-written", is_flag=True, help="Take a workbook that was held, by its IDs, for the sessions it was written for."
)


@edits.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path), metavar="[FILE]...")
@as_written_option
@in_workspace
def take(workspace: Workspace, files: tuple[Path, ...], as_written: bool) -> None:
    """Take in returned workbooks, or with no FILE those edited in place."""
    if as_written and not files:
        raise click.UsageError("--as-written needs a FILE.")
    held = []
    for path in files:
        result = reports.take_returned(workspace, path)
        for dispute in open_disputes(workspace):
            if dispute.number in result.held and as_written:
                result.add(reports.accept_held(workspace, dispute, None, partial(publish, workspace)))
            elif dispute.number in result.held:
                held.append(dispute)
        _print_result(result)
    if not files:
        _print_result(reports.catch_up(workspace))
    if waiting := open_disputes(workspace):
        _print_disputes(waiting)
    if held:
        raise AttendError(f"{held[0].source}: {held[0].problem}", _remedy(held[0]))


@edits.command("list")
@json_option
@in_workspace
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the edits that were not applied."""
    reports.catch_up(workspace)
    waiting = open_disputes(workspace)
    if as_json:
        output.print_json(
            [
                {"number": d.number, "class": d.session.class_name, "session": d.session.number, "id": d.person}
                | {"name": d.name, "problem": d.problem, "file": d.source, "can_accept": d.can_accept}
                | {"whole_workbook": bool(d.held)}
                for d in waiting
            ]
        )
    elif waiting:
        _print_disputes(waiting)
    else:
        output.echo("No edit is waiting.")


numbers_argument = click.argument("numbers", nargs=-1, required=True, type=int, metavar="NUMBER...")


@edits.command()
@numbers_argument
@as_written_option
@date_option("--date", "day", help="Take a sheet that was re-dated for the class's last session on this day.")
@click.option("--session", "session_number", type=int, metavar="N", help="Take it for this session, of any class.")
@in_workspace
def accept(
    workspace: Workspace, numbers: tuple[int, ...], as_written: bool, day: date | None, session_number: int | None
) -> None:
    """Apply a teacher's edit, or a whole workbook that was held."""
    if sum((as_written, day is not None, session_number is not None)) > 1:
        raise click.UsageError("Give only one of --as-written, --date and --session.")
    for dispute in _numbered(workspace, numbers):
        target = find_session(workspace, dispute.session.class_name, day) if day else None
        if session_number is not None:
            target = numbered_roll(workspace, session_number).session
        if dispute.held:
            if dispute.held.unplaced and not (target or as_written):
                raise AttendError(f"It is not clear which session {dispute.source} is for.", _remedy(dispute))
            _print_result(reports.accept_held(workspace, dispute, target, partial(publish, workspace)))
        elif target:
            raise click.UsageError("--date and --session are for a whole workbook that was held.")
        else:
            settle(workspace, dispute, accept=True)
            output.echo(f"Accepted “{dispute.typed}” for {dispute.name}.")
            publish(workspace, dispute.session)
    remark_on_disputes(workspace)


@edits.command()
@numbers_argument
@in_workspace
def dismiss(workspace: Workspace, numbers: tuple[int, ...]) -> None:
    """Keep what the register says."""
    for dispute in _numbered(workspace, numbers):
        settle(workspace, dispute, accept=False)
        output.echo(
            f"Dismissed {dispute.source}." if dispute.held else f"Dismissed “{dispute.typed}” for {dispute.name}."
        )
        publish(workspace, dispute.session)


def _numbered(workspace: Workspace, numbers: tuple[int, ...]) -> list[Dispute]:
    waiting = {dispute.number: dispute for dispute in open_disputes(workspace)}
    for number in numbers:
        if number not in waiting:
            raise AttendError(f"No edit with the number {number} is waiting.", "`tui-attend edits list` shows them.")
    return [waiting[number] for number in dict.fromkeys(numbers)]


def _remedy(dispute: Dispute) -> str:
    """The commands that settle a held workbook."""
    assert dispute.held
    options = ["--date YYYY-MM-DD"] * dispute.held.can_move + ["--as-written"] * dispute.held.can_stay
    ways = [f"`tui-attend edits accept {dispute.number} {option}`" for option in options]
    return (
        f"Look at {dispute.held.kept}, then run {' or '.join([*ways, f'`tui-attend edits dismiss {dispute.number}`'])}."
    )


def _when(session: Session) -> str:
    return f"{session.class_name} {session.day} {format_time(session.starts)}"


def _print_result(result: SyncResult) -> None:
    if result.corrections:
        rows = ((_when(c.session), c.person, c.name, f"{c.field}: {c.value}") for c in result.corrections)
        output.print_table(("Session", "ID", "Name", "Edit"), rows)
    output.remark(*result.problems)
    output.echo(f"Took in {pluralise(len(result.corrections), 'edit')}.")


def _print_disputes(disputes: list[Dispute]) -> None:
    for dispute in disputes:
        what = "All of" if dispute.held else f"{dispute.name} ({dispute.person}), in"
        output.echo(f"{dispute.number}  {_when(dispute.session)}  {what} {dispute.source}")
        output.echo(f"    {dispute.problem[0].upper()}{dispute.problem[1:]}")
        if dispute.held:
            output.echo(f"    {_remedy(dispute)}")
    output.echo(
        f"{pluralise(len(disputes), 'edit')} not applied. Run `tui-attend edits accept NUMBER` or `dismiss NUMBER`."
    )
