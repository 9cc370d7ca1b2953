"""Telling near-duplicates: copies that were resized or saved again, and neighbouring frames of a video."""

import cv2
import numpy as np

from tui_attend.vision.faces import Box, Image, Vector, unit
from tui_attend.vision.geometry import grey, resample, similarity

SAME_SHOT = 0.96
THUMBNAIL = 32  # pixels
SLACK = 3  # half pixels


class NearDuplicateFinder:
    """Compares only the faces, since photos from a fixed camera share nearly everything else."""

    def __init__(self, most: int) -> None:
        self._thumbnails = np.zeros((most, THUMBNAIL**2), np.float32)
        self._seen: list[tuple[str, Vector]] = []

    def repeated(self, person: str, picture: Image, face: Box | None) -> str | None:
        """Whose earlier photo this one repeats. If nobody's, it is remembered."""
        picture = grey(picture)
        size = np.tile(picture.shape[::-1], 2)
        place = np.array(face or (0, 0, *size[:2]), np.float32) / size
        own = _thumbnails(picture, Box(*place * size))
        agreement = (self._thumbnails[: len(self._seen)] @ own.T).max(axis=1)
        for index, (other, where) in enumerate(self._seen):
            # A detector places the face differently even in a copy, so the earlier photo's place is tried too.
            if other == person:
                there = _thumbnails(picture, Box(*where * size)) @ self._thumbnails[index]
                agreement[index] = max(agreement[index], there.max())
        if self._seen and agreement.max() >= SAME_SHOT:
            return self._seen[int(agreement.argmax())][0]
        self._thumbnails[len(self._seen)] = own[len(own) // 2]
        self._seen.append((person, place))
        return None


def _thumbnails(picture: Image, box: Box) -> Vector:
    """The box's fine detail as a unit vector, at each small shift. The middle one is in place."""
    side = 2 * (THUMBNAIL + SLACK)
    to_view = similarity(box.centre, (side / 2, side / 2), 2 * THUMBNAIL / box.width, 0)
    view = resample(picture, to_view, (side, side)).astype(np.float32)
    detail = cv2.GaussianBlur(view, (0, 0), 1.7) - cv2.GaussianBlur(view, (0, 0), 6)
    shifted = np.lib.stride_tricks.sliding_window_view(detail, (2 * THUMBNAIL, 2 * THUMBNAIL))[..., ::2, ::2]
    return unit(shifted.reshape(-1, THUMBNAIL**2))
