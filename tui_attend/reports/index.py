"""A cache of which workbooks were read and which are due. Losing it only costs reading each of them once more."""

import hashlib
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from tui_attend.json_cache import JsonCache
from tui_attend.register.store import Register
from tui_attend.workspace import Workspace


@dataclass
class IndexEntry:
    stamp: str = ""
    written: str = ""
    """The digest of what tui-attend last wrote here."""
    written_edition: int | None = None
    read: str = ""
    """The digest of what it has read back since."""
    read_edition: int | None = None
    foreign: bool = False
    """Whether another workspace wrote it."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def index_files(workspace: Workspace, class_name: str) -> tuple[Path, Path]:
    """Where a class's index is, and where format 1 kept it."""
    return workspace.cache / f"workbooks-{class_name}.json", workspace.workbook_state / f"{class_name}.json"


def known_workbooks(workspace: Workspace, class_name: str) -> dict[str, IndexEntry]:
    """Read a class's entries alone. Their stamps and digests hold good even if the register was restored."""
    return _entries(JsonCache(index_files(workspace, class_name)[0]).held)


def _entries(held: dict[str, Any]) -> dict[str, IndexEntry]:
    return {name: IndexEntry(*row) for name, row in held.get("records", {}).items()}


class WorkbookIndex:
    def __init__(self, workspace: Workspace, class_name: str) -> None:
        self._workspace = workspace
        path, self._old_path = index_files(workspace, class_name)
        self._cache = JsonCache(path)
        held = self._cache.held or JsonCache(self._old_path).held
        with workspace.register() as register:
            if "newest" in held and fingerprint(register, held["newest"][0]) != held["newest"]:
                held = {}  # the register was restored, and gives out these numbers again
        self.records = _entries(held)
        self.due: set[str] = set(held.get("due", ()))
        """Names of workbooks that are behind the register."""
        self.edition: int | None = held.get("edition")
        """The class's newest event when `due` was last worked out."""

    def record(self, name: str) -> IndexEntry:
        return self.records.setdefault(name, IndexEntry())

    def save(self) -> None:
        with self._workspace.register() as register:
            newest = fingerprint(register, self.edition or 0)
        records = {name: astuple(record) for name, record in self.records.items()}
        self._cache.save({"records": records, "due": sorted(self.due), "edition": self.edition, "newest": newest})
        with suppress(OSError):
            self._old_path.unlink()
            self._old_path.parent.rmdir()


def fingerprint(register: Register, number: int) -> list[object]:
    """What tells an event from the one that has its number in another history."""
    events = register.events(register.session_of(number) or 0)
    return [number, *(f"{e.kind} {e.at} {e.person}" for e in events if e.number == number)]
