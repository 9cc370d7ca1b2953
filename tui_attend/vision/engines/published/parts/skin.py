"""A skin-colour filter in front of another detector (Hartanto and Adji, 2018)."""

from dataclasses import dataclass

import cv2
import numpy as np

from tui_attend.vision.engine import Detector
from tui_attend.vision.faces import Box, Face, Image, distinct

CR, CB = (133, 173), (77, 127)
FACE_IN_MASK = 8  # pixels; the mask is only as fine as the smallest face needs
MARGIN = 1.5  # a cascade's square takes in more than the skin


def skin_mask(image: Image) -> Image:
    """255 where the colour could be skin, whatever its brightness."""
    lowest, highest = np.array([[0, CR[0], CB[0]], [255, CR[1], CB[1]]], np.uint8)
    return cv2.inRange(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb), lowest, highest)


def skin_areas(image: Image, smallest: float) -> list[Box]:
    """Boxes around the patches of skin that could hold a face this wide."""
    step = max(1, int(smallest / FACE_IN_MASK))
    mask = cv2.morphologyEx(cv2.medianBlur(skin_mask(image[::step, ::step]), 3), cv2.MORPH_CLOSE, np.ones((3, 3), "u1"))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = (Box(*(step * value for value in cv2.boundingRect(outline))) for outline in outlines)
    return [box.grown(MARGIN) for box in boxes if min(box.width, box.height) >= 0.6 * smallest]


@dataclass(frozen=True)
class SkinFiltered:
    """Searches the skin, and then the whole picture: the filter loses faces that are dark, grey or in tinted light."""

    inner: Detector

    def detect(self, image: Image, smallest: float, largest: float, *, thorough: bool = False) -> list[Face]:
        faces = [] if thorough else self.in_skin(image, smallest, largest)
        return distinct(faces + self.inner.detect(image, smallest, largest, thorough=thorough))

    def follow(self, image: Image, last: Face) -> Face | None:
        return self.inner.follow(image, last)

    def in_skin(self, image: Image, smallest: float, largest: float) -> list[Face]:
        """The search as published."""
        faces = []
        for area in skin_areas(image, smallest):
            rows, columns = area.slices()
            found = self.inner.detect(image[rows, columns], smallest, largest)
            faces += [face.moved(columns.start, rows.start) for face in found]
        return distinct(faces)
