"""Commands for the rooms of a workspace that has several cameras."""

import click

from tui_attend.actions import rooms
from tui_attend.cli import output
from tui_attend.cli.common import in_workspace, json_option
from tui_attend.text import natural_order
from tui_attend.vision.sources.address import without_secrets
from tui_attend.workspace import Workspace

_SOURCE_HELP = "The room's camera: a number or device path, or an address."


@click.group()
def room() -> None:
    """Name rooms and their cameras, to run several sessions at once."""


@room.command()
@click.argument("name")
@click.option("--source", default="", metavar="SOURCE", help=f"{_SOURCE_HELP} Default: none yet.")
@in_workspace
def add(workspace: Workspace, name: str, source: str) -> None:
    """Add a room."""
    name = rooms.add_room(workspace, name, source)
    output.echo(f"Added {name}. " + ("`tui-attend doctor` checks its camera." if source else "It has no camera yet."))


@room.command("list")
@json_option
@in_workspace
def list_(workspace: Workspace, as_json: bool) -> None:
    """List the rooms, without their cameras' passwords."""
    sources = rooms.read_rooms(workspace)
    rows = [(name, without_secrets(sources[name])) for name in sorted(sources, key=natural_order)]
    if as_json:
        output.print_json([{"room": name, "source": source} for name, source in rows])
    elif rows:
        output.print_table(("Room", "Camera"), [(name, source or "none yet") for name, source in rows])
    else:
        output.echo("No rooms are named, and one camera needs none. `tui-attend room add` names one.")


@room.command()
@click.argument("name")
@click.option("--source", required=True, metavar="SOURCE", help=_SOURCE_HELP)
@in_workspace
def change(workspace: Workspace, name: str, source: str) -> None:
    """Give a room another camera."""
    output.echo(*rooms.change_room(workspace, name, source))


@room.command()
@click.argument("name")
@click.argument("new")
@in_workspace
def rename(workspace: Workspace, name: str, new: str) -> None:
    """Rename a room, also in the timetable."""
    output.echo(*rooms.rename_room(workspace, name, new))


@room.command()
@click.argument("name")
@in_workspace
def remove(workspace: Workspace, name: str) -> None:
    """Remove a room. Its past sessions stay."""
    output.echo(*rooms.remove_room(workspace, name))
