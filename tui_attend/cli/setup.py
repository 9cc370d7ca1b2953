"""Commands that set a PC up."""

import sys
from pathlib import Path

import click

from tui_attend.actions import sessions
from tui_attend.actions.cameras import offer_trust
from tui_attend.actions.corrections import find_session, read_roll
from tui_attend.actions.reports import day_path
from tui_attend.actions.setup import EngineChoice, change_setting, set_up, shown_setting, switch_to_sface
from tui_attend.cli import output
from tui_attend.cli.common import in_workspace, make_sure, yes_option
from tui_attend.settings import FIELDS
from tui_attend.vision.engine_specs import ENGINES
from tui_attend.vision.models import models_folder
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.cameras import plugged_in
from tui_attend.workspace import Workspace

engine_option = click.option(
    "--engine", type=click.Choice(list(ENGINES)), help="Default: sface if its models can be had, else lbph."
)


def _set_up(workspace: Workspace, engine: str | None) -> str:
    with output.progress("Fetching the face models") as progress:
        choice = set_up(workspace, engine, progress)
    if choice.why_not_sface:
        output.remark(
            f"{choice.why_not_sface.cause} Using the lbph engine, which needs no download but misses more faces."
        )
        output.remark(f"To upgrade to sface: {choice.why_not_sface.remedy}")
    _warn_of_liveness(choice)
    return choice.engine


def _warn_of_liveness(choice: EngineChoice) -> None:
    if error := choice.why_no_liveness:
        output.remark(f"{error.cause} Until it is there, a photo held up to the camera may be marked. {error.remedy}")


@click.command()
@engine_option
@click.pass_context
def demo(context: click.Context, engine: str | None) -> None:
    """Run a sample class in a scratch workspace.

    With -w DIR it uses that folder, which must be empty. With no terminal it prints the register.
    """
    from tui_attend.demo import sample_class
    from tui_attend.session.runner import Runner
    from tui_attend.vision import att_faces

    named = context.find_root().get_parameter_source("folder") is click.core.ParameterSource.COMMANDLINE
    workspace = sample_class.scratch_workspace(context.obj.root if named else None)
    _set_up(workspace, engine)
    on_screen = sys.stdin.isatty() and sys.stdout.isatty()
    plan = sample_class.prepare(workspace.open(), paced=on_screen)
    output.remark(att_faces.CREDIT)
    with output.progress("Training") as progress:
        if on_screen:
            sessions.start(workspace, plan, progress)
        else:
            Runner(workspace, plan).run(progress, lambda *_: None)
    if on_screen:
        from tui_attend.tui.launch import run_app

        run_app(workspace, farewell=False)
        if sessions.status(workspace):
            sessions.stop(workspace, interrupted=True)  # those yet to arrive in the clip are not absent
    session = find_session(workspace, plan.class_name)
    output.print_roll(read_roll(workspace, session))
    output.echo(day_path(workspace, session.class_name, session.day))


@click.command()
@engine_option
@click.pass_obj
def init(workspace: Workspace, engine: str | None) -> None:
    """Create the workspace.

    Running it again keeps all data and settings.
    """
    engine = _set_up(workspace, engine)
    output.echo(f"Workspace ready in {workspace.root}, with the {engine} engine.")
    output.remark("Next: open the app with `tui-attend`, or `tui-attend roster import FILE --class NAME`.")


@click.command()
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Copy the three .onnx files from this folder, for a PC with no network.",
)
@click.pass_obj
def models(workspace: Workspace, source: Path | None) -> None:
    """Get the face models, and switch to the sface engine."""
    with output.progress("Fetching the face models") as progress:
        choice = switch_to_sface(workspace, source, progress)
    _warn_of_liveness(choice)
    output.echo(f"The models are in {models_folder()}.")
    if workspace.exists():
        output.echo("The engine is now sface, from the next session on. `tui-attend train` gets it ready.")


@click.command()
def cameras() -> None:
    """List the USB cameras that are plugged in."""
    if found := plugged_in():
        output.print_table(("Source", "Camera"), found)
        output.remark("`tui-attend settings source SOURCE` chooses one.")
    else:
        output.remark("No USB camera is plugged in. A network camera goes by its rtsp://, http:// or ssh:// address.")


@click.command()
@click.argument("source", metavar="ADDRESS")
@yes_option
def trust(source: str, yes: bool) -> None:
    """Trust a camera's own certificate.

    ADDRESS is its https:// or rtsps:// address, which needs no password here.
    """
    address = Address.parse(source)
    if offer := offer_trust(address):
        output.remark(*offer.about.splitlines())
        make_sure("Trust it?", yes)
        offer.accept()
        output.echo(f"{address.origin} is trusted for as long as it shows this certificate.")
    else:
        output.echo(f"{address.origin} is trusted already.")


@click.command()
@click.argument("name", type=click.Choice(list(FIELDS)), metavar="[NAME]", required=False)
@click.argument("value", required=False)
@in_workspace
def settings(workspace: Workspace, name: str | None, value: str | None) -> None:
    """Show the settings, or change one.

    They are in the workspace's tui-attend.toml, which can also be edited by hand.
    """
    if name and value is not None:
        change_setting(workspace, name, value)
    current = workspace.settings()
    rows = ((key, shown_setting(current, key), FIELDS[key].metadata["help"]) for key in FIELDS if name in (None, key))
    output.print_table(("Setting", "Value", "Meaning"), rows)
