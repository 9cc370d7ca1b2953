"""Starting a runner in the background, and talking to it. Needs neither OpenCV nor Textual."""

import base64
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import is_locked
from tui_attend.session import channel
from tui_attend.session.plan import Plan, RunnerStatus
from tui_attend.vision.preview import Preview
from tui_attend.workspace import Workspace

STOP_TIMEOUT = 60.0


def start(workspace: Workspace, plan: Plan, progress: Callable[[int, int], None]) -> list[str]:
    """Return once the session is capturing, with a line on each student who needs attention."""
    with (
        workspace.log_file.open("ab") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "tui_attend.session", str(workspace.root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # away from the terminal, whose hang-up would end it
        ) as runner,
    ):
        assert runner.stdin is not None
        assert runner.stdout is not None
        runner.stdin.write(channel.encode(asdict(plan)))
        runner.stdin.close()
        for message in map(channel.decode, runner.stdout):
            if "flags" in message:
                return list(message["flags"])
            progress(message["done"], message["total"])
    raise AttendError("The session stopped before it began.", f"Its reason is at the end of {workspace.log_file}.")


def status(workspace: Workspace) -> RunnerStatus | None:
    try:
        return RunnerStatus(**channel.ask(workspace, {"do": "status"})["live"])
    except channel.NoRunner:
        return None


def watch(workspace: Workspace, size: tuple[int, int]) -> tuple[RunnerStatus | None, Preview | None]:
    """The status, and a preview that fits `size` in pixels."""
    try:
        reply = channel.ask(workspace, {"do": "preview", "size": size})
    except channel.NoRunner:
        return None, None
    return RunnerStatus(**reply["live"]), Preview.from_message(reply["preview"]) if "preview" in reply else None


def picture(workspace: Workspace) -> bytes | None:
    """The camera's newest frame as a JPEG, for enrolling someone while the session holds the camera."""
    reply = channel.ask(workspace, {"do": "picture"})
    return base64.b64decode(reply["jpeg"]) if "jpeg" in reply else None


def pause(workspace: Workspace, paused: bool) -> None:
    channel.ask(workspace, {"do": "pause", "paused": paused})


def stop(workspace: Workspace, *, interrupted: bool = False, remark: Callable[[str], None] = lambda _: None) -> Path:
    """Return the workbook's path, once it is written and the camera is free. `remark` is told if it had to wait."""
    reply = channel.ask(workspace, {"do": "stop", "interrupted": interrupted}, STOP_TIMEOUT)
    deadline = time.monotonic() + 5
    while is_locked(workspace.session_lock) and time.monotonic() < deadline:
        time.sleep(0.02)
    if reply["postponed"]:
        remark(reply["postponed"])
    return Path(reply["workbook"])
