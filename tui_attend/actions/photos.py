"""Importing photos in bulk: a plan to look at, and then the import and its training."""

import errno
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.files import locked
from tui_attend.people.directory import read_directory
from tui_attend.people.photo_history import editing_histories, read_histories
from tui_attend.people.photo_import.plan import MatchedPhoto, PhotoImport, Skip
from tui_attend.people.photo_import.planning import erased_people, plan_photos, why_skipped
from tui_attend.people.photo_import.sources import reading_source
from tui_attend.people.photos import PhotoAdder, photo_digest
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.progress import Progress
from tui_attend.training.outcome import Training
from tui_attend.training.trainer import Trainer
from tui_attend.workspace import Workspace

_COPYING, _WHOLE = 150, 1000
"""The part of the progress bar that copying takes. Training takes the rest."""
SPARE_SPACE = 200_000_000
"""Bytes that an import leaves free, for the register and for training."""


def plan_import(
    workspace: Workspace, path: Path | None, progress: Progress, *, deleted: bool = False, erased: Iterable[str] = ()
) -> PhotoImport:
    """Work out what importing a folder or zip would do, or without one the loose photos in `faces/`.

    Photos that were `deleted`, and people who were `erased`, are left out unless they are asked for.
    """
    directory = read_directory(workspace)
    _require_faces(workspace)
    if not directory.current:
        raise AttendError("There is nobody to match photos to.", "Import the class lists first.")
    readmitted = [student.id for student in directory.find(erased)]
    source = Path(os.path.realpath(path or workspace.faces, strict=True))
    return plan_photos(directory, source, progress, deleted=deleted, readmitted=readmitted)


def import_photos(workspace: Workspace, plan: PhotoImport, progress: Progress) -> PhotoImport:
    """Add the plan's photos, train on them, and take out again those with no usable face. Returns what was done."""
    settings = workspace.settings()
    trainer = Trainer(workspace, settings.engine)  # first, since it refuses if its models are missing
    _require_faces(workspace)
    if plan.new and sum(photo.file.size for photo in plan.new) + SPARE_SPACE > shutil.disk_usage(workspace.faces).free:
        raise OSError(errno.ENOSPC, "There is no room for the photos, so none was imported", str(workspace.faces))
    skipped = defaultdict(list, {kind: [*lines] for kind, lines in plan.skipped.items()})
    result = replace(plan, skipped=skipped, done=True)
    added = _add(workspace, result, lambda done, total: progress(_COPYING * done // total, _WHOLE))
    training = trainer.train(
        settings, progress=lambda done, total: progress(_COPYING + (_WHOLE - _COPYING) * done // total, _WHOLE)
    )
    result.new = _keep_usable(workspace, result, added, training)
    directory = read_directory(workspace)
    if plan.moves:
        for photo in (*result.new, *result.present):
            _remove_loose(workspace, photo, directory.photos(photo.student.id))
    people, imported = training.rosters.people, {photo.student.id for photo in (*result.new, *result.present)}
    result.unpictured = [people[id] for id, poses in training.poses.items() if not poses and id not in training.barred]
    result.look_alikes = [(people[a], people[b]) for a, b in training.look_alikes if {a, b} & imported]
    return result


def _require_faces(workspace: Workspace) -> None:
    if workspace.faces_out_of_reach():
        raise AttendError("faces/ is out of reach. Nothing was imported.", "Reconnect the share or disk that holds it.")


def _add(workspace: Workspace, result: PhotoImport, progress: Progress) -> dict[Path, MatchedPhoto]:
    """Save the new photos. What has changed since the plan was made is checked again, and noted in `result`."""
    adder, added = PhotoAdder(workspace), {}
    # With the lock, an erasure comes wholly before or after.
    with locked(workspace.faces_lock, timeout=600, shared=True), reading_source(result.source) as read:
        erased = erased_people(workspace, read_histories(workspace), result.readmitted)
        try:
            for number, photo in enumerate(result.new):
                progress(number, len(result.new))
                try:
                    if photo_digest(content := read(photo.file)) != photo.digest:
                        raise UnusablePhoto("changed while it was imported")
                except UnusablePhoto as error:
                    result.skip(Skip.UNUSABLE, photo.file, error.cause)
                    continue
                sync_rosters(workspace)  # an opt-out may have been typed into a roster
                if why := why_skipped(adder.directory(), photo.student):
                    result.skip(Skip.BARRED, photo.file, why)
                elif photo.student.id in erased:
                    result.skip(Skip.ERASED, photo.file)
                else:
                    try:
                        added[adder.add(photo.student.id, content, photo.file.name.suffix)] = photo
                    except AttendError as error:  # they have opted out this very moment
                        result.skip(Skip.BARRED, photo.file, error.cause)
        finally:
            saved = {photo.digest for photo in added.values()}
            unsaved = {photo.digest for photo in result.new} - saved
            with editing_histories(workspace) as histories:
                for photo in (*added.values(), *result.present):
                    if photo.digest not in unsaved and photo.student.id not in erased:
                        histories[photo.student.id].held.add(photo.digest)
                        histories[photo.student.id].unusable.pop(photo.digest, None)
                for person in result.readmitted:
                    histories[person].readmitted = time.time()
    return added


def _keep_usable(
    workspace: Workspace, result: PhotoImport, added: dict[Path, MatchedPhoto], training: Training
) -> list[MatchedPhoto]:
    """Remove the added photos that training passed over, and return the others."""
    reasons = {workspace.root / problem.where: problem.reason for problem in training.problems}
    unusable = {path: photo for path, photo in added.items() if path in reasons}
    with editing_histories(workspace) as histories:
        for path, photo in unusable.items():
            result.skip(Skip.UNUSABLE, photo.file, reasons[path])
            histories[photo.student.id].held.discard(photo.digest)
            histories[photo.student.id].unusable[photo.digest] = reasons[path]
            _remove(workspace, path)
    gone = {photo.digest: reasons[path] for path, photo in unusable.items()}
    for copy in (photo for photo in result.present if photo.digest in gone):
        result.skip(Skip.UNUSABLE, copy.file, gone[copy.digest])
    result.present = [photo for photo in result.present if photo.digest not in gone]
    return [photo for path, photo in added.items() if path not in unusable]


def _remove_loose(workspace: Workspace, photo: MatchedPhoto, kept: list[Path]) -> None:
    """Finish a move, by removing the loose file if one of its owner's photos is the same."""
    loose = photo.file.place
    assert isinstance(loose, Path)
    with suppress(FileNotFoundError):
        copies = (path for path in kept if not path.is_symlink() and path.stat().st_size == photo.file.size)
        if any(path.read_bytes() == loose.read_bytes() for path in copies):
            _remove(workspace, loose)


def _remove(workspace: Workspace, file: Path) -> None:
    """Remove a file in `faces/`, and the folders that this leaves empty."""
    file.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in file.parents:
            if folder.samefile(workspace.faces):
                break
            folder.rmdir()
