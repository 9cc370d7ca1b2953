"""Joins the accounts of a face's texture into one vector."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from tui_attend.vision.engines.lbph.augmentation import copies
from tui_attend.vision.engines.lbph.textures import BinaryPatterns, ShapeCovariances
from tui_attend.vision.faces import Image, Sample, Vector, unit

STEPS = 127  # a sample holds each number in a byte
VIEWS = 3  # rows in a sample


class TextureDescriptor:
    @cached_property
    def _textures(self) -> list[tuple[Callable[[Vector], Vector], float]]:
        return [(BinaryPatterns(), 0.3), (ShapeCovariances(), 1.0)]

    def describe(self, crop: Image) -> Vector:
        """Cell after cell, each with the same number of features."""
        # In the logarithm, stronger light only adds a constant. The offset keeps noise in the shadows from swelling.
        light = np.log(crop.astype(np.float32) + np.float32(0.1 * crop.mean() + 1))
        light -= light.mean()
        return np.hstack([weight * unit(texture(light)) for texture, weight in self._textures]).ravel()

    def sample(self, crop: Image) -> Sample:
        """A row for the photo, and one for each of its altered copies."""
        return np.rint(STEPS * np.stack([self.describe(view) for view in (crop, *copies(crop))])).astype(np.int8)


def by_photo(samples: Sequence[Sample]) -> Vector:
    """The descriptions that these samples hold, by photo and then by view."""
    return np.asarray(np.stack(samples) / np.float32(STEPS))
