"""Commands that check the PC and keep its data safe."""

import os
import shutil
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import IO

import click

from tui_attend.backup.keys import KEEP_IT, keys_to_keep
from tui_attend.backup.writing import make_backup
from tui_attend.cli import output
from tui_attend.cli.common import in_workspace, json_option, room_option
from tui_attend.doctor.finding import Level
from tui_attend.errors import AttendError
from tui_attend.privacy.repair import repair_log
from tui_attend.restore import restoring
from tui_attend.text import pluralise, printable
from tui_attend.workspace import Workspace

KEY_VARIABLE = "TUI_ATTEND_BACKUP_KEY"
_LONGEST_KEY_FILE = 100_000
_COLOURS = {"ok": "green", "unknown": None, "warning": "yellow", "problem": "red"}


@click.command()
@click.option("--source", metavar="SOURCE", help="The camera to check. Default: every camera.")
@room_option
@json_option
@click.pass_obj
def doctor(workspace: Workspace, source: str | None, room: str | None, as_json: bool) -> None:
    """Check the camera, the PC and the data, with remedies.

    Have someone stand in the doorway meanwhile. It fails if there is a problem, but not for a warning.
    """
    from tui_attend.doctor.examine import examine

    findings, width = [], shutil.get_terminal_size().columns - 23 if sys.stdout.isatty() else 10_000
    for finding in examine(workspace.open(), source, room):
        findings.append(finding)
        if not as_json:
            texts = (printable(finding.found), printable(finding.remedy))
            lines = [line for text in texts for line in textwrap.wrap(text, max(width, 20), break_on_hyphens=False)]
            level = click.style(f"{finding.level:8}", _COLOURS[finding.level])
            click.echo(f"{level} {finding.topic:13}" + f"\n{'':22}".join(lines))
    if as_json:
        output.print_json([asdict(finding) for finding in findings])
    if problems := sum(finding.level is Level.PROBLEM for finding in findings):
        raise AttendError(f"Found {pluralise(problems, 'problem')}.", "Each is listed with its remedy.")


@click.command()
@click.argument("target", type=click.Path(path_type=Path), metavar="[FOLDER]", required=False)
@in_workspace
def backup(workspace: Workspace, target: Path | None) -> None:
    """Copy the register, rosters, photos and settings to a zip.

    It works during a session. FOLDER may also be a new file's name. Default: the workspace's backups/.
    Outside the workspace, photos and camera passwords are encrypted.
    """
    with output.progress("Backing up") as progress:
        made = make_backup(workspace, target, progress)
    output.echo(made.path)
    output.remark(*made.lines(show_key=sys.stderr.isatty()))  # not in the log of every nightly run
    made.require_photos()


@click.command("backup-key")
@click.pass_obj
def backup_key(workspace: Workspace) -> None:
    """Show the key to backups outside the workspace."""
    output.echo(*keys_to_keep(workspace))
    output.remark(KEEP_IT)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--key-file",
    type=click.File(errors="replace"),
    metavar="FILE",
    help=f"A file with the backup's key in it, or - for standard input. Default: ${KEY_VARIABLE}.",
)
@click.pass_obj
def restore(workspace: Workspace, file: Path, key_file: IO[str] | None) -> None:
    """Go back to a backup, keeping what it replaces.

    Erasures and opt-outs since then still hold. It also works in a new folder, or on a damaged register.
    A new PC needs the backup's key for the photos and camera passwords, and restores all else without it.
    """
    key = key_file.read(_LONGEST_KEY_FILE) if key_file else os.environ.get(KEY_VARIABLE) or None
    if key is None and sys.stdin.isatty() and restoring.needs_key(workspace, file):
        question = "The backup's key, or Enter to restore without photos"
        key = click.prompt(question, default="", show_default=False, hide_input=True, err=True) or None
    with output.progress("Restoring") as progress:
        restored = restoring.restore(workspace, file, progress, key)
    output.echo(*restored.lines())


@click.command()
@click.pass_obj
def repair(workspace: Workspace) -> None:
    """Rebuild a damaged record of erasures and opt-outs."""
    output.echo(*repair_log(workspace))
