"""A small picture of what the camera sees. It is only ever held in memory."""

import base64
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tui_attend.vision.faces import Image
    from tui_attend.vision.sightings import FaceInView


@dataclass(frozen=True)
class Outline:
    """A face's box, in shares of the picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float
    state: str
    person: str | None


@dataclass(frozen=True)
class Preview:
    width: int
    height: int
    rgb: bytes
    outlines: tuple[Outline, ...] = ()

    @classmethod
    def of(cls, image: "Image", faces: "Sequence[FaceInView]", size: tuple[int, int]) -> "Preview":
        """The largest that fits `size` without distortion."""
        import cv2

        full_height, full_width = image.shape[:2]
        scale = min(size[0] / full_width, size[1] / full_height)
        width, height = max(round(full_width * scale), 1), max(round(full_height * scale), 1)
        # Averaging a whole frame by an odd factor is slow. Sixteen samples a pixel are enough to calm the noise.
        if scale < 0.25:
            image = cv2.resize(image, (4 * width, 4 * height), interpolation=cv2.INTER_LINEAR)
        small = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
        outlines = []
        for face in faces:
            x, y, w, h = map(float, face.box)
            edges = (x / full_width, y / full_height, (x + w) / full_width, (y + h) / full_height)
            outlines.append(Outline(*edges, face.state, face.person))
        return cls(width, height, small[..., ::-1].tobytes(), tuple(outlines))

    def to_message(self) -> dict[str, Any]:
        return asdict(self) | {"rgb": base64.b64encode(self.rgb).decode()}

    @classmethod
    def from_message(cls, message: dict[str, Any]) -> "Preview":
        outlines = tuple(Outline(**outline) for outline in message["outlines"])
        return cls(message["width"], message["height"], base64.b64decode(message["rgb"]), outlines)
