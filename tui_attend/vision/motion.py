"""Where a picture has changed, judged on a small grey copy."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Image
from tui_attend.vision.geometry import grey, halve

Cells = NDArray[np.bool_]
"""A flag for each square of CELL pixels."""

CELL = 8  # averaging 64 pixels leaves an eighth of a sensor's noise, and a distant face still fills a cell
CONTRAST = 0.07  # the least change that counts, as a share of the picture's brightness
FAINTEST = 3.5  # in grey levels; a video codec alone makes smaller steps
NOISE_MARGIN = 7  # and as a multiple of the typical cell's change


class Motion:
    def __init__(self) -> None:
        self._reference: NDArray[np.float32] | None = None

    def changes(self, image: Image, faintest: float = 0) -> Cells:
        """The cells that differ from when they were last reported, so that slow movement adds up. At first, all."""
        small = halve(halve(halve(grey(image)))).astype(np.float32) + 1
        if self._reference is None:
            self._reference = small
            return np.ones(small.shape, bool)
        # Exposure and flicker scale the whole picture, which most cells agree on.
        self._reference *= _median(small / self._reference)
        difference = cv2.absdiff(small, self._reference)
        brightness = cv2.mean(small)[0]
        noise = min(NOISE_MARGIN * _median(difference), 8 + 0.1 * brightness)
        changed: Cells = difference > max(FAINTEST, faintest, CONTRAST * brightness, noise)
        np.copyto(self._reference, small, where=changed)
        return changed


def clustered(cells: Cells) -> Cells:
    """Those with two flagged neighbours. A lone cell is more often noise than a face."""
    return np.asarray(cells & (cv2.boxFilter(cells.view(np.uint8), -1, (3, 3), normalize=False) >= 3))


def _median(cells: Image) -> float:
    """Of a sample. np.median would cost more than all the rest."""
    sample = np.sort(cells[::3, ::3], axis=None)
    return float(sample[len(sample) // 2])
