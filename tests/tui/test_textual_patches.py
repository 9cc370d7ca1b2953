"""Each patch of Textual's private API, on a real terminal. Run these before raising the pin on Textual."""

import sys

import pytest

from tests.terminal import Terminal

SOURCE = "rtsp://admin:hunter2@127.0.0.1/door"
CRASHING = """
import os, sys
from tui_attend.cli import main
from tui_attend.tui.home import Home

async def fail():
    source = os.environ["SOURCE"]
    1 / 0

async def on_key(self):
    {crash}

Home.on_key = on_key
main()
"""
BARE = """
import os
from textual.app import App
from tui_attend.tui.textual_patches import QuietCrashApp

class Crashing({base}):
    def on_mount(self):
        source = os.environ["SOURCE"]
        1 / 0

Crashing().run()
print("it is", "over")  # in two parts, since a traceback quotes this line before it shows the variables
"""
ECHOING = """
from textual.app import App
from tui_attend.tui.textual_patches import patch_terminal_input

class Echo(App):
    keys = []

    def on_mount(self):
        self.notify("ready")

    def on_key(self, event):
        self.exit() if event.key == "q" else self.keys.append(event.character or event.key)

patch_terminal_input(Echo.keys.append)
Echo().run()
print(ascii(Echo.keys))
"""


def script(tmp_path, text):
    """In a file, since Textual shows the variables only of code that it can read."""
    (path := tmp_path / "script.py").write_text(text)
    return sys.executable, path


@pytest.mark.parametrize("crash", ["await fail()", "self.run_worker(fail())"])
def test_a_crash_is_explained_and_logged_but_shows_no_variables(workspace, tmp_path, crash):
    with Terminal(*script(tmp_path, CRASHING.format(crash=crash)), "-w", workspace.root, SOURCE=SOURCE) as terminal:
        terminal.sees("1 Live")
        terminal.type("x")
        terminal.sees("Error: Something unexpected went wrong")
        assert terminal.exit_status() == 1
    log = workspace.log_file.read_text()
    assert b"hunter2" not in terminal.received
    assert b"Traceback" not in terminal.received
    assert "hunter2" not in log
    assert "ZeroDivisionError" in log
    assert "WorkerFailed" not in log


@pytest.mark.parametrize(("base", "leaks"), [("App", True), ("QuietCrashApp", False)])
def test_the_patch_alone_keeps_a_password_off_the_terminal(tmp_path, base, leaks):
    """The real app also mutes standard error, which would hide a patch that had stopped working."""
    with Terminal(*script(tmp_path, BARE.format(base=base)), SOURCE=SOURCE) as terminal:
        terminal.sees("it is over")
    assert (b"hunter2" in terminal.received) == leaks


@pytest.mark.parametrize(
    ("typed", "keys"),
    [(b"\x1ba\x1b[Bb", ["\x1b", "a", "down", "b"]), (b"a\xe9b", ["a", "\ufffd", "b"])],
    ids=["escape in a burst", "a Latin-1 byte"],
)
def test_no_key_is_lost(tmp_path, typed, keys):
    with Terminal(*script(tmp_path, ECHOING)) as terminal:
        terminal.sees("ready")
        terminal.type(typed + b"q")
        terminal.sees(ascii(keys))
