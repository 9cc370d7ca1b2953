"""A class's folder of workbooks, which teachers may open, edit and add to at any time."""

import errno
import hashlib
import os
import stat
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from tui_attend.files import move_undoably, stamp
from tui_attend.memos import Memo
from tui_attend.people.names import checked_class_name
from tui_attend.workspace import Workspace

EDITED = "edited"
"""The subfolder for each workbook as a teacher left it, since only statuses and notes come back from one."""
_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_ABANDONED_AFTER = 12 * 3600
"""A crashed program leaves its lock behind. If it was still open after all, its next save is read like any copy."""


@dataclass
class Record:
    stamp: str = ""
    written: str = ""
    """The digest of what tui-attend last wrote here."""
    written_edition: int | None = None
    read: str = ""
    """The digest of what it has read back since."""
    read_edition: int | None = None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def class_folder(workspace: Workspace, class_name: str) -> Path:
    return workspace.reports / checked_class_name(class_name)


def move_reports(workspace: Workspace, old: str, new: str, undo: ExitStack) -> None:
    """The reports' part of renaming a class."""
    if (reports := workspace.reports / old).exists():
        move_undoably(reports, reports.with_name(new), undo)
    if (shelf := workspace.state / "workbooks" / f"{old}.json").exists():  # knows which workbooks are still due
        shelf.with_name(f"{new}.json").unlink(missing_ok=True)
        move_undoably(shelf, shelf.with_name(f"{new}.json"), undo)


def make_folder(folder: Path) -> Path:
    """With the access that its parent gives, so that those who share `reports/` can save in it."""
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # a Windows share has its own rules
            folder.chmod(stat.S_IMODE(folder.parent.stat().st_mode))
    return folder


def file_mode(folder: Path) -> int:
    return folder.stat().st_mode & 0o666


def _is_abandoned(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > _ABANDONED_AFTER


class Shelf:
    """Remembers which files were seen and which are due. Forgetting only costs reading each of them once more."""

    def __init__(self, workspace: Workspace, class_name: str) -> None:
        self.class_name, self.folder = class_name, class_folder(workspace, class_name)
        self._memo = Memo(workspace.state / "workbooks" / f"{class_name}.json")
        held = self._memo.held
        self.records: dict[str, Record] = {name: Record(*row) for name, row in held.get("records", {}).items()}
        self.due: set[str] = set(held.get("due", ()))
        """Names of workbooks that are behind the register."""
        self.edition: int | None = held.get("edition")
        """The register's newest event when `due` was last worked out."""

    def save(self) -> None:
        records = {name: list(vars(record).values()) for name, record in self.records.items()}
        self._memo.save({"records": records, "due": sorted(self.due), "edition": self.edition})

    def record(self, name: str) -> Record:
        return self.records.setdefault(name, Record())

    def changed(self) -> list[str]:
        """The workbooks that may differ from what was last written or read."""
        names = []
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                is_workbook = entry.name.lower().endswith(_SUFFIXES) and not entry.name.startswith((".", "~$"))
                with suppress(OSError):
                    if is_workbook and entry.is_file() and stamp(entry.stat()) != self.record(entry.name).stamp:
                        names.append(entry.name)
        return sorted(names)

    def refuse_if_open(self, name: str) -> None:
        """Excel and LibreOffice each put a lock file beside a workbook that is open."""
        for lock in (f"~${name}", f".~lock.{name}#"):
            with suppress(FileNotFoundError):
                if not _is_abandoned(self.folder / lock):
                    raise BlockingIOError(errno.EAGAIN, "Someone has it open")
