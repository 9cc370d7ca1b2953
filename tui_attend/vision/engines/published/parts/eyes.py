"""Locating the eyes and the mouth with Haar cascades, and normalising a face's size and light by them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import cv2.data
import numpy as np

from tui_attend.vision.engines.published.parts.cropping import Cropper
from tui_attend.vision.faces import Face, Image

VIEW = 128  # pixels; the side of the face's square while it is searched


@dataclass(frozen=True)
class _Feature:
    """Places and sizes are shares of the face's square, as x + iy."""

    cascade: str
    usual: complex
    reach: complex
    widths: tuple[float, float]


_EYE = "haarcascade_eye.xml"
FEATURES = (
    _Feature(_EYE, 0.31 + 0.39j, 0.19 + 0.17j, (0.15, 0.28)),
    _Feature(_EYE, 0.69 + 0.39j, 0.19 + 0.17j, (0.15, 0.28)),
    _Feature("haarcascade_smile.xml", 0.5 + 0.8j, 0.3 + 0.18j, (0.3, 0.5)),
)


@dataclass(frozen=True)
class EyeAligner(Cropper):
    def align(self, image: Image, face: Face) -> Image:
        view = self.view(image, face)
        usual = np.array([feature.usual for feature in FEATURES])
        # A feature that was not found is taken to be in its usual place.
        points = np.array([found or place for found, place in zip(self.locate(view), usual, strict=True)])
        centred = points - points.mean()
        turn = np.vdot(centred, usual) / np.vdot(centred, centred).real
        shift = VIEW * (usual.mean() - turn * points.mean())
        warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        return self.whole(cv2.warpAffine(view, warp, (VIEW, VIEW), borderMode=cv2.BORDER_REPLICATE))

    def whole(self, image: Image) -> Image:
        return cv2.equalizeHist(super().whole(image))

    def view(self, image: Image, face: Face) -> Image:
        return Cropper(VIEW, self.span).align(image, face)

    def locate(self, view: Image) -> list[complex | None]:
        """The eye on the left of the picture, the other eye and the mouth: each the middle of its cascade's hits."""
        bright = cv2.equalizeHist(view)
        places: list[complex | None] = []
        for feature in FEATURES:
            start, end = VIEW * (feature.usual - feature.reach), VIEW * (feature.usual + feature.reach)
            left, top = int(start.real), int(start.imag)
            low, high = (round(VIEW * width) for width in feature.widths)
            hits = self._cascades[feature.cascade].detectMultiScale(
                bright[top : int(end.imag), left : int(end.real)], 1.15, 0, minSize=(low, 0), maxSize=(high, high)
            )
            middles = [(left + x + width / 2, top + y + height / 2) for x, y, width, height in hits]
            places.append(complex(*np.median(middles, axis=0)) / VIEW if len(middles) >= 2 else None)
        return places

    @cached_property
    def _cascades(self) -> dict[str, cv2.CascadeClassifier]:
        return {each.cascade: cv2.CascadeClassifier(cv2.data.haarcascades + each.cascade) for each in FEATURES}
