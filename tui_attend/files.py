"""Writing files so that a crash leaves the old one or the new one, readable by the right people."""

import errno
import fcntl
import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from tui_attend.errors import AttendError

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700
SHARED_FILE = 0o644
# The leading dot keeps the folder watcher and the roster list from seeing a half-written file.
_DRAFT_PREFIX, _DRAFT_SUFFIX = ".tui-attend-", ".part"
DRAFTS = f".*{_DRAFT_SUFFIX}"
_DRAFT_ABANDONED_AFTER = 12 * 3600
_NO_PERMISSIONS_HERE = (errno.EPERM, errno.EACCES, errno.EOPNOTSUPP, errno.ENOSYS)
"""How CIFS, FAT and FUSE mounts refuse a change of mode."""


def private_folder(folder: Path, parents: float = math.inf) -> Path:
    """Create `folder`, and at most so many missing `parents`, for their owner alone.

    Work in the background sets a limit, or it would put back the path of a workspace that was just moved.
    """
    if not folder.is_dir():
        if parents:
            private_folder(folder.parent, parents - 1)
        folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
        _sync_folder(folder.parent)
    return folder


@contextmanager
def replacing(path: Path, mode: int = PRIVATE_FILE) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once it is whole and on disk."""
    remove_abandoned_drafts(path.parent)
    draft = ""
    try:
        descriptor, draft = tempfile.mkstemp(_DRAFT_SUFFIX, _DRAFT_PREFIX, path.parent)
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            _set_mode(descriptor, mode)
            os.fsync(descriptor)
        Path(draft).replace(path)
    except OSError as error:
        if not draft or error.filename == draft:  # the draft's name would mean nothing to the admin
            error.filename = str(path)
        raise
    finally:
        if draft:
            with suppress(OSError):
                Path(draft).unlink()
    _sync_folder(path.parent)


def _set_mode(descriptor: int, mode: int) -> None:
    """Set a draft's permissions, where the filesystem has any. A draft starts private, so a refusal exposes nothing."""
    try:
        os.fchmod(descriptor, mode)
    except OSError as error:
        if error.errno not in _NO_PERMISSIONS_HERE:
            raise


def move_undoably(old: Path, new: Path, undo: ExitStack) -> None:
    """Rename without replacing anything. Closing `undo` puts it back."""
    if new.exists() and not new.samefile(old):  # a Windows share ignores letter case
        raise AttendError(f"{new} is in the way. Nothing was changed.", "Move it, or choose another name.")
    old.rename(new)
    undo.callback(new.rename, old)


def scratch_folder(parent: Path) -> tempfile.TemporaryDirectory[str]:
    """Make a temporary folder. It is named as a draft, so that it is swept away if the process is killed."""
    return tempfile.TemporaryDirectory(_DRAFT_SUFFIX, _DRAFT_PREFIX, parent)


def try_writing(folder: Path) -> None:
    """Write a small file as any other is written, and remove it. Raises OSError if that fails."""
    probe = folder / f"{_DRAFT_PREFIX}probe-{os.urandom(4).hex()}{_DRAFT_SUFFIX}"
    write_atomically(probe, b"tui-attend")
    probe.unlink()


def remove_abandoned_drafts(folder: Path, *, deep: bool = False, age: float = _DRAFT_ABANDONED_AFTER) -> None:
    """Delete the half-written files that killed processes left, once they are `age` seconds old."""
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            if name.startswith(_DRAFT_PREFIX) and name.endswith(_DRAFT_SUFFIX):
                with suppress(OSError):
                    if time.time() - (draft := Path(parent, name)).stat().st_mtime > age:
                        shutil.rmtree(draft) if name in folders else draft.unlink()
        if not deep:
            return


def _sync_folder(folder: Path) -> None:
    """Flush a folder's entries to disk, without which a power cut may undo a rename."""
    with suppress(OSError):  # some network filesystems cannot, and the file is in place by now
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomically(path: Path, content: bytes, mode: int = PRIVATE_FILE) -> None:
    with replacing(path, mode) as file:
        file.write(content)


@contextmanager
def locked(path: Path, timeout: float = 30.0, *, shared: bool = False) -> Iterator[None]:
    """Hold `path` against other processes and threads. The kernel lets go if the holder dies.

    Raises BlockingIOError if it is still held after `timeout` seconds.
    """
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, PRIVATE_FILE)
    try:
        deadline = time.monotonic() + timeout
        while not _take(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                raise BlockingIOError(errno.EAGAIN, "Another tui-attend process is using it", str(path))
            time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def locked_or(error: AttendError, path: Path, timeout: float, *, shared: bool = False) -> Iterator[None]:
    """Like `locked`, but raises `error` if the lock cannot be had in time."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(path, timeout, shared=shared))
        except BlockingIOError:
            raise error from None
        yield


def is_locked(path: Path, *, shared: bool = False) -> bool:
    """Whether someone holds `path` alone or, with `shared`, at all."""
    try:
        with path.open("rb") as file:
            return not _take(file.fileno(), fcntl.LOCK_EX if shared else fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def _take(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def stamp(status: os.stat_result) -> str:
    """A short text that changes whenever the file does, even if a copy with the same size and date replaces it."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def stamp_of(path: Path) -> str:
    """A file's `stamp`, or nothing if it is missing."""
    try:
        return stamp(path.stat())
    except FileNotFoundError:
        return ""
