"""A camera on another PC: real ssh, sshd and ffmpeg on loopback, and a simulated webcam."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from tests.faults.checks import arrives, roll, start
from tests.faults.servers import Sshd, needs_ffmpeg, needs_ssh
from tests.faults.webcam import Webcam, needs_gcc
from tests.support import attend, eventually, invoke
from tui_attend.session import client
from tui_attend.settings import save_settings

pytestmark = [pytest.mark.slow, needs_ssh, needs_gcc, needs_ffmpeg]


@pytest.fixture
def webcam(tmp_path):
    with Webcam(tmp_path) as webcam:
        yield webcam


@pytest.fixture
def sshd(lab, webcam, tmp_path, monkeypatch):
    with Sshd(tmp_path / "sshd", " ".join(map("=".join, webcam.environment.items()))) as sshd:
        sshd.url = f"ssh://{sshd.become_known(monkeypatch)}/dev/video987"
        save_settings(lab.settings_file, source=sshd.url)
        yield sshd


def processes(tmp_path):
    """This test's ssh, and whatever its sshd has started: each has the test's folder in its environment."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            name, environment = (process / "comm").read_text().strip(), (process / "environ").read_bytes()
            if f"WEBCAM={tmp_path}\0".encode() in environment or (name == "ssh" and bytes(tmp_path) in environment):
                found[int(process.name)] = name
    return found


def send(processes, number):
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, number)


def trouble_becomes(workspace, reason):
    eventually(lambda: client.status(workspace).trouble == reason, 90)


def test_it_outlives_a_drop_a_hang_and_being_unplugged_and_leaves_nothing_running(lab, webcam, sshd, tmp_path):
    start(lab)
    arrives(lab, webcam, "006")
    assert {"ssh", "ffmpeg"} <= set(processes(tmp_path).values())
    send(sshd.connections(), signal.SIGKILL)
    arrives(lab, webcam, "005")
    for fault in ("hung", "gone"):
        webcam.become(fault)
        trouble_becomes(lab, "no picture")
        webcam.become("YUYV")
        trouble_becomes(lab, None)
    arrives(lab, webcam, "010")
    invoke(lab, "session", "stop")
    assert "no picture" in [outage.reason for outage in roll(lab).outages]
    eventually(lambda: not processes(tmp_path), 30)


def test_a_dead_network_frees_the_camera_and_the_session_connects_again(lab, webcam, sshd, tmp_path):
    start(lab)
    before = {process for process, name in processes(tmp_path).items() if name in ("ssh", "ffmpeg")}
    send(stalled := sshd.connections(), signal.SIGSTOP)
    try:
        trouble_becomes(lab, "no picture")
        eventually(lambda: not before & set(processes(tmp_path)), 60)
        arrives(lab, webcam, "006")
    finally:
        send(stalled, signal.SIGKILL)
    assert len(before) == 2


def test_a_killed_session_leaves_nothing_running_even_if_the_camera_hangs(lab, webcam, sshd, tmp_path):
    runner = start(lab)
    assert "ffmpeg" in processes(tmp_path).values()
    webcam.become("hung")
    os.kill(runner, signal.SIGKILL)
    eventually(lambda: not processes(tmp_path), 30)


def test_each_failure_is_named_and_nothing_is_asked(lab, sshd, tmp_path):
    def refusal(source):
        done = attend(lab, "session", "run", "lab", "--source", source, check=False)
        assert done.returncode == 1
        return " ".join(done.stderr.split())

    name = "'a b'; echo $HOME `id` \"c\" *"
    assert f"{name}: No such file" in refusal(sshd.url + name)
    (tmp_path / "sshd" / "user.pub").write_text("")
    assert "refused this account's ssh key" in refusal(sshd.url)
    (tmp_path / "sshd" / "known").write_text("")
    assert "host key of 127.0.0.1 is not known" in refusal(sshd.url)
    assert (tmp_path / "sshd" / "known").read_text() == ""
