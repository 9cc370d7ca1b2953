"""The promise that nothing is sent anywhere, checked on the system calls of a real session."""

import os
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.support import COMMAND, eventually, needs_models, statuses
from tui_attend.session import client

pytestmark = [needs_models, pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")]


@pytest.mark.parametrize("engine_name", ["sface"])
@pytest.mark.slow
def test_a_session_reaches_only_its_camera_and_leaves_no_telemetry(lab, camera, tmp_path):
    home, calls = tmp_path / "home", tmp_path / "calls"
    (home / "tmp").mkdir(parents=True)
    # A bare environment: the product must switch telemetry off itself, and CI's variables might do it instead.
    environment = {name: os.environ[name] for name in ("PATH", "TUI_ATTEND_MODELS")}
    environment |= {"HOME": str(home), "TMPDIR": str(home / "tmp")}
    trace = ["strace", "-f", "--seccomp-bpf", "-o", calls, "-e", "trace=connect,sendto,sendmsg,sendmmsg,openat"]
    camera.show("006")
    command = [COMMAND, "-w", lab.root, "session", "run", "lab", "--source", camera.url, "--minutes", "2"]
    with subprocess.Popen([*trace, *command], env=environment, stdin=subprocess.DEVNULL) as session:
        try:
            eventually(lambda: (live := client.status(lab)) and live.session and statuses(lab)["006"] == "present", 90)
        finally:
            subprocess.run([COMMAND, "-w", lab.root, "session", "stop"], env=environment, check=False)
    assert session.returncode == 0

    log = calls.read_text()
    assert "onnxruntime_pybind11_state" in log
    reached = set(re.findall(r'sin6?_port=htons\((\d+)\).*?"(.+?)"', log))
    assert reached == {(str(urlsplit(camera.url).port), "127.0.0.1")}
    written = re.findall(r'openat\(AT_FDCWD, "(/[^"]+)", [A-Z_|]*O_CREAT', log)
    assert [path for path in written if not path.startswith(str(tmp_path)) and "__pycache__" not in path] == []
    left = [str(path.relative_to(home)) for path in home.rglob("*") if path.is_file()]
    assert [path for path in left if "/tui-attend/" not in path] == []
