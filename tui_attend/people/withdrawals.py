"""Erasures and opt-outs. They are kept outside the register, so that they outlive a restore or a damaged one."""

import time
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import Literal

from tui_attend.people.names import Student
from tui_attend.people.privacy_log import UNFINISHED, WITHDRAWAL, editing_log, read_entries, salvage_log
from tui_attend.workspace import Workspace

What = Literal["face", "consent"]


@dataclass(frozen=True)
class Withdrawal:
    person: str
    what: What
    at: float


def withdrawals(workspace: Workspace) -> list[Withdrawal]:
    """Read every erasure and opt-out. Raises AttendError if the privacy log is damaged."""
    return [Withdrawal(**entry) for entry in read_entries(workspace, WITHDRAWAL)]


def readable_withdrawals(workspace: Workspace) -> list[Withdrawal]:
    """Read the erasures and opt-outs that are intact, even in a damaged log, so that a session can go on."""
    return [Withdrawal(**entry) for entry in salvage_log(workspace).get(WITHDRAWAL)]


def note_withdrawal(workspace: Workspace, people: Iterable[str], what: What) -> None:
    now = time.time()
    with editing_log(workspace) as log:
        log.add(WITHDRAWAL, (asdict(Withdrawal(person, what, now)) for person in people))


def begin_erasure(workspace: Workspace, people: Collection[Student]) -> None:
    """Note an erasure, which counts as unfinished until `end_erasure`."""
    now = time.time()
    with editing_log(workspace) as log:
        log.add(WITHDRAWAL, (asdict(Withdrawal(person.id, "face", now)) for person in people))
        log.add(UNFINISHED, ({"person": person.id, "name": person.name, "at": now} for person in people))


def end_erasure(workspace: Workspace, people: Collection[str]) -> None:
    with editing_log(workspace) as log:
        log.remove(UNFINISHED, lambda entry: entry["person"] in people)


def unfinished_erasures(workspace: Workspace) -> dict[str, Student]:
    """The erased people, by ID, whose photos are still on disk after a kill or a lost share. Never train on them."""
    return {e["person"]: Student(e["person"], e["name"]) for e in salvage_log(workspace).get(UNFINISHED)}
