"""Telling a frozen picture from a still room, whatever clock ticks on top of it.

A working sensor never gives the same picture twice. A codec may hide that for a while, but not in a key frame.
"""

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from tui_attend.vision.faces import Box, Image

FROZEN_AFTER = 4.0
LONGEST_KEY_INTERVAL = 60.0
SAMPLE, GRID = (160, 120), (16, 12)
MOVEMENT, MOVING_SHARE = 4.0, 0.06
"""The grey levels by which a cell changes when something moves in it, and more cells than a clock's digits fill."""
NOISE, CODEC_NOISE = 0.1, 0.8
"""Grey levels of change in a typical cell: the least from a sensor, and the most from a codec refining one picture."""
NOVELTY = 0.65
"""A key frame repeats an earlier one if it differs from that by less than this share of its jump from the picture
before. Fresh noise cannot give under 0.7."""
KEY_FRAMES, MOST_REPEATS = 4, 1
"""Among so many of the latest, one repeat may be chance."""
NOISY_AFTER = 6
"""Pictures in a row that show noise between key frames, after which this camera is expected always to."""


class FreezeDetector:
    def __init__(self) -> None:
        self._last: Image | None = None
        self._keys: deque[Image] = deque(maxlen=KEY_FRAMES)
        self._repeats: deque[bool] = deque(maxlen=KEY_FRAMES)
        self._alive = -math.inf
        self._last_change = 0.0
        self._proven = self._face_moved = self._silent = self._quiet_codec = False
        self._noisy, self._noisy_at = 0, 0.0

    def key_frame(self, image: Image) -> None:
        """Takes each key frame that follows other frames.

        At a fixed bit rate a frozen picture coarsens at each and is refined again, which changes it as much as noise
        would. But it goes round in a cycle.
        """
        sample = _sample(image)
        if self._keys and self._last is not None:
            nearest = min(_quantile(_change(sample, key), 0.5) for key in self._keys)
            self._repeats.append(nearest < NOVELTY * _quantile(_change(sample, self._last), 0.5) - NOISE / 2)
        self._keys.append(sample)

    def frozen_since(self, image: Image, at: float, faces: Sequence[Box], *, key: bool) -> float | None:
        """Takes a picture about twice a second. `key` is whether a key frame came since the last."""
        sample = _sample(image)
        change = np.full(GRID[::-1], np.inf) if self._last is None else _change(sample, self._last)
        typical, moving = _quantile(change, 0.5), (change > MOVEMENT).mean() >= MOVING_SHARE
        across, down = GRID[0] / image.shape[1], GRID[1] / image.shape[0]
        in_faces = [
            change[Box(x * across, y * down, w * across, h * down).slices()].max(initial=0) for x, y, w, h in faces
        ]

        if abs((brightness := cv2.mean(sample)[0]) - self._noisy_at) > 0.2 * self._noisy_at:
            self._noisy, self._noisy_at = 0, brightness  # in other light a sensor has other noise
        noise_expected = self._noisy >= NOISY_AFTER and not self._quiet_codec
        # Where noise has stopped, a key frame that differs is only the same picture coded again.
        recoded = key and noise_expected and self._last_change < 2 * NOISE
        if moving:
            self._repeats.clear()
        cycling = sum(self._repeats) > MOST_REPEATS
        if moving or (not recoded and not cycling and typical >= (NOISE if key else CODEC_NOISE)):
            self._quiet_codec |= self._silent and not self._frozen(at)
            self._alive, self._proven, self._silent = at, False, False
            self._face_moved = moving and max(in_faces, default=0) > MOVEMENT
        else:
            self._silent |= typical < NOISE / 2
            noise_stopped = self._silent and noise_expected
            face_stopped = self._face_moved and bool(faces) and max(in_faces) < 2 * NOISE
            self._proven |= key or noise_stopped or (face_stopped and at - self._alive >= FROZEN_AFTER)
        if not key and self._noisy < NOISY_AFTER:
            self._noisy = self._noisy + 1 if _quantile(change, 0.25) >= 2 * NOISE else 0
        self._last, self._last_change = sample, typical
        return self._alive if self._frozen(at) else None

    def resume(self, at: float) -> None:
        """Go on after a time with no picture, which neither freezes nor thaws anything."""
        if not self._proven:
            self._alive = at

    def _frozen(self, at: float) -> bool:
        return at - self._alive >= (FROZEN_AFTER if self._proven else LONGEST_KEY_INTERVAL)


def _sample(image: Image) -> Image:
    return cv2.resize(image, SAMPLE, interpolation=cv2.INTER_NEAREST)[..., 1].astype(np.float32)


def _change(one: Image, other: Image) -> Image:
    return cv2.resize(cv2.absdiff(one, other), GRID, interpolation=cv2.INTER_AREA)


def _quantile(cells: Image, share: float) -> float:
    """np.quantile would cost more than all the rest."""
    return float(np.sort(cells, axis=None)[int(share * cells.size)])
