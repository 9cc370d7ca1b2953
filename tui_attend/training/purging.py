"""Erasing a person's face, and everything that was derived from it. Needs no engine and no model files."""

import shutil
import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

from tui_attend.files import locked
from tui_attend.people.crops import remove_crops_of
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import find_folders
from tui_attend.people.names import Student
from tui_attend.people.photo_history import editing_histories
from tui_attend.people.photos import undo_copies
from tui_attend.people.withdrawals import end_erasure, unfinished_erasures
from tui_attend.training.cache import SampleCache
from tui_attend.training.galleries import files_free_of
from tui_attend.training.index import keep_in_index
from tui_attend.workspace import Workspace


def purge(workspace: Workspace, *people: Student) -> None:
    """Remove their face folders, undo copies, index lines, cached samples, and every model that learnt from them.

    They need not be on a roster any more. After an interruption, calling it again finishes the job.
    If `faces/` is out of reach, all else goes now, and `purge_unfinished` takes their folders once it is back.
    """
    going = {person.id: person for person in people}
    found = find_folders(workspace.faces, (read_directory(workspace).everyone | going).values())
    out_of_reach = workspace.faces_out_of_reach()
    for folder in [
        *(workspace.faces / folder for folder, owner in found.owners.items() if owner in going),
        *(undo_copies(workspace, person) for person in going),
    ]:
        if folder.is_symlink():
            folder.unlink()
        elif folder.exists():
            shutil.rmtree(folder)
    with editing_histories(workspace) as histories:
        for person in going:
            histories.pop(person, None)
    for engine_folder in workspace.cache.glob("*/"):
        _purge_cache(engine_folder, going, None if out_of_reach else found.owners)
    if not out_of_reach:
        keep_in_index(workspace.faces, _others(found.owners, going))


def purge_unfinished(workspace: Workspace) -> None:
    """Purge those whose erasure is unfinished, if `faces/` is in reach."""
    if unfinished_erasures(workspace) and not workspace.faces_out_of_reach():
        with locked(workspace.erasing_lock, timeout=600):  # several may train at once
            if people := unfinished_erasures(workspace):
                purge(workspace, *people.values())
                remove_crops_of(workspace, people)
                if not workspace.faces_out_of_reach():
                    end_erasure(workspace, people)


def _others(owners: Mapping[str, str], people: Collection[str]) -> set[str]:
    return {folder for folder, owner in owners.items() if owner not in people}


def _purge_cache(folder: Path, people: Collection[str], owners: Mapping[str, str] | None) -> None:
    """Delete all that is not known to be other people's, since a person's folder may have had another name.

    Without `owners`, by folder, it goes by those that the cache remembers.
    """
    try:
        with closing(SampleCache(folder)) as cache:
            others = _others(cache.owners() if owners is None else owners, people)
            cache.drop({*cache.folders(), *cache.owners()} - others)
            cache.scrub()
    except sqlite3.DatabaseError:
        shutil.rmtree(folder)
        return
    free = files_free_of(folder, people)
    for path in folder.iterdir():
        if path.name not in free and not path.name.startswith(SampleCache.FILE):
            path.unlink(missing_ok=True)
