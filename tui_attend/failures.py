"""Failures of unattended work. They are kept until that work next succeeds, so that the to-do list can show them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum

from tui_attend.errors import AttendError, explain
from tui_attend.files import write_atomically
from tui_attend.workspace import Workspace


class Job(StrEnum):
    BACKUP = "backup"
    MAIL = "mail"
    HOOK = "hook"
    CAMERA_CHECK = "camera-check"


def failures(workspace: Workspace, job: Job) -> list[AttendError]:
    with suppress(OSError, ValueError, TypeError):
        return [AttendError(*each) for each in json.loads(workspace.failures_file(job).read_bytes())]
    return []


def set_failures(workspace: Workspace, job: Job, errors: Sequence[AttendError]) -> None:
    with suppress(OSError):  # a full disk is on the list by itself
        if not errors:
            workspace.failures_file(job).unlink(missing_ok=True)
        elif (found := [error.args for error in errors]) != [error.args for error in failures(workspace, job)]:
            write_atomically(workspace.failures_file(job), json.dumps(found).encode())


@contextmanager
def noting_failure(workspace: Workspace, job: Job) -> Iterator[None]:
    """Keep the error that ends the block, and raise it again."""
    try:
        yield
    except (AttendError, OSError) as error:
        set_failures(workspace, job, [explain(error)])
        raise
