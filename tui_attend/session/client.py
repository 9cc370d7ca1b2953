"""Starting runners in the background, and talking to them. Needs neither OpenCV nor Textual.

A room is named as it is stored. The workspace's own camera is the room "".
"""

import base64
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import is_locked, locked, stamp
from tui_attend.session import channel
from tui_attend.session.plan import NOT_ANSWERING, Plan, RunnerStatus
from tui_attend.text import natural_order, short_digest
from tui_attend.vision.models import missing_models, models_folder
from tui_attend.vision.preview import Preview
from tui_attend.workspace import Workspace

STOP_TIMEOUT = 60.0
QUICK_TIMEOUT = 2.0
"""For those who ask again and again, and must not wait long for a runner that hangs."""


def start(workspace: Workspace, plan: Plan, progress: Callable[[int, int], None]) -> list[str]:
    """Return once the session is capturing, with a line on each student who needs attention."""
    request = {"plan": asdict(plan), "environment": dict(os.environ), "folder": os.path.realpath("/proc/self/cwd")}
    with socket.socket(socket.AF_UNIX) as connection, suppress(ConnectionError):
        _connect_to_launcher(workspace, connection)
        connection.sendall(channel.encode(request))
        with connection.makefile("rb") as stream:
            for message in map(channel.decode, stream):
                if "flags" in message:
                    return list(message["flags"])
                progress(message["done"], message["total"])
    raise AttendError("The session stopped before it began.", f"Its reason is at the end of {workspace.log_file}.")


def _connect_to_launcher(workspace: Workspace, connection: socket.socket) -> None:
    """Connect to the launcher, starting one if there is none. A new one is handed its socket with us in the queue."""
    key = _launcher_key(workspace)
    path = workspace.launcher_socket(key)
    with locked(workspace.launcher_lock), channel.short_address(path) as address:
        with suppress(FileNotFoundError, ConnectionRefusedError):
            connection.connect(address)
            return
        path.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX) as listener, workspace.log_file.open("ab") as log:
            listener.bind(address)
            path.chmod(0o600)
            listener.listen()
            connection.connect(address)
            subprocess.run(
                [sys.executable, "-P", "-m", "tui_attend.session", str(workspace.root), key],
                stdin=listener.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=os.environ | {"MALLOC_ARENA_MAX": "1"},  # a heap for each thread costs every room 20 MB
                start_new_session=True,  # away from the terminal, whose hang-up would end it
                check=False,
            )


def _launcher_key(workspace: Workspace) -> str:
    """Name what a runner inherits and cannot change. A client that differs in any of it gets another launcher."""
    code = sys.executable, stamp(Path(__file__).stat())
    models = workspace.settings().engine, models_folder(), missing_models()
    # systemd ends the processes of a login, or of a service, together.
    owner = Path("/proc/self/cgroup").read_bytes(), os.getgroups()
    return short_digest(repr((workspace.root, code, models, owner)))


def status(workspace: Workspace, room: str = "") -> RunnerStatus | None:
    return _status(workspace.session_socket(room))


def running(workspace: Workspace, timeout: float = channel.TIMEOUT) -> list[RunnerStatus]:
    """Return the status of every runner, by room. One that hangs holds up no other, and is listed as NOT_ANSWERING."""

    def ask(path: Path) -> RunnerStatus | None:
        try:
            return _status(path, timeout)
        except channel.NoAnswer:
            return _silent_status(workspace, path)

    paths = workspace.session_sockets()
    with ThreadPoolExecutor(max(len(paths), 1)) as pool:
        return sorted(filter(None, pool.map(ask, paths)), key=lambda live: natural_order(live.room))


def _status(path: Path, timeout: float = channel.TIMEOUT) -> RunnerStatus | None:
    try:
        return RunnerStatus(**channel.ask(path, {"do": "status"}, timeout)["live"])
    except channel.NoRunner:
        return None


def _silent_status(workspace: Workspace, path: Path) -> RunnerStatus | None:
    """Return what the register knows of the session whose runner is at `path`."""
    with workspace.register() as register:
        sessions = [register.session(number) for number in register.heartbeats()]
    for each in sessions:
        if workspace.session_socket(each.room) == path:
            about = (each.class_name, each.source, each.engine, 0, each.number, time.time() - each.starts)
            return RunnerStatus(*about, trouble=NOT_ANSWERING, room=each.room)
    return None


def watch(workspace: Workspace, size: tuple[int, int], room: str = "") -> tuple[RunnerStatus | None, Preview | None]:
    """Return the status, and a preview that fits `size` in pixels."""
    try:
        reply = channel.ask(workspace.session_socket(room), {"do": "preview", "size": size})
    except channel.NoRunner:
        return None, None
    return RunnerStatus(**reply["live"]), Preview.from_message(reply["preview"]) if "preview" in reply else None


def picture(workspace: Workspace, room: str = "") -> bytes | None:
    """Return the camera's newest frame as a JPEG, for enrolling someone while the session holds the camera."""
    reply = channel.ask(workspace.session_socket(room), {"do": "picture"})
    return base64.b64decode(reply["jpeg"]) if "jpeg" in reply else None


def pause(workspace: Workspace, paused: bool, room: str = "") -> None:
    channel.ask(workspace.session_socket(room), {"do": "pause", "paused": paused})


def stop(
    workspace: Workspace, room: str = "", *, interrupted: bool = False, remark: Callable[[str], None] = lambda _: None
) -> Path:
    """Return the workbook's path, once it is written and the camera is free. `remark` is told if it had to wait."""
    reply = channel.ask(workspace.session_socket(room), {"do": "stop", "interrupted": interrupted}, STOP_TIMEOUT)
    deadline = time.monotonic() + 5
    while is_locked(workspace.room_lock(room)) and time.monotonic() < deadline:
        time.sleep(0.02)
    if reply["postponed"]:
        remark(reply["postponed"])
    return Path(reply["workbook"])
