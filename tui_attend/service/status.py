"""Whether `serve` is running, and what troubles it. Light to import, for `status`."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import is_locked, locked, write_atomically
from tui_attend.workspace import Workspace


@dataclass(frozen=True)
class ServiceStatus:
    process: int
    problems: list[str] = field(default_factory=list)
    """What the admin must fix, each with its remedy."""


def serving(workspace: Workspace) -> ServiceStatus | None:
    """None unless `serve` is running for this workspace."""
    if not is_locked(_lock(workspace)):
        return None
    with suppress(OSError, ValueError, TypeError):
        return ServiceStatus(**json.loads(_status_file(workspace).read_bytes()))
    return ServiceStatus(0)


@contextmanager
def only_server(workspace: Workspace) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(_lock(workspace), timeout=1))
        except BlockingIOError:
            raise AttendError("`serve` is already running for this workspace.", "See `tui-attend status`.") from None
        stack.callback(_status_file(workspace).unlink, missing_ok=True)
        post_problems(workspace, [])
        yield


def post_problems(workspace: Workspace, problems: list[str]) -> None:
    with suppress(OSError):
        write_atomically(_status_file(workspace), json.dumps(asdict(ServiceStatus(os.getpid(), problems))).encode())


def _lock(workspace: Workspace) -> Path:
    return workspace.state / "serve.lock"


def _status_file(workspace: Workspace) -> Path:
    return workspace.state / "serve.json"
