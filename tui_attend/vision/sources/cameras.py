"""The cameras that are plugged in. Opens none of them, so it is quick and disturbs no session."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_INFRARED = re.compile(r"\bIR\b|(?i:infra)|^.{29} I$")
"""The kernel cuts a name at 31 characters, which may leave only the I."""


class Camera(NamedTuple):
    source: str
    """A path that stays the same across reboots, where there is one."""
    name: str


class _Sensor(NamedTuple):
    """Those of one webcam sort with the colour one first: by name, or else as makers number them."""

    infrared: bool
    interface: Path
    node: str
    name: str


def plugged_in(root: Path = Path("/")) -> list[Camera]:
    stable = {colour_device(link, root).name: link for link in sorted(root.glob("dev/v4l/by-id/*"))}
    return [
        Camera(f"/{stable.get(sensor.node, root / 'dev' / sensor.node).relative_to(root)}", sensor.name)
        for sensor in _sensors(root)
        if not sensor.infrared or sensor.node in stable
    ]


def colour_device(path: Path, root: Path = Path("/")) -> Path:
    """The device to open for this path.

    A webcam's colour and infrared sensors have one `by-id` name, which goes to whichever is ready last at each boot.
    """
    device = path.resolve()
    if path.parent.name == "by-id":
        sensors = _sensors(root)
        for named in (sensor for sensor in sensors if sensor.node == device.name):
            return device.with_name(min(s for s in sensors if s.interface.parent == named.interface.parent).node)
    return device


def _sensors(root: Path) -> list[_Sensor]:
    sensors = []
    for node in sorted(root.glob("sys/class/video4linux/video*")):
        with suppress(OSError):  # unplugged meanwhile
            # Each sensor has a second node, with index 1, that carries only metadata.
            if (node / "index").read_text().strip() == "0":
                name = (node / "name").read_text(errors="replace").strip()
                sensors.append(_Sensor(bool(_INFRARED.search(name)), (node / "device").resolve(), node.name, name))
    return sensors
