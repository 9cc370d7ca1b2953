"""What to run, and how it is going: the two values that cross between a runner and its clients."""

from dataclasses import dataclass, field

PAUSED, NOT_ANSWERING = "paused", "not answering"
CATCHING_UP_AFTER = 5.0
"""Seconds behind the camera. A still view may be up to half of that behind, to save decoding it."""


@dataclass(frozen=True)
class Plan:
    class_name: str
    source: str = field(repr=False)
    """As typed. It may hold a password, so it never goes on a command line."""
    paced: bool = True
    """Whether a recording plays at its own pace."""
    starts: float | None = None
    """When a recording began, or when the bell rings for a camera. Otherwise now."""
    minutes: float | None = None
    """From `starts`, after which the session ends by itself."""
    resume: int | None = None
    """The number of a stopped or interrupted session to go on with."""
    opens: float | None = None
    """When the timetable wants the camera to be watching. Such a session also begins with a dead camera."""
    ends: float | None = None
    """When the timetable's lesson ends, which is after the session if another class follows."""
    late_after: float | None = None
    """Seconds, in place of the setting."""
    staying: dict[str, str] = field(default_factory=dict, compare=False)
    """Those who may still be in the room from the timetable's lesson before, with that class's name."""
    room: str = ""
    """Empty for the workspace's own camera."""


@dataclass(frozen=True)
class RunnerStatus:
    class_name: str
    source: str
    engine: str
    process: int
    session: int | None = None
    """None until it is capturing."""
    elapsed: float = 0.0
    frame_rate: float = 0.0
    trouble: str | None = None
    """Why the camera cannot vouch for the door: PAUSED, NOT_ANSWERING, or a `Fault`."""
    training: str = "checking"
    failure: str | None = None
    """Something that the admin must fix, with its remedy, although the session goes on."""
    room: str = ""
    behind: float = 0.0
    """Seconds of video that wait to be studied."""

    @property
    def camera(self) -> str:
        """The camera's state, in a word or two."""
        return self.trouble or ("catching up" if self.behind > CATCHING_UP_AFTER else "ok")
