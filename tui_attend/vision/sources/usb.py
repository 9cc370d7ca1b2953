"""Reading a USB camera that is plugged into this PC."""

import os
from collections.abc import Generator
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2

from tui_attend.errors import AttendError
from tui_attend.vision.faces import Image
from tui_attend.vision.sources.cameras import colour_device
from tui_attend.vision.sources.decoding import DecodedPicture

USB_SIZE = (1280, 720)
HOW_TO_JOIN_VIDEO = "Run `sudo usermod -aG video $USER`, then restart the PC."
"""Logging in again is not enough: a lingering service keeps the groups that it had at boot."""


def usb_pictures(device: str) -> Generator[DecodedPicture, None, None]:
    """Pictures until the camera fails, which raises AttendError. Each can be converted only until the next."""
    capture = cv2.VideoCapture(str(colour_device(Path(device))), cv2.CAP_V4L2)
    try:
        with suppress(cv2.error):  # a corrupt frame is a failure like any other
            # Uncompressed 720p fills USB 2 at about 10 frames a second. A camera without these modes picks its nearest.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, USB_SIZE[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, USB_SIZE[1])
            while capture.grab():
                yield DecodedPicture(None, partial(_retrieve, capture), key=True)
    finally:
        capture.release()
    raise _why_no_picture(device)


def _retrieve(capture: cv2.VideoCapture) -> Image | None:
    """An empty frame raises, and is not worth the second that connecting again takes."""
    with suppress(cv2.error):
        return capture.retrieve()[1]
    return None


def _why_no_picture(device: str) -> AttendError:
    if not Path(device).exists():
        return AttendError(
            f"There is no camera at {device}.",
            "Plug it in, or name another source. The paths in /dev/v4l/by-id/ stay the same across reboots.",
        )
    if not os.access(device, os.R_OK | os.W_OK):
        return AttendError(f"You may not use the camera at {device}.", HOW_TO_JOIN_VIDEO)
    return AttendError(
        f"The camera at {device} gives no picture.",
        "Close any other program that uses it, or try the next number: some devices only carry metadata.",
    )
