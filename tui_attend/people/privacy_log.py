"""The store of what must survive a restore: opt-outs, erasures, and where backups and exports went.

It is a text file with one entry to a line: a checksum, the entry's kind, and its fields as JSON. The last line counts
the others. A spare copy lies beside the register, to repair it from and to show that there was one.
"""

import json
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.files import locked, write_atomically
from tui_attend.workspace import Workspace

WITHDRAWAL, UNFINISHED, COPY = "withdrawal", "unfinished-erasure", "copy"
LOSS, REPAIRED_LOSS = "loss", "repaired-loss"
"""Entries of the kind in its `of` field may have been lost to damage."""
HOW_TO_REPAIR = "Run `tui-attend repair`. Lessons, opt-outs and erasures work meanwhile."

Fields = dict[str, Any]


@dataclass
class PrivacyLog:
    entries: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each entry's kind and JSON, in order and without repeats."""
    damaged: list[Path] = field(default_factory=list)

    def get(self, kind: str) -> list[Fields]:
        return [json.loads(text) for its_kind, text in self.entries if its_kind == kind]

    def add(self, kind: str, entries: Iterable[Fields]) -> None:
        self.entries |= dict.fromkeys((kind, json.dumps(fields, sort_keys=True)) for fields in entries)

    def remove(self, kind: str, condition: Callable[[Fields], bool] = lambda _: True) -> None:
        self.entries = {e: None for e in self.entries if not (e[0] == kind and condition(json.loads(e[1])))}

    def has_lost(self, kind: str, *, ever: bool = False) -> bool:
        """Whether entries of this kind may be missing since the last repair, or `ever`."""
        return any(loss["of"] == kind for loss in self.get(LOSS) + (self.get(REPAIRED_LOSS) if ever else []))

    def encode(self) -> bytes:
        lines = [f"{kind} {text}".encode() for kind, text in (*self.entries, ("end", len(self.entries)))]
        return b"".join(b"%08x %s\n" % (zlib.crc32(line), line) for line in lines)

    @classmethod
    def decode(cls, content: bytes) -> "PrivacyLog":
        """Parse the lines whose checksums are right. `content` is undamaged if they encode to it again."""
        intact = (line[9:] for line in content.split(b"\n") if line[:9] == b"%08x " % zlib.crc32(line[9:]))
        parts = (line.decode(errors="replace").partition(" ") for line in intact)
        return cls({(kind, text): None for kind, _, text in parts if kind != "end"})


def read_entries(workspace: Workspace, kind: str) -> list[Fields]:
    """Every entry of this kind. Raises AttendError if the log is damaged, rather than give some of them."""
    log = salvage_log(workspace)
    if log.has_lost(kind) or workspace.privacy_log in log.damaged:
        raise damage_error(workspace, log)
    return log.get(kind)


def damage_error(workspace: Workspace, log: PrivacyLog) -> AttendError:
    path = log.damaged[0] if log.damaged else workspace.privacy_log
    return AttendError(f"The record of erasures, opt-outs and backups, {path}, is damaged or gone.", HOW_TO_REPAIR)


def salvage_log(workspace: Workspace) -> PrivacyLog:
    """Read what is intact, and add a `LOSS` entry for what is not. For work that damage must not stop."""
    # In the reverse of the order of writing, so that a reader needs no lock.
    old = {kind: _content(path) for kind, path in format_1_files(workspace).items()}
    copies = {path: _content(path) for path in (workspace.spare_privacy_log, workspace.privacy_log)}
    log, lost = PrivacyLog(), []
    if any(content is not None for content in copies.values()):
        for path, content in reversed(copies.items()):
            copy = PrivacyLog.decode(content or b"")
            log.entries |= copy.entries
            if copy.encode() != content:
                log.damaged.append(path)
        lost = [WITHDRAWAL, COPY] if len(log.damaged) == len(copies) else []
    for kind, content in old.items():
        if content is not None:
            entries, whole = read_format_1(kind, content)
            log.add(kind, entries)
            if not whole:
                log.damaged.append(format_1_files(workspace)[kind])
                lost.append(kind)
    log.add(LOSS, ({"of": kind, "at": time.time()} for kind in lost))
    return log


@contextmanager
def editing_log(workspace: Workspace) -> Iterator[PrivacyLog]:
    """Change the log, even a damaged one: a loss stays noted in it until it is repaired.

    Format 1's files are taken in, and removed only once the log holds them, so a kill at any point loses nothing.
    """
    with locked(workspace.privacy_lock):
        log = salvage_log(workspace)
        for path in log.damaged if log.get(LOSS) else ():
            if content := _content(path):
                write_atomically(workspace.state / f"{path.name}.damaged", content)
        yield log
        content = log.encode()
        for path in (workspace.privacy_log, workspace.spare_privacy_log):
            write_atomically(path, content)
        for path in format_1_files(workspace).values():
            path.unlink(missing_ok=True)


def upgrade_log(workspace: Workspace) -> None:
    """Import format 1's files, and write the spare copy if the process was killed before it."""
    no_spare = workspace.privacy_log.exists() and not workspace.spare_privacy_log.exists()
    if no_spare or any(path.exists() for path in format_1_files(workspace).values()):
        with editing_log(workspace):
            pass


def format_1_files(workspace: Workspace) -> dict[str, Path]:
    """Where the first release kept each kind of entry."""
    return {WITHDRAWAL: workspace.state / "withdrawals.json", COPY: workspace.state / "copies.json"}


def _content(path: Path) -> bytes | None:
    """Read a file. None if it is missing, and empty if it cannot be read."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError:
        return b""


def read_format_1(kind: str, content: bytes) -> tuple[list[Fields], bool]:
    """Parse a format 1 JSON file, even a damaged one. Returns its entries, and whether it was intact."""
    text, decoder = content.decode(errors="replace"), json.JSONDecoder()
    withdrawals, copies = [], {}
    for opening in re.finditer(r'(?:("(?:[^"\\]|\\.){1,4096}")\s*:\s*)?(\{)\s*"(?:person|made)"', text):
        with suppress(ValueError):
            match decoder.raw_decode(text, opening.start(2))[0]:
                case {"person": str(person), "what": "face" | "consent" as what, "at": float(at) | int(at)}:
                    withdrawals.append({"person": person, "what": what, "at": at})
                case {"made": float(made) | int(made), "faces": dict(faces), "is_backup": bool(is_backup)}:
                    copies[json.loads(opening[1] or "")] = {"made": made, "faces": faces, "is_backup": is_backup}
    whole = False
    with suppress(ValueError):
        whole = json.loads(content) == (withdrawals if kind == WITHDRAWAL else copies)
    return (withdrawals if kind == WITHDRAWAL else [{"path": path, **copy} for path, copy in copies.items()]), whole
