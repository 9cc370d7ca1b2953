"""Rebuilding a damaged privacy log from its spare copy, or else from the register and the backups."""

import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tui_attend.backup.catalogue import Copy, copies_in, set_copies
from tui_attend.backup.unpacking import UNREADABLE, contents_of, log_in, open_zip
from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import find_folders
from tui_attend.people.names import Student
from tui_attend.people.privacy_log import COPY, LOSS, REPAIRED_LOSS, WITHDRAWAL, PrivacyLog, editing_log
from tui_attend.people.withdrawals import Withdrawal
from tui_attend.workspace import Workspace


def repair_log(workspace: Workspace) -> list[str]:
    """Make the log readable again, and return what to tell the admin. It also works with a damaged register."""
    workspace.require_folder()
    with editing_log(workspace) as log:
        if not (losses := log.get(LOSS)):
            return ["Repaired the record, and nothing was lost." if log.damaged else "Nothing needed repair."]
        lines = ["Rebuilt the record of erasures, opt-outs and backups from the register and the backups in reach."]
        copies = _read_backups(workspace, log)
        if log.has_lost(WITHDRAWAL):
            if erased := _infer_withdrawals(workspace, log, copies):
                lines.append(
                    f"No photos are left of {', '.join(erased)}, so they count as erased, and no restore here "
                    "brings their photos back."
                )
            lines.append("After restoring an older backup, check that no later erasure or opt-out was undone.")
        if log.has_lost(COPY):
            lines.append("Backups and exports on other disks may be missing from it, and `forget` cannot name those.")
        set_copies(workspace, log, copies)
        log.remove(LOSS)
        log.add(REPAIRED_LOSS, losses)
        return lines


def _read_backups(workspace: Workspace, log: PrivacyLog) -> dict[Path, Copy]:
    """Add the withdrawals that the backups hold to `log`, and return every copy that it or they know of."""
    copies = copies_in(workspace, log)
    for path in {*copies, *workspace.backups.rglob("*")}:
        with suppress(*UNREADABLE, OSError, KeyError), open_zip(path) as archive:
            copies.setdefault(path, contents_of(workspace, archive))
            older = log_in(workspace, archive)
            log.add(WITHDRAWAL, older.get(WITHDRAWAL))
            copies = copies_in(workspace, older) | copies
    return copies


def _infer_withdrawals(workspace: Workspace, log: PrivacyLog, copies: dict[Path, Copy]) -> list[str]:
    """Note each standing opt-out, and an erasure of everyone who had photos and has none. Returns the latter."""
    if workspace.faces_out_of_reach():
        raise AttendError("faces/ is out of reach, so who was erased cannot be told.", "Connect it, and repair again.")
    had_photos = {owner for copy in copies.values() for owner in copy.faces.values() if owner}
    known, now = {person: Student(person, person) for person in had_photos}, time.time()
    with suppress(AttendError), workspace.register() as register:
        refused = [person for person, consent in register.consents().items() if not consent.given]
        log.add(WITHDRAWAL, (asdict(Withdrawal(person, "consent", now)) for person in refused))
        had_photos |= register.labels().keys()
        known |= read_directory(workspace).everyone
    named = {folder for copy in copies.values() for folder in copy.faces if (workspace.faces / folder).is_dir()}
    have_photos = {copy.faces.get(folder) for copy in copies.values() for folder in named}
    have_photos |= find_folders(workspace.faces, known.values()).by_person.keys()
    # With nobody's photos left, the folder itself was lost, and a restore must be able to bring it back.
    erased = sorted(had_photos - have_photos) if have_photos - {None} else []
    log.add(WITHDRAWAL, (asdict(Withdrawal(person, "face", now)) for person in erased))
    return erased
