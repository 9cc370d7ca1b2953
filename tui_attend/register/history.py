"""One student's events in a session, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from tui_attend.register.events import Event, Kind
from tui_attend.text import format_time


@dataclass(frozen=True)
class HistoryEntry:
    at: float
    author: str
    what: str


def student_history(events: Sequence[Event], person: str) -> list[HistoryEntry]:
    entries: dict[int, HistoryEntry] = {}
    for event in events:
        if what := _describe(event, person, entries):
            entries[event.number] = HistoryEntry(
                event.at, event.author, f"{what}: {event.reason}" if event.reason else what
            )
    return list(entries.values())


def _describe(event: Event, person: str, earlier: dict[int, HistoryEntry]) -> str | None:
    match event.kind:
        case Kind.UNDONE:
            return next((f"undid “{earlier[n].what}”" for n in event.detail["events"] if n in earlier), None)
        case Kind.DOUBT if any(who == person for who, _ in event.detail["candidates"]):
            return "saw what looked like a picture of them" if event.detail.get("picture") else "saw an unsure match"
        case Kind.REVIEWED if event.person != person and event.detail["doubt"] in earlier:
            return "rejected the match"
        case Kind.CONFIRMED | Kind.CANCELLED:
            return f"{event.kind} the session"
        case Kind.COVERED:
            return "recorded who covered the lesson"
        case _ if event.person != person:
            return None
        case Kind.SEEN if event.detail.get("photo"):
            return "recognised them in a photo, with no check that they were there in person"
        case Kind.MARKED:
            return f"marked {event.detail['status']}"
        case Kind.LEFT_EARLY:
            return f"recorded that they left at {format_time(event.detail['left'])}"
        case Kind.DISPUTED:
            return f"typed “{event.detail['typed']}”, which was not applied"
    return {
        Kind.STAYING: "expected them to stay on from the class before",
        Kind.SETTLED: "dismissed a teacher's edit",
        Kind.SEEN: "recognised them",
        Kind.REVIEWED: "accepted a match",
        Kind.LEAVE: "granted leave",
        Kind.NOTED: "noted",
        Kind.EXCLUDED: "could not recognise them",
        Kind.INCLUDED: "could recognise them from here on",
    }.get(event.kind)
