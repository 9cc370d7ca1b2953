"""Checks of the camera and of what it shows. No picture is kept, and nobody is matched."""

import os
import re
import stat
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import cv2
import numpy as np

from tui_attend.doctor.finding import Finding, Level
from tui_attend.errors import AttendError
from tui_attend.rooms import resolve_camera
from tui_attend.service.status import serving
from tui_attend.session import client
from tui_attend.session.camera_memory import CameraMemory
from tui_attend.session.viewfinder import rotation_finder
from tui_attend.vision.engine import Engine
from tui_attend.vision.engines import load_engine
from tui_attend.vision.faces import Image
from tui_attend.vision.geometry import grey
from tui_attend.vision.models import models_folder, require_models
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.frame import Fault
from tui_attend.vision.sources.opening import open_source
from tui_attend.vision.sources.rotation import MOUNTINGS, RotationFinder, rotated
from tui_attend.vision.sources.usb import HOW_TO_JOIN_VIDEO
from tui_attend.vision.sources.view import ViewMeasurements
from tui_attend.workspace import Workspace

PICTURES, APART = 4, 0.5
MOST_PICTURES = 16
"""How many it goes on to while no face has shown which way is up."""
DIM, GLARING = 50, 225
"""Mean grey levels: of the face if there is one, else of the picture."""
BACKLIT = 0.45
"""A face this much darker than the picture has the light behind it."""
REMEDIES: dict[str, str] = {
    Fault.NO_PICTURE: "Check the camera's cable, power and network.",
    Fault.PASSWORD: "Correct the user name and password in the camera's address, and start the session again.",
    Fault.DIGEST: "In the camera's security settings, set the RTSP and web digest algorithm to MD5.",
    Fault.CERTIFICATE: "If the certificate is the camera's own, run `tui-attend trust` with its address.",
    Fault.HOST_KEY: "Log in to the camera's PC once with ssh, and check the key that it shows.",
    Fault.SSH_KEY: "Let a key with no passphrase log in to the camera's PC: see `ssh-copy-id`.",
    Fault.SKIPPING: "Check the network, or lower the camera's bit rate.",
    Fault.BEHIND: "Use the camera's sub-stream or a lower resolution, and close other programs.",
    Fault.DAMAGED: "Copy the recording again.",
    Fault.CUT_SHORT: "Copy the recording again.",
    Fault.FROZEN: "Restart the camera or its recorder.",
    Fault.DARK: "Light the doorway, and uncover the lens.",
    Fault.GLARE: "Shade the doorway, or lower the exposure.",
    Fault.COVERED: "Clear the lens and whatever is in front of it.",
    Fault.BLURRED: "Clean the lens, and focus it on the door.",
    Fault.MOVED: "Aim it at the door. After the session, v in the app's Live view accepts a new view.",
}


def check_camera(workspace: Workspace, source: str | None = None, room: str = "") -> Iterator[Finding]:
    """Check the camera's picture. Also finds and saves which way up it is, for sessions, preview and enrolment."""
    settings, finder, rotation = workspace.settings(), rotation_finder(workspace), 0
    if source is None and (live := client.status(workspace, room)):
        if live.trouble:
            remedy = REMEDIES.get(live.trouble, "`tui-attend session resume` ends a pause.")
            yield Finding("Camera", Level.PROBLEM, f"In the session of {live.class_name}: {live.trouble}.", remedy)
            return
        label, memory = f"{live.source}, in use for {live.class_name},", None
        pictures, turn = _gather(_from_session(workspace, room), finder)
    else:
        address = Address.parse(resolve_camera(workspace, room, source)[1])
        label, memory = address.label, CameraMemory(workspace, address)
        with suppress(AttendError):  # the check of the register reports that
            rotation = memory.rotation()
        with closing(_from_source(address, rotation)) as taken:
            pictures, turn = _gather(taken, None if address.kind == "photos" else finder)
        yield from check_access(workspace, address)
    if not pictures:
        raise AttendError(f"{label} gives no picture.", "Try again in a moment, then check its cable or network.")
    pictures = [rotated(picture, turn) for picture in pictures]
    yield Finding("Camera", Level.OK, f"{label} gives {pictures[-1].shape[1]}x{pictures[-1].shape[0]} pictures.")
    if memory:
        rotation = (rotation + turn) % 360
        if turn:
            memory.aim(rotation)
        if turn or rotation:
            yield Finding("Way up", Level.OK, f"The camera is {MOUNTINGS[rotation]}. Its pictures are put right.")
    elif turn:
        remedy = "Stop the session and run `tui-attend doctor` again, with someone in view, to put it right."
        yield Finding("Way up", Level.PROBLEM, f"The picture is {MOUNTINGS[turn]}.", remedy)
    if (fault := ViewMeasurements(pictures[-1]).fault()) in (Fault.COVERED, Fault.BLURRED):  # the light is judged below
        yield Finding("View", Level.PROBLEM, f"The lens seems to be {fault}.", REMEDIES[fault])
    with suppress(AttendError):  # the check of the models reports that
        require_models(settings.engine)
        yield from _judge(load_engine(settings.engine, models_folder()), pictures)


def check_access(workspace: Workspace, address: Address) -> Iterator[Finding]:
    """Check that the service may use a camera that works here.

    logind lends a camera to whoever is logged in at the PC, and a running service keeps the groups that it began with.
    """
    if address.kind != "camera":
        return
    device = Path(address.target).stat()
    if os.geteuid() in (0, device.st_uid) or device.st_mode & stat.S_IWOTH:
        return
    if device.st_gid not in (os.getegid(), *os.getgroups()):
        found = f"You may use {address.label} only while you are logged in at this PC."
        yield Finding("Camera", Level.WARNING, found, HOW_TO_JOIN_VIDEO)
    elif (service := serving(workspace)) and (groups := _groups_of(service.process)) and device.st_gid not in groups:
        found = f"The service may not use {address.label}: it began before you joined the camera's group."
        yield Finding("Camera", Level.PROBLEM, found, "Restart the PC.")


def _groups_of(process: int) -> set[int]:
    """Empty if it has ended."""
    with suppress(OSError):
        lines = re.findall(r"(?m)^(?:Gid|Groups):(.*)", Path(f"/proc/{process}/status").read_text(errors="replace"))
        return set(map(int, " ".join(lines).split()))
    return set()


def _gather(pictures: Iterator[Image], finder: RotationFinder | None) -> tuple[list[Image], int]:
    """The last few pictures, and the degrees by which they need turning."""
    last, turn = deque[Image](maxlen=PICTURES), None if finder else 0
    for picture in pictures:
        last.append(picture)
        turn = finder.see(picture) if finder and turn is None else turn
        if len(last) == PICTURES and turn is not None:
            break
    return list(last), turn or 0


def _from_session(workspace: Workspace, room: str) -> Iterator[Image]:
    for _ in range(PICTURES):
        if (jpeg := client.picture(workspace, room)) and (
            image := cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        ) is not None:
            yield image
        time.sleep(APART)


def _from_source(address: Address, rotation: int) -> Generator[Image, None, None]:
    with open_source(address, paced=False, rotation=rotation) as source:
        due, taken = 0.0, 0

        def wanted(at: float) -> bool:
            return at >= due

        while taken < MOST_PICTURES and (frame := source.read(wanted)):
            if frame.image is not None:
                due, taken = frame.at + APART, taken + 1
                yield frame.image
            elif frame.at > due + 5:
                return


def _judge(engine: Engine, pictures: list[Image]) -> Iterator[Finding]:
    smallest, enough = engine.quality_limits.width
    faces = [(face, p) for p in pictures for face in engine.detector.detect(p, smallest, max(p.shape[:2]))]
    # Of equals the later, as a camera that was just opened is still finding its exposure.
    face, picture = max(reversed(faces), key=lambda seen: seen[0].box.width, default=(None, pictures[-1]))
    room = float(grey(picture).mean())
    light = float(grey(picture[face.box.slices()]).mean()) if face else room
    level = f"{'The face' if face else 'The picture'} has a brightness of {light:.0f} out of 255"
    if face and light < BACKLIT * room and light < 2 * DIM:
        yield Finding("Light", Level.WARNING, f"{level}, against {room:.0f}.", "Turn the camera away from the window.")
    elif light < DIM:
        yield Finding("Light", Level.WARNING, f"{level}: too dim.", "Light the doorway, and uncover the lens.")
    elif light > GLARING:
        yield Finding("Light", Level.WARNING, f"{level}: washed out.", "Shade the doorway, or lower the exposure.")
    else:
        yield Finding("Light", Level.OK, f"{level}.")
    if not face:
        yield Finding("Face size", Level.UNKNOWN, "No face was in view.", "Try again with someone in the doorway.")
        return
    size = f"The largest face is {face.box.width:.0f} pixels wide; {enough:.0f} or more is best."
    if face.box.width >= enough:
        yield Finding("Face size", Level.OK, size)
    else:
        yield Finding("Face size", Level.WARNING, size, "Move the camera nearer, or raise its resolution.")
