"""Putting the app on a terminal, and leaving it safely when the terminal goes."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from tui_attend.actions import sessions
from tui_attend.errors import AttendError
from tui_attend.text import printable
from tui_attend.tui.app import AttendApp
from tui_attend.tui.textual_patches import patch_terminal_input
from tui_attend.workspace import Workspace


def run_app(workspace: Workspace, *, farewell: bool = True) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise AttendError("The app needs a terminal.", "Use `ssh -t`, or see `tui-attend --help` for the commands.")
    sys.setswitchinterval(0.001)  # a key need not wait its turn behind training for long
    app = AttendApp(workspace)
    patch_terminal_input(partial(app.call_later, app.terminal_answered))
    signal.signal(signal.SIGHUP, lambda *_: _abandon(app, signal.SIGHUP))
    signal.signal(signal.SIGTERM, lambda *_: _terminate(app))
    try:
        with _screen_to_ourselves():
            app.run()
    finally:
        app.finish()
    if app.crash:
        raise app.crash
    if farewell and workspace.exists() and (running := sessions.running(workspace)):
        names = printable(sessions.describe(running))
        if len(running) == 1:
            print(f"The session of {names} goes on, also if you log out.")
            print("`tui-attend` shows it again, and `tui-attend session stop` ends it.")
        else:
            print(f"The sessions of {names} go on, also if you log out.")
            print("`tui-attend` shows them again, and `tui-attend session stop --all` ends them.")


def _abandon(app: AttendApp, number: int) -> None:
    """Write the workbooks and exit at once. Textual's orderly exit would wait for ever on a lost terminal."""
    app.publisher.finish()
    os._exit(128 + number)


def _terminate(app: AttendApp) -> None:
    app.exit()
    timer = threading.Timer(3, _abandon, (app, signal.SIGTERM))  # the terminal may have stalled
    timer.daemon = True
    timer.start()


@contextmanager
def _screen_to_ourselves() -> Iterator[None]:
    """Keep native libraries' messages off the screen. They print to standard error, on which Textual draws."""
    original, saved = sys.__stderr__, os.dup(2)
    with open(os.dup(1), "w", encoding="utf-8", errors="replace") as terminal, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        sys.__stderr__ = terminal  # type: ignore[misc]
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            sys.__stderr__ = original  # type: ignore[misc]
