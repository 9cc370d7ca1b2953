"""OpenCV's frontal-face Haar cascade, used through its raw hits: their mean is far steadier than any one of them."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import cv2.data
import numpy as np

from tui_attend.vision.engines.lbph.patches import Pose, cut
from tui_attend.vision.faces import Image

WINDOW = 20
"""The side in pixels of the smallest square that the cascade judges."""
FINE_STEP, WIDE_STEP = 1.1, 1.21
"""Between the sizes of square that a close look tries."""
SIDE = WINDOW * WIDE_STEP
"""Of the face in a close look. OpenCV's squares grow from its window, and both steps reach this one."""
GRID = 2 / SIDE
"""How far apart, in sides, OpenCV tries squares in a close look."""
DARKEST = 32.0


class Cascade:
    @cached_property
    def _classifier(self) -> cv2.CascadeClassifier:
        return cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")

    def scan(self, image: Image, smallest: float, largest: float, step: float) -> list[Pose]:
        """Every upright square between these sides that looks like a face."""
        low, high = round(smallest), round(largest)
        # OpenCV skips any square whose grey levels vary by less than 10, as a face does in a dark room.
        bright = cv2.convertScaleAbs(image, alpha=255 / max(float(image.max()), DARKEST))
        hits = self._classifier.detectMultiScale(bright, step, 0, minSize=(low, low), maxSize=(high, high))
        return [Pose(x + side / 2, y + side / 2, side, 0.0) for x, y, side, _ in np.asarray(hits).tolist()]

    def near(self, image: Image, pose: Pose, reach: float, step: float, *, mirrored: bool = False) -> list[Pose]:
        """Hits at this lean, at this size or a step either way, and up to `reach` sides away."""
        size = round(SIDE * (step + 2 * reach))
        patch, way = cut(image, pose, SIDE, size), -1 if mirrored else 1
        hits = self.scan(patch[:, ::way], SIDE / step, SIDE * step, step)
        return [pose.moved(way * (hit.x - size / 2) / SIDE, (hit.y - size / 2) / SIDE, hit.side / SIDE) for hit in hits]

    def around(self, image: Image, pose: Pose, turns: Iterable[float], step: float) -> list[Pose]:
        """Hits close by, at each of these further leans.

        Each try is shifted off the grid of the others, and every second is mirrored, so that their errors cancel.
        """
        hits = []
        for number, turn in enumerate(turns, 1):
            right, down, larger = ((number * stride) % 1 - 0.5 for stride in (0.755, 0.57, 0.382))
            tried = pose.moved(right * GRID, down * GRID, step**larger, turn)
            hits += self.near(image, tried, 0.12, step, mirrored=number % 2 == 1)
        return hits


def mean_pose(hits: list[Pose]) -> Pose:
    return Pose(*(sum(values) / len(hits) for values in zip(*hits, strict=True)))
