"""Checks every room's camera, and estimates how many rooms this PC can carry."""

import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from statistics import mean

from tui_attend.doctor.camera import check_camera
from tui_attend.doctor.finding import Finding, Level
from tui_attend.errors import AttendError, explain
from tui_attend.rooms import OWN_CAMERA, list_cameras, resolve_camera
from tui_attend.session.launcher import run_networks
from tui_attend.text import natural_order, pluralise
from tui_attend.vision.engines import load_engine
from tui_attend.vision.models import models_folder
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.opening import open_source
from tui_attend.workspace import Workspace

AT_A_TIME = 4
"""Cameras that are checked together."""
CAMERAS_TIMED, TIMED_FOR = 3, 1.5
PICTURE_EVERY = 0.2
"""Seconds, about as a session asks while people pass."""
ROUNDS_A_SECOND = 4.0
"""What a doorway with a class coming through costs, in runs of `run_networks`. A rough estimate."""
MEMORY_KEPT_FREE, MEMORY_PER_ROOM = 1000e6, 120e6
"""Bytes: for the system, the app and the models; and for a room with a 1080p camera."""


def check_cameras(workspace: Workspace, source: str | None, room: str | None) -> Iterator[Finding]:
    """Check the camera that is named, or else every room's and then the PC's capacity."""
    if source is not None or room is not None:
        yield from check_camera(workspace, source, resolve_camera(workspace, room, source)[0])
        return
    cameras = list_cameras(workspace)
    if list(cameras) == [""]:
        yield from check_camera(workspace)
        return
    working = []
    with ThreadPoolExecutor(AT_A_TIME) as pool:
        names = sorted(cameras, key=natural_order)
        checks = [pool.submit(_check_room, workspace, name, cameras[name]) for name in names]
        for name, check in zip(names, checks, strict=True):
            yield from (replace(each, found=f"{name or OWN_CAMERA}: {each.found}") for each in check.result())
            if cameras[name] and all(each.level is not Level.PROBLEM for each in check.result()):
                working.append(cameras[name])
    yield _check_capacity(workspace, working, sum(map(bool, cameras.values())))


def _check_room(workspace: Workspace, room: str, source: str) -> list[Finding]:
    try:
        return list(check_camera(workspace, room=room))
    except Exception as error:
        explained = explain(error)
        if source:
            return [Finding("Camera", Level.PROBLEM, explained.cause, explained.remedy)]
        return [Finding("Camera", Level.WARNING, "It has no camera, so its lessons are not taken.", explained.remedy)]


def _check_capacity(workspace: Workspace, working: Sequence[str], needed: int) -> Finding:
    shares: list[float] = []
    for source in working:
        with suppress(AttendError):  # a session holds it
            shares += [_decoding_share(Address.parse(source))] if len(shares) < CAMERAS_TIMED else []
    if not shares:
        return Finding("Capacity", Level.UNKNOWN, "No working camera was free to be timed.", "Try between lessons.")
    share = mean(shares) + _recognising_share(workspace)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") - MEMORY_KEPT_FREE
    most = max(int(min(len(os.sched_getaffinity(0)) / share, memory / MEMORY_PER_ROOM)), 0)
    found = (
        f"This PC can carry about {pluralise(most, 'room')} at once, and {pluralise(needed, 'has', 'have')} a camera. "
        f"Each takes {share:.0%} of a core while a class comes in."
    )
    if needed <= most:
        return Finding("Capacity", Level.OK, found)
    remedy = "With more in session, some absences will not be confirmed. Use the cameras' sub-streams, or a faster PC."
    return Finding("Capacity", Level.WARNING, found, remedy)


def _decoding_share(address: Address) -> float:
    """Return the share of a core that reading this camera takes."""
    with open_source(address, paced=True) as source:
        began, spent, due = time.monotonic(), time.process_time(), 0.0

        def wanted(at: float) -> bool:
            return at >= due

        while time.monotonic() - began < TIMED_FOR and (frame := source.read(wanted)):
            due = due if frame.image is None else frame.at + PICTURE_EVERY
        return (time.process_time() - spent) / (time.monotonic() - began)


def _recognising_share(workspace: Workspace) -> float:
    """Return the share of a core that naming a class takes, while it comes in."""
    engine, costs = load_engine(workspace.settings().engine, models_folder()), []
    for _ in range(4):  # the first also loads the models
        began = time.thread_time()
        run_networks(engine)
        costs.append(time.thread_time() - began)
    return min(costs) * ROUNDS_A_SECOND
