"""A person's photos: listing, adding, and deleting with undo."""

import hashlib
import shutil
import time
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import private_folder, write_atomically
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import list_files
from tui_attend.people.names import folder_name
from tui_attend.workspace import Workspace

UNDO_DAYS = 7


def photos_of(workspace: Workspace, person: str) -> list[Path]:
    return read_directory(workspace).photos(person)


def trash_photo(workspace: Workspace, person: str, photo: Path) -> None:
    """Take one of `photos_of` out of use. It can be restored for `UNDO_DAYS`."""
    if photo not in photos_of(workspace, person):
        raise AttendError(f"{person} has no photo {photo.name}.", f"`tui-attend photos list {person}` lists them.")
    kept = undo_copies(workspace, person) / str(time.time_ns()) / photo.relative_to(workspace.faces)
    private_folder(kept.parent)
    shutil.move(photo, kept)


def restore_photo(workspace: Workspace, person: str) -> Path:
    """Put back the person's most recently deleted photo, and return where it now is."""
    remove_expired_undo_copies(workspace)
    (directory := read_directory(workspace)).require_matchable(person)
    for deletion in sorted(undo_copies(workspace, person).glob("[0-9]*"), reverse=True):
        for name in list_files(deletion):
            photo = workspace.faces / name
            # Another photo may have taken its name, or another person its folder.
            if photo.exists() or workspace.faces / Path(name).parts[0] not in directory.folders(person):
                photo = add_photo(workspace, person, (deletion / name).read_bytes(), photo.suffix)
            else:
                private_folder(photo.parent)
                shutil.move(deletion / name, photo)
            shutil.rmtree(deletion)
            return photo
    raise AttendError(f"{person} has no deleted photo to restore.", f"They are kept for {UNDO_DAYS} days.")


def undo_copies(workspace: Workspace, person: str) -> Path:
    """The person's trash folder. It has a subfolder for each deletion, named by its time in nanoseconds."""
    return workspace.trash / "photos" / folder_name(person)


def remove_expired_undo_copies(workspace: Workspace) -> None:
    for deletion in workspace.trash.glob("photos/*/*"):
        if not deletion.name.isdecimal() or time.time() - int(deletion.name) / 1e9 > UNDO_DAYS * 86_400:
            shutil.rmtree(deletion, ignore_errors=True)


def add_photo(workspace: Workspace, person: str, content: bytes, suffix: str) -> Path:
    """Save a photo in the person's folder, as all the product's code must. Raises AttendError without consent."""
    read_directory(workspace).require_matchable(person)
    path = private_folder(workspace.faces / folder_name(person)) / photo_name(content, suffix)
    write_atomically(path, content)
    return path


def photo_name(content: bytes, suffix: str) -> str:
    """Name a photo by its content, so that it never replaces another and adding it twice changes nothing."""
    return f"{hashlib.sha256(content).hexdigest()[:12]}{suffix.lower()}"
