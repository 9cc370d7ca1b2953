"""People who have left every class but whose faces are still held, and how long those are kept."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.privacy.erasure import TIMEOUT, Erased, forget
from tui_attend.workspace import Workspace

_APPLIED = "retention applied"
"""The register's fact: the day and the period when it last was. None while there is no period."""


@dataclass(frozen=True)
class Leaver:
    student: Student
    since: date
    """When they were first found to be in no class, or when retention was switched on if that was later."""
    photos: int
    erased_on: date | None
    """None without a retention period."""


def leavers(workspace: Workspace, today: date | None = None) -> list[Leaver]:
    today, directory = today or date.today(), read_directory(workspace)
    if directory.rosters.broken:
        name, error = next(iter(directory.rosters.broken.items()))
        raise AttendError(f"Who has left cannot be told while the roster of {name} is unusable.", str(error))
    days = workspace.settings().erase_leavers_after_days
    with workspace.register() as register:
        just_switched_on = days and not register.fact(_APPLIED)
    found = []
    for person in directory.face_folders.by_person:
        if person not in directory.current:
            # Not from their last session: a roster replaced after the summer would erase everyone on it at once.
            since = today if just_switched_on else directory.records[person].left_on or today
            erased_on = since + timedelta(days) if days else None
            found.append(Leaver(directory.everyone[person], since, len(directory.photos(person)), erased_on))
    return found


def apply_retention(workspace: Workspace, today: date | None = None, timeout: float = TIMEOUT) -> Erased | None:
    """Erase the leavers whose time is up. It looks once a day, so further calls cost nothing."""
    today, days = today or date.today(), workspace.settings().erase_leavers_after_days
    state = f"{today} {days}" if days else None
    with workspace.register() as register:
        if (applied := register.fact(_APPLIED)) == state:
            return None
        sync_rosters(workspace)
        with register.transaction():
            gone = [record for record in register.person_records().values() if days and record.left_on]
            # A typed setting erases nobody on the spot, and a leaving date from a clock that was ahead delays nothing.
            restarted = (r for r in gone if not applied or applied[:10] <= str(today) < str(r.left_on))
            register.save_people(replace(record, left_on=today) for record in restarted)
        due = [
            each.student
            for each in (leavers(workspace, today) if days else ())
            if each.since + timedelta(days) <= today
        ]
        erased = forget(workspace, due, timeout) if due else None
        register.set_fact(_APPLIED, state)
    return erased
