"""What is done on opening a workspace, for a PC on which `serve` never runs."""

import sqlite3
from contextlib import suppress

from tui_attend.classes import sync_classes
from tui_attend.errors import AttendError
from tui_attend.privacy.erasure import Erased, finish_erasures
from tui_attend.privacy.leavers import apply_retention
from tui_attend.service.housekeeping import tidy_up
from tui_attend.workspace import Workspace

_HINDRANCES = AttendError, OSError, sqlite3.OperationalError
"""Such as a full disk. They must not hinder what the admin came to do, and `doctor` reports them."""


def open_workspace(workspace: Workspace) -> None:
    """Open it for one command. The app's `StateReader` does these chores whenever they fall due."""
    tidy_up(workspace.open())
    with suppress(*_HINDRANCES):
        sync_classes(workspace)


def erase_what_is_due(workspace: Workspace) -> dict[str, Erased]:
    """Finish erasures that were cut short, and apply retention. Return what was erased, by a heading that says why."""
    finished = expired = None
    with suppress(*_HINDRANCES):
        finished = finish_erasures(workspace)
    with suppress(*_HINDRANCES):
        if workspace.settings().erase_leavers_after_days:
            expired = apply_retention(workspace, timeout=0)
    found = {"An erasure is finished": finished, "The retention period is over": expired}
    return {why: erased for why, erased in found.items() if erased}
