"""Which sessions a person has yet to finish. A cache keeps it quick: only those with new events are looked at."""

from contextlib import suppress
from enum import StrEnum

from tui_attend.json_cache import JsonCache
from tui_attend.register.roll import Decider, Line, Roll, State
from tui_attend.reports.index import fingerprint
from tui_attend.workspace import Workspace


class Unfinished(StrEnum):
    CAMERA_FAILED = "camera_failed"
    NOT_TAKEN = "not_taken"
    INTERRUPTED = "interrupted"
    UNMARKED = "unmarked"
    UNCONFIRMED = "unconfirmed"
    REVIEW = "review"


def waiting_for_marks(roll: Roll) -> list[Line]:
    """Return those whom nobody has decided on, less any whom a review will settle."""
    in_review = {person for doubt in roll.doubts for person, _ in doubt.candidates}
    return [line for line in roll.lines if line.decided_by is Decider.NOBODY and line.id not in in_review]


def what_is_unfinished(roll: Roll) -> dict[Unfinished, int]:
    """Count the students, or the matches, that wait for each reason."""
    counts = {Unfinished.REVIEW: len(roll.doubts)}
    if roll.state not in (State.RUNNING, State.CANCELLED):
        by_state = {State.NOT_TAKEN: Unfinished.NOT_TAKEN, State.INTERRUPTED: Unfinished.INTERRUPTED}
        why = by_state.get(roll.state, Unfinished.CAMERA_FAILED if roll.camera_failed else Unfinished.UNMARKED)
        counts |= {why: len(waiting_for_marks(roll)), Unfinished.UNCONFIRMED: roll.unconfirmed}
    return {why: count for why, count in counts.items() if count}


def open_sessions(workspace: Workspace) -> dict[Unfinished, dict[int, int]]:
    """Return, for each reason, the counts of `what_is_unfinished` by session number."""
    cache = JsonCache(workspace.cache / "open-sessions.json")
    with workspace.register() as register, register.snapshot():
        held, newest = cache.held, register.revision().events
        if not held or fingerprint(register, held["newest"][0]) != held["newest"]:  # as after a restore
            held = {"newest": [0]}
        found = {why: dict[int, int](held.get(why, ())) for why in Unfinished}
        if newest == held["newest"][0]:
            return found
        for number in register.sessions_changed_since(held["newest"][0]):
            counts = what_is_unfinished(register.roll_of_the_missing(register.session(number)))
            for why, sessions in found.items():
                sessions.pop(number, None)
                if why in counts:
                    sessions[number] = counts[why]
        with suppress(OSError):
            cache.save({"newest": fingerprint(register, newest), **{why: [*found[why].items()] for why in found}})
    return found
