"""The key that encrypts backups outside the workspace. It is an age identity, so `age` can open them too."""

import re
from contextlib import suppress

from pyrage import IdentityError
from pyrage.x25519 import Identity

from tui_attend.errors import AttendError
from tui_attend.files import locked, write_atomically
from tui_attend.workspace import Workspace

KEEP_IT = "Keep it away from the backups and from this PC. Without it, a new PC cannot restore the photos."
_PREFIX, _LENGTH = "AGE-SECRET-KEY-1", 58


def backup_keys(workspace: Workspace) -> list[Identity]:
    """Every key that this workspace has. New backups take the first."""
    with suppress(FileNotFoundError):
        return _keys_in(workspace.backup_key_file.read_text(errors="replace"))
    return []


def ensure_key(workspace: Workspace) -> Identity:
    """The key for new backups, which is made if there is none."""
    return keep_key(workspace, None)


def keys_to_keep(workspace: Workspace) -> list[str]:
    """Return every key, for the admin to store. Before the first backup, this creates its key."""
    workspace.require_folder()
    ensure_key(workspace)
    return list(map(str, backup_keys(workspace)))


def keep_key(workspace: Workspace, key: Identity | None) -> Identity:
    """Add a key to the workspace's, and return the one for new backups. A damaged line stays, for a person to read."""
    with locked(workspace.privacy_lock):
        known, path = backup_keys(workspace), workspace.backup_key_file
        key = key or (known[0] if known else Identity.generate())
        if str(key) not in map(str, known):
            write_atomically(path, (path.read_bytes() + b"\n" if path.exists() else b"") + f"{key}\n".encode())
        return known[0] if known else key


def parse_keys(typed: str) -> list[Identity]:
    """The keys in some text, which may have been retyped in lower case or broken over lines."""
    if keys := _keys_in(typed):
        return keys
    raise AttendError(
        "That is not a backup key. Nothing was changed.",
        f"Check it for a slip: it is {_PREFIX} and {_LENGTH} more characters.",
    )


def _keys_in(text: str) -> list[Identity]:
    keys = []
    for found in re.findall(f"{_PREFIX}.{{{_LENGTH}}}", re.sub(r"[\s\0]", "", text).upper()):
        with suppress(IdentityError):
            keys.append(Identity.from_str(found))
    return keys
