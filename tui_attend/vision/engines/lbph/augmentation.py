"""Altered copies of an enrolment crop, which teach the matcher the changes that a few good photos do not show."""

import zlib

import cv2
import numpy as np

from tui_attend.vision.engines.lbph.grid import CROP, FACE
from tui_attend.vision.faces import Image

MIDDLE = (CROP - 1) / 2
_ACROSS = np.arange(CROP, dtype=np.float32) - MIDDLE
_DOWN = _ACROSS[:, None]
# A head as a cylinder with a nose: how far each pixel stands out from the eyes, in pixels.
_CYLINDER = 26 * np.sqrt(np.maximum(1 - (_ACROSS / 30) ** 2, 0.02)) - 21
_RELIEF = _CYLINDER + 7 * np.exp(-((_ACROSS / 6) ** 2 + ((_DOWN - 4) / 9) ** 2) / 2)


def copies(crop: Image) -> list[Image]:
    """One as a poor camera sees it, and one turned well aside in a glare. The photo seeds the chance."""
    chance = np.random.default_rng(zlib.crc32(crop.tobytes()))
    side, other_side = chance.choice((-1, 1), 2)
    slightly = _turned(crop, side * chance.uniform(0, 20), chance.normal(0, 12))
    aside = _turned(
        _overexposed(crop, chance.uniform(0, 0.5)), other_side * chance.uniform(15, 30), chance.normal(0, 12)
    )
    return [_worn(slightly, chance), _misaligned(aside, chance)]


def _turned(crop: Image, pan: float, tilt: float) -> Image:
    """By these degrees, about the eyes, which the cascade keeps in the middle."""
    pan, tilt = np.radians((pan, tilt))
    # Each row's pixels stay in order: what would pass behind the cheek is hidden.
    landing = np.maximum.accumulate(_ACROSS * np.cos(pan) + _RELIEF * np.sin(pan), axis=1)
    across = np.stack([np.interp(_ACROSS, row, _ACROSS) for row in landing])
    sources = (np.dstack([across, _DOWN - _RELIEF * np.sin(tilt)]) + MIDDLE).astype(np.float32)
    return cv2.remap(crop, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _overexposed(crop: Image, share: float) -> Image:
    """So bright that this share of the face is plain white."""
    return cv2.convertScaleAbs(crop, alpha=255 / max(1.0, float(np.quantile(crop[FACE], 1 - share))))


def _misaligned(crop: Image, chance: np.random.Generator) -> Image:
    """The cascade misjudges the size and lean of a turned head."""
    warp = cv2.getRotationMatrix2D((MIDDLE, MIDDLE), chance.normal(0, 6), chance.lognormal(0, 0.06))
    return cv2.warpAffine(crop, warp, (CROP, CROP), borderMode=cv2.BORDER_REPLICATE)


def _worn(crop: Image, chance: np.random.Generator) -> Image:
    """Slightly out of place, small and grainy."""
    stretch = np.eye(2) + chance.normal(0, 0.04, (2, 2))
    warp = np.c_[stretch, MIDDLE * (1 - stretch.sum(axis=1)) + chance.normal(0, 1.5, 2)]
    moved = cv2.warpAffine(crop, warp, (CROP, CROP), borderMode=cv2.BORDER_REPLICATE)
    size = int(chance.integers(30, 50))
    small = cv2.resize(moved, (size, size), interpolation=cv2.INTER_AREA)
    return cv2.resize(np.clip(chance.normal(small, chance.uniform(1, 5)), 0, 255).astype(np.uint8), (CROP, CROP))
