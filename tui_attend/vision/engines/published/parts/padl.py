"""Detection by K-means, LBP and the probability of amplitude distribution levels (PADL).

Colour segments propose blocks. A block's uniform LBP histogram, less that of a sample face, is reduced to how many of
its bins differ by each of six levels. No bin's identity survives that, which is why a face may be turned any way up.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tui_attend.vision.engines.published.parts.patterns import LBP, codes
from tui_attend.vision.engines.published.parts.views import scan_near, scan_view
from tui_attend.vision.faces import Box, Face, Image, Vector, distinct
from tui_attend.vision.geometry import grey

BLOCK = 32  # pixels a side
LEVELS = np.array([-0.012, -0.004, 0, 0.004, 0.012])  # the bounds between the six, in shares of a block's pixels
CLUSTERS = (2, 4)
LAB_WEIGHTS = np.array([0.4, 1, 1], np.float32)  # shading should not split a face
FACE_IN_VIEW, WIDEST_VIEW = 32, 400  # pixels
ROUND = 2.6  # the most that a segment's area may be, in areas of the largest circle inside it
CLUSTERED_PIXELS = 2000

_BYTES = np.arange(256, dtype=np.uint8)
_UNIFORM = np.bitwise_count(_BYTES ^ (_BYTES >> 1 | _BYTES << 7)) <= 2
_BINS = np.where(_UNIFORM, np.cumsum(_UNIFORM) - 1, 58)


def uniform_histogram(block: Image) -> Vector:
    """The shares of the 58 codes with at most two changes around their ring, and of all others together."""
    coded = codes(cv2.resize(grey(block), (BLOCK, BLOCK), interpolation=cv2.INTER_AREA), LBP)
    return np.asarray(np.bincount(_BINS[coded].ravel(), minlength=59) / coded.size, np.float32)


def amplitude_levels(differences: Vector) -> Vector:
    """The share of the differences at each level, from the most negative."""
    return np.asarray(np.bincount(np.digitize(differences, LEVELS), minlength=6) / len(differences), np.float32)


class BlockClassifier:
    """Maximum likelihood, with an independent Gaussian for each level in each of the two classes."""

    def __init__(self, faces: Sequence[Image], others: Sequence[Image]) -> None:
        self._sample = np.mean([uniform_histogram(face) for face in faces], axis=0)
        levels = [np.stack([self._levels(block) for block in blocks]) for blocks in (faces, others)]
        self._means = np.stack([each.mean(axis=0) for each in levels])
        self._spreads = np.stack([each.std(axis=0) for each in levels]) + 1 / 59  # ten blocks show too little

    def log_odds(self, block: Image) -> float:
        """Above 0 for a face."""
        surprise = 0.5 * ((self._levels(block) - self._means) / self._spreads) ** 2 + np.log(self._spreads)
        return float(surprise[1].sum() - surprise[0].sum())

    def _levels(self, block: Image) -> Vector:
        return amplitude_levels(uniform_histogram(block) - self._sample)


@dataclass(frozen=True)
class PadlDetector:
    examples: Callable[[], tuple[Sequence[Image], Sequence[Image]]]
    """Gives faces, from the eyebrows to below the lips, and blocks that are none."""

    @cached_property
    def _classifier(self) -> BlockClassifier:
        return BlockClassifier(*self.examples())

    def detect(self, image: Image, smallest: float, largest: float, *, thorough: bool = False) -> list[Face]:
        height, width = image.shape[:2]
        scale = min(1.0, FACE_IN_VIEW / smallest, WIDEST_VIEW / max(height, width))
        faces = scan_view(self._scan, image, Box(0, 0, width, height), scale)
        return distinct([face for face in faces if 0.7 * smallest <= face.box.width <= 1.4 * largest])

    def follow(self, image: Image, last: Face) -> Face | None:
        return scan_near(self._scan, image, last, 1.5 * FACE_IN_VIEW)

    def _scan(self, view: Image) -> list[Face]:
        odds = ((box, self._classifier.log_odds(view[box.grown(0.9).slices()])) for box in candidates(view))
        return [Face(box, 1 - 0.5 / (1 + each)) for box, each in odds if each > 0]


def candidates(view: Image) -> Iterator[Box]:
    """The square around the largest circle in each roundish segment. A circle ignores the neck, and has no way up."""
    colours = cv2.cvtColor(cv2.blur(view, (3, 3)), cv2.COLOR_BGR2LAB) * LAB_WEIGHTS
    for clusters in CLUSTERS:
        labels = segment(colours, clusters)
        for label in range(clusters):
            mask = cv2.morphologyEx((labels == label).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
            outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            for outline in outlines:
                left, top, width, height = cv2.boundingRect(outline)
                if min(width, height) < 0.6 * FACE_IN_VIEW:
                    continue
                # Filled, since the eyes and the mouth are holes and notches in the skin's segment.
                filled = np.zeros((height + 2, width + 2), np.uint8)
                cv2.fillConvexPoly(filled, cv2.convexHull(outline) - (left - 1, top - 1), (1,))
                _, radius, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(filled, cv2.DIST_L2, 3))
                if radius >= 0.3 * FACE_IN_VIEW and 0.55 < cv2.contourArea(outline) / (np.pi * radius**2) < ROUND:
                    yield Box(left + x - 1 - radius, top + y - 1 - radius, 2 * radius, 2 * radius)


def segment(colours: Vector, clusters: int) -> Image:
    """Each pixel's K-means cluster. The clusters start as bands of redness, so the result never varies."""
    pixels = colours.reshape(-1, 3)
    some = np.ascontiguousarray(pixels[:: 1 + len(pixels) // CLUSTERED_PIXELS])
    if len(some) < clusters:
        return np.zeros(colours.shape[:2], np.uint8)
    bands = (np.lexsort((some[:, 0], some[:, 1])).argsort() * clusters // len(some)).astype(np.int32)[:, None]
    _, _, centres = cv2.kmeans(
        some, clusters, bands, (cv2.TERM_CRITERIA_COUNT, 10, 0), 1, cv2.KMEANS_USE_INITIAL_LABELS
    )
    nearest = (np.square(centres).sum(axis=1) - 2 * pixels @ centres.T).argmin(axis=1)
    return np.asarray(nearest.reshape(colours.shape[:2]))
