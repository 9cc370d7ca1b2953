"""All that is held about one person, as a zip to hand to them or to a parent. It holds nothing about anyone else."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from tui_attend.backup.catalogue import Copy, copies_holding, new_archive_path, note_copy, zip_name
from tui_attend.errors import AttendError
from tui_attend.files import replacing
from tui_attend.people.consent import describe_consent
from tui_attend.people.crops import crop_path
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import list_files
from tui_attend.people.names import Student, folder_name
from tui_attend.people.photos import undo_copies
from tui_attend.people.rosters.choices import Choices
from tui_attend.people.rosters.reading import read_roster
from tui_attend.people.withdrawals import withdrawals
from tui_attend.register.history import student_history
from tui_attend.tabular.spreadsheets import csv_bytes
from tui_attend.text import format_time, pluralise
from tui_attend.workspace import Workspace

_ABOUT = ("class", "date", "starts")


def export_person(workspace: Workspace, person: Student, target: Path) -> Path:
    """Write the zip and return its path. `target` is a folder or a new file's name."""
    from zipfile import ZipFile

    path = new_archive_path(workspace, target, folder_name(person.id))
    attendance: list[tuple[object, ...]] = [(*_ABOUT, "status", "arrived", "how", "note")]
    history: list[tuple[object, ...]] = [(*_ABOUT, "when", "who", "what")]
    crops = 0
    with workspace.register() as register:
        for session in register.sessions_of(person.id):
            about, roll = (session.class_name, session.day, format_time(session.starts)), register.roll(session)
            line = next(line for line in roll.lines if line.id == person.id)
            arrived = format_time(line.arrived, seconds=True) if line.arrived else ""
            attendance.append((*about, line.status, arrived, line.how, line.note))
            for entry in student_history(register.events(session.number), person.id):
                history.append((*about, f"{datetime.fromtimestamp(entry.at):%Y-%m-%d %X}", entry.author, entry.what))
            theirs = (doubt for doubt in roll.doubts if person.id in dict(doubt.candidates))
            crops += sum(crop_path(workspace, session.number, doubt.number).exists() for doubt in theirs)
    photos = dict(_photos(workspace, person))
    with replacing(path) as file, ZipFile(file, "w", strict_timestamps=False) as archive:
        archive.writestr("about.txt", "\n".join([*_about(workspace, person, len(photos), crops), ""]))
        archive.writestr("attendance.csv", csv_bytes(attendance))
        archive.writestr("history.csv", csv_bytes(history))
        for name, photo in photos.items():
            archive.write(photo, zip_name(name))
    if photos:
        note_copy(workspace, path, Copy(time.time(), {folder_name(person.id): person.id}, is_backup=False))
    return path


def _photos(workspace: Workspace, person: Student) -> Iterator[tuple[Path, Path]]:
    folders = {Path("photos", folder.name): folder for folder in read_directory(workspace).folders(person.id)}
    for inside, folder in (folders | {Path("deleted photos"): undo_copies(workspace, person.id)}).items():
        yield from ((inside / name, folder / name) for name in list_files(folder) if (folder / name).is_file())


def _about(workspace: Workspace, person: Student, photos: int, crops: int) -> Iterator[str]:
    yield f"What tui-attend holds about {person.name} (ID {person.id}), on {date.today()}\n"
    rosters = (directory := read_directory(workspace)).rosters
    for name, record in directory.class_records.items():
        if person in (students := rosters.classes.get(name, [])):
            yield f"Class: {name}"
            with suppress(AttendError, IndexError):
                extras = read_roster(rosters.files[name], Choices(), name).entries[students.index(person)].extras
                yield from (f"  {heading}: {value}" for heading, value in extras.items() if value)
        elif person.id in record.members:
            yield f"Former class: {name}"
    known = directory.records[person.id]
    details = {"Earlier names": ", ".join(known.former_names), "Tutor group": known.tutor_group, "E-mail": known.email}
    yield from (f"{label}: {value}" for label, value in details.items() if value)
    with workspace.register() as register:
        consents = [consent for consent in register.consent_history() if consent.person == person.id]
    yield f"Consent: {'; '.join(map(describe_consent, consents)) or describe_consent(None)}"
    for entry in withdrawals(workspace):
        if (entry.person, entry.what) == (person.id, "face"):
            yield f"Face data was erased on {date.fromtimestamp(entry.at)}."
    yield "\nattendance.csv has each session, and history.csv who decided what and when."
    yield f"Photos: {photos}, all included here."
    if photos:
        yield "Numbers that describe the face are worked out from the photos, and are erased with them."
    if crops:
        yield f"{pluralise(crops, 'unsure match', 'unsure matches')}: no picture, as it may show someone else."
    if copies := len(copies_holding(workspace, {person.id})):
        yield f"Backups and earlier exports that hold photos: {copies}."
