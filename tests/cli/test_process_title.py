"""What other users of the PC see of a running command."""

import subprocess
import sys

import pytest

SCRIPT = """
import atexit, pathlib
from tui_attend.cli import main
atexit.register(lambda: print(pathlib.Path("/proc/self/cmdline").read_bytes()))
main()
"""
SOURCE = "rtsp://admin:hunter2@127.0.0.1/door"


@pytest.mark.parametrize("source", [["--source", SOURCE], [f"--source={SOURCE}"], ["--source", SOURCE, b"caf\xe9"]])
def test_a_password_is_not_in_the_process_list(workspace, source):
    words = [sys.executable, "-c", SCRIPT, "-w", workspace.root, "session", "run", "--help", *source]
    shown = subprocess.run(words, capture_output=True, text=True, check=True, timeout=60).stdout.splitlines()[-1]
    assert "session run" in shown
    assert "hunter2" not in shown
