"""What can happen to a camera's view. Each function takes a picture and gives the spoilt one."""

import cv2
import numpy as np

_RANDOM = np.random.default_rng(0)
_GRAIN = _RANDOM.normal(0, 3, (1200, 1400, 1)).astype(np.float32)


def restart_noise():
    _RANDOM.bit_generator.state = np.random.default_rng(0).bit_generator.state


def noisy(picture):
    """With a sensor's noise, different each time."""
    top, left = _RANDOM.integers(100, size=2)
    return np.clip(picture + _GRAIN[top : top + picture.shape[0], left : left + picture.shape[1]], 0, 255).astype("u1")


def with_clock(picture, seconds):
    stamped = cv2.rectangle(picture.copy(), (0, 0), (330, 44), (0, 0, 0), cv2.FILLED)
    return cv2.putText(stamped, f"04-01-2027 09:00:{seconds:05.2f}", (6, 32), 0, 0.8, (255, 255, 255), 2)


def _folds(picture, count, depth):
    folds = np.random.default_rng(1).normal(0, depth, (count, count)).astype(np.float32)
    return cv2.resize(folds, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None]


def _cover(colour, part=np.s_[:], folds=(6, 4)):
    def cover(picture):
        covered = picture.astype(np.float32)
        covered[part] = (np.float32(colour) + _folds(picture, *folds))[part]
        return noisy(covered)

    return cover


def shifted(picture, share):
    shift = np.float32([[1, 0, share * picture.shape[1]], [0, 1, share * picture.shape[0] / 3]])
    return cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def ceiling(picture):
    tiles = np.full(picture.shape, 150, np.float32)
    for offset in range(-600, 700, 130):
        cv2.line(tiles, (offset, 0), (offset + 500, 480), (70, 70, 70), 5)
    return noisy(tiles)


SPOILT = {
    "black": (_cover(2, folds=(2, 0)), "too dark"),
    "paper": (_cover(210), "covered"),
    "hand": (_cover((50, 60, 130), folds=(4, 15)), "covered"),
    "coat on the left": (_cover(14, np.s_[:, :320]), "covered"),
    "coat on the right": (_cover(120, np.s_[:, 320:], (30, 10)), "covered"),
    "glare": (lambda picture: noisy(picture * 4.0 + 120), "washed out"),
    "defocus": (lambda picture: noisy(cv2.GaussianBlur(picture, (0, 0), 7)), "out of focus"),
    "ceiling": (ceiling, "view changed"),
    "knocked aside": (lambda picture: shifted(picture, 0.25), "view changed"),
}
"""How to spoil the picture, and what is then said of the camera."""
