"""A person's photos: listing, adding, and deleting with undo."""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import private_folder, stamp, write_atomically
from tui_attend.people.directory import Directory, read_directory
from tui_attend.people.folders import list_files
from tui_attend.people.names import folder_name
from tui_attend.people.photo_history import editing_histories
from tui_attend.workspace import Workspace

UNDO_DAYS = 7


def photos_of(workspace: Workspace, person: str) -> list[Path]:
    return read_directory(workspace).photos(person)


def trash_photo(workspace: Workspace, person: str, photo: Path) -> None:
    """Take one of `photos_of` out of use. It can be restored for `UNDO_DAYS`."""
    if photo not in photos_of(workspace, person):
        raise AttendError(f"{person} has no photo {photo.name}.", f"`tui-attend photos list {person}` lists them.")
    kept = undo_copies(workspace, person) / str(time.time_ns()) / photo.relative_to(workspace.faces)
    with suppress(OSError), editing_histories(workspace) as histories:  # a broken link can be deleted too
        histories[person].held.add(photo_digest(photo.read_bytes() if photo.is_file() else b""))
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


class PhotoAdder:
    """Saves photos in people's folders, as all the product's code must. Consent is checked for every photo."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._read: tuple[object, Directory] | None = None

    def add(self, person: str, content: bytes, suffix: str) -> Path:
        """Save one photo. Raises AttendError without consent."""
        self.directory().require_matchable(person)
        path = private_folder(self._workspace.faces / folder_name(person)) / photo_name(content, suffix)
        write_atomically(path, content)
        return path

    def directory(self) -> Directory:
        """The directory as it is now. It is read again only after a consent, a roster or a setting has changed."""
        workspace = self._workspace
        with workspace.register() as register:
            recorded = register.revision().consents, register.roster_versions()
        state = recorded, stamp(workspace.settings_file.stat()), list_files(workspace.rosters)
        if not self._read or self._read[0] != state:
            self._read = state, read_directory(workspace)
        return self._read[1]


def add_photo(workspace: Workspace, person: str, content: bytes, suffix: str) -> Path:
    """Save a single photo in the person's folder. Raises AttendError without consent."""
    return PhotoAdder(workspace).add(person, content, suffix)


def photo_name(content: bytes, suffix: str) -> str:
    """Name a photo by its content, so that it never replaces another and adding it twice changes nothing."""
    return f"{photo_digest(content)}{suffix.lower()}"


def photo_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
