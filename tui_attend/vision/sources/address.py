"""What the admin typed as a source. Free of OpenCV, and careful never to show a password."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from tui_attend.errors import AttendError
from tui_attend.vision.sources.cameras import colour_device

_KINDS = "a camera's number or device path, an rtsp://, http:// or ssh:// address, a video file or a folder of photos"
_UP_TO_A_PARAMETER = re.compile(r"(^|@)(\[[\w:]+\]|[\w.-]+)(:\d+)?/([^@]*[/?&])?\w+=")

# No user or host starts with a dash, which ssh would take for an option. Shells differ on quoting a backslash.
_SSH = re.compile(r"(?i:ssh)://(?:(\w[\w.@-]*)@)?(\[[0-9a-fA-F:]+\]|\w[\w.-]*)(?::([0-9]{1,5}))?(/dev/[^\\\x00-\x1f]+)")
_PORTS = {"http": 80, "https": 443, "rtsp": 554, "rtsps": 322}


class RemoteCamera(NamedTuple):
    """The parts of an ssh:// address. The user and the port may be empty."""

    user: str
    host: str
    port: str
    device: str


@dataclass(frozen=True)
class Address:
    kind: Literal["camera", "stream", "video", "photos"]
    target: str = field(repr=False)
    """What to open. It may hold a password: show `label` instead."""

    @classmethod
    def parse(cls, typed: str) -> "Address":
        typed = typed.strip()
        if re.fullmatch("[0-9]{1,3}", typed):
            return cls("camera", f"/dev/video{int(typed)}")
        if scheme := re.match("(rtsps?|https?)://", typed, re.IGNORECASE):
            _, login, place = _split(typed)
            # FFmpeg would end the login at a / ? or #, and look up the rest of the password as a host.
            escaped = quote(unquote_to_bytes(os.fsencode(login)), safe=":") + "@" * bool(login)
            return cls("stream", scheme[0].lower() + escaped + place)
        if typed.lower().startswith("ssh://"):
            if not _SSH.fullmatch(typed):
                raise AttendError(
                    f"{without_secrets(typed)} is not the address of a camera on another PC.",
                    "Write ssh://user@host/dev/v4l/by-id/NAME. It logs in with a key, so leave out any password.",
                )
            return cls("stream", "ssh" + typed[3:])
        if typed.startswith(("/dev/video", "/dev/v4l/")):
            return cls("camera", typed)
        path = Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111 (Path.expanduser raises on ~nobody)
        if typed and "://" not in typed and path.exists():
            return cls("photos" if path.is_dir() else "camera" if path.is_char_device() else "video", str(path))
        raise AttendError(f"There is no source called {without_secrets(typed)}.", f"Give {_KINDS}.")

    @property
    def live(self) -> bool:
        return self.kind in ("camera", "stream")

    @property
    def remote(self) -> RemoteCamera | None:
        if not (parts := _SSH.fullmatch(self.target)):
            return None
        user, host, port, device = parts.groups("")
        return RemoteCamera(user, host.strip("[]"), port, device)

    @property
    def encrypted(self) -> bool:
        """Whether it is reached through TLS."""
        return self.target.startswith(("https://", "rtsps://"))

    @property
    def origin(self) -> str:
        """The scheme, host and port of a network camera."""
        return re.sub(r"(?s)(?<=[^:/])[/?#].*", "", self.label)

    @property
    def endpoint(self) -> tuple[str, int]:
        """The host and port of an RTSP or HTTP camera."""
        try:
            url = urlsplit(self.target)
            return url.hostname or "", url.port or _PORTS[url.scheme]
        except ValueError:
            raise AttendError(f"{self.label} has no valid host and port.", "Check the address.") from None

    @property
    def label(self) -> str:
        return without_secrets(self.target) if self.live else Path(self.target).name

    @property
    def identity(self) -> str:
        """The same for every way of naming one camera."""
        return str(colour_device(Path(self.target))) if self.kind == "camera" else _split(self.target)[2]

    @property
    def key(self) -> str:
        """Names the source in the register, whatever its login."""
        return hashlib.sha256(
            os.fsencode(_split(self.target)[2] if self.kind == "stream" else self.target)
        ).hexdigest()[:16]


def without_secrets(typed: str) -> str:
    """Cameras take passwords before the host, in the query, and in the path as `password=...`."""
    scheme, _, place = _split(typed)
    if "@" in place:  # then what looks like the host may be a piece of the password
        return f"{scheme}…"
    return scheme + re.sub(r"(?is)(pass\w*|pwd)=.*", r"\1=…", place.partition("?")[0])


def _split(typed: str) -> tuple[str, str, str]:
    """The scheme, the login and the rest. The login ends at the last @ that is not in a parameter's value."""
    scheme = found[0] if (found := re.match(r"\w+:/+", typed)) else ""
    rest = typed.removeprefix(scheme)
    if remote := _SSH.fullmatch(typed):  # a device's name may have an @
        return scheme, remote[1] or "", typed[remote.start(2) :]
    parameter = _UP_TO_A_PARAMETER.search(rest)
    login = rest[: parameter.end() if parameter else None].rpartition("@")[0]
    return scheme, login, rest.removeprefix(f"{login}@")
