"""Cameras that are mounted upside down or on their side."""

from dataclasses import replace

import cv2

from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Image
from tui_attend.vision.sources.frame import Frame, Source, Wants

MOUNTINGS = {0: "upright", 90: "on its side", 180: "upside down", 270: "on its side"}
"""By the degrees clockwise that put the picture right."""
SURE = 0.85
ENOUGH, LEAD = 3, 3
"""One way up must have the surest face in this many pictures, and in this many times as many as any other."""
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def rotated(image: Image, degrees: int) -> Image:
    return cv2.rotate(image, _TURNS[degrees]) if degrees else image


class RotatedSource:
    def __init__(self, source: Source, degrees: int) -> None:
        self._source, self._degrees, self.frames = source, degrees, source.frames

    def read(self, wants: Wants, *, idle: bool = False) -> Frame | None:
        frame, self.frames = self._source.read(wants, idle=idle), self._source.frames
        if not (frame and self._degrees) or frame.image is None:
            return frame
        return replace(frame, image=rotated(frame.image, self._degrees))

    def reconnect(self) -> None:
        self._source.reconnect()

    def close(self) -> None:
        self._source.close()


class RotationFinder:
    """Finds the way up in which the detector is surest of the faces in a few pictures."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._evidence = engine, dict.fromkeys(MOUNTINGS, 0)

    def see(self, image: Image) -> int | None:
        """The degrees that put the pictures right, once that is clear."""
        smallest = max(self._engine.quality_limits.width[0], max(image.shape[:2]) / 24)
        surest = {}
        for degrees in MOUNTINGS:
            faces = self._engine.detector.detect(rotated(image, degrees), smallest, max(image.shape[:2]))
            surest[degrees] = max((face.confidence for face in faces), default=0.0)
        # A detector also finds some faces the wrong way up, but is less sure of them.
        if surest[best := max(surest, key=surest.__getitem__)] >= SURE:
            self._evidence[best] += 1
        first, second, *_ = sorted(self._evidence.values(), reverse=True)
        return max(self._evidence, key=self._evidence.__getitem__) if first >= max(ENOUGH, LEAD * second) else None
