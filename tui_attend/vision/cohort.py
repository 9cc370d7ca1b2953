"""What the other faces on a camera have in common with a face, which therefore says little of who it is.

A camera's angle, light and coding make every face before it resemble the same few students, and none their own photos.
"""

from collections.abc import Hashable

import numpy as np

from tui_attend.vision.faces import Vector, unit

MOST_FACES = 32  # the latest
ENOUGH_FACES = 10  # to cancel nearly all of the camera
RIDGE = 0.15  # keeps the cancelling from fitting their noise


class Cohort:
    """The mean embeddings of a session's latest faces. They are held in memory only, and with no names."""

    def __init__(self, apart: float | None) -> None:
        """Two embeddings that agree by `apart` or more may be one person's. With None, no face is kept."""
        self._apart = apart
        self._faces: dict[Hashable, Vector] = {}

    def note(self, track: Hashable, face: Vector) -> None:
        """Keep a track's face, in place of any that may be the same person's."""
        if self._apart is not None:
            self._faces = dict([*self._others(track, face).items(), (track, face)][-MOST_FACES:])

    def clear(self) -> None:
        self._faces.clear()

    @property
    def cancelled(self) -> float:
        """About how much of the camera `own_part` takes out, from 0 to 1. One of the faces may be the asker's."""
        return min(1.0, max(len(self._faces) - 1, 0) / ENOUGH_FACES)

    def own_part(self, track: Hashable, face: Vector) -> Vector:
        """The face, less what it shares with other people's."""
        if not (others := self._others(track, face)):
            return face
        faces = np.stack(list(others.values()))
        shares = np.linalg.solve(faces @ faces.T + RIDGE * np.eye(len(faces), dtype=np.float32), faces @ face)
        return unit(face - shares @ faces)

    def _others(self, track: Hashable, face: Vector) -> dict[Hashable, Vector]:
        apart = self._apart or 0.0
        return {key: other for key, other in self._faces.items() if key is not track and other @ face < apart}
