"""Making a backup, and going back to one."""

import os
from functools import partial
from pathlib import Path

from tui_attend.backup.catalogue import new_archive_path
from tui_attend.backup.keys import KEEP_IT, keys_to_keep
from tui_attend.backup.writing import make_backup
from tui_attend.restore.restoring import check_key, needs_key, restore
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form, existing_file, typed_path
from tui_attend.tui.dialogs.message import Message


def place_for_zip(app: BaseApp, typed: str) -> Path:
    """Checked while the form is open, so that a slip need not be typed all over again."""
    new_archive_path(app.workspace, place := typed_path(typed), "")
    return place


async def back_up(app: BaseApp) -> None:
    field = Field("Folder", hint="empty for the workspace's backups/", path=True)
    about = "The register, rosters, photos and settings. A session may be running."
    if answer := await app.ask(
        Form("Back up", [field], lambda text: [place_for_zip(app, text) if text else None], about=about)
    ):
        made = await app.work("Backing up", partial(make_backup, app.workspace, answer[0]), cancellable=True)
        await app.ask(Message("Backed up", str(made.path), "", *made.lines(show_key=True)))
        made.require_photos()


async def show_key(app: BaseApp) -> None:
    keys = await app.do(keys_to_keep, app.workspace)
    await app.ask(Message("Backup key", "It opens the backups outside the workspace.", "", *keys, "", KEEP_IT))


async def go_back(app: BaseApp) -> None:
    newest = await app.do(lambda: str(max(app.workspace.backups.glob("*.zip"), key=os.path.getmtime, default="")))
    field = Field("Backup", newest, "the path of its zip; backups/ has none", path=True, needed=True)
    if not (path := await app.ask(Form("Restore", [field], existing_file))):
        return
    key = None
    if await app.do(needs_key, app.workspace, path):
        field = Field("Key", hint="empty to restore all but photos and passwords")
        about = "This backup's photos and camera passwords are encrypted."
        if not (typed := await app.ask(Form("Restore", [field], lambda text: [check_key(path, text)], about=about))):
            return
        key = typed[0]
    effect = "What it replaces is kept in a backup of its own. Erasures and opt-outs since then still hold."
    if await app.ask(Confirm(f"Go back to {path.name}?", effect, yes="Restore")):
        restored = await app.work("Restoring", lambda progress: restore(app.workspace, path, progress, key))
        await app.ask(Message("Restored", *restored.lines()))
