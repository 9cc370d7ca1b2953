"""Forks a runner for each background session, from one process that has loaded the libraries and the models.

Each room thus has a process of its own, whose crash harms no other, and they share most of their memory.
The launcher has no threads, so that forking is safe. It leaves with its last runner, and no runner needs it.
"""

import gc
import json
import logging
import multiprocessing
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path

import numpy as np

from tui_attend.errors import AttendError
from tui_attend.files import locked
from tui_attend.native import configure_native_libraries
from tui_attend.session import channel
from tui_attend.session.plan import Plan
from tui_attend.session.runner import Runner
from tui_attend.vision.engine import Engine
from tui_attend.vision.engines import load_engine
from tui_attend.vision.faces import Box, Face
from tui_attend.vision.models import models_folder
from tui_attend.workspace import Workspace

SHARED_ENGINES = ("sface", "lbph")
"""The others' libraries may start threads as they load."""


def launch_runners(workspace: Workspace, listener: socket.socket, path: Path) -> None:
    """Fork a runner for each client of `listener`, which is bound to `path`. Return once all have ended."""
    import_module("tui_attend.reports.workbooks.day")
    import_module("tui_attend.vision.sources.live")
    engine = _warm_engine(workspace)
    gc.freeze()  # or the collector would touch, and so copy, every shared page
    while (runners := multiprocessing.active_children()) or not _retire(workspace, listener, path):
        if listener in wait([listener, *(runner.sentinel for runner in runners)], None if runners else 0):
            with listener.accept()[0] as client:
                arguments = (workspace, engine, listener, client)
                multiprocessing.get_context("fork").Process(target=_run, args=arguments).start()


def _retire(workspace: Workspace, listener: socket.socket, path: Path) -> bool:
    """Stop listening, unless a client is waiting. Clients connect under the same lock, so none is cut off."""
    with suppress(OSError), locked(workspace.launcher_lock):  # the workspace may have been moved
        if wait([listener], 0):
            return False
        path.unlink(missing_ok=True)
    return True


def _warm_engine(workspace: Workspace) -> Engine | None:
    """Load the engine and run each network once, since they set themselves up on first use."""
    with suppress(AttendError):  # each runner meets the same fault, and tells its client
        if (name := workspace.settings().engine) in SHARED_ENGINES:
            run_networks(engine := load_engine(name, models_folder()))
            return engine
    return None


def run_networks(engine: Engine) -> None:
    """Search a blank picture, describe a face in it and check that for life, as a session does with real ones."""
    image = np.random.default_rng(0).integers(96, 160, (480, 640, 3), np.uint8)
    landmarks = np.array([[100, 105], [140, 105], [120, 125], [105, 145], [135, 145]], np.float32)
    face = Face(Box(80, 70, 80, 100), 1.0, landmarks=landmarks)
    engine.detector.detect(image, 40, 400)
    engine.descriptor.describe(engine.aligner.align(image, face))
    if engine.liveness:
        engine.liveness.odds(image, face)


def _run(workspace: Workspace, engine: Engine | None, listener: socket.socket, client: socket.socket) -> None:
    """Be the runner: read the client's plan, and report to it until the session is capturing."""
    os.setsid()
    os.dup2(sys.stdout.fileno(), listener.detach())  # /dev/null takes the place of the launcher's socket

    def tell(message: channel.Payload) -> None:
        with suppress(OSError):  # whoever started it may be gone
            client.sendall(channel.encode(message))

    try:
        with client.makefile("rb") as stream:
            request = json.loads(stream.readline())
        _adopt(request["environment"], request["folder"])
        runner = Runner(workspace.open(), Plan(**request["plan"]), engine=engine)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: runner.stop(interrupted=True))
        runner.run(
            lambda done, total: tell({"done": done, "total": total}),
            lambda session, training: tell({"flags": training.flags(session.class_name)}),
        )
    except Exception as error:
        logging.exception("The session failed")
        tell(channel.failure(error))
        sys.exit(1)


def _adopt(environment: dict[str, str], folder: str) -> None:
    """Take the client's environment and working folder, as a process that it had started would have them."""
    os.environ.clear()
    os.environ.update(environment)
    configure_native_libraries()
    time.tzset()
    with suppress(OSError):
        os.chdir(folder)
