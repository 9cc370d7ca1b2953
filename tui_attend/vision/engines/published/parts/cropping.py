"""Cutting a face out by its detector's box alone, as the older methods do."""

from dataclasses import dataclass

import cv2

from tui_attend.vision.faces import Face, Image
from tui_attend.vision.geometry import grey, resample, similarity


@dataclass(frozen=True)
class Cropper:
    """An aligner that cuts out a grey square by the detector's box."""

    side: int
    span: float = 1.0
    """Of the square, in heights of the face's box."""

    def align(self, image: Image, face: Face) -> Image:
        middle = (self.side / 2, self.side / 2)
        to_crop = similarity(face.box.centre, middle, self.side / (self.span * face.box.height), face.roll)
        return grey(resample(image, to_crop, (self.side, self.side), smooth=True))

    def whole(self, image: Image) -> Image:
        """Resize a picture that is a face already cut out, as in the papers' data."""
        shrinks = min(image.shape[:2]) > self.side
        return cv2.resize(grey(image), (self.side,) * 2, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
