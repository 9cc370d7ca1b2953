"""Teachers' edits that were not applied, because they clash with the register or cannot be understood."""

import time
from dataclasses import dataclass

from tui_attend.errors import AttendError
from tui_attend.register.events import Event, Kind, Session, current_user
from tui_attend.register.roll import State
from tui_attend.register.rules import standing
from tui_attend.register.store import Register
from tui_attend.reports.edits import SyncResult
from tui_attend.reports.holds import WHOLE, HeldWorkbook, take_held
from tui_attend.reports.typed_status import parse_status
from tui_attend.workspace import Workspace


@dataclass(frozen=True)
class Dispute:
    number: int
    session: Session
    person: str
    name: str
    is_note: bool
    typed: str
    why: str
    source: str
    """The file that it came from."""
    can_accept: bool
    """If not, it can only be dismissed, or overtaken by marking the student."""
    held: HeldWorkbook | None = None
    """Set if it is about a whole workbook. Then it has no person, and `name` is the file's."""

    @property
    def problem(self) -> str:
        if self.held:
            return f"nothing was taken from it, because {self.why}."
        return f"{'the note' if self.is_note else 'the status'} was changed to “{self.typed}”, but {self.why}."


def open_disputes(workspace: Workspace, class_name: str | None = None) -> list[Dispute]:
    with workspace.register() as register:
        sessions = [s for s in register.sessions_with_disputes() if class_name in (None, s.class_name)]
        return [dispute for session in sessions for dispute in _open_in(register, session)]


def settle(workspace: Workspace, dispute: Dispute, *, accept: bool) -> int:
    """Accept the teacher's edit, or keep the register's, and return the event's number. Follow it with `write_day`.

    A whole workbook is dismissed here too, but accepted with `accept_workbook`.
    """
    session, now, author = dispute.session, time.time(), current_user()
    with workspace.register() as register, register.transaction():
        _check(register, dispute, accept=accept)
        if not accept:
            event = Event(Kind.SETTLED, now, dispute.person or None, author, detail={"dispute": dispute.number})
        elif not dispute.is_note and (meant := parse_status(dispute.typed)):
            note = meant[1] or next(line.note for line in register.roll(session).lines if line.id == dispute.person)
            event = Event(Kind.MARKED, now, dispute.person, author, note, {"status": meant[0]})
        else:
            event = Event(Kind.NOTED, now, dispute.person, author, dispute.typed)
        return register.append(session.number, event)[0]


def accept_workbook(workspace: Workspace, dispute: Dispute, target: Session | None = None) -> SyncResult:
    """Take a held workbook's edits: for the sessions that it was written for, or its unplaced section for `target`."""
    assert dispute.held
    with workspace.register() as register, register.transaction():
        _check(register, dispute, accept=True)
        if target and not dispute.held.can_move:
            raise AttendError("That workbook has no one sheet to put in another session.", "Take it as it was written.")
        if not target and not dispute.held.can_stay:
            raise AttendError(
                "That workbook does not say which session it is for.", "Name one, with --date or --session."
            )
        (event,) = (event for event in register.events(dispute.session.number) if event.number == dispute.number)
        result = take_held(register, event, target)
        detail = {"dispute": dispute.number, "accepted": True}
        register.append(dispute.session.number, Event(Kind.SETTLED, time.time(), None, current_user(), detail=detail))
    return result


def _check(register: Register, dispute: Dispute, *, accept: bool) -> None:
    if not (current := [found for found in _open_in(register, dispute.session) if found.number == dispute.number]):
        raise AttendError("That edit was settled meanwhile.", "`tui-attend edits list` shows those that wait.")
    if accept and not current[0].can_accept:
        raise AttendError(f"That edit cannot be accepted: {dispute.problem}", "Dismiss it, or mark by hand.")


def _open_in(register: Register, session: Session) -> list[Dispute]:
    waiting: dict[str | None, list[Event]] = {}
    for event in standing(register.events(session.number)):
        theirs = waiting[event.person] = [old for old in waiting.get(event.person, ()) if not _ends(old, event)]
        if event.kind is Kind.DISPUTED:
            theirs.append(event)
    roll = register.roll(session)
    names, disputes = roll.names, []
    for event in sorted((event for theirs in waiting.values() for event in theirs), key=lambda event: event.number):
        why, source = event.reason, event.detail["source"]
        if event.detail["field"] == WHOLE:
            held = HeldWorkbook.of(event)
            usable = held.can_stay or held.can_move
            disputes.append(Dispute(event.number, session, "", source, False, "", why, source, usable, held))
            continue
        person, typed, is_note = event.person or "", event.detail["typed"], event.detail["field"] == "note"
        usable = person in names and roll.state is not State.CANCELLED and (is_note or bool(parse_status(typed)))
        disputes.append(
            Dispute(event.number, session, person, names.get(person, person), is_note, typed, why, source, usable)
        )
    return disputes


def _ends(dispute: Event, later: Event) -> bool:
    """Whether a later event ends a dispute: a dismissal, a correction that agrees, or a new edit of that cell."""
    if later.kind is Kind.SETTLED:
        return bool(later.detail["dispute"] == dispute.number)
    if dispute.detail["field"] == WHOLE:  # a later save takes its place, unless it is now about something else
        same = all(later.detail.get(key) == dispute.detail[key] for key in ("source", "written"))
        return same and later.reason == dispute.reason
    if all(later.detail.get(key) == dispute.detail[key] for key in ("source", "field")):
        return True
    if dispute.detail["field"] == "note":
        return later.kind is Kind.NOTED and later.reason == dispute.detail["typed"]
    meant = parse_status(dispute.detail["typed"])
    return later.kind is Kind.MARKED and (not meant or meant[0] == later.detail["status"])
