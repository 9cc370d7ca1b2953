"""Running the admin's `alert_command`. What it is told goes to its standard input, never to a shell."""

import os
import shlex
import signal
import subprocess
from contextlib import suppress

from tui_attend.errors import AttendError
from tui_attend.workspace import Workspace

TIME_LIMIT = 20.0
_REMEDY = "Correct `alert_command`, and try it with `tui-attend mail test`."


def run_hook(workspace: Workspace, command: str, alert: bytes) -> None:
    """Raises AttendError unless it succeeds in time. Its arguments and output may hold a token, so are never shown."""
    program, *arguments = shlex.split(command)
    try:
        process = subprocess.Popen(
            [os.path.expanduser(program), *arguments],  # noqa: PTH111 (Path.expanduser raises on ~nobody)
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=workspace.root,
            start_new_session=True,
        )
    except OSError as error:
        raise AttendError(f"The alert command cannot be run: {error.strerror}.", _REMEDY) from None
    with process:
        try:
            process.communicate(alert, TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise AttendError(f"The alert command was stopped after {TIME_LIMIT:.0f} seconds.", _REMEDY) from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise AttendError(f"The alert command failed with status {process.returncode}.", _REMEDY)
