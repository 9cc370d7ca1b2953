"""Reading a USB camera on another PC, through the system's ssh and that PC's ffmpeg."""

import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Generator
from contextlib import suppress

import av

from tui_attend.errors import AttendError
from tui_attend.text import printable
from tui_attend.vision.sources.address import Address, RemoteCamera
from tui_attend.vision.sources.decoding import Packet
from tui_attend.vision.sources.frame import OPEN_TIMEOUT, READ_TIMEOUT, Fault, Refused
from tui_attend.vision.sources.network import QUICK_START, stream_packets
from tui_attend.vision.sources.usb import USB_SIZE

HEARTBEAT, LONGEST_SILENCE = 2, 10
"""Seconds between the lines sent to the other PC, and without one before it lets go of its camera."""
_OPTIONS = (
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    f"ConnectTimeout={OPEN_TIMEOUT - 2:.0f}",
    f"ServerAliveInterval={HEARTBEAT}",  # ends an ssh that outlives a killed session on a dead network
    "ControlPath=none",  # a shared connection would outlive the session
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "LogLevel=ERROR",
)
# Every build of ffmpeg can code MPEG-4, and it is cheap at both ends. A hung camera or a dead network would never
# end ffmpeg, so the shell does when the heartbeats stop. It closes its own output so that ffmpeg's end is seen here.
_SCRIPT = (
    f'ffmpeg -nostdin -v error -f v4l2 -video_size {USB_SIZE[0]}x{USB_SIZE[1]} -framerate 15 -i "$1"'
    " -c:v mpeg4 -q:v 3 -g 30 -flush_packets 1 -f nut - & exec >&- 2>&-;"
    f' while [ -n "$(timeout {LONGEST_SILENCE} head -n 1)" ]; do :; done; kill -9 $!'
)


def ssh_command(camera: RemoteCamera) -> list[str]:
    remote = shlex.join(["exec", "sh", "-c", _SCRIPT, "sh", camera.device])
    return ["ssh", "-T", "-a", "-x", *(f"-o{option}" for option in _OPTIONS), *_login(camera), remote]


def ssh_packets(address: Address, camera: RemoteCamera) -> Generator[Packet, None, None]:
    """Packets until the camera fails, which raises AttendError."""
    with tempfile.TemporaryFile() as complaints:
        try:
            # In a session of its own it has no terminal to prompt on, even for a jump host.
            ssh = subprocess.Popen(
                ssh_command(camera), 0, None, subprocess.PIPE, subprocess.PIPE, complaints, start_new_session=True
            )
        except FileNotFoundError:
            raise AttendError("ssh is not installed on this PC.", "Install the OpenSSH client.") from None
        with ssh:
            try:
                with suppress(av.FFmpegError), av.open(_Pipe(ssh), "r", "nut", container_options=QUICK_START) as video:
                    yield from stream_packets(video)
            finally:
                _end(ssh)
        complaints.seek(0)
        raise _why_no_picture(address, camera, complaints.read(4096).decode(errors="replace"))


class _Pipe:
    """The output of ssh as a file, which ends at a stall. Reading it sends the heartbeats."""

    def __init__(self, ssh: "subprocess.Popen[bytes]") -> None:
        assert ssh.stdin
        assert ssh.stdout
        self._input, self._output = ssh.stdin.fileno(), ssh.stdout.fileno()
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)
        self._timeout, self._beat = OPEN_TIMEOUT, 0.0

    def read(self, size: int) -> bytes:
        if time.monotonic() - self._beat >= HEARTBEAT:
            self._beat = time.monotonic()
            with suppress(BrokenPipeError):
                os.write(self._input, b".\n")
        data = os.read(self._output, size) if self._timeout and self._poll.poll(1000 * self._timeout) else b""
        self._timeout = READ_TIMEOUT if data else 0
        return data


def _end(ssh: "subprocess.Popen[bytes]") -> None:
    """Closing its input ends both sides, and lets the last complaint arrive. A stalled one is killed."""
    for pipe in (ssh.stdin, ssh.stdout):
        assert pipe
        pipe.close()
    try:
        ssh.wait(1)
    except subprocess.TimeoutExpired:
        os.killpg(ssh.pid, signal.SIGKILL)  # with its jump host's ssh


def _login(camera: RemoteCamera) -> list[str]:
    """Whatever the address leaves out is up to ~/.ssh/config."""
    return [*["-p", camera.port] * bool(camera.port), *["-l", camera.user] * bool(camera.user), "--", camera.host]


def _why_no_picture(address: Address, camera: RemoteCamera, complaints: str) -> AttendError:
    login = shlex.join(word for word in _login(camera) if word != "--")
    if "Host key verification failed" in complaints:
        return Refused(
            Fault.HOST_KEY,
            f"The host key of {camera.host} is not known, or has changed.",
            f"Run `ssh {login}` once, and check the key that it shows.",
        )
    if "Permission denied (" in complaints or "Too many authentication failures" in complaints:
        return Refused(
            Fault.SSH_KEY,
            f"{camera.host} refused this account's ssh key.",
            f"Let a key with no passphrase log in there: see `ssh-copy-id`. Then try `ssh {login}`.",
        )
    said = printable(complaints.strip().rpartition("\n")[2]).rstrip(".")
    return AttendError(
        f"No picture came from {address.label}{f': {said}' if said else ''}.",
        "Check that the PC is on, has ffmpeg and the camera, and has the user in its video group.",
    )
