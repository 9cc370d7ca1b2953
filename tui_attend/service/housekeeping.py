"""Chores that fall due with time, whether or not `serve` runs."""

import time
from contextlib import suppress

from tui_attend.files import PRIVATE_FILE, remove_abandoned_drafts
from tui_attend.people.crops import remove_expired_crops
from tui_attend.people.photos import remove_expired_undo_copies
from tui_attend.session.lifecycle import settle_interrupted
from tui_attend.workspace import Workspace


def tidy_up(workspace: Workspace) -> None:
    """Do what fell due while nothing ran. Cheap enough for the start of every command."""
    for chore in (remove_expired_crops, remove_expired_undo_copies, _sweep_daily):
        with suppress(OSError):  # a full disk or a read-only folder must not hinder the command
            chore(workspace)
    settle_interrupted(workspace)


def _sweep_daily(workspace: Workspace) -> None:
    """A folder's next write removes its abandoned drafts, but there may never be one."""
    swept = workspace.state / "swept"
    if not swept.exists() or abs(time.time() - swept.stat().st_mtime) > 86_400:
        swept.touch(PRIVATE_FILE)
        remove_abandoned_drafts(workspace.root)
        for folder in (workspace.faces, workspace.rosters, workspace.state, workspace.backups):
            remove_abandoned_drafts(folder, deep=True)
        remove_abandoned_drafts(workspace.root / "reports", deep=True)  # not a shared folder, which may hang
