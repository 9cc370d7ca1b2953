"""Joins the accounts of a face's texture into one vector."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from tui_attend.vision.engines.lbph.augmentation import copies
from tui_attend.vision.engines.lbph.textures import BinaryPatterns, PhasePatterns, ShapeCovariances
from tui_attend.vision.faces import Image, Sample, Vector, unit

STEPS = 127  # a sample holds each number in a byte
VIEWS = 3  # rows in a sample


class TextureDescriptor:
    @cached_property
    def _textures(self) -> list[tuple[Callable[[Vector], Vector], float]]:
        return [(BinaryPatterns(), 0.4), (PhasePatterns(), 0.7), (ShapeCovariances(), 1.0)]

    def describe(self, crop: Image) -> Vector:
        # In the logarithm, stronger light only adds a constant. The offset keeps noise in the shadows from swelling.
        light = np.log(crop.astype(np.float32) + np.float32(0.1 * crop.mean() + 1))
        light -= light.mean()
        return np.concatenate([weight * unit(texture(light)).ravel() for texture, weight in self._textures])

    def sample(self, crop: Image) -> Sample:
        """A row for the photo, and one for each of its altered copies."""
        return np.rint(STEPS * np.stack([self.describe(view) for view in (crop, *copies(crop))])).astype(np.int8)


def by_photo(samples: Sequence[Sample]) -> Vector:
    """The descriptions that these samples hold, by photo and then by view."""
    return np.asarray(np.stack(samples) / np.float32(STEPS))
