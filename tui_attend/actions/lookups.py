"""Reading the register for the command line and the app. Nothing here writes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.crops import crop_path
from tui_attend.register.events import Session
from tui_attend.register.history import HistoryEntry, student_history
from tui_attend.register.roll import Doubt, Roll
from tui_attend.workspace import Workspace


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


def numbered_roll(workspace: Workspace, number: int) -> Roll:
    with workspace.register() as register:
        return register.roll(register.session(number))


def rolls_of(workspace: Workspace, sessions: Iterable[Session]) -> list[Roll]:
    with workspace.register() as register:
        return [register.roll(session) for session in sessions]


def class_rolls(workspace: Workspace, class_name: str) -> list[Roll]:
    with workspace.register() as register:
        return [register.roll(session) for session in register.sessions(class_name)]


def all_sessions(workspace: Workspace) -> list[Session]:
    """Every class's sessions, newest first."""
    with workspace.register() as register:
        sessions = [session for name in register.class_names() for session in register.sessions(name)]
    return sorted(sessions, key=lambda session: (session.starts, session.number), reverse=True)


def classes_with_sessions(workspace: Workspace) -> list[str]:
    with workspace.register() as register:
        return register.class_names()


def history_of(workspace: Workspace, session: Session, person: str) -> list[HistoryEntry]:
    with workspace.register() as register:
        return student_history(register.events(session.number), person)


def pending_match(workspace: Workspace, number: int) -> PendingMatch:
    with workspace.register() as register:
        session = register.session_of(number)
    for waiting in review_queue(workspace, {session}) if session else ():
        if waiting.doubt.number == number:
            return waiting
    raise AttendError(f"Match {number} is not waiting for review.", "`tui-attend review list` shows those that are.")
