"""Real servers on loopback ports, each with its own files in a temporary folder."""

import base64
import getpass
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.cameras import jpegs
from tests.support import eventually
from tests.terminal import Terminal

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/bin")
needs_ssh = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="OpenSSH is not installed")
needs_rtsp = pytest.mark.skipif(
    not (shutil.which("mediamtx") and shutil.which("ffmpeg")), reason="mediamtx or ffmpeg is not installed"
)
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
RATE = 12


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def launch(words, log, ready):
    """Return once `ready` is in its log."""
    with log.open("wb") as file:
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=file, stderr=file, cwd=log.parent)
    eventually(lambda: ready in log.read_text() or process.poll() is not None, 60)
    assert process.poll() is None, log.read_text()
    return process


def end(process):
    if process:
        process.kill()
        process.wait()


class Sshd:
    def __init__(self, folder, environment=""):
        self._folder, self._port = folder, free_port()
        folder.mkdir()
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known").write_text(f"[127.0.0.1]:{self._port} {(folder / 'host.pub').read_text()}")
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{self._port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
            "AuthenticationMethods publickey\nDisableForwarding yes\nPidFile none\nStrictModes no\nUsePAM no\n"
            + f"SetEnv {environment}\n"
            * bool(environment)
        )

    def __enter__(self):
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # which the system's own service would have made
        self._process = launch([SSHD, "-D", "-e", "-f", self._folder / "config"], self._folder / "log", "listening")
        return self

    def __exit__(self, *_):
        end(self._process)

    def become_known(self, monkeypatch):
        """Have plain `ssh` use this server's keys in place of ~/.ssh. Returns the address's `user@host:port`."""
        (self._folder / "client").write_text(
            f"IdentityFile {self._folder}/user\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {self._folder}/known\n"
        )
        (wrapper := self._folder / "bin" / "ssh").parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {self._folder}/client "$@"\n')
        wrapper.chmod(0o700)
        monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)
        return f"{getpass.getuser()}@127.0.0.1:{self._port}"

    def connections(self):
        """The ids of the processes that serve connections."""
        found, parents = [], [self._process.pid]
        while parents:
            parent = parents.pop()
            with suppress(OSError):
                for child in map(int, Path(f"/proc/{parent}/task/{parent}/children").read_text().split()):
                    if Path(f"/proc/{child}/comm").read_text().startswith("sshd"):
                        found.append(child)
                        parents.append(child)
        return found

    def log_in(self, command):
        options = [
            "BatchMode=yes",
            "IdentitiesOnly=yes",
            "IdentityAgent=none",
            f"UserKnownHostsFile={self._folder}/known",
        ]
        words = ["-F", "none", "-t", "-i", self._folder / "user", "-p", self._port, *(f"-o{each}" for each in options)]
        return Terminal("ssh", *words, f"{getpass.getuser()}@127.0.0.1", command)


@cache
def _decoded(person):
    return [cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) for jpeg in jpegs(person)]


class RtspCamera:
    """mediamtx, fed with H.264 by ffmpeg. `picture` is asked for each frame, by its number."""

    def __init__(self, folder, password="secret", certificate=None):
        """A `certificate` is the paths of one and its key, for rtsps."""
        self._folder, port = folder, free_port()
        self._place = f"127.0.0.1:{port}/door"
        self.url = f"rtsp://admin:{password}@{self._place}"
        self.key_interval = 1
        self.size = (640, 480)
        """Changing it changes the resolution within the stream, which stays connected."""
        self._server = self._publisher = self._feeder = None
        self.show(None)
        hashed = "sha256:" + base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
        users = [
            {"user": "admin", "pass": hashed, "permissions": [{"action": "read"}]},
            {"user": "any", "permissions": [{"action": "publish"}]},
        ]
        config = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "authInternalUsers": users}
        config |= dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {"paths": {"door": None}}
        if certificate:
            secure = f"127.0.0.1:{free_port()}"
            config |= {"rtspEncryption": "optional", "rtspsAddress": secure}
            config |= {"rtspServerCert": str(certificate[0]), "rtspServerKey": str(certificate[1])}
            self.url = f"rtsps://admin:{password}@{secure}/door"
        folder.mkdir()
        (folder / "mediamtx.yml").write_text(json.dumps(config))

    def show(self, person):
        # The empty doorway's own loop is as long as the key frame interval, and so would be taken for a freeze.
        frames = _decoded(person)[: None if person else 7]
        self.picture = lambda number: frames[number % len(frames)]

    def freeze(self):
        last = self.picture(0)
        self.picture = lambda _: last

    def stall(self):
        self._server.send_signal(signal.SIGSTOP)

    def go_on(self):
        self._server.send_signal(signal.SIGCONT)

    def switch_on(self):
        log = self._folder / "log"
        self._server = launch(["mediamtx", "mediamtx.yml"], log, "[RTSP]")
        source = "-use_wallclock_as_timestamps 1 -probesize 32 -fpsprobesize 0 -f h264 -i -"
        self._publisher = subprocess.Popen(
            f"ffmpeg -v fatal {source} -c copy -f rtsp -rtsp_transport tcp rtsp://{self._place}".split(),
            stdin=subprocess.PIPE,
        )
        self._feeder = threading.Thread(target=self._feed, args=(self._publisher,), daemon=True)
        self._feeder.start()
        eventually(lambda: "is publishing" in log.read_text(), 60)

    def switch_off(self):
        end(self._server)
        end(self._publisher)
        if self._feeder:
            self._feeder.join()
            self._publisher.stdin.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.switch_off()

    def _feed(self, publisher):
        numbers = count()
        while publisher.poll() is None:
            size = self.size
            source = f"-probesize 32 -f rawvideo -pix_fmt bgr24 -s {size[0]}x{size[1]} -r {RATE} -i -"
            coding = "-c:v libx264 -preset ultrafast -tune zerolatency -pix_fmt yuv420p -threads 1"
            coding += f" -g {RATE * self.key_interval}"
            words = f"ffmpeg -v quiet {source} {coding} -flush_packets 1 -f h264 -".split()
            with suppress(OSError), subprocess.Popen(words, stdin=subprocess.PIPE, stdout=publisher.stdin) as encoder:
                while self.size == size and publisher.poll() is None:
                    encoder.stdin.write(cv2.resize(self.picture(next(numbers)), size).tobytes())
                    encoder.stdin.flush()
                    time.sleep(1 / RATE - time.monotonic() % (1 / RATE))
