"""A new PC goes on with the backup's outbox. The PC that made the backup keeps its own, which knows more."""

import sqlite3
from contextlib import suppress
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.outbox import IN_BACKUP, open_outbox
from tui_attend.text import pluralise
from tui_attend.workspace import Workspace


def take_outbox(current: Workspace | None, staged: Workspace, *, has_own: bool) -> dict[str, Any] | None:
    """Take the outbox out of the unpacked backup, and return it if it is needed. `current` is None if it is damaged."""
    with staged.register() as register:
        exported, identity = None, register.workspace_id()
        with suppress(ValueError):
            exported = register.fact(IN_BACKUP)
        register.set_fact(IN_BACKUP, None)
    is_another = False
    if current:
        with current.register() as register:
            is_another = register.workspace_id() != identity
    return exported if is_another or not has_own else None


def take_over_outbox(workspace: Workspace, exported: dict[str, Any]) -> list[str]:
    """Return what to tell the admin. No trouble with the mail stops a restore."""
    try:
        with open_outbox(workspace) as outbox, outbox.transaction():
            outbox.take_over(exported)
            waiting = len(outbox.queued())
    except (AttendError, KeyError, TypeError, ValueError, sqlite3.ProgrammingError):
        return ["The mail that was waiting could not be restored, and today's may be sent again."]
    return [f"{pluralise(waiting, 'message waits', 'messages wait')} to be sent."] * bool(waiting)
