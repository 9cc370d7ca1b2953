"""Which workspace a folder of reports or a workbook belongs to, where several share one `reports_folder`.

A copy of a workspace has the original's identity, so an owner is an identity in a place.
"""

import hashlib
import json
import socket
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from tui_attend.files import write_atomically
from tui_attend.workspace import Workspace

CLAIM = ".tui-attend-owner"
"""The file in a class's folder that names its owner."""


@dataclass(frozen=True)
class Owner:
    identity: str
    machine: str
    root: str
    inode: str
    """Of the workspace's state folder. It tells the workspace from a later one at the same path."""

    @classmethod
    def of(cls, workspace: Workspace) -> "Owner":
        with workspace.register() as register:
            identity = register.workspace_id()
        return cls(identity, _machine(), str(workspace.root.resolve()), str(workspace.state.stat().st_ino))

    def shares_place_with(self, other: "Owner") -> bool:
        return (self.machine, self.root, self.inode) == (other.machine, other.root, other.inode)

    def succeeds(self, other: "Owner") -> bool:
        """Whether this is `other`, perhaps after a move or a restore on the same PC."""
        if (self.identity, self.machine) != (other.identity, other.machine):
            # A backup from before workspaces had an identity gets a new one when it is restored.
            return self.shares_place_with(other)
        return self.root == other.root or not other.is_in_place()

    def is_in_place(self) -> bool:
        """Whether the workspace is still where it was, on this PC."""
        there = Workspace(Path(self.root))
        try:
            return str(there.state.stat().st_ino) == self.inode and bool(there.register_file.stat().st_size)
        except OSError as error:
            return isinstance(error, PermissionError)  # another user's, which may well be there


@dataclass(frozen=True)
class FolderClaim:
    owner: Owner
    class_name: str


def read_claim(folder: Path) -> FolderClaim | None:
    """Read a folder's owner file. None if it is missing or damaged; the workbooks then tell whose it is."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError):
        stored = json.loads((folder / CLAIM).read_bytes())
        return FolderClaim(
            Owner(**{key: str(value) for key, value in stored["owner"].items()}), str(stored["class_name"])
        )
    return None


def write_claim(folder: Path, claim: FolderClaim) -> None:
    # Readable by all who can list the folder, since the other workspace may run as another user.
    write_atomically(folder / CLAIM, json.dumps(asdict(claim)).encode(), folder.stat().st_mode & 0o644)


def _machine() -> str:
    """Identify this PC by its host name and machine ID, since PCs cloned from one disk often share one of them."""
    name = socket.gethostname()
    with suppress(OSError):
        name += Path("/etc/machine-id").read_text()
    return hashlib.sha256(name.encode()).hexdigest()[:16]
