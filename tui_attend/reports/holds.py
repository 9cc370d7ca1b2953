"""Holding back a workbook that contradicts itself, until the admin takes or dismisses it as a whole.

A held workbook is one DISPUTED event that names no person. Its detail has the edits, so the file is not needed again.
"""

import hashlib
import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.names import tidy
from tui_attend.register.events import Event, Kind, Session, Status
from tui_attend.register.store import Register
from tui_attend.reports.edits import AUTHOR, SyncResult, take_edits
from tui_attend.reports.typed_status import parse_status
from tui_attend.reports.workbooks import labels
from tui_attend.reports.workbooks.reading import EditableCell, EditableField, EditedWorkbook, Section, cells_by_session

WHOLE = "workbook"
"""The `field` of such an event."""
_MOST_REASONS = 3


@dataclass(frozen=True)
class HeldWorkbook:
    edition: int
    sections: list[Section]
    kept: str
    """Where the teacher's file was copied to."""

    @classmethod
    def of(cls, event: Event) -> "HeldWorkbook":
        sections = [
            Section(
                **section
                | {"cells": [EditableCell(who, EditableField(what), *texts) for who, what, *texts in section["cells"]]}
            )
            for section in event.detail["sections"]
        ]
        return cls(event.detail["written"], sections, event.detail["kept"])

    @property
    def unplaced(self) -> list[Section]:
        """The sections of which the admin must say which session they are for."""
        return [section for section in self.sections if section.relabelled or not section.session]

    @property
    def can_stay(self) -> bool:
        """Whether each section has a session that it was written for."""
        return all(section.session for section in self.sections)

    @property
    def can_move(self) -> bool:
        return len(self.unplaced) == 1


def hold_event(
    register: Register, book: EditedWorkbook, session: Session, name: str, *, other_folder: str, doubt: str
) -> Event | None:
    """The event that holds `book`, or None if nothing in it is in question.

    `name` is its file's, `other_folder` any other class in whose folder it lies, and `doubt` any further reason.
    """
    reasons = [*filter(None, [doubt]), *book.contradictions]
    misnamed = (
        [f"it was saved among the workbooks of {other_folder}"]
        if other_folder
        else _file_name_conflicts(register, book, session, name)
    )
    sections = []
    for section in book.sections:
        if section.stray:
            section = _located(register, section)
            if _differs_from_register(register, section):
                reasons.append(f"“{section.label}” was not written into this workbook, and holds other marks")
                sections.append(section)
        # A sheet that was only retitled may say that the next day went just the same.
        elif section.edited or (section.relabelled and not book.baseline.is_term):
            sections.append(replace(section, relabelled=section.relabelled or bool(misnamed)))
    if not sections or not (reasons := [*misnamed, *reasons]):
        return None
    stored = [asdict(replace(section, cells=[])) | {"cells": list(_stored_cells(section))} for section in sections]
    why = "; ".join(list(dict.fromkeys(reasons))[:_MOST_REASONS])
    digest = hashlib.sha256(json.dumps([book.baseline.edition, why, stored]).encode()).hexdigest()[:32]
    detail = {"field": WHOLE, "typed": "", "written": book.baseline.edition, "digest": digest, "sections": stored}
    return Event(Kind.DISPUTED, time.time(), None, AUTHOR, why, detail)


def take_held(register: Register, event: Event, target: Session | None) -> SyncResult:
    """Apply a held workbook's edits. Its unplaced section goes to `target`, or to its own session if that is None."""
    held, source = HeldWorkbook.of(event), event.detail["source"]
    edited, whole = [], []
    for section in held.sections:
        number = target.number if target and section in held.unplaced else section.session
        if number == section.session and not section.stray:
            edited.append(section)
            continue
        cells, seats = list(_stated(section)), register.seats(number or 0)
        if not any(cell.person in seats for cell in cells):
            raise AttendError(f"Nobody in “{section.label}” is on that session's roll.", "Choose another session.")
        whole.append(replace(section, session=number, cells=cells))
    result = take_edits(register, cells_by_session(edited), held.edition, source)
    # The admin has chosen these over whatever the register said when they were held.
    result.add(take_edits(register, cells_by_session(whole), event.number, source))
    return result


def _stored_cells(section: Section) -> Iterator[list[str]]:
    """The cells to store for a held section. Doubts are dropped, as accepting it goes by each row's ID."""
    for cell in section.cells:
        if cell.typed != cell.written or (section.relabelled and cell.field is EditableField.STATUS):
            yield [cell.person, cell.field, cell.written, cell.typed]


def _stated(section: Section) -> Iterator[EditableCell]:
    """What a section says of a session that it was not written for: every status that it shows, and new notes."""
    for cell in section.cells:
        if cell.field is EditableField.NOTE:
            is_stated = cell.typed not in ("", cell.written)
        else:
            is_stated = bool(meant := parse_status(cell.typed)) and meant != (Status.UNMARKED, "")
        if is_stated:
            yield replace(cell, written="")


def _file_name_conflicts(register: Register, book: EditedWorkbook, session: Session, name: str) -> list[str]:
    stem, days = Path(name).stem, {date.fromtimestamp(place.starts) for place in book.baseline.places}
    if book.baseline.is_term:  # its name may well give a range, or the day on which it was sent
        wrong_day = bool(re.fullmatch(r"[\d-]{10}( \(\d+\))?", stem)) and labels.names_another_day(stem, days)
    else:
        wrong_day = labels.names_another_day(stem, days | {session.day})
    if wrong_day:
        return ["its file is named after another day"]
    own = f"{session.class_name} {book.baseline.title}"
    named = set(labels.classes_named(stem, register.class_names()))
    if named and session.class_name not in named and not list(labels.classes_named(own, named)):
        return [f"its file is named after the class {min(named)}"]
    return []


def _located(register: Register, section: Section) -> Section:
    """Clear the session of a sheet from another workbook, unless its title still gives that class and day."""
    with suppress(AttendError):
        session = register.session(section.session or 0)
        fits = labels.fits_days(section.title.rpartition("·")[2], [session.day])
        if fits and all(fits) and section.title.startswith(f"{tidy(session.class_name)} ·"):
            return section
    return replace(section, session=None)


def _differs_from_register(register: Register, section: Section) -> bool:
    """Whether a sheet from another workbook says anything that the register does not."""
    lines = (
        {line.id: line for line in register.roll(register.session(section.session)).lines} if section.session else {}
    )
    for cell in _stated(section):
        if not (line := lines.get(cell.person)):
            return True
        if cell.field is EditableField.NOTE:
            if cell.typed != tidy(line.note):
                return True
        elif parse_status(cell.typed) != (line.status, "") or not line.confirmed:
            return True
    return False
