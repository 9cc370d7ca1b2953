"""Failures that a person can act on. The app shows them as a dialog, the command line as a message and an exit code."""

import errno
import shlex
import sqlite3
import sys


class AttendError(Exception):
    """A cause and its remedy, both in the admin's words."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class UnusablePhoto(AttendError):
    """One photo cannot be used. It is reported and stops nothing; the cause is a short phrase such as "no face"."""


def how_to_install(*words: str) -> str:
    """Names this Python, since the `pip` on the PATH may belong to another."""
    return f"Run `{shlex.join([sys.executable, '-m', 'pip', 'install', *words])}`."


def explain(error: BaseException) -> AttendError:
    """Any failure as a cause and a remedy."""
    if isinstance(error, AttendError):
        return error
    if isinstance(error, AttributeError) and getattr(error.obj, "__name__", "") == "cv2":
        return AttendError(
            f"This OpenCV has no {error.name}: another package, such as opencv-python, has overwritten tui-attend's.",
            how_to_install("--force-reinstall", "--no-deps", "opencv-contrib-python-headless>=5.1,<6"),
        )
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        remedy = _REMEDIES.get(error.errno, "Check the path and the disk, then try again.")
        return AttendError(f"{where}{error.strerror or error}.", remedy)
    if isinstance(error, sqlite3.OperationalError):
        return AttendError(
            f"The workspace's data cannot be used: {error}.",
            "Check that the disk has room and that you may write to the workspace.",
        )
    return AttendError(
        f"Something unexpected went wrong: {type(error).__name__}: {error}.",
        "Recorded marks are safe. Details are in the workspace's .tui-attend/log.",
    )


_REMEDIES: dict[int | None, str] = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT, errno.EFBIG], "Free some disk space, then try again."),
    errno.EACCES: "Run tui-attend as the user who owns the workspace, or change the permissions.",
    errno.EROFS: "Mount the disk for writing, or use another folder.",
    errno.ENOENT: "Check the spelling of the path.",
    errno.EAGAIN: "Wait for it to finish, then try again.",
}
