"""Erasing people's face data. Their attendance stays."""

import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import DRAFTS, locked_or
from tui_attend.people.crops import remove_crops_of
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import find_folders, list_files
from tui_attend.people.names import Student
from tui_attend.people.photos import undo_copies
from tui_attend.people.privacy_log import COPY, WITHDRAWAL, damage_error, salvage_log, upgrade_log
from tui_attend.people.withdrawals import begin_erasure, end_erasure, unfinished_erasures
from tui_attend.text import pluralise
from tui_attend.workspace import Workspace

TIMEOUT = 120.0


@dataclass(frozen=True)
class Erased:
    people: list[Student]
    photos: int
    crops: int
    backups: list[Path]
    """Backups and exports that still hold their photos, or did when they were made and are now out of reach."""
    left: list[str]
    """Anything else that may be theirs, and that only the admin can decide on."""
    warnings: list[str]

    def lines(self) -> list[str]:
        who = f"{self.people[0].name} ({self.people[0].id})" if len(self.people) == 1 else f"{len(self.people)} people"
        return [
            f"Erased the face data of {who}: {pluralise(self.photos, 'photo')}, {pluralise(self.crops, 'review crop')} "
            "and all that was learnt from them. Attendance is kept.",
            *(f"Their photos are still in {path}{'' if path.exists() else ' (out of reach)'}" for path in self.backups),
            *(f"Not erased: {what}" for what in self.left),
            *self.warnings,
        ]


def forget(workspace: Workspace, people: Sequence[Student], timeout: float = TIMEOUT) -> Erased:
    """Erase these people's face data. A running session stops matching them. `finish_erasures` does any rest."""
    with exclusive_faces_lock(workspace, timeout):
        begin_erasure(workspace, people)
        return _erase(workspace, people)


def finish_erasures(workspace: Workspace) -> Erased | None:
    """Finish any erasure that was killed, or made while `faces/` was out of reach. Cheap enough for every command."""
    upgrade_log(workspace)
    if not unfinished_erasures(workspace) or workspace.faces_out_of_reach():
        return None
    with exclusive_faces_lock(workspace, timeout=0):
        people = list(unfinished_erasures(workspace).values())
        return _erase(workspace, people) if people else None


def _erase(workspace: Workspace, people: Sequence[Student]) -> Erased:
    from tui_attend.privacy.strays import StrayFinder
    from tui_attend.training.purging import purge

    ids, out_of_reach = {person.id for person in people}, workspace.faces_out_of_reach()
    known = (read_directory(workspace).everyone | {person.id: person for person in people}).values()
    owners = find_folders(workspace.faces, known).owners
    folders = [workspace.faces / folder for folder, owner in owners.items() if owner in ids]
    photos = [folder / name for folder in folders for name in list_files(folder)]
    left = [f"{link.resolve()}, which {link.name} linked to." for link in (*folders, *photos) if link.is_symlink()]
    deleted = [path for person in ids for path in undo_copies(workspace, person).rglob("*")]
    finder = StrayFinder(people, known, [*photos, *deleted])

    purge(workspace, *people)
    crops = remove_crops_of(workspace, ids)
    # What a crash left of a restore or a backup.
    shutil.rmtree(workspace.staging, ignore_errors=True)
    for draft in (*workspace.backups.glob(DRAFTS), *workspace.review_crops.glob(DRAFTS)):
        draft.unlink(missing_ok=True)
    warnings = []
    if out_of_reach or workspace.faces_out_of_reach():
        warnings.append("Their photos in faces/ are out of reach. They will be erased when its share or disk is back.")
    else:
        end_erasure(workspace, ids)

    others = {folder for folder, owner in owners.items() if owner not in ids}
    backups, strays = finder.search(workspace, others)
    log = salvage_log(workspace)
    if log.has_lost(WITHDRAWAL) or log.has_lost(COPY):
        warnings.append(str(damage_error(workspace, log)))
    if log.has_lost(COPY, ever=True):
        warnings.append("Damage lost the list of older backups and exports. Any on other disks may hold their photos.")
    return Erased(list(people), len(photos), crops, backups, [*left, *strays], warnings)


def exclusive_faces_lock(workspace: Workspace, timeout: float = TIMEOUT) -> AbstractContextManager[None]:
    """Lock out training and backups, which would write out again the faces that they have read."""
    busy = AttendError(
        "A long training or backup is under way. Nothing was changed.", "Try again once it has finished."
    )
    return locked_or(busy, workspace.faces_lock, timeout)
