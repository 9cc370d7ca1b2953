"""What the pipeline reports. Times are seconds on the source's clock."""

from dataclasses import dataclass
from typing import Literal

from tui_attend.vision.faces import Box, Image


@dataclass(frozen=True)
class Recognised:
    """A track was settled as this person. The same person may be reported again on a later track."""

    person: str
    first_seen: float
    decided: float
    score: float
    photo: bool = False
    """It was a single photo, in which nothing can show that the face is live."""


@dataclass(frozen=True)
class Doubtful:
    """A likely but unsure match, for a person to decide."""

    candidates: tuple[tuple[str, float], ...]
    """People and their scores, best first. Only those who are really in question."""
    first_seen: float
    crop: Image
    picture: bool = False
    """The face looked like a print or a screen."""


def review_crop(image: Image, face: Box) -> Image:
    """The whole head, so that it can also be enrolled."""
    return image[face.grown(1.8).slices()].copy()


@dataclass(frozen=True)
class Unrecognised:
    """A face that was nobody in the gallery, or too poor to tell. Reported once for each person, as far as is known."""

    first_seen: float
    could_be: frozenset[str] | None = None
    """The people of the gallery who are not ruled out. None for anyone."""


Sighting = Recognised | Doubtful | Unrecognised


@dataclass(frozen=True)
class FaceInView:
    """A face in the latest frame or in a photo."""

    box: Box
    state: Literal["looking", "recognised", "doubtful", "unrecognised"]
    person: str | None = None
    """Set only when the state is "recognised"."""
    score: float = 0.0
    candidates: tuple[tuple[str, float], ...] = ()
    """Set only for a doubtful face in a photo."""
    elsewhere: bool = False
    """Set only for an unrecognised face in a photo that is somebody from another class."""
