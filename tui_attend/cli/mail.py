"""Commands that send sheets and alerts."""

import click

from tui_attend.cli import output
from tui_attend.cli.common import in_workspace
from tui_attend.delivery import sending
from tui_attend.errors import AttendError
from tui_attend.workspace import Workspace


@click.group()
def mail() -> None:
    """Send sheets to teachers, and alerts to the admin."""


@mail.command()
@in_workspace
def send(workspace: Workspace) -> None:
    """Send what is due now, once. `serve` does this by itself."""
    result = sending.send_now(workspace)
    output.echo(result)
    if result.failures:
        output.remark(*result.failures)
        raise AttendError("Not everything was sent.", "It stays queued for the next try.")


@mail.command()
@click.argument("address", required=False, default="")
@in_workspace
def test(workspace: Workspace, address: str) -> None:
    """Send a test to ADDRESS, or else to the admin and the alert command."""
    output.echo(*sending.send_test(workspace, address))
