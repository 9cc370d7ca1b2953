"""Students whom a person keeps having to mark as there, although the camera was watching and had their photos."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.register.events import Kind
from tui_attend.register.roll import State
from tui_attend.workspace import Workspace

RECENT_WEEKS = 6
FEWEST_MISSES, MISSED_SHARE = 3, 0.25


@dataclass(frozen=True)
class OftenMissed:
    student: Student
    missed: int
    attended: int


def often_missed(workspace: Workspace) -> list[OftenMissed]:
    """Those whom more poses would help, with the most missed first."""
    attended, missed = Counter[str](), Counter[str]()
    with workspace.register() as register:
        for name in register.class_names():
            for session in register.sessions(name, date.today() - timedelta(weeks=RECENT_WEEKS)):
                roll, events = register.roll(session), register.events(session.number)
                seen = {event.person for event in events if event.kind is Kind.SEEN}
                unfair = {event.person for event in events if event.kind in (Kind.EXCLUDED, Kind.STAYING)}
                if seen and roll.state is State.ENDED and not roll.camera_failed:
                    there = [line.id for line in roll.lines if line.attended and line.id not in unfair]
                    attended.update(there)
                    missed.update(person for person in there if person not in seen)
    directory = read_directory(workspace)
    return [
        OftenMissed(directory.current[person], times, attended[person])
        for person, times in missed.most_common()
        if directory.may_match(person) and times >= max(FEWEST_MISSES, MISSED_SHARE * attended[person])
    ]
