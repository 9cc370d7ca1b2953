"""Opening a backup. It may have come from anywhere, so nothing that it declares is trusted."""

import io
import json
import shutil
import stat
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import pyrage
from pyrage.x25519 import Identity

from tui_attend.backup.catalogue import Copy
from tui_attend.backup.keys import backup_keys
from tui_attend.backup.writing import ENCRYPTED_CONTENTS, ENCRYPTED_FILES, FORMAT, MANIFEST, single_files
from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FILE, private_folder
from tui_attend.people.privacy_log import WITHDRAWAL, PrivacyLog, format_1_files, read_format_1
from tui_attend.progress import Progress
from tui_attend.register.format_1 import TIMETABLE_WATCH
from tui_attend.workspace import Workspace

MOST_FILES = 250_000
LARGEST_LIST = 32_000_000
"""Bytes, of the zip's table of contents and of each file that is read whole."""
MOST_GROWTH, FREE_GROWTH = 30, 50_000_000
"""Photos do not shrink, and a register shrinks to about a fifth."""
UNREADABLE = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, pyrage.DecryptError)
"""What reading a damaged zip raises."""


class _BoundedReader(io.BufferedReader):
    """Refuses a huge read: zipfile reads and parses the whole table of contents before it can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > LARGEST_LIST:
            raise BadZipFile(f"it lists over {MOST_FILES:,} files")
        return super().read(size)


@contextmanager
def open_zip(source: Path | int) -> Iterator[ZipFile]:
    """Open a path, or a file descriptor, in bounded memory."""
    with _BoundedReader(io.FileIO(source, closefd=isinstance(source, Path))) as file, ZipFile(file) as archive:
        yield archive


@contextmanager
def _open_backup(path: Path) -> Iterator[ZipFile]:
    try:
        with open_zip(path) as archive:
            yield archive
    except (*UNREADABLE, FileExistsError, IsADirectoryError) as error:
        raise AttendError(
            f"{path} is not a usable backup: {str(error)[:200]}. Nothing was changed.",
            "Choose a file that `tui-attend backup` wrote.",
        ) from None


def describe_backup(path: Path) -> Copy:
    """Read a backup's manifest, which needs no key."""
    with _open_backup(path) as archive:
        return _manifest(archive)


def key_for(backup: Copy, keys: Sequence[Identity]) -> Identity | None:
    return next((key for key in keys if str(key.to_public()) == backup.public_key), None)


def unpack(path: Path, into: Workspace, progress: Progress, keys: Sequence[Identity] = ()) -> Copy:
    """Check a backup and extract it. Without its key, the encrypted part is left out."""
    with _open_backup(path) as archive:
        packed, encrypted = path.stat().st_size, {ENCRYPTED_FILES, ENCRYPTED_CONTENTS}
        members = _checked_members(archive, into, packed, encrypted)
        backup = _manifest(archive)

        names = {member.filename for member in members}
        if key := key_for(backup, keys):
            _require(archive, ENCRYPTED_FILES)
            with tempfile.TemporaryFile(dir=into.state) as decrypted:
                with archive.open(ENCRYPTED_FILES) as source:
                    _decrypt(source, decrypted, key)
                decrypted.flush()
                with open_zip(decrypted.fileno()) as inner:
                    _extract(inner, _checked_members(inner, into, packed), into, progress)
                    encrypted |= set(inner.namelist())  # they take the place of their copies without passwords
                    names |= set(inner.namelist())
            backup = _with_contents(archive, backup, key)
        for needed in (into.settings_file.name, into.register_file.name):
            if needed not in names:
                raise BadZipFile(f"it has no {needed}")
        public = [member for member in members if member.filename not in encrypted]
        _extract(archive, public, into, (lambda done, total: None) if key else progress)
        return backup


def contents_of(workspace: Workspace, archive: ZipFile) -> Copy:
    """What a backup holds, as far as the workspace's keys can tell. Raises BadZipFile for any other zip."""
    try:
        backup = _manifest(archive)
    except AttendError as error:
        raise BadZipFile(error.cause) from None
    key = key_for(backup, backup_keys(workspace))
    return _with_contents(archive, backup, key) if key else backup


def log_in(workspace: Workspace, archive: ZipFile) -> PrivacyLog:
    """What can be read of a backup's privacy log, in either format."""
    new, old = (_name(workspace, p) for p in (workspace.privacy_log, format_1_files(workspace)[WITHDRAWAL]))
    names = archive.namelist()
    log = PrivacyLog.decode(_read(archive, new) if new in names else b"")
    log.add(WITHDRAWAL, read_format_1(WITHDRAWAL, _read(archive, old))[0] if old in names else [])
    return log


def _decrypt(source: object, target: object, key: Identity) -> None:
    try:
        pyrage.decrypt_io(source, target, [key])
    except OSError as error:
        if error.errno:
            raise
        raise BadZipFile(f"its encrypted part is damaged ({error})") from None  # how pyrage reports a bad block


def _extract(archive: ZipFile, members: list[ZipInfo], into: Workspace, progress: Progress) -> None:
    for done, member in enumerate(members, 1):
        target = into.root / member.filename
        private_folder(target.parent)
        target.touch(PRIVATE_FILE, exist_ok=False)
        with archive.open(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        progress(done, len(members))


def _checked_members(
    archive: ZipFile, into: Workspace, packed: int, also: frozenset[str] | set[str] = frozenset()
) -> list[ZipInfo]:
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    if len(members) > MOST_FILES:
        raise BadZipFile(f"it lists over {MOST_FILES:,} files")
    size = sum(member.file_size for member in members)
    if size > FREE_GROWTH + MOST_GROWTH * packed:
        raise BadZipFile(f"it would unpack to {size // 1_000_000:,} MB")
    paths = (*single_files(into), into.privacy_log, format_1_files(into)[WITHDRAWAL])
    small, large = {MANIFEST, TIMETABLE_WATCH, *(_name(into, path) for path in paths)}, {into.register_file.name, *also}
    for member in members:
        name, parts = member.filename, member.filename.split("/")
        in_folder = parts[0] in (into.faces.name, into.rosters.name) and 1 < len(parts) < 20
        expected = in_folder or name in large or (name in small and member.file_size < LARGEST_LIST)
        plain = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)
        escapes = {"", ".", ".."} & {*parts}
        if escapes or not (expected and plain and member.compress_type in (ZIP_STORED, ZIP_DEFLATED)):
            raise BadZipFile(f"“{name[:80]}” does not belong in one")
    if size > (free := shutil.disk_usage(into.root).free):
        raise AttendError(
            f"The backup needs {size // 1_000_000:,} MB, and {free // 1_000_000:,} MB are free.", "Free some space."
        )
    return members


def _name(workspace: Workspace, path: Path) -> str:
    return str(path.relative_to(workspace.root))


def _require(archive: ZipFile, name: str) -> None:
    if name not in archive.namelist():
        raise BadZipFile(f"it has no {name}")


def _read(archive: ZipFile, name: str) -> bytes:
    _require(archive, name)
    with archive.open(name) as file:
        return file.read(LARGEST_LIST)


def _manifest(archive: ZipFile) -> Copy:
    written = json.loads(_read(archive, MANIFEST))
    match {"whole": True, "public_key": ""} | written if isinstance(written, dict) else None:
        case {"format": int(format)} if format > FORMAT:
            raise AttendError("That backup was written by a newer tui-attend.", "Upgrade tui-attend.")
        case {"made": str(made), "faces": faces, "whole": bool(whole), "public_key": str(public_key)}:
            return Copy(datetime.fromisoformat(made).timestamp(), _owners(faces), True, whole, public_key)
    raise BadZipFile(f"its {MANIFEST} is damaged")


def _with_contents(archive: ZipFile, backup: Copy, key: Identity) -> Copy:
    _decrypt(io.BytesIO(_read(archive, ENCRYPTED_CONTENTS)), contents := io.BytesIO(), key)
    return replace(backup, faces=_owners(json.loads(contents.getvalue())))


def _owners(written: object) -> dict[str, str | None]:
    if isinstance(written, dict) and all(isinstance(owner, str | None) for owner in written.values()):
        return written
    raise BadZipFile("its list of faces is damaged")
