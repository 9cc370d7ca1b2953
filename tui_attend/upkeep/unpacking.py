"""Opening a backup. It may have come from anywhere, so nothing that it declares is trusted."""

import io
import json
import shutil
import stat
import zlib
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FILE, private_folder
from tui_attend.register.format_1 import TIMETABLE_WATCH
from tui_attend.upkeep.backup import FORMAT, MANIFEST, Progress, single_files
from tui_attend.upkeep.copies import Copy
from tui_attend.workspace import Workspace

MOST_FILES = 250_000
LARGEST_LIST = 32_000_000
"""Bytes, of the zip's table of contents and of each file that is read whole."""
MOST_GROWTH, FREE_GROWTH = 30, 50_000_000
"""Photos do not shrink, and a register shrinks to about a fifth."""


class _Guarded(io.BufferedReader):
    """zipfile reads the table of contents in one call, and parses all of it before anything can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > LARGEST_LIST:
            raise BadZipFile(f"it lists over {MOST_FILES:,} files")
        return super().read(size)


def unpack(path: Path, into: Workspace, progress: Progress) -> Copy:
    try:
        with _Guarded(io.FileIO(path)) as file, ZipFile(file) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith("/")]
            _check(members, into, path.stat().st_size)
            manifest = _manifest(archive)
            for done, member in enumerate(members, 1):
                target = into.root / member.filename
                private_folder(target.parent)
                target.touch(PRIVATE_FILE, exist_ok=False)
                with archive.open(member) as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                progress(done, len(members))
            return manifest
    except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, FileExistsError) as error:
        raise AttendError(
            f"{path} is not a usable backup: {str(error)[:200]}. Nothing was changed.",
            "Choose a file that `tui-attend backup` wrote.",
        ) from None


def _check(members: list[ZipInfo], into: Workspace, packed: int) -> None:
    if len(members) > MOST_FILES:
        raise BadZipFile(f"it lists over {MOST_FILES:,} files")
    size = sum(member.file_size for member in members)
    if size > FREE_GROWTH + MOST_GROWTH * packed:
        raise BadZipFile(f"it would unpack to {size // 1_000_000:,} MB")
    small = {MANIFEST, TIMETABLE_WATCH, *(str(path.relative_to(into.root)) for path in single_files(into))}
    names = {member.filename for member in members}
    for needed in (MANIFEST, into.settings_file.name, into.register_file.name):
        if needed not in names:
            raise BadZipFile(f"it has no {needed}")
    for member in members:
        name, parts = member.filename, member.filename.split("/")
        in_folder = parts[0] in (into.faces.name, into.rosters.name) and 1 < len(parts) < 20
        expected = in_folder or name == into.register_file.name or (name in small and member.file_size < LARGEST_LIST)
        plain = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)
        if not (expected and plain and member.compress_type in (ZIP_STORED, ZIP_DEFLATED)) or {"", ".", ".."} & {
            *parts
        }:
            raise BadZipFile(f"“{name[:80]}” does not belong in one")
    if size > (free := shutil.disk_usage(into.root).free):
        raise AttendError(
            f"The backup needs {size // 1_000_000:,} MB, and {free // 1_000_000:,} MB are free.", "Free some space."
        )


def _manifest(archive: ZipFile) -> Copy:
    with archive.open(MANIFEST) as file:
        written = json.loads(file.read(LARGEST_LIST))
    match written:
        case {"format": int(format)} if format > FORMAT:
            raise AttendError("That backup was written by a newer tui-attend.", "Upgrade tui-attend.")
        case {"made": str(made), "faces": dict(faces)} if all(isinstance(one, str | None) for one in faces.values()):
            return Copy(datetime.fromisoformat(made).timestamp(), faces)
    raise BadZipFile(f"its {MANIFEST} is damaged")
