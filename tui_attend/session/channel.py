"""How clients talk to a runner: one JSON request and one reply, over a socket that only the owner can reach."""

import json
import logging
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tui_attend.errors import AttendError, explain

Payload = dict[str, Any]
TIMEOUT = 5.0
_LONGEST_REQUEST = 4096

log = logging.getLogger(__name__)


class NoRunner(AttendError):
    def __init__(self) -> None:
        super().__init__("No session is running.", "Start one with `tui-attend session start CLASS`.")


class NoAnswer(AttendError):
    def __init__(self) -> None:
        super().__init__("The session does not answer.", "Try again. Its marks so far are saved.")


@contextmanager
def serving(path: Path, answer: Callable[[Payload], Payload]) -> Iterator[None]:
    """Each client gets a thread, so that one that has stalled holds up nobody."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = 3

        def handle(self) -> None:
            with suppress(OSError, json.JSONDecodeError):
                request = json.loads(self.rfile.readline(_LONGEST_REQUEST))
                try:
                    reply = answer(request)
                except Exception as error:
                    log.exception("A request failed")
                    reply = failure(error)
                self.wfile.write(encode(reply))

    path.unlink(missing_ok=True)
    with short_address(path) as address, socketserver.ThreadingUnixStreamServer(address, Handler) as server:
        path.chmod(0o600)
        threading.Thread(target=server.serve_forever, args=(0.1,), name="channel", daemon=True).start()
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            server.shutdown()


def ask(path: Path, request: Payload, timeout: float = TIMEOUT) -> Payload:
    try:
        with short_address(path) as address, socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(timeout)
            connection.connect(address)
            connection.sendall(encode(request))
            with connection.makefile("rb") as stream:
                reply = stream.readline()
    except (FileNotFoundError, ConnectionError):
        raise NoRunner from None
    except (TimeoutError, BlockingIOError):
        raise NoAnswer from None
    if not reply.endswith(b"\n"):
        raise NoRunner
    return decode(reply)


def encode(message: Payload) -> bytes:
    return json.dumps(message).encode() + b"\n"


def decode(line: bytes) -> Payload:
    """Raises the other side's failure, if the message is one."""
    message: Payload = json.loads(line)
    if "cause" in message:
        raise AttendError(message["cause"], message["remedy"])
    return message


def failure(error: BaseException) -> Payload:
    explained = explain(error)
    return {"cause": explained.cause, "remedy": explained.remedy}


@contextmanager
def short_address(path: Path) -> Iterator[str]:
    """A socket's path may have only 107 bytes, and a workspace's may be longer."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)
