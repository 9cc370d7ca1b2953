"""Going back to a backup, but never back on an erasure or an opt-out."""

import os
import shutil
import sqlite3
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import locked, private_folder
from tui_attend.people.names import Student
from tui_attend.people.withdrawals import Withdrawal, add_withdrawals, withdrawals
from tui_attend.reports.publishing import Postponed, write_day
from tui_attend.settings import save_settings
from tui_attend.text import counted
from tui_attend.timetable.scheduler import note_restore
from tui_attend.upkeep.backup import Progress, single_files, staging_folder, write_backup
from tui_attend.upkeep.carry_over import carry_over
from tui_attend.upkeep.copies import new_archive_path, note_copy
from tui_attend.upkeep.erasure import alone_with_the_faces
from tui_attend.upkeep.everyone import everyone
from tui_attend.workspace import Workspace


@dataclass(frozen=True)
class Restored:
    made: float
    replaced: Path | None
    """A backup of what was there before."""
    still_erased: list[str]
    still_opted_out: list[str]
    sessions_gone: int

    def lines(self) -> list[str]:
        lines = [f"Restored the backup of {datetime.fromtimestamp(self.made):%Y-%m-%d %H:%M}."]
        if self.replaced:
            lines.append(f"What it replaced is in {self.replaced}")
        else:
            lines.append("This workspace is new, so repeat any erasure or opt-out that came after the backup.")
        if self.sessions_gone:
            lines.append(f"That has {counted(self.sessions_gone, 'session')} which the register now lacks.")
        for people, what in ((self.still_erased, "erasure"), (self.still_opted_out, "opt-out")):
            if people:
                lines.append(f"Kept {counted(len(people), 'later ' + what)}: {', '.join(people)}.")
        return lines


def restore(workspace: Workspace, path: Path, progress: Progress = lambda done, total: None) -> Restored:
    """The workspace may be damaged, or not exist yet. Nothing changes until the whole backup has been checked."""
    from tui_attend.upkeep.unpacking import unpack

    with ExitStack() as stack:
        private_folder(workspace.state)
        try:
            stack.enter_context(locked(workspace.session_lock, patience=1))
        except BlockingIOError:
            raise AttendError("A session is running.", "Restore once it has ended, or stop it first.") from None
        stack.enter_context(alone_with_the_faces(workspace))
        staged = Workspace(staging_folder(workspace))
        shutil.rmtree(staged.root, ignore_errors=True)
        stack.callback(shutil.rmtree, staged.root, ignore_errors=True)
        for folder in (staged.faces, staged.rosters, staged.state):
            private_folder(folder)
        backup = unpack(path, staged, progress)
        _check(staged, path)

        sound = _is_sound(workspace)
        later = sorted({*withdrawals(workspace)} - {*withdrawals(staged)}, key=lambda entry: entry.at)
        erased = _erase_again(workspace if sound else None, staged, later)
        opted_out = carry_over(workspace if sound else None, staged, later)
        _carry_safeguards(workspace, staged)
        add_withdrawals(staged, later)
        note_restore(staged, time.time())
        gone, changed_days = _differences(workspace, staged) if sound else (0, set())

        replaced = None
        if workspace.register_file.exists() or any((*workspace.faces.glob("*"), *workspace.rosters.glob("*"))):
            replaced = new_archive_path(workspace, private_folder(workspace.backups), "before-restore")
            write_backup(workspace, replaced, lambda done, total: None, damaged=not sound)
        os.sync()  # the unpacked files, before they take the place of the old ones
        _swap_in(workspace, staged, sound=sound)
        note_copy(workspace, path.absolute(), backup)
    for class_name, day in sorted(changed_days):
        with suppress(Postponed):
            write_day(workspace, class_name, day)
    return Restored(backup.made, replaced, erased, opted_out, gone)


def _check(staged: Workspace, path: Path) -> None:
    try:
        staged.settings()
        withdrawals(staged)
        if not _is_sound(staged):
            raise AttendError("Its register is damaged, or was written by a newer tui-attend.")
        everyone(staged)
    except AttendError as error:
        cause = error.cause.replace(f"{staged.root}/", "")
        raise AttendError(f"{path} cannot be restored. {cause} Nothing was changed.", "Try another backup.") from None


def _is_sound(workspace: Workspace) -> bool:
    with suppress(AttendError, sqlite3.DatabaseError, FileNotFoundError):
        if workspace.register_file.stat().st_size:
            with workspace.register() as register:
                return register.is_sound()
    return False


def _erase_again(current: Workspace | None, staged: Workspace, later: list[Withdrawal]) -> list[str]:
    from tui_attend.people.training.purging import purge

    erased = sorted({entry.person for entry in later if entry.what == "face"})
    # A folder may go by the name that they had then, or by one that was recorded only afterwards.
    names = [everyone(staged)]
    with suppress(AttendError, FileNotFoundError):
        names += [everyone(current)] if current else []
    for known in names:
        purge(staged, *(known.get(person, Student(person, person)) for person in erased))
    return erased


def _carry_safeguards(current: Workspace, staged: Workspace) -> None:
    """What students were promised holds, even if the backup is from before it was set."""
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


def _swap_in(workspace: Workspace, staged: Workspace, *, sound: bool) -> None:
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
    with locked(workspace.state / "rosters.lock"):
        for new, old in ((staged.rosters, workspace.rosters), (staged.faces, workspace.faces)):
            _replace_contents(private_folder(old), new)
    # These go by the numbers of sessions, which the older register will give out again.
    for stale in (workspace.review_crops, workspace.state / "workbooks"):
        shutil.rmtree(stale, ignore_errors=True)


def _replace_contents(folder: Path, new: Path) -> None:
    """The folder itself stays: it may be a link to another disk, or be watched."""
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry.name not in (".gitignore", "README.md"):
            entry.unlink()
    for entry in new.iterdir():
        shutil.move(entry, folder / entry.name)
