"""A backup is one zip of all that cannot be made again. Workbooks and trained models can, and are left out.

Outside the workspace, photos and passwords go in a second zip, which is encrypted and stored in the first.
"""

import io
import json
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pyrage

from tui_attend.backup.catalogue import Copy, known_copies, log_for_backup, new_archive_path, note_copy, zip_name
from tui_attend.backup.keys import KEEP_IT, ensure_key
from tui_attend.backup.redaction import redact_register, redact_settings, redact_text
from tui_attend.errors import AttendError
from tui_attend.failures import Job, noting_failure, set_failures
from tui_attend.files import locked, private_folder, replacing, scratch_folder
from tui_attend.outbox import IN_BACKUP, export_outbox
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import list_files
from tui_attend.progress import Progress
from tui_attend.register.store import Register
from tui_attend.workspace import Workspace

MANIFEST, FORMAT = "backup.json", 2
ENCRYPTED_FILES, ENCRYPTED_CONTENTS = "private.zip.age", "contents.json.age"
_TEXT_SUFFIXES = frozenset({".csv", ".json", ".md", ".txt"})
"""Any other file in `rosters/` may hold photos."""


@dataclass(frozen=True)
class Backup:
    path: Path
    has_photos: bool
    """False if `faces/` was out of reach."""
    key: str
    """Empty if nothing is encrypted."""
    key_is_new: bool
    """No other known backup has this key, so the admin may not have seen it."""

    def lines(self, *, show_key: bool = False) -> list[str]:
        if not self.key:
            return ["It holds faces and any camera password, unencrypted. Keep it where only you can read it."]
        encrypted = "Its photos and camera passwords are encrypted. Names and marks are not."
        if show_key or self.key_is_new:
            return [f"{encrypted} The key is:", self.key, KEEP_IT]
        return [f"{encrypted} `tui-attend backup-key` shows the key."]

    def require_photos(self) -> None:
        if not self.has_photos:
            raise AttendError(
                f"faces/ is out of reach, so {self.path} lacks the photos. All else is in it.",
                "Connect the share or disk, back up again, and keep your older backups until then.",
            )


def make_backup(
    workspace: Workspace, target: Path | None = None, progress: Progress = lambda done, total: None
) -> Backup:
    """Back up the workspace, even during a session. `target` is a folder or a new file; the default is `backups/`."""
    stem = "tui-attend-without-photos" if workspace.faces_out_of_reach() else "tui-attend"
    with noting_failure(workspace, Job.BACKUP):
        path = new_archive_path(workspace, target or private_folder(workspace.backups), stem)
        with locked(workspace.faces_lock, timeout=600, shared=True):
            made = write_backup(workspace, path, progress)
    set_failures(workspace, Job.BACKUP, [])
    with suppress(AttendError), noting_failure(workspace, Job.BACKUP):
        made.require_photos()
    return made


def write_backup(workspace: Workspace, path: Path, progress: Progress, *, damaged: bool = False) -> Backup:
    """Write the backup's zip at `path`. A `damaged` workspace's register is copied byte for byte."""
    key = None if _stays_inside(workspace, path) else ensure_key(workspace)
    has_photos = not workspace.faces_out_of_reach()
    files = {zip_name(each.relative_to(workspace.root)): each for each in _files(workspace)}
    faces = _face_owners(workspace, files)
    with (
        scratch_folder(workspace.state) as scratch,
        replacing(path) as file,
        ZipFile(file, "w", strict_timestamps=False) as archive,
    ):
        if damaged:
            files |= {part.name: part for part in workspace.root.glob(f"{workspace.register_file.name}*")}
        else:
            _copy_register(workspace, snapshot := Path(scratch) / "register")
            files[workspace.register_file.name] = snapshot
        if key:
            private = _write_public(workspace, archive, files, None if damaged else snapshot)
            # A file with no name, so that a kill leaves no photos behind.
            with tempfile.TemporaryFile(dir=workspace.state) as packed:
                with ZipFile(packed, "w", strict_timestamps=False) as inner:
                    _write_files(inner, private, progress)
                packed.seek(0)
                _write_encrypted(archive, ENCRYPTED_FILES, packed, key)
            _write_encrypted(archive, ENCRYPTED_CONTENTS, io.BytesIO(json.dumps(faces).encode()), key)
        else:
            _write_files(archive, files, progress)
        has_photos = has_photos and not workspace.faces_out_of_reach()
        copy = Copy(time.time(), faces, is_whole=has_photos, public_key=str(key.to_public()) if key else "")
        archive.writestr(
            zip_name(workspace.privacy_log.relative_to(workspace.root)), log_for_backup(workspace), ZIP_DEFLATED
        )
        manifest = {
            "format": FORMAT,
            "made": datetime.now().astimezone().isoformat(timespec="seconds"),
            "faces": copy.by_id_alone().faces if key else faces,
            "whole": has_photos,
            "public_key": copy.public_key,
        }
        archive.writestr(MANIFEST, json.dumps(manifest))
    key_is_new = all(other.public_key != copy.public_key for other in known_copies(workspace).values())
    note_copy(workspace, path, copy)
    return Backup(path, has_photos, str(key or ""), key_is_new)


def _copy_register(workspace: Workspace, path: Path) -> None:
    """Copy the register, with the outbox in it, so that a new PC neither repeats nor loses a message."""
    outbox = export_outbox(workspace)  # first, so that it has seen no event that the copy lacks
    with workspace.register() as register:
        register.copy_to(path)
    if outbox:
        with Register(path) as copy:
            copy.set_fact(IN_BACKUP, outbox)


def single_files(workspace: Workspace) -> list[Path]:
    return [workspace.settings_file, workspace.timetable_file, workspace.rooms_file]


def may_hold_photos(name: str) -> bool:
    """Whether a file in `faces/` or `rosters/`, by its path from the workspace's root, is one to encrypt."""
    return name.startswith("faces/") or Path(name).suffix.lower() not in _TEXT_SUFFIXES


def _stays_inside(workspace: Workspace, path: Path) -> bool:
    """Whether `path` is in the workspace and on its disk. `backups/` may be a link to a stick, or its mount point."""
    folder = path.parent.resolve()
    return folder.is_relative_to(workspace.root.resolve()) and folder.stat().st_dev == workspace.root.stat().st_dev


def _files(workspace: Workspace) -> Iterator[Path]:
    photos = []
    for name in list_files(workspace.faces):
        linked = "/" not in name and (workspace.faces / name).is_dir()
        photos += [f"{name}/{inside}" for inside in list_files(workspace.faces / name)] if linked else [name]
    others = (*single_files(workspace), *workspace.rosters.rglob("*"))
    return filter(Path.is_file, (*others, *(workspace.faces / name for name in photos)))


def _face_owners(workspace: Workspace, files: Mapping[str, Path]) -> dict[str, str | None]:
    """Map each face folder in `files` to its owner, for `Copy.faces`."""
    owners = {}
    with suppress(AttendError):
        owners = {zip_name(Path(f)): person for f, person in read_directory(workspace).face_folders.owners.items()}
    faces: dict[str, str | None] = {}
    for place in (name.removeprefix("faces/") for name in files if name.startswith("faces/")):
        folder = place.partition("/")[0]
        faces[folder if folder in owners else place] = owners.get(folder)
    return faces


def _write_files(archive: ZipFile, files: Mapping[str, Path], progress: Progress) -> None:
    for done, (name, source) in enumerate(files.items(), 1):
        with suppress(FileNotFoundError):  # deleted just now
            archive.write(source, name, ZIP_STORED if name.startswith("faces/") else ZIP_DEFLATED)
        progress(done, len(files))


def _write_public(
    workspace: Workspace, archive: ZipFile, files: Mapping[str, Path], register: Path | None
) -> dict[str, Path]:
    """Write what anyone may read, less any passwords. Returns the files that are not there in full."""
    private = dict(files)
    for name, source in files.items():
        if source == register:
            if not redact_register(redacted := Path(shutil.copyfile(source, f"{source}-redacted"))):
                del private[name]
            archive.write(redacted, name, ZIP_DEFLATED)
        elif source in (workspace.settings_file, workspace.rooms_file):
            settings = redact_settings(source.read_bytes(), "source" if source == workspace.rooms_file else "")
            if settings is not None:
                archive.writestr(name, settings, ZIP_DEFLATED)
        elif not may_hold_photos(name):
            with suppress(FileNotFoundError):
                text = source.read_bytes().decode(errors="surrogateescape")
                archive.writestr(name, (public := redact_text(text)).encode(errors="surrogateescape"), ZIP_DEFLATED)
                if public == text:
                    del private[name]
    return private


def _write_encrypted(archive: ZipFile, name: str, source: IO[bytes], key: pyrage.x25519.Identity) -> None:
    with archive.open(name, "w", force_zip64=True) as member:
        try:
            pyrage.encrypt_io(source, member, [key.to_public()])
        except pyrage.EncryptError as error:  # which is how pyrage reports a failed write
            raise AttendError(f"The backup could not be written: {error}.", "Check that the disk has room.") from None
