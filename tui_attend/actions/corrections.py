"""What people decide about a session. Each decision is an event, and the workbook follows it."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from tui_attend.actions.lookups import PendingMatch
from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.names import LONGEST_NAME, tidy
from tui_attend.people.photos import add_photo, photo_name, photos_of
from tui_attend.register.events import Event, Kind, Session, Status, current_user
from tui_attend.register.roll import Roll, State
from tui_attend.register.rules import last_decision, standing
from tui_attend.session import client
from tui_attend.text import find_caseless, format_time, pluralise
from tui_attend.timetable.spelling import parse_time
from tui_attend.workspace import Workspace

LONGEST_REASON = 500


def find_session(workspace: Workspace, class_name: str, day: date | None = None, number: int | None = None) -> Session:
    """The class's latest session, its latest on a day, or the one with this number."""
    with workspace.register() as register:
        names = register.class_names()
        name = find_caseless(class_name, names) or class_name
        if number is not None or day is not None:
            found = [s for s in register.sessions(name, day or date.min, day or date.max) if number in (None, s.number)]
        else:
            found = [latest] if name and (latest := register.latest(name)) else []
    if not found:
        which = f" {number}" if number is not None else f" on {day}" if day else " yet"
        remedy = (
            "`tui-attend session list CLASS` shows its sessions." if name in names else "Check its name, or start one."
        )
        raise AttendError(f"{class_name} has no session{which}.", remedy)
    return found[-1]


def read_roll(workspace: Workspace, session: Session) -> Roll:
    with workspace.register() as register:
        return register.roll(session)


def mark(workspace: Workspace, session: Session, people: Sequence[str], status: Status, reason: str = "") -> None:
    _record_each(workspace, session, people, Event(Kind.MARKED, time.time(), reason=reason, detail={"status": status}))


def note(workspace: Workspace, session: Session, people: Sequence[str], reason: str) -> None:
    """Give a reason for a status, and leave the status as it is."""
    _record_each(workspace, session, people, Event(Kind.NOTED, time.time(), reason=reason))


def left_early(
    workspace: Workspace, session: Session, people: Sequence[str], typed_time: str = "", reason: str = ""
) -> None:
    """Record when students who attended left, which is now unless a time is typed. Their status stays."""
    roll, now = _open_roll(workspace, session), time.time()
    if typed_time:
        left = datetime.combine(session.day, parse_time(typed_time)).timestamp()
    elif session.day == date.today():
        left = now
    else:
        raise AttendError("That session was not today.", "Give the time at which they left, as in 10:20.")
    if left > now:
        raise AttendError(f"{format_time(left)} is still to come.", "Record it once they have left, or grant leave.")
    ids = {seated(roll, person) for person in people}
    for line in (line for line in roll.lines if line.id in ids):
        if not line.attended:
            raise AttendError(f"{line.name} is {line.status} in that session.", "Mark them present or late first.")
        came = line.arrived or session.opens
        if left < came - came % 60:  # a typed time has no seconds
            raise AttendError(f"{line.name} was not there until {format_time(came)}.", "Give a later time.")
    _record_each(workspace, session, people, Event(Kind.LEFT_EARLY, now, reason=reason, detail={"left": left}))


def cover(workspace: Workspace, session: Session, teacher: str) -> None:
    """Record who took the lesson in place of its teacher."""
    _open_roll(workspace, session)
    if not 0 < len(teacher := tidy(teacher)) <= LONGEST_NAME:
        raise AttendError("That cannot be a teacher's name.", f"Use 1 to {LONGEST_NAME} characters.")
    _record(workspace, session, Event(Kind.COVERED, time.time(), author=current_user(), reason=teacher))


def confirm(workspace: Workspace, session: Session) -> None:
    """Vouch for the absences that the camera could not confirm."""
    if _open_roll(workspace, session).state is State.RUNNING:
        raise AttendError("The session is still running.", "Confirm the roll once it has ended.")
    _record(workspace, session, Event(Kind.CONFIRMED, time.time(), author=current_user()))


def cancel(workspace: Workspace, session: Session, reason: str = "") -> None:
    """Make a session that was started by mistake count for nobody, stopping it if it runs."""
    if (live := client.status(workspace, session.room)) and live.session == session.number:
        client.stop(workspace, session.room)
    if _open_roll(workspace, session).state is State.RUNNING:
        raise AttendError("The session is still running.", "Stop it first.")
    _record(workspace, session, Event(Kind.CANCELLED, time.time(), author=current_user(), reason=reason))


def accept_match(workspace: Workspace, waiting: PendingMatch, person: str, *, keep_crop: bool = False) -> int:
    """Mark `person` as of the sighting, and return the event's number. A kept crop becomes one of their poses."""
    person = seated(waiting.roll, person)
    if not keep_crop:
        return _settle_doubt(workspace, waiting, person)
    if not (waiting.crop and waiting.crop.exists()):
        raise AttendError("That match has no crop to keep.", "Accept it without keeping one.")
    read_directory(workspace).require_matchable(person)  # now, so that a refusal changes nothing
    photo = waiting.crop.read_bytes(), waiting.crop.suffix
    number = _settle_doubt(workspace, waiting, person, kept=photo_name(*photo))
    add_photo(workspace, person, *photo)
    return number


def dismiss_match(workspace: Workspace, waiting: PendingMatch) -> int:
    return _settle_doubt(workspace, waiting, None)


def undo(workspace: Workspace, session: Session, number: int | None = None) -> str:
    """Take back the event with this number, or else the latest decision, and say what it was."""
    with workspace.register() as register, register.transaction():
        told, names = register.events(session.number), register.seats(session.number)
        events = [event for event in standing(told) if event.number == number] if number else last_decision(told)
        if number and not events:
            raise AttendError("That decision was undone already.")
        if not events:
            raise AttendError("There is nothing to undo in this session.", "To overrule the camera, mark the student.")
        detail = {"events": [event.number for event in events]}
        register.append(session.number, Event(Kind.UNDONE, time.time(), author=current_user(), detail=detail))
    first = events[0]
    if first.person and "kept" in first.detail:  # it may well show somebody else
        for photo in photos_of(workspace, first.person):
            if photo.name == first.detail["kept"]:
                photo.unlink(missing_ok=True)
    words = {
        Kind.REVIEWED: "a review",
        Kind.CONFIRMED: "the confirmation",
        Kind.CANCELLED: "the cancellation",
        Kind.LEFT_EARLY: "leaving early",
        Kind.COVERED: "the cover",
    }
    whose = f" for {names[first.person]}" if len(events) == 1 and first.person in names else ""
    return words.get(first.kind, pluralise(len(events), "correction")) + whose


def seated(roll: Roll, typed: str) -> str:
    """The ID of someone on this roll, typed in any letter case."""
    if person := find_caseless(typed, roll.names):
        return person
    raise AttendError(
        f"{typed} is not on the roll of that {roll.session.class_name} session.",
        "`tui-attend register CLASS` lists the IDs.",
    )


def _settle_doubt(workspace: Workspace, waiting: PendingMatch, person: str | None, **detail: str) -> int:
    session, number = waiting.roll.session, waiting.doubt.number
    if all(doubt.number != number for doubt in _open_roll(workspace, session).doubts):
        raise AttendError("That match was decided meanwhile.", "Look at the register.")
    event = Event(Kind.REVIEWED, time.time(), person, current_user(), detail={"doubt": number, **detail})
    return _record(workspace, session, event)[0]


def _open_roll(workspace: Workspace, session: Session) -> Roll:
    roll = read_roll(workspace, session)
    if roll.state is State.CANCELLED:
        raise AttendError("That session was cancelled.", "Undo the cancellation first, or choose another session.")
    return roll


def _record_each(workspace: Workspace, session: Session, people: Sequence[str], event: Event) -> None:
    roll, author = _open_roll(workspace, session), current_user()
    if len(event.reason) > LONGEST_REASON:
        raise AttendError("The reason is too long.", f"Keep it under {LONGEST_REASON} characters.")
    joiners = _joiners(workspace, roll, people)
    ids = [find_caseless(person, joiners) or seated(roll, person) for person in people]
    # The camera never looked for them, so taking the mark back must not leave them absent.
    unseen = [Event(Kind.EXCLUDED, session.opens, person, author, "not on the roster") for person in joiners]
    with workspace.register() as register, register.transaction():
        register.seat(session.number, joiners)
        register.append(session.number, *unseen, *(replace(event, person=id, author=author) for id in ids))


def _joiners(workspace: Workspace, roll: Roll, typed: Sequence[str]) -> dict[str, str]:
    """Those of `typed` who joined the class after a session of today, or a roll call, began. By ID, their names."""
    session, missing = roll.session, [person for person in typed if not find_caseless(person, roll.names)]
    if not missing or (session.source and session.day != date.today()):
        return {}
    names = {s.id: s.name for s in read_directory(workspace).rosters.classes.get(session.class_name, ())}
    return {id: names[id] for person in missing if (id := find_caseless(person, names))}


def _record(workspace: Workspace, session: Session, *events: Event) -> list[int]:
    with workspace.register() as register:
        return register.append(session.number, *events)
