"""Commands that start, steer and stop sessions."""

import signal
from datetime import datetime

import click

from tui_attend.actions import corrections, lookups, sessions
from tui_attend.cli import output
from tui_attend.cli.common import CommandFunction, class_argument, in_workspace, json_option, on_session, publish
from tui_attend.cli.reports import remark_on_disputes
from tui_attend.register.events import Session, Status
from tui_attend.service.status import serving
from tui_attend.session.plan import Plan
from tui_attend.text import duration, format_time
from tui_attend.training.outcome import Training
from tui_attend.vision.models import HOW_TO_GET_THEM, liveness_warning
from tui_attend.workspace import Workspace

source_option = click.option(
    "--source",
    metavar="SOURCE",
    help="A camera's number or device path, an RTSP or HTTP address, a video file or a folder of photos. "
    "Default: the `source` setting, which also keeps a camera's password off the command line.",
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
    return class_argument(source_option(at_option(minutes_option(in_workspace(command)))))


def _start(workspace: Workspace, plan: Plan) -> None:
    with output.progress("Training") as progress:
        flags = sessions.start(workspace, plan, progress)
    output.remark(*flags)
    output.echo(
        f"Taking attendance for {plan.class_name}. It goes on if you log out; `tui-attend session stop` ends it."
    )


@click.group()
def session() -> None:
    """Start, stop and list sessions."""


@session.command()
@plan_options
def run(workspace: Workspace, class_name: str, source: str | None, at: datetime | None, minutes: float | None) -> None:
    """Run a session in the foreground, until Ctrl+C.

    A video file is read as fast as possible, and its end ends the session.
    """
    from tui_attend.session.runner import Runner

    plan = sessions.plan_session(workspace, class_name, source, at, minutes, paced=False)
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
def start(
    workspace: Workspace, class_name: str, source: str | None, at: datetime | None, minutes: float | None
) -> None:
    """Start a session in the background.

    Returns once it is capturing. A video file plays at its own pace.
    """
    _start(workspace, sessions.plan_session(workspace, class_name, source, at, minutes))


@session.command()
@in_workspace
def stop(workspace: Workspace) -> None:
    """End the session and write its workbook.

    Before the bell it makes nobody absent, and the timetable starts it again when the bell rings.
    """
    output.echo(sessions.stop(workspace, remark=output.remark))


@session.command()
@in_workspace
def pause(workspace: Workspace) -> None:
    """Stop recognising for a while. The gap is recorded."""
    sessions.pause(workspace, True)
    output.echo("Paused. `tui-attend session resume` goes on.")


@session.command()
@source_option
@in_workspace
def resume(workspace: Workspace, source: str | None) -> None:
    """Go on with a paused session, or with one that was stopped or interrupted."""
    if sessions.status(workspace):
        sessions.pause(workspace, False)
        output.echo("Recognising again.")
    else:
        _, plan = sessions.plan_resume(workspace, source, stopped=True)
        _start(workspace, plan)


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
    """Say whether a session is running, and how it is going."""
    live, service = sessions.status(workspace), serving(workspace)
    output.remark(*(service.problems if service else ()))
    remark_on_disputes(workspace)
    if warning := liveness_warning():
        output.remark(f"{warning} {HOW_TO_GET_THEM}")
    if live is None or live.session is None:
        if as_json:
            idle = {"running": False, "class": None, "present": 0}
            output.print_json(idle | {"starting": live is not None, "serving": service is not None})
        else:
            output.echo(
                f"{live.class_name} is starting: training {live.training}." if live else "No session is running."
            )
            if service:
                output.echo("`serve` is running: `tui-attend timetable next` shows what it starts next.")
        return
    roll = lookups.numbered_roll(workspace, live.session)
    if as_json:
        counts = {"present": roll.attended, "late": roll.counts[Status.LATE], "unmarked": roll.counts[Status.UNMARKED]}
        health = {"camera": live.trouble or "ok", "fps": round(live.frame_rate, 1), "training": live.training}
        about = {
            "session": live.session,
            "pid": live.process,
            "elapsed": round(live.elapsed, 1),
            "problem": live.failure,
            "serving": service is not None,
        }
        output.print_json({"running": True, "class": live.class_name, **counts, **health, **about})
        return
    output.echo(f"{live.class_name}: running for {duration(live.elapsed)} on {live.source} ({live.engine})")
    output.echo(f"Camera: {live.trouble or 'ok'}, {live.frame_rate:.0f} fps. Training: {live.training}.")
    output.echo(*filter(None, (roll.totals(), *roll.warnings(), live.failure)))
