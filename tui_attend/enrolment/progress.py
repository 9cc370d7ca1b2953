"""How an enrolment is going, and what it gave. Free of OpenCV, so that the app can draw it."""

from dataclasses import dataclass

from tui_attend.people.folders import Problem
from tui_attend.vision.preview import Preview


@dataclass(frozen=True)
class PoseSlot:
    pose: str
    """A label of at most 8 characters. A filled slot names the pose that was taken, if it stands in for another."""
    thumbnail: Preview | None = None
    """The face, 32 pixels square, once the slot is filled."""


@dataclass(frozen=True)
class Step:
    prompt: str
    """What the person should do now."""
    hint: str
    """Why the latest frame was passed over. Empty if nothing was wrong with it."""
    slots: tuple[PoseSlot, ...]
    current: int | None
    """The slot that the prompt is for."""
    preview: Preview | None
    warning: str
    """Something that the admin should know before saving, or empty."""
    complete: bool

    @property
    def filled(self) -> int:
        return sum(slot.thumbnail is not None for slot in self.slots)


@dataclass(frozen=True)
class Captured:
    photos: tuple[bytes, ...]
    """JPEGs, held only in memory until they are saved."""
    complete: bool
    enrolled_as: str | None = None
    """The ID of someone else who is already enrolled with this face."""
    differs_from_own: bool = False
    """The person's earlier photos seem to show somebody else."""
    passed_over: tuple[Problem, ...] = ()
    """The photos of a folder that were not used."""
