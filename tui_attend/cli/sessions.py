"""Commands that start, steer and stop sessions."""

import shlex
import signal
from datetime import datetime
from typing import Any

import click

from tui_attend.actions import corrections, lookups, rooms, sessions
from tui_attend.cli import output
from tui_attend.cli.common import (
    CommandFunction,
    class_argument,
    in_workspace,
    json_option,
    on_session,
    publish,
    room_option,
)
from tui_attend.register.events import Session, Status
from tui_attend.service.status import serving
from tui_attend.service.todo import list_tasks, task_lines
from tui_attend.session.plan import Plan, RunnerStatus
from tui_attend.text import duration, format_time
from tui_attend.training.outcome import Training
from tui_attend.vision.models import HOW_TO_GET_THEM, liveness_warning
from tui_attend.workspace import Workspace

source_option = click.option(
    "--source",
    metavar="SOURCE",
    help="A camera's number or device path, an RTSP, HTTP or ssh address, a video file or a folder of photos. "
    "Default: the room's camera, or the `source` setting, which also keeps a camera's password off the command line.",
)
at_option = click.option(
    "--at",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"]),
    metavar='"YYYY-MM-DD HH:MM"',
    help="When the class or its recording began. Default: now.",
)
minutes_option = click.option(
    "--minutes", type=click.FloatRange(0, 1440, min_open=True), metavar="N", help="End by itself after this long."
)


def plan_options(command: CommandFunction) -> CommandFunction:
    return class_argument(room_option(source_option(at_option(minutes_option(in_workspace(command))))))


def choice_options(command: CommandFunction) -> CommandFunction:
    """Add the ways to say which of several sessions is meant."""
    return click.argument("class_name", metavar="[CLASS]", required=False)(room_option(in_workspace(command)))


def _command(verb: str, session: Plan | RunnerStatus) -> str:
    return f"`tui-attend session {verb}{session.room and ' ' + shlex.quote(session.class_name)}`"


def _start(workspace: Workspace, plan: Plan) -> None:
    with output.progress("Training") as progress:
        flags = sessions.start(workspace, plan, progress)
    output.remark(*flags)
    where = plan.class_name + (plan.room and f" in {plan.room}")
    output.echo(f"Taking attendance for {where}. It goes on if you log out; {_command('stop', plan)} ends it.")


@click.group()
def session() -> None:
    """Start, stop and list sessions."""


@session.command()
@plan_options
def run(workspace: Workspace, **choices: Any) -> None:
    """Run a session in the foreground, until Ctrl+C.

    A video file is read as fast as possible, and its end ends the session.
    """
    from tui_attend.session.runner import Runner

    plan = sessions.plan_session(workspace, **choices, paced=False)
    runner = Runner(workspace, plan, remark=output.remark)
    signal.signal(signal.SIGINT, lambda *_: runner.stop())
    signal.signal(signal.SIGTERM, lambda *_: runner.stop(interrupted=True))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    started = []

    def began(session: Session, training: Training) -> None:
        started.append(session)
        output.remark(*training.flags(plan.class_name), f"Taking attendance for {plan.class_name}. Ctrl+C ends it.")

    with output.progress("Training") as progress:
        workbook = runner.run(progress, began)
    output.print_roll(corrections.read_roll(workspace, started[0]))
    if runner.postponed:
        output.remark(runner.postponed)
    output.echo(workbook)


@session.command()
@plan_options
def start(workspace: Workspace, **choices: Any) -> None:
    """Start a session in the background.

    Returns once it is capturing. A video file plays at its own pace.
    """
    _start(workspace, sessions.plan_session(workspace, **choices))


@session.command()
@click.option("--all", "everywhere", is_flag=True, help="End the session of every room.")
@choice_options
def stop(workspace: Workspace, class_name: str | None, room: str | None, everywhere: bool) -> None:
    """End the session and write its workbook.

    Before the bell it makes nobody absent, and the timetable starts it again when the bell rings.
    """
    if not everywhere:
        live = sessions.find_running(workspace, "stop", class_name, room)
        output.echo(sessions.stop(workspace, live.room, remark=output.remark))
    elif class_name is None and room is None:
        for workbook in sessions.stop_all(workspace, output.remark):
            output.echo(workbook)
    else:
        raise click.UsageError("Give --all alone, or else a class or a room.")


@session.command()
@choice_options
def pause(workspace: Workspace, class_name: str | None, room: str | None) -> None:
    """Stop recognising for a while. The gap is recorded."""
    live = sessions.find_running(workspace, "pause", class_name, room)
    sessions.pause(workspace, True, live.room)
    output.echo(f"Paused. {_command('resume', live)} goes on.")


@session.command()
@source_option
@choice_options
def resume(workspace: Workspace, class_name: str | None, room: str | None, source: str | None) -> None:
    """Go on with a paused session, or with one that was stopped or interrupted."""
    found = sessions.find_resumable(workspace, class_name, room)
    if isinstance(found, RunnerStatus):
        sessions.pause(workspace, False, found.room)
        output.echo("Recognising again.")
    else:
        _start(workspace, sessions.plan_resume(workspace, found, source))


@session.command("roll-call")
@class_argument
@at_option
@in_workspace
def roll_call(workspace: Workspace, class_name: str, at: datetime | None) -> None:
    """Record a session with no camera, to be marked by hand."""
    called = sessions.begin_roll_call(workspace, class_name, at.timestamp() if at else None)
    output.print_roll(corrections.read_roll(workspace, called))


@session.command()
@click.option("--reason", default="", help="Kept in the session's history.")
@on_session
def cancel(workspace: Workspace, session: Session, reason: str) -> None:
    """Cancel a session that was started by mistake. `undo` brings it back."""
    corrections.cancel(workspace, session, reason)
    output.echo(f"Cancelled {session.class_name}, {session.day} {format_time(session.starts)}.")
    publish(workspace, session)


@session.command("list")
@on_session
@json_option
def list_(workspace: Workspace, session: Session, as_json: bool) -> None:
    """List a class's sessions."""
    rolls = lookups.class_rolls(workspace, session.class_name)
    rows = [
        (r.session.number, r.session.day.isoformat(), format_time(r.session.starts), r.state, r.totals()) for r in rolls
    ]
    output.print_rows({key: key.title() for key in ("session", "date", "time", "state", "totals")}, rows, as_json)


@click.command()
@json_option
@in_workspace
def status(workspace: Workspace, as_json: bool) -> None:
    """Say which sessions are running, and what needs doing."""
    states, service = rooms.room_states(workspace, output.remark), serving(workspace)
    output.remark(*(service.problems if service else ()))
    tasks = list_tasks(workspace)
    if warning := liveness_warning():
        output.remark(f"{warning} {HOW_TO_GET_THEM}")
    has_rooms, first = any(state.name for state in states), max(states, key=lambda s: (bool(s.roll), bool(s.live)))
    if as_json:
        each_room = [{"room": state.name} | _as_json(state) for state in states if has_rooms]
        todo = [task.as_json() for task in tasks]
        output.print_json(_as_json(first) | {"serving": service is not None, "rooms": each_room, "todo": todo})
    elif has_rooms:
        output.print_table(rooms.OVERVIEW_HEADINGS, [state.overview() for state in states])
        output.echo(*(f"{s.label}: {s.live.failure}" for s in states if s.live and s.live.failure))
    elif first.live and first.roll:
        live, roll = first.live, first.roll
        output.echo(f"{live.class_name}: running for {duration(live.elapsed)} on {live.source} ({live.engine})")
        output.echo(f"Camera: {live.camera}, {live.frame_rate:.0f} fps. Training: {live.training}.")
        output.echo(*filter(None, (roll.totals(), *roll.warnings(), live.failure)))
    elif first.live:
        output.echo(f"{first.live.class_name} is starting: training {first.live.training}.")
    else:
        output.echo("No session is running.")
    if service and not (as_json or first.roll):
        output.echo("`serve` is running: `tui-attend timetable next` shows what it starts next.")
    if not as_json:
        output.echo(*task_lines(tasks))


def _as_json(state: rooms.RoomState) -> dict[str, object]:
    live, roll = state.live, state.roll
    if not (live and roll):
        return {"running": False, "class": None, "present": 0, "starting": live is not None}
    counts = {"present": roll.attended, "late": roll.counts[Status.LATE], "unmarked": roll.counts[Status.UNMARKED]}
    health = {"camera": live.camera, "fps": round(live.frame_rate, 1), "training": live.training}
    about = {"session": live.session, "pid": live.process, "elapsed": round(live.elapsed, 1), "problem": live.failure}
    return {"running": True, "class": live.class_name, "room": live.room, **counts, **health, **about}
