"""What every source provides."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from tui_attend.errors import AttendError
from tui_attend.vision.faces import Image

Wants = Callable[[float], bool]
"""Whether a picture taken at this time is needed. Converting one that is not would cost more than decoding it."""

LONGEST_STEP = 1.5
"""Seconds between two frames, past which the picture is not continuous."""
LONGEST_LAG = 2.0
"""Seconds by which receiving may trail the camera."""
LONGEST_WAIT = 60.0
"""Seconds for which a frame may wait for a session that is short of CPU."""
OPEN_TIMEOUT, READ_TIMEOUT = 8.0, 3.0


class Fault(StrEnum):
    """Why a camera cannot vouch for its door. The values are shown to users, and stored."""

    NO_PICTURE = "no picture"
    PASSWORD = "password refused"
    DIGEST = "needs MD5 digest"
    CERTIFICATE = "not trusted"
    HOST_KEY = "host key unknown"
    SSH_KEY = "ssh key refused"
    SKIPPING = "frames missing"
    BEHIND = "PC too slow"
    DAMAGED = "recording damaged"
    CUT_SHORT = "recording cut short"
    FROZEN = "frozen"
    DARK = "too dark"
    GLARE = "washed out"
    COVERED = "covered"
    BLURRED = "out of focus"
    MOVED = "view changed"


NO_SIGNAL = (Fault.NO_PICTURE, Fault.PASSWORD, Fault.DIGEST, Fault.CERTIFICATE, Fault.HOST_KEY, Fault.SSH_KEY)
"""While one of these lasts, no picture comes."""
LOGIN_FAULTS = (Fault.PASSWORD, Fault.DIGEST, Fault.SSH_KEY)
"""Trying again soon after one of these would get this PC locked out."""


class Refused(AttendError):
    """A camera answers, but one side does not accept the other."""

    def __init__(self, fault: Fault, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.fault, self.args = fault, (fault, cause, remedy)


@dataclass(frozen=True)
class Trouble:
    reason: str
    since: float
    """When it began, which is some time before it could be told."""


@dataclass(frozen=True, slots=True)
class Frame:
    at: float
    """Seconds on the source's own clock."""
    image: Image | None = None
    """None if it was not wanted, or none came."""
    signal: bool = True
    """False once the source has stopped delivering. Its clock goes on."""
    key: bool = True
    """Whether a key frame came since the last `Frame`. Between key frames a codec may repeat a still picture."""
    trouble: Trouble | None = None
    """What only the source can tell: that frames were lost or damaged, or that it is falling behind."""
    age: float = 0.0
    """Seconds from `at` to the present."""
    refresh: bool = False
    """This very picture is a key frame, after others that were not."""


class Source(Protocol):
    frames: int
    """How many it has delivered, wanted or not."""

    def read(self, wants: Wants, *, idle: bool = False) -> Frame | None:
        """The next frame, or None at the end. Never blocks for long.

        An `idle` reader sees nobody, and can do without most pictures for as long as nothing moves.
        """

    def reconnect(self) -> None:
        """Start afresh, as the picture has frozen."""

    def close(self) -> None: ...
