"""The review queue, and the crops that go with it. A crop is kept only while someone may need to look at it."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tui_attend.people.crops import crop_path, crops_by_session
from tui_attend.people.directory import read_directory
from tui_attend.register.roll import Doubt, Roll
from tui_attend.workspace import Workspace

CROP_DAYS = 7


@dataclass(frozen=True)
class PendingMatch:
    roll: Roll
    doubt: Doubt
    crop: Path | None
    """None once it has expired, or if none may be kept."""


def review_queue(workspace: Workspace, sessions: Iterable[int] | None = None) -> list[PendingMatch]:
    """Oldest first. Of all sessions, or of those with these numbers."""
    with workspace.register() as register:
        asked = register.sessions_with_doubts() if sessions is None else map(register.session, sessions)
        rolls = [register.roll(session) for session in sorted(asked, key=lambda session: session.starts)]
    queue = []
    for roll in rolls:
        for doubt in roll.doubts:
            crop = crop_path(workspace, roll.session.number, doubt.number)
            queue.append(PendingMatch(roll, doubt, crop if crop.exists() else None))
    return queue


def remove_expired_crops(workspace: Workspace) -> None:
    for crop in workspace.review_crops.glob("*"):
        try:
            if time.time() - crop.stat().st_mtime > CROP_DAYS * 86_400:
                crop.unlink()
        except FileNotFoundError:
            continue


def remove_spent_crops(workspace: Workspace) -> None:
    """Those that were decided, no longer matter, or may show someone who has since opted out."""
    if not (by_session := crops_by_session(workspace)):
        return
    directory = read_directory(workspace)
    with workspace.register() as register:
        for number, crops in by_session.items():
            if not any(map(directory.why_barred, register.seats(number))):
                doubts = register.roll(register.session(number)).doubts
                crops -= {crop_path(workspace, number, doubt.number) for doubt in doubts}
            for crop in crops:
                crop.unlink(missing_ok=True)
