"""Opening a source, as its only owner."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import locked, private_folder
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.frame import Source
from tui_attend.vision.sources.recorded import PhotoSource, VideoSource
from tui_attend.vision.sources.rotation import RotatedSource


class CameraBusy(AttendError):
    """Another part of tui-attend has the camera."""


@contextmanager
def open_source(
    address: Address, *, paced: bool, patient: bool = False, backlog: bool = False, rotation: int = 0
) -> Iterator[Source]:
    """A `patient` caller gets a camera that gives no picture yet, and keeps trying, in place of an error.

    With a `backlog`, a camera's frames wait for a slow reader. Without, the reader gets the newest.
    """
    with ExitStack() as stack:
        if not address.live:
            kind = VideoSource if address.kind == "video" else PhotoSource
            yield RotatedSource(stack.enter_context(closing(kind(Path(address.target), paced=paced))), rotation)
            return
        from tui_attend.vision.sources.live import LiveSource

        try:
            stack.enter_context(locked(_camera_lock(address), timeout=1))
        except BlockingIOError:
            raise CameraBusy(
                f"The camera {address.label} is busy: tui-attend is already using it.",
                "Stop that session or enrolment first, in whichever workspace it runs.",
            ) from None
        camera = stack.enter_context(closing(LiveSource(address, backlog=backlog)))
        camera.await_picture(required=not patient)
        yield RotatedSource(camera, rotation)


def _camera_lock(address: Address) -> Path:
    """Outside the workspace, since two workspaces may name one camera."""
    import platformdirs

    digest = hashlib.sha256(os.fsencode(address.identity)).hexdigest()[:16]
    return private_folder(platformdirs.user_state_path("tui-attend")) / f"camera-{digest}.lock"
