"""Searching scaled and straightened views, for detectors that know only upright faces of some least size."""

import math
from collections.abc import Callable

import cv2

from tui_attend.vision.faces import Box, Face, Image
from tui_attend.vision.geometry import resample, similarity

Scan = Callable[[Image], list[Face]]


def scan_view(scan: Scan, image: Image, area: Box, scale: float, roll: float = 0.0) -> list[Face]:
    """The faces in an area that leans by `roll`, in the image's own coordinates."""
    size = max(1, round(area.width * scale)), max(1, round(area.height * scale))
    to_view = similarity(area.centre, (size[0] / 2, size[1] / 2), scale, roll)
    back = cv2.invertAffineTransform(to_view)
    faces = []
    for face in scan(resample(image, to_view, size)):
        x, y = (back @ (*face.box.centre, 1)).tolist()
        width, height = face.box.width / scale, face.box.height / scale
        if 0 <= x < image.shape[1] and 0 <= y < image.shape[0]:
            faces.append(Face(Box(x - width / 2, y - height / 2, width, height), face.confidence, roll))
    return faces


def scan_near(scan: Scan, image: Image, last: Face, width: float, reach: float = 2.0) -> Face | None:
    """The face nearest to `last`, in a view `reach` times its size in which it is `width` pixels wide."""
    found = scan_view(scan, image, last.box.grown(reach), width / last.box.width, last.roll)
    return min(found, key=lambda face: math.dist(face.box.centre, last.box.centre), default=None)
