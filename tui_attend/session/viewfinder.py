"""A camera's picture outside any session, for aiming it. Nobody is recognised and nothing is kept."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tui_attend.errors import AttendError
from tui_attend.session.camera_memory import CameraMemory
from tui_attend.vision.engines import load_engine
from tui_attend.vision.models import models_folder, require_models
from tui_attend.vision.preview import Preview
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.opening import open_source
from tui_attend.vision.sources.rotation import RotationFinder, rotated
from tui_attend.workspace import Workspace

INTERVAL, SEARCH_EVERY = 0.15, 0.7


class Sight(NamedTuple):
    preview: Preview | None
    about: str
    trouble: str | None
    rotation: int
    """What puts the picture the right way up. The preview has had it."""


def rotation_finder(workspace: Workspace) -> RotationFinder | None:
    """None if the engine lacks its models."""
    with suppress(AttendError):
        require_models(engine := workspace.settings().engine)
        return RotationFinder(load_engine(engine, models_folder()))
    return None


def look_through(
    workspace: Workspace,
    address: Address,
    size: Callable[[], tuple[int, int]],
    show: Callable[[Sight], None],
    stop: threading.Event,
) -> None:
    health, finder = HealthMonitor(photos=address.kind == "photos", steady=False), rotation_finder(workspace)
    shown, searched, sight = -INTERVAL, 0.0, Sight(None, "", None, CameraMemory(workspace, address).rotation())

    def wants(at: float) -> bool:
        return at - shown >= INTERVAL or health.wants(at)

    with open_source(address, paced=True) as camera:
        while not stop.is_set() and (frame := camera.read(wants)):
            trouble = health.check(frame)
            sight = sight._replace(trouble=trouble.reason if trouble else None)
            if frame.image is not None:
                if finder and frame.at - searched >= SEARCH_EVERY:
                    searched = frame.at
                    if (found := finder.see(frame.image)) is not None:
                        sight, finder = sight._replace(rotation=found), None
                image = rotated(frame.image, sight.rotation)
                shown, (height, width) = frame.at, image.shape[:2]
                sight = sight._replace(preview=Preview.of(image, (), size()), about=f"{width}x{height}")
            show(sight)
