"""Tab completion, of commands, options and the workspace's classes."""

import os
import shlex
from contextlib import suppress

import click

from tui_attend.errors import AttendError
from tui_attend.people.rosters import folder
from tui_attend.workspace import Workspace

_VARIABLE = "_TUI_ATTEND_COMPLETE"


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands on Tab.

    For bash, put this in ~/.bashrc: eval "$(tui-attend completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "tui-attend", _VARIABLE, f"{shell}_source")


def class_names(context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    with suppress(AttendError, OSError):
        workspace = Workspace(context.find_root().params["folder"].expanduser().absolute())
        if workspace.exists():
            names = [name for name in folder.class_names(workspace) if name.casefold().startswith(start.casefold())]
            # bash alone puts a completion on the line as it is.
            return list(map(shlex.quote, names)) if os.environ[_VARIABLE].startswith("bash") else names
    return []
