"""How clients talk to the runner: one JSON request and one reply, over a socket that only the owner can reach."""

import json
import logging
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tui_attend.errors import AttendError, explain
from tui_attend.workspace import Workspace

Payload = dict[str, Any]
_NAME = "session.socket"
_LONGEST_REQUEST = 4096

log = logging.getLogger(__name__)


class NoRunner(AttendError):
    def __init__(self) -> None:
        super().__init__("No session is running.", "Start one with `tui-attend session start CLASS`.")


@contextmanager
def serving(workspace: Workspace, answer: Callable[[Payload], Payload]) -> Iterator[None]:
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

    (workspace.state / _NAME).unlink(missing_ok=True)
    with _address(workspace) as address, socketserver.ThreadingUnixStreamServer(address, Handler) as server:
        (workspace.state / _NAME).chmod(0o600)
        threading.Thread(target=server.serve_forever, args=(0.1,), name="channel", daemon=True).start()
        try:
            yield
        finally:
            (workspace.state / _NAME).unlink(missing_ok=True)
            server.shutdown()


def ask(workspace: Workspace, request: Payload, timeout: float = 5.0) -> Payload:
    try:
        with _address(workspace) as address, socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(timeout)
            connection.connect(address)
            connection.sendall(encode(request))
            with connection.makefile("rb") as stream:
                reply = stream.readline()
    except (FileNotFoundError, ConnectionError):
        raise NoRunner from None
    except (TimeoutError, BlockingIOError):
        raise AttendError("The session does not answer.", "Try again. Its marks so far are saved.") from None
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
def _address(workspace: Workspace) -> Iterator[str]:
    """A socket's path may have only 107 bytes, and a workspace's may be longer."""
    folder = os.open(workspace.state, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{_NAME}"
    finally:
        os.close(folder)
