"""The descriptor of the methods that learn from the pixels themselves."""

import numpy as np

from tui_attend.vision.faces import Image, Sample, Vector


class Pixels:
    def describe(self, crop: Image) -> Vector:
        return crop.astype(np.float32).ravel()

    def sample(self, crop: Image) -> Sample:
        """Keep the photo and its mirror image, which gives even one photo a spread to learn from."""
        return np.stack([crop.ravel(), crop[:, ::-1].ravel()])


def standardised(rows: Sample) -> Vector:
    """Each face at mean 0 and deviation 1, so that the room's brightness tells nothing."""
    centred = rows - rows.mean(axis=1, keepdims=True, dtype=np.float32)
    return np.asarray(centred / (centred.std(axis=1, keepdims=True) + 1e-3), np.float32)
