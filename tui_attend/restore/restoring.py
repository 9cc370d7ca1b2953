"""Going back to a backup, but never back on an erasure or an opt-out."""

import os
import shutil
import sqlite3
from collections.abc import Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from tui_attend.backup.catalogue import Copy, copies_in, new_archive_path, set_copies
from tui_attend.backup.keys import backup_keys, keep_key, parse_keys
from tui_attend.backup.redaction import redact_setting
from tui_attend.backup.unpacking import describe_backup, key_for, unpack
from tui_attend.backup.writing import Backup, may_hold_photos, single_files, write_backup
from tui_attend.errors import AttendError
from tui_attend.files import locked, locked_or, private_folder
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import find_folders
from tui_attend.people.names import Student
from tui_attend.people.privacy_log import (
    HOW_TO_REPAIR,
    LOSS,
    UNFINISHED,
    WITHDRAWAL,
    damage_error,
    editing_log,
    salvage_log,
)
from tui_attend.people.rosters.id_history import IdHistory
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.people.withdrawals import readable_withdrawals, unfinished_erasures
from tui_attend.privacy.erasure import exclusive_faces_lock
from tui_attend.progress import Progress
from tui_attend.reports.class_folders import reclaim_folders
from tui_attend.reports.publishing import Postponed, write_day
from tui_attend.restore.carry_over import carry_over
from tui_attend.restore.destinations import keep_destinations
from tui_attend.restore.mail import take_outbox, take_over_outbox
from tui_attend.rooms import read_rooms, save_rooms
from tui_attend.settings import save_settings
from tui_attend.text import pluralise
from tui_attend.workspace import Workspace


@dataclass(frozen=True)
class Restored:
    made: float
    replaced: Backup | None
    """A backup of what was there before."""
    still_erased: list[str]
    still_opted_out: list[str]
    sessions_gone: int
    warnings: list[str]

    def lines(self) -> list[str]:
        lines = [f"Restored the backup of {datetime.fromtimestamp(self.made):%Y-%m-%d %H:%M}."]
        if self.replaced:
            lines.append(f"What it replaced is in {self.replaced.path}")
            lines += self.replaced.lines() if self.replaced.key else []
        else:
            lines.append("This workspace is new, so repeat any erasure or opt-out that came after the backup.")
        if self.sessions_gone:
            lines.append(f"That has {pluralise(self.sessions_gone, 'session')} which the register now lacks.")
        for people, what in ((self.still_erased, "erasure"), (self.still_opted_out, "opt-out")):
            if people:
                lines.append(f"Kept {pluralise(len(people), 'later ' + what)}: {', '.join(people)}.")
        return [*lines, *self.warnings]


def needs_key(workspace: Workspace, path: Path) -> bool:
    """Whether the backup is encrypted with a key that this workspace lacks."""
    backup = describe_backup(path)
    return bool(backup.public_key) and not key_for(backup, backup_keys(workspace))


def check_key(path: Path, typed: str) -> str | None:
    """Return what was typed, or None for nothing. Raises AttendError unless it is the backup's key."""
    if typed and not key_for(describe_backup(path), parse_keys(typed)):
        raise AttendError(
            f"That is not the key of {path.name}. Nothing was changed.",
            "`tui-attend backup-key` shows it on the PC that made the backup. With no key, all else is restored.",
        )
    return typed or None


def restore(
    workspace: Workspace, path: Path, progress: Progress = lambda done, total: None, key: str | None = None
) -> Restored:
    """Replace the workspace, which may be damaged or new, with a backup. Nothing changes until that is checked.

    If the backup's photos cannot be had, as without its `key`, those in the workspace stay as they are.
    """
    keys = backup_keys(workspace)
    if key is not None and needs_key(workspace, path):
        keys = parse_keys(key)
        check_key(path, key)
    if (log := salvage_log(workspace)).has_lost(WITHDRAWAL):
        cause = damage_error(workspace, log).cause
        raise AttendError(f"{cause} A restore could undo them, so nothing was changed.", HOW_TO_REPAIR)
    with ExitStack() as stack:
        private_folder(workspace.state)
        running = AttendError("A session is running.", "Restore once it has ended, or stop it first.")
        stack.enter_context(locked_or(running, workspace.session_lock, timeout=1))
        stack.enter_context(exclusive_faces_lock(workspace))
        staged = Workspace(workspace.staging)
        shutil.rmtree(staged.root, ignore_errors=True)
        stack.callback(shutil.rmtree, staged.root, ignore_errors=True)
        for folder in (staged.faces, staged.rosters, staged.state):
            private_folder(folder)
        backup = unpack(path, staged, progress, keys)
        _check(staged, path)

        sound, opener = _is_sound(workspace), key_for(backup, keys)
        is_locked = bool(backup.public_key) and not opener
        if is_locked:
            _keep_private_files(workspace, staged)
        no_photos = _why_no_photos(workspace, backup, is_locked=is_locked)
        warnings = [no_photos] if no_photos else []
        if salvage_log(staged).get(LOSS):
            warnings.append(f"The backup's record of erasures, opt-outs and backups was damaged. {HOW_TO_REPAIR}")
        later = sorted({*readable_withdrawals(workspace)} - {*readable_withdrawals(staged)}, key=lambda entry: entry.at)
        erased = sorted({entry.person for entry in later if entry.what == "face"} | {*unfinished_erasures(staged)})
        warnings += _erase_again(workspace if sound else None, staged, erased)
        reissued = _reissued_ids(workspace, staged) if sound and no_photos else {}
        opted_out = carry_over(workspace if sound else None, staged, later)
        _carry_safeguards(workspace, staged)
        warnings += keep_destinations(workspace, staged, sound=sound)
        outbox = take_outbox(workspace if sound else None, staged, has_own=workspace.outbox_file.exists())
        gone, changed_days = _differences(workspace, staged) if sound else (0, set())

        replaced = None
        if workspace.register_file.exists() or any((*workspace.faces.glob("*"), *workspace.rosters.glob("*"))):
            place = new_archive_path(workspace, private_folder(workspace.backups), "before-restore")
            replaced = write_backup(workspace, place, lambda done, total: None, damaged=not sound)
        os.sync()  # the unpacked files, before they take the place of the old ones
        warnings += _set_folders_aside(workspace, reissued)
        _merge_logs(workspace, staged, {path.absolute(): backup})
        if opener:
            keep_key(workspace, opener)
        warnings += take_over_outbox(workspace, outbox) if outbox else []
        _swap_in(workspace, staged, sound=sound, photos=not no_photos)
    reclaim_folders(workspace)
    for class_name, day in sorted(changed_days):
        with suppress(Postponed):
            write_day(workspace, class_name, day)
    return Restored(backup.made, replaced, erased, opted_out, gone, warnings)


def _check(staged: Workspace, path: Path) -> None:
    try:
        staged.settings()
        if not _is_sound(staged):
            raise AttendError("Its register is damaged, or was written by a newer tui-attend.")
        sync_rosters(staged)
    except AttendError as error:
        cause = error.cause.replace(f"{staged.root}/", "")
        raise AttendError(f"{path} cannot be restored. {cause} Nothing was changed.", "Try another backup.") from None


def _is_sound(workspace: Workspace) -> bool:
    with suppress(AttendError, sqlite3.DatabaseError, FileNotFoundError):
        if workspace.register_file.stat().st_size:
            with workspace.register() as register:
                return register.is_sound()
    return False


def _why_no_photos(workspace: Workspace, backup: Copy, *, is_locked: bool) -> str:
    """Say why the backup's photos cannot replace the workspace's. Empty if they can."""
    if is_locked:
        return (
            "Photos and camera passwords were not restored, since they are encrypted. Any that were here are kept. "
            "Restore again with the backup's key (--key-file) to get them."
        )
    if not backup.is_whole:
        return "Photos were not restored, since they were out of reach of that backup. Any that were here are kept."
    if workspace.faces.is_symlink() and not os.path.isdir(workspace.faces):  # noqa: PTH112 (a dead share raises)
        return "Photos were not restored, since faces/ is out of reach. Connect it and restore again to get them."
    return ""


def _keep_private_files(current: Workspace, staged: Workspace) -> None:
    """Without the key, keep the workspace's own passwords, and the files in `rosters/` that may hold photos."""
    with suppress(AttendError, FileNotFoundError):
        now, then = vars(current.settings()), vars(staged.settings())
        kept = {name: value for name, value in now.items() if value != redact_setting(name, value) == then[name]}
        save_settings(staged.settings_file, **kept)
    with suppress(AttendError):
        now, then = read_rooms(current), read_rooms(staged)
        if kept := {room: s for room, s in now.items() if s != redact_setting("source", s) == then.get(room)}:
            save_rooms(staged, then | kept)
    for file in filter(Path.is_file, current.rosters.rglob("*")):
        if may_hold_photos(name := str(file.relative_to(current.root))):
            shutil.copy(file, private_folder((staged.root / name).parent))


def _reissued_ids(current: Workspace, staged: Workspace) -> dict[str, str]:
    """By ID, the names of those whose ID is someone else's in the backup. Photos that stay must not pass with it."""
    with current.register() as newer, staged.register() as older:
        then = IdHistory(staged, older)
        reissued = {
            id: record.name
            for id, record in newer.person_records().items()
            if id in then.people and then.people[id].identity != record.identity and not then.is_named(id, record.name)
        }
    if reissued and current.faces_out_of_reach():
        raise AttendError(
            f"The ID {min(reissued)} is someone else's in the backup, and faces/ is out of reach. Nothing was changed.",
            "Connect it, then restore again.",
        )
    return reissued


def _set_folders_aside(workspace: Workspace, people: dict[str, str]) -> list[str]:
    """Move these people's face folders to where they belong to nobody, and return a line for each."""
    found = find_folders(workspace.faces, (Student(*person) for person in people.items()))
    aside, lines = workspace.faces / f"before-restore_{datetime.now():%Y-%m-%d_%H%M%S}", []
    for folder, id in found.owners.items():
        place = (workspace.faces / folder).rename(private_folder(aside) / folder)
        lines.append(f"The ID {id} is someone else's in the backup, so the photos of {people[id]} are now in {place}")
    return lines


def _merge_logs(workspace: Workspace, staged: Workspace, restored: dict[Path, Copy]) -> None:
    """Add the backup's privacy log to the workspace's, which is never replaced, so that no kill loses an entry."""
    theirs = salvage_log(staged)
    with editing_log(workspace) as log:
        known = {(entry["person"], entry["at"]) for entry in log.get(WITHDRAWAL)}
        log.add(UNFINISHED, (entry for entry in theirs.get(UNFINISHED) if (entry["person"], entry["at"]) not in known))
        for kind in (WITHDRAWAL, LOSS):
            log.add(kind, theirs.get(kind))
        set_copies(workspace, log, copies_in(workspace, theirs) | copies_in(workspace, log) | restored)


def _erase_again(current: Workspace | None, staged: Workspace, erased: Collection[str]) -> list[str]:
    """Erase these people from the unpacked backup, and return a line for anything else in it that may be theirs."""
    from tui_attend.privacy.strays import StrayFinder
    from tui_attend.training.purging import purge

    if not erased:
        return []
    # A folder may go by the name that they had then, or by one that was recorded only afterwards.
    names = [read_directory(staged).everyone]
    with suppress(AttendError, FileNotFoundError):
        names += [read_directory(current).everyone] if current else []
    people = {known.get(person, Student(person, person)) for known in names for person in erased}
    owners = find_folders(staged.faces, names[0].values()).owners
    photos = [p for folder, owner in owners.items() if owner in erased for p in (staged.faces / folder).rglob("*")]
    finder = StrayFinder(people, names[0].values(), photos)
    for known in names:
        purge(staged, *(known.get(person, Student(person, person)) for person in erased))
    zips, strays = finder.search(staged, {folder for folder, owner in owners.items() if owner not in erased})
    strays += [
        f"{path.relative_to(staged.root)}: it holds their photos." for path in zips if staged.root in path.parents
    ]
    return [f"Restored, though it may show someone erased: {stray}" for stray in strays]


def _carry_safeguards(current: Workspace, staged: Workspace) -> None:
    """Keep the consent and retention settings that students were promised, even if the backup is older."""
    with suppress(AttendError, FileNotFoundError):
        settings = current.settings()
        if settings.require_consent:
            save_settings(staged.settings_file, require_consent=True)
        if settings.erase_leavers_after_days:
            save_settings(staged.settings_file, erase_leavers_after_days=settings.erase_leavers_after_days)


def _differences(current: Workspace, staged: Workspace) -> tuple[int, set[tuple[str, date]]]:
    """How many sessions the backup lacks, and the class and day of each that it has differently."""
    with current.register() as newer, staged.register() as older:
        now, then = ({s for name in each.class_names() for s in each.sessions(name)} for each in (newer, older))
        changed = {s for s in then if s not in now or newer.events(s.number) != older.events(s.number)}
    # By their start, since a class may have been renamed.
    gone = {session.starts for session in now} - {session.starts for session in then}
    return len(gone), {(session.class_name, session.day) for session in changed}


def _swap_in(workspace: Workspace, staged: Workspace, *, sound: bool, photos: bool) -> None:
    if sound:
        # Through SQLite, so that an app that has the register open sees the change.
        with staged.register() as register:
            register.copy_to(workspace.register_file)
    else:
        for ending in ("-wal", "-shm"):
            Path(f"{workspace.register_file}{ending}").unlink(missing_ok=True)
        staged.register_file.replace(workspace.register_file)
    for new, old in zip(single_files(staged), single_files(workspace), strict=True):
        if new.exists():
            new.replace(old)
        else:
            old.unlink(missing_ok=True)
    with locked(workspace.rosters_lock):
        _replace_contents(private_folder(workspace.rosters), staged.rosters)
        if photos:
            _replace_contents(private_folder(workspace.faces), staged.faces)
    # These go by the numbers of sessions, which the older register will give out again.
    for stale in (workspace.review_crops, workspace.workbook_state):
        shutil.rmtree(stale, ignore_errors=True)


def _replace_contents(folder: Path, new: Path) -> None:
    """Replace what is in `folder`. The folder itself stays: it may be a link to another disk, or be watched."""
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry.name not in (".gitignore", "README.md"):
            entry.unlink()
    for entry in new.iterdir():
        shutil.move(entry, folder / entry.name)
