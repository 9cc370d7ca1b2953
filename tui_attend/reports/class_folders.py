"""A class's folder of workbooks, which teachers may open, edit and add to at any time."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from tui_attend.errors import AttendError, explain
from tui_attend.files import move_undoably
from tui_attend.people.names import checked_class_name
from tui_attend.register.store import Register
from tui_attend.reports.edits import sessions_in
from tui_attend.reports.index import index_files
from tui_attend.reports.owners import FolderClaim, Owner, read_claim, write_claim
from tui_attend.reports.workbooks.baseline import Baseline
from tui_attend.reports.workbooks.reading import read_baseline
from tui_attend.tabular import spreadsheets
from tui_attend.workspace import Workspace

EDITED = "edited"
"""The subfolder for each workbook as a teacher left it, since only statuses and notes come back from one."""
OFFICE = "-office"
"""The folder for workbooks that span all classes. No class's name may begin with a dash."""
_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_ABANDONED_AFTER = 12 * 3600
"""A crashed program leaves its lock behind. If it was still open after all, its next save is read like any copy."""


class Postponed(AttendError):
    """A workbook cannot be written now. No mark is lost, and `catch_up` or the class's next workbook writes it."""

    @classmethod
    def by(cls, error: OSError, path: Path, what_next: str) -> "Postponed":
        remedy = "" if isinstance(error, BlockingIOError) else f"{explain(error).remedy} "
        return cls(f"The marks are saved, but {path} could not be written: {error.strerror}.", remedy + what_next)


def class_folder(workspace: Workspace, class_name: str) -> Path:
    """The folder of the class's name or, if that is another workspace's, one with this workspace's name added."""
    return _own_folder(workspace, workspace.reports / checked_class_name(class_name))


def office_folder(workspace: Workspace) -> Path:
    """Like `class_folder`, for the workbooks that span all classes."""
    return _own_folder(workspace, workspace.reports / OFFICE)


def _own_folder(workspace: Workspace, plain: Path) -> Path:
    with suppress(OSError):  # the share is down, which the next write reports
        return _find_folder(workspace, plain)
    return plain


def claim_folder(workspace: Workspace, class_name: str, folder: Path) -> Path:
    """Make the class's folder if it is missing, and mark it as this workspace's."""
    found, wanted = read_claim(make_folder(folder)), FolderClaim(Owner.of(workspace), class_name)
    if found and not wanted.owner.succeeds(found.owner):
        raise BlockingIOError(errno.EAGAIN, "Another workspace has just taken its folder", str(folder))
    if found != wanted and (found or folder.name != class_name or not is_private(workspace, folder)):
        write_claim(folder, wanted)
    return folder


def reclaim_folders(workspace: Workspace) -> None:
    """After a restore on a new PC, take over the folders that this workspace had on the old one."""
    owner = Owner.of(workspace)
    with suppress(OSError):
        for folder in workspace.reports.glob("*/"):
            with suppress(OSError):
                claim = read_claim(folder)
                if claim and claim.owner.identity == owner.identity and claim.owner.machine != owner.machine:
                    write_claim(folder, FolderClaim(owner, claim.class_name))


def move_reports(workspace: Workspace, old: str, new: str, undo: ExitStack) -> None:
    """The reports' part of renaming a class. Another workspace's files stay where they are."""
    if (source := class_folder(workspace, old)).exists():
        target = source.with_name(new + source.name[len(old) :])
        if old.casefold() != new.casefold():
            target = class_folder(workspace, new)
        foreign = [path.name for path, is_theirs in _ownership(workspace, source) if is_theirs]
        claim = read_claim(source)
        move_undoably(source, target, undo)
        if claim:
            undo.callback(write_claim, target, claim)
        claim_folder(workspace, new, target)
        if foreign and not source.exists():
            undo.callback(make_folder(source).rmdir)
            for name in foreign:
                move_undoably(target / name, source / name, undo)
    for index, moved in zip(index_files(workspace, old), index_files(workspace, new), strict=True):
        if index.exists():  # it knows which workbooks are still due
            moved.unlink(missing_ok=True)
            move_undoably(index, moved, undo)


def is_private(workspace: Workspace, folder: Path) -> bool:
    """Whether `folder` is inside the workspace, and so is moved and copied with it."""
    return folder.resolve().is_relative_to(workspace.root.resolve())


def is_foreign(register: Register, owner: Owner, baseline: Baseline, *, private: bool = False) -> bool:
    """Whether another workspace wrote a workbook. One in a `private` folder came along if the workspace was copied."""
    writer = baseline.owner
    if writer and writer.identity == owner.identity:
        return not private and writer.machine == owner.machine and not owner.succeeds(writer)
    return bool(writer and not owner.succeeds(writer)) or not sessions_in(register, baseline)


def workbooks_in(folder: Path) -> list[Path]:
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if (
                    entry.name.lower().endswith(_SUFFIXES)
                    and not entry.name.startswith((".", "~$"))
                    and entry.is_file()
                ):
                    found.append(Path(entry))
    return sorted(found)


def make_folder(folder: Path) -> Path:
    """Create a folder with its parent's permissions, so that those who share `reports/` can save in it."""
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # a Windows share has its own rules
            folder.chmod(stat.S_IMODE(folder.parent.stat().st_mode))
    return folder


def file_mode(folder: Path) -> int:
    return folder.stat().st_mode & 0o666


def refuse_if_open(path: Path) -> None:
    """Raise BlockingIOError if Excel's or LibreOffice's lock file shows that the workbook is open."""
    for lock in (f"~${path.name}", f".~lock.{path.name}#"):
        with suppress(FileNotFoundError):
            if time.time() - path.with_name(lock).stat().st_mtime <= _ABANDONED_AFTER:
                raise BlockingIOError(errno.EAGAIN, "Someone has it open")


def _find_folder(workspace: Workspace, plain: Path) -> Path:
    if is_private(workspace, plain) and not read_claim(plain):
        return plain
    owner, name = Owner.of(workspace), plain.name
    if read_claim(plain) == FolderClaim(owner, name):
        return plain
    ours = []
    for folder in plain.parent.glob("*/"):
        with suppress(PermissionError):
            claim = read_claim(folder) if folder.name.casefold().startswith(name.casefold()) else None
            if claim and claim.class_name == name and owner.succeeds(claim.owner):
                # If a workspace and its copy have both moved, each finds its own first.
                ours.append((claim.owner.root != owner.root, claim.owner.inode != owner.inode, folder))
    if ours:
        return min(ours)[-1]
    others = (f"{name} ({workspace.root.resolve().name}{f' {n}' if n > 1 else ''})" for n in count(1))
    folder = plain
    while read_claim(folder) or not _can_adopt(workspace, folder):
        folder = plain.with_name(next(others))
    return folder


def _can_adopt(workspace: Workspace, folder: Path) -> bool:
    """Whether a folder that nobody has claimed holds a workbook of this workspace, or none of any other."""
    if folder.name.startswith(OFFICE):  # its workbooks do not say whose they are
        return not workbooks_in(folder)
    holds_foreign = False
    for _, is_theirs in _ownership(workspace, folder):
        if not is_theirs:
            return True
        holds_foreign = True
    return not holds_foreign


def _ownership(workspace: Workspace, folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each workbook in `folder` that tui-attend wrote, and whether another workspace did."""
    owner, private = Owner.of(workspace), is_private(workspace, folder)
    with workspace.register() as register:
        for path in workbooks_in(folder):
            baseline = None
            with suppress(AttendError, OSError), spreadsheets.reading(path):
                baseline = read_baseline(spreadsheets.read_limited(path))
            if baseline:
                yield path, is_foreign(register, owner, baseline, private=private)
