"""Writing workbooks, and taking in what teachers changed in them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tui_attend.people.crops import remove_spent_crops
from tui_attend.register.events import Session
from tui_attend.reports.disputes import Dispute, accept_workbook
from tui_attend.reports.edits import SyncResult
from tui_attend.reports.publishing import (
    Postponed,
    catch_up,
    day_path,
    may_have_edits,
    take_returned,
    write_day,
    write_term,
)
from tui_attend.workspace import Workspace

__all__ = [
    "Postponed",
    "accept_held",
    "catch_up",
    "day_path",
    "may_have_edits",
    "publish",
    "take_returned",
    "write_term",
]


def publish(workspace: Workspace, session: Session) -> Path:
    """Write the session's workbook. Every decision is followed by this, which the app does in the background."""
    with suppress(OSError):
        remove_spent_crops(workspace)
    return write_day(workspace, session.class_name, session.day)


def accept_held(
    workspace: Workspace, dispute: Dispute, target: Session | None, changed: Callable[[Session], None]
) -> SyncResult:
    """Take a held workbook's edits, and hand each session that must be published to `changed`."""
    result = accept_workbook(workspace, dispute, target)
    for session in dict.fromkeys([dispute.session, *result.sessions]):
        changed(session)
    return result
