"""Upright grey squares cut from a picture, and the way back to the picture's coordinates."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from tui_attend.vision.faces import Box, Face, Image
from tui_attend.vision.geometry import grey

# A cascade's square takes in the ears, and so is this much wider than the face.
SQUARE_PER_WIDTH = 1.25


class Pose(NamedTuple):
    """Where a face is: the centre and side of the cascade's square, and its clockwise lean in degrees."""

    x: float
    y: float
    side: float
    roll: float

    @classmethod
    def of(cls, face: Face) -> "Pose":
        x, y, width, height = face.box
        return cls(x + width / 2, y + height / 2, width * SQUARE_PER_WIDTH, face.roll)

    def as_face(self, confidence: float) -> Face:
        width = self.side / SQUARE_PER_WIDTH
        return Face(Box(self.x - width / 2, self.y - self.side / 2, width, self.side), confidence, self.roll)

    def moved(self, right: float, down: float, scale: float = 1.0, turn: float = 0.0) -> "Pose":
        """Shifted along the face's own axes, in units of its side."""
        shift = complex(right, down) * cmath.rect(self.side, math.radians(self.roll))
        return Pose(self.x + shift.real, self.y + shift.imag, self.side * scale, self.roll + turn)


def shrink(image: Image, scale: float) -> Image:
    """Resize without aliasing. Halving has a fast path in OpenCV that INTER_AREA at other ratios lacks."""
    height, width = image.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    while image.shape[1] > 1.5 * size[0] and min(image.shape[:2]) > 1:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def cut(image: Image, pose: Pose, side: float, size: int) -> Image:
    """A grey square of `size` pixels around the face, upright, in which the face's own square is `side` pixels."""
    step = pose.side / side
    # Sampled finer than asked and then averaged down, since a warp alone would alias and keep all of the noise.
    fine = min(4, max(1, round(step + 0.2)))
    reach = 0.72 * size * step + 2
    height, width = image.shape[:2]
    left, top = (int(min(max(at - reach, 0), limit - 1)) for at, limit in ((pose.x, width), (pose.y, height)))
    region = grey(image[top : max(top + 1, int(pose.y + reach)), left : max(left + 1, int(pose.x + reach))])
    x, y, step = pose.x - left, pose.y - top, step / fine
    while step > 2 and min(region.shape) > 1:
        region = cv2.resize(region, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        x, y, step = x / 2, y / 2, step / 2
    cos, sin = (step * f(math.radians(pose.roll)) for f in (math.cos, math.sin))
    middle = (size * fine - 1) / 2
    warp = np.array([[cos, -sin, x - 0.5 - middle * (cos - sin)], [sin, cos, y - 0.5 - middle * (cos + sin)]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(region, warp, (size * fine, size * fine), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return patch if fine == 1 else cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA)


def upright(image: Image, roll: float) -> Image:
    """The whole picture, turned about its middle so that a face with this lean stands straight."""
    if not roll:
        return image
    height, width = image.shape[:2]
    warp = cv2.getRotationMatrix2D((width / 2 - 0.5, height / 2 - 0.5), roll, 1)
    size = np.abs(warp[:, :2]) @ (width, height)
    warp[:, 2] += (np.rint(size) - (width, height)) / 2
    return cv2.warpAffine(image, warp, (round(size[0]), round(size[1])))
