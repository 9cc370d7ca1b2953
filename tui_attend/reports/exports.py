"""CSV files for other programs."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import write_atomically
from tui_attend.register.events import Session, Status
from tui_attend.register.roll import Roll, State
from tui_attend.reports.attendance import held_rolls
from tui_attend.reports.class_folders import claim_folder, class_folder, file_mode
from tui_attend.reports.publishing import catch_up, term_stem
from tui_attend.tabular.spreadsheets import csv_bytes
from tui_attend.text import format_time, pluralise
from tui_attend.workspace import Workspace

MOODLE_ACRONYMS = ("P", "L", "E", "A")
MOODLE_IDENTIFIERS = ("idnumber", "username", "email")
_MOODLE_ORDER = (Status.PRESENT, Status.LATE, Status.EXCUSED, Status.ABSENT)


def write_csv(
    workspace: Workspace, class_name: str, first: date = date.min, last: date = date.max, path: Path | None = None
) -> Path:
    """A row for each student in each session that was not cancelled."""
    catch_up(workspace, class_name)
    rows = _rows(held_rolls(workspace, class_name, first, last))
    return _write(path or _in_reports(workspace, class_name, f"{term_stem(first, last)}.csv"), rows)


def write_moodle(
    workspace: Workspace,
    session: Session,
    acronyms: Sequence[str] = MOODLE_ACRONYMS,
    path: Path | None = None,
    identifier: str | None = None,
) -> tuple[Path, list[str]]:
    """One session for Moodle's attendance plugin, and remarks on what it leaves out.

    `identifier` is what Moodle knows the IDs as. By default it follows the column that they were imported from.
    """
    if len(acronyms) != len(_MOODLE_ORDER) or not all(acronyms):
        raise AttendError("Moodle needs four acronyms.", "Give those for present, late, excused and absent: P,L,E,A.")
    catch_up(workspace, session.class_name)
    with workspace.register() as register:
        roll = register.roll(session)
        are_usernames = register.fact(register.class_records()[session.class_name].usernames_fact)
    codes = dict(zip(_MOODLE_ORDER, acronyms, strict=True))
    # Moodle has no way to say "not confirmed", and would grade a miss as an absence.
    rows = [(line.id, codes[line.status]) for line in roll.lines if line.status in codes and line.confirmed]
    if not rows:
        raise AttendError("Nobody has a status in that session.", "Mark the students, or confirm the roll.")
    remarks = []
    if unmarked := roll.counts[Status.UNMARKED]:
        remarks.append(f"Left out: {pluralise(unmarked, 'unmarked student')}.")
    if roll.unconfirmed:
        absences = pluralise(roll.unconfirmed, "absence")
        remarks.append(f"Left out: {absences} not confirmed. `tui-attend confirm` vouches for them.")
    are_addresses = all("@" in person for person, _ in rows)
    identifier = identifier or ("username" if are_usernames else "email" if are_addresses else "idnumber")
    name = f"moodle_{session.day}_{format_time(session.starts).replace(':', '')}.csv"
    return _write(path or _in_reports(workspace, session.class_name, name), [(identifier, "status"), *rows]), remarks


def _rows(rolls: Sequence[Roll]) -> Iterator[Sequence[object]]:
    yield "class", "session", "date", "starts", "id", "name", "status", "confirmed", "arrived", "how", "note"
    for roll in rolls:
        session = roll.session
        about = session.class_name, session.number, session.day.isoformat(), format_time(session.starts)
        for line in roll.lines if roll.state is not State.CANCELLED else ():
            arrived = "" if line.arrived is None else format_time(line.arrived, seconds=True)
            confirmed = "yes" if line.confirmed else "no"
            yield *about, line.id, line.name, line.status, confirmed, arrived, line.how, line.note


def _in_reports(workspace: Workspace, class_name: str, name: str) -> Path:
    return claim_folder(workspace, class_name, class_folder(workspace, class_name)) / name


def _write(path: Path, rows: Iterable[Sequence[object]]) -> Path:
    if path.exists() and not path.is_file():
        raise AttendError(f"{path} is not a file.", "Name a file to write.")
    write_atomically(path, csv_bytes(rows), file_mode(path.parent))
    return path
