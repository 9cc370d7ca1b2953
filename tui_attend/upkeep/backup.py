"""A backup is one zip of all that cannot be made again. Workbooks and trained models can, and are left out."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import locked, private_folder, replacing, scratch_folder
from tui_attend.people.folders import find_folders, list_files
from tui_attend.upkeep.copies import Copy, new_archive_path, note_copy, zip_name
from tui_attend.upkeep.everyone import everyone
from tui_attend.workspace import Workspace

MANIFEST, FORMAT = "backup.json", 1

Progress = Callable[[int, int], None]


def make_backup(
    workspace: Workspace, target: Path | None = None, progress: Progress = lambda done, total: None
) -> Path:
    """Also during a session. `target` is a folder or a new file's name; the default is `backups/`."""
    path = new_archive_path(workspace, target or private_folder(workspace.backups), "tui-attend")
    with locked(workspace.faces_lock, patience=600, shared=True):
        write_backup(workspace, path, progress)
    return path


def write_backup(workspace: Workspace, path: Path, progress: Progress, *, damaged: bool = False) -> None:
    """A `damaged` workspace is taken as it is, byte for byte."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

    known = []
    with suppress(AttendError):
        known = list(everyone(workspace).values())
    owners = find_folders(workspace.faces, known).owners
    with (
        scratch_folder(workspace.state) as scratch,
        replacing(path) as file,
        ZipFile(file, "w", strict_timestamps=False) as archive,
    ):
        files = {each: each.relative_to(workspace.root) for each in _files(workspace)}
        if damaged:
            files |= {part: Path(part.name) for part in workspace.root.glob(f"{workspace.register_file.name}*")}
        else:
            with workspace.register() as register:
                register.copy_to(copy := Path(scratch) / "register")
            files[copy] = Path(workspace.register_file.name)
        for done, (source, name) in enumerate(files.items(), 1):
            packing = ZIP_STORED if name.parts[0] == workspace.faces.name else ZIP_DEFLATED
            with suppress(FileNotFoundError):  # deleted just now
                archive.write(source, zip_name(name), packing)
            progress(done, len(files))
        faces = {name.parts[1]: owners.get(name.parts[1]) for name in files.values() if name.parts[0] == "faces"}
        made = datetime.now().astimezone().isoformat(timespec="seconds")
        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "made": made, "faces": faces}))
    note_copy(workspace, path, Copy(time.time(), faces))


def single_files(workspace: Workspace) -> list[Path]:
    return [workspace.settings_file, workspace.timetable_file, workspace.withdrawals_file]


def staging_folder(workspace: Workspace) -> Path:
    """Where a restore unpacks."""
    return workspace.state / "restoring"


def _files(workspace: Workspace) -> Iterator[Path]:
    folders = [folder for folder in workspace.faces.glob("[!.]*") if folder.is_dir()]
    photos = (folder / name for folder in folders for name in list_files(folder))
    loose = (workspace.faces / name for name in list_files(workspace.faces) if "/" not in name)
    return filter(Path.is_file, (*single_files(workspace), *workspace.rosters.rglob("*"), *photos, *loose))
