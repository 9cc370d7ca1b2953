"""Where an enrolment's frames come from: a source of its own, or the session that holds the camera."""

import threading
import time
from collections.abc import Generator

import cv2
import numpy as np

from tui_attend.errors import AttendError
from tui_attend.session import channel, client
from tui_attend.session.camera_memory import CameraMemory
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.frame import Frame
from tui_attend.vision.sources.opening import open_source
from tui_attend.workspace import Workspace

INTERVAL = 0.09
"""Seconds between the frames that are looked at."""


def own_frames(
    workspace: Workspace, address: Address, stop: threading.Event, *, paced: bool
) -> Generator[Frame, None, None]:
    """Yield frames from a source opened for the enrolment. One has no image only while the camera gives none."""
    last = -INTERVAL

    def due(at: float) -> bool:
        return at - last >= INTERVAL

    with open_source(address, paced=paced, rotation=CameraMemory(workspace, address).rotation()) as source:
        while not stop.is_set() and (frame := source.read(due)):
            if frame.image is not None or (not frame.signal and due(frame.at)):
                last = frame.at
                yield frame


def session_frames(workspace: Workspace, room: str, stop: threading.Event) -> Generator[Frame, None, None]:
    began = asked = time.monotonic()
    while not stop.wait(asked + INTERVAL - time.monotonic()):
        asked = time.monotonic()
        try:
            jpeg = client.picture(workspace, room)
        except channel.NoRunner:
            raise AttendError("The session that held the camera has ended.", "Start the enrolment again.") from None
        image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None
        yield Frame(asked - began, image, signal=image is not None)
