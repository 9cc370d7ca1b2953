"""Commands for the timetable, and for running it unattended."""

import re
import signal
import sys
import time
from datetime import date, datetime, timedelta
from pathlib import Path

import click

from tui_attend.actions import timetable as actions
from tui_attend.cli import output
from tui_attend.cli.common import class_argument, date_option, in_workspace, json_option, make_sure, yes_option
from tui_attend.errors import AttendError
from tui_attend.service import daemon, systemd
from tui_attend.service.status import serving
from tui_attend.text import pluralise
from tui_attend.timetable.lines import parse_change, parse_lesson, parse_named_week, parse_period
from tui_attend.workspace import Workspace

when_argument = click.argument("when", nargs=-1, required=True, metavar="WHEN")
dates_argument = click.argument("dates", nargs=-1, required=True, metavar="DATES")
number_argument = click.argument("number", type=int, metavar="N")


def _joined(words: tuple[str, ...]) -> str:
    """Join a command's words, with a date in place of a first word of today or tomorrow."""
    days = {"today": date.today(), "tomorrow": date.today() + timedelta(1)}
    return re.sub(r"^(today|tomorrow)\b", lambda word: str(days[word[0].lower()]), " ".join(words), flags=re.I)


def _remark_unless_serving(workspace: Workspace) -> None:
    if not serving(workspace):
        output.remark("Lessons start only while `serve` runs. `tui-attend service install` sees to that.")


@click.group(invoke_without_command=True)
@click.pass_context
def timetable(context: click.Context) -> None:
    """Show and change when classes meet.

    It is the workspace's timetable.txt, which can also be edited by hand.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=False)


@timetable.command("list")
@json_option
@in_workspace
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the lessons, terms and holidays, and check the file."""
    loaded = actions.load_timetable(workspace)
    rows = [(number, str(entry)) for number, entry in enumerate(loaded.entries, 1)]
    if as_json:
        output.print_json([{"number": number, "entry": entry} for number, entry in rows])
    elif rows:
        output.print_table(("N", "Entry"), rows)
    elif not loaded.problems:
        output.remark("The timetable is empty. Try `tui-attend timetable add CLASS Mon,Wed 9:00-9:50`.")
    output.remark(*loaded.problems)
    if loaded.problems:
        raise AttendError(
            f"Found a problem on {pluralise(len(loaded.problems), 'line')}.", f"Edit {workspace.timetable_file}."
        )


@timetable.command()
@class_argument
@when_argument
@in_workspace
def add(workspace: Workspace, class_name: str, when: tuple[str, ...]) -> None:
    """Add a lesson.

    WHEN is its days or its date, its times, and perhaps a room, a late limit in minutes, and its weeks:

    \b
      Mon,Wed 9:00-9:50 late 5
      Tue 14:00-14:50 in Lab 2, week A
      Fri 9-10, 4 Jan to 26 Mar 2027
      12 Jan 2027 16:00-17:00
    """
    output.echo(actions.add_entry(workspace, parse_lesson(class_name, _joined(when))))
    _remark_unless_serving(workspace)


@timetable.command()
@dates_argument
@in_workspace
def term(workspace: Workspace, dates: tuple[str, ...]) -> None:
    """Add a term, such as: 4 Jan to 26 Mar 2027, spring"""
    output.echo(actions.add_entry(workspace, parse_period("term", " ".join(dates))))


@timetable.command()
@dates_argument
@in_workspace
def holiday(workspace: Workspace, dates: tuple[str, ...]) -> None:
    """Add a day or days off, or part of a day.

    Such as: 15-19 Feb 2027, half term. Or: 26 Mar 2027 from 12:30
    """
    output.echo(actions.add_entry(workspace, parse_period("holiday", _joined(dates))))


@timetable.command()
@click.argument("name", metavar="A|B|N")
@click.argument("day", nargs=-1, required=True, metavar="DATE")
@in_workspace
def week(workspace: Workspace, name: str, day: tuple[str, ...]) -> None:
    """Say which week a day is in, such as: A 4 Jan 2027

    The other weeks are counted from it. A and B skip weeks with no school, and numbers do not.
    """
    output.echo(actions.add_entry(workspace, parse_named_week(name, _joined(day))))


@timetable.command()
@class_argument
@when_argument
@click.option("--reason", default="", metavar="TEXT", help="Why.")
@in_workspace
def cancel(workspace: Workspace, class_name: str, when: tuple[str, ...], reason: str) -> None:
    """Cancel one lesson of a class, or all on some days.

    WHEN is a date, today, tomorrow or a range, and perhaps the lesson's start: 11 Jan 2027 9:00
    """
    output.echo(actions.cancel_lesson(workspace, class_name, _joined(when), reason))


@timetable.command()
@class_argument
@when_argument
@click.option("--to", required=True, metavar="WHEN", help="The new date, time or room: '12 Jan 2027 14:00 in Lab 2'.")
@in_workspace
def move(workspace: Workspace, class_name: str, when: tuple[str, ...], to: str) -> None:
    """Move one lesson of a class to another day, time or room.

    WHEN is its date, and its start if the class meets twice that day.
    """
    output.echo(actions.move_lesson(workspace, class_name, _joined(when), _joined((to,)))[1])


@timetable.command()
@number_argument
@when_argument
@in_workspace
def change(workspace: Workspace, number: int, when: tuple[str, ...]) -> None:
    """Give entry N of the list new days and times, or new dates.

    Its late limit, room, weeks or name stays, unless WHEN gives another.
    """
    old = actions.load_timetable(workspace).entry(number)
    output.echo(actions.change_entry(workspace, old, parse_change(old, " ".join(when))))


@timetable.command()
@number_argument
@in_workspace
def remove(workspace: Workspace, number: int) -> None:
    """Remove entry N of the list."""
    actions.remove_entry(workspace, entry := actions.load_timetable(workspace).entry(number))
    output.echo(f"Removed {entry}")


@timetable.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@date_option("--first-week", help="A day in week A or week 1, if the file has such weeks.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@yes_option
@in_workspace
def import_(workspace: Workspace, file: Path, first_week: date | None, dry_run: bool, yes: bool) -> None:
    """Import an iCalendar file, or a table of lessons.

    It replaces what the last import wrote, and keeps your own lines.
    """
    with output.progress("Reading") as progress:
        listing = actions.read_lessons(workspace, file, progress)
    preview = actions.preview_import(workspace, listing, first_week)
    output.echo(*(f"- {entry}" for entry in preview.removed), *(f"+ {entry}" for entry in preview.added))
    output.echo(*preview.notes, *(f"Left out: {why}" for why in preview.left_out), *preview.warnings, preview.summary)
    if dry_run:
        output.remark("This was a dry run: nothing has changed.")
    elif preview.changes:
        if preview.drastic or sys.stdin.isatty():
            make_sure("Import, though most classes lose their lessons?" if preview.drastic else "Import?", yes)
        actions.import_timetable(workspace, preview)
        if preview.new_rooms:
            output.remark("Give each new room its camera with `tui-attend room change NAME --source SOURCE`.")
        _remark_unless_serving(workspace)


@timetable.command("next")
@click.option("--count", type=click.IntRange(1, 1000), default=5, metavar="N", help="How many. Default: 5.")
@json_option
@in_workspace
def next_(workspace: Workspace, count: int, as_json: bool) -> None:
    """List the lessons that come next."""
    loaded = actions.load_timetable(workspace)
    output.remark(*loaded.problems)
    slots = loaded.upcoming(time.time(), count)
    if as_json:
        keys = ("opens", "starts", "closes", "ends")
        output.print_json(
            [
                {"class": s.class_name, "room": s.room or loaded.own_room}
                | {m: output.moment(getattr(s, m)) for m in keys}
                for s in slots
            ]
        )
    else:
        output.echo(*([*map(str, slots)] or ["No lesson is still to come."]))


@click.command()
@in_workspace
def serve(workspace: Workspace) -> None:
    """Run sessions by the timetable, until stopped.

    It also trains on new photos, takes in teachers' edits, and erases leavers' photos when they are due.
    """

    def tell(line: str) -> None:
        output.remark(f"{datetime.now():%Y-%m-%d %H:%M:%S} {line}")

    clock = daemon.WallClock()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: clock.stopping.set())
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    daemon.serve(workspace, clock, tell)


@click.group()
def service() -> None:
    """Have systemd run `serve` from boot."""


@service.command()
@in_workspace
def install(workspace: Workspace) -> None:
    """Write, enable and start a systemd unit for this workspace."""
    path = systemd.install_service(workspace)
    output.echo(f"Wrote and enabled {path}")
    output.remark(f"`journalctl --user -u {path.name}` shows what it does.")


@service.command("remove")
@in_workspace
def remove_service(workspace: Workspace) -> None:
    """Stop the unit and remove it."""
    systemd.remove_service(workspace)
    output.echo("Removed. No lesson starts by itself now.")
