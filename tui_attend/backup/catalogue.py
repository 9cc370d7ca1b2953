"""Backups and exports take faces out of the workspace. This keeps track of them, so that an erasure can name them."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.names import folder_name
from tui_attend.people.privacy_log import COPY, PrivacyLog, editing_log, salvage_log
from tui_attend.workspace import Workspace

COPIES_IN_A_BACKUP = 50
"""Each lists a whole school, so a backup tells a new PC of only so many, the newest."""


@dataclass(frozen=True)
class Copy:
    made: float
    faces: dict[str, str | None]
    """The owner of each face folder in it. A file with no known owner is listed by its path in `faces/`."""
    is_backup: bool = True
    is_whole: bool = True
    """False for a backup made while `faces/` was out of reach."""
    public_key: str = ""
    """Of the key that opens it, if it is encrypted."""

    def by_id_alone(self) -> "Copy":
        """A copy that lists only IDs, since the names of folders and files may tell more than the register does."""
        return replace(self, faces={folder_name(owner): owner for owner in self.faces.values() if owner})


def known_copies(workspace: Workspace) -> dict[Path, Copy]:
    """List the backups and exports made or restored here and not known to be deleted. Damage may have lost some."""
    return copies_in(workspace, salvage_log(workspace))


def copies_in(workspace: Workspace, log: PrivacyLog) -> dict[Path, Copy]:
    noted = {workspace.root / entry.pop("path"): Copy(**entry) for entry in log.get(COPY)}
    return {path: copy for path, copy in noted.items() if not _deleted(workspace, path)}


def note_copy(workspace: Workspace, path: Path, copy: Copy) -> None:
    with editing_log(workspace) as log:
        set_copies(workspace, log, copies_in(workspace, log) | {path: copy})


def log_for_backup(workspace: Workspace) -> bytes:
    """The privacy log as a backup holds it, with only the copies that lie outside the workspace."""
    log = salvage_log(workspace)
    outside = [item for item in copies_in(workspace, log).items() if not item[0].is_relative_to(workspace.root)]
    newest = sorted(outside, key=lambda item: item[1].made)[-COPIES_IN_A_BACKUP:]
    set_copies(workspace, log, {path: copy.by_id_alone() for path, copy in newest})
    return log.encode()


def set_copies(workspace: Workspace, log: PrivacyLog, copies: dict[Path, Copy]) -> None:
    log.remove(COPY)
    # Those inside the workspace go by their place in it, since it may be moved.
    log.add(COPY, ({"path": str(p).removeprefix(f"{workspace.root}/"), **vars(c)} for p, c in copies.items()))


def copies_holding(workspace: Workspace, people: Collection[str]) -> list[Path]:
    return [path for path, copy in known_copies(workspace).items() if any(o in people for o in copy.faces.values())]


def zip_name(path: Path) -> str:
    """Escape a path for a zip, whose names must be UTF-8 although a file's need not be."""
    return os.fsencode(path).decode(errors="backslashreplace")


def new_archive_path(workspace: Workspace, target: Path, stem: str) -> Path:
    """Choose the path of a new zip that holds faces. Refuses an unsafe folder, and never replaces a file."""
    target = target.expanduser().absolute()
    forbidden = [workspace.faces, workspace.rosters, workspace.state]
    with suppress(AttendError, FileNotFoundError):
        forbidden.append(workspace.reports)
    if any(target.resolve().is_relative_to(folder.resolve()) for folder in forbidden):
        raise AttendError(f"{target} is no place for a file that holds faces.", "Name a folder that only you can read.")
    if target.is_dir():
        names = (f"{stem}_{datetime.now():%Y-%m-%d_%H%M%S}{f'_{n}' if n > 1 else ''}.zip" for n in count(1))
        return next(path for name in names if not (path := target / name).exists())
    if target.suffix.lower() != ".zip" or not target.parent.is_dir():
        raise AttendError(f"There is no folder {target.parent if target.suffix else target}.", "Name one, or a .zip.")
    if target.exists():
        raise AttendError(f"{target} exists already.", "Give another name, or a folder.")
    return target


def _deleted(workspace: Workspace, path: Path) -> bool:
    """Whether a copy is surely deleted. An empty or missing folder may only be a disk that is unplugged."""
    with suppress(OSError):
        return not path.exists() and (path.is_relative_to(workspace.root) or any(path.parent.iterdir()))
    return False
