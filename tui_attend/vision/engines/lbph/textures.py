"""Two accounts of a face's texture, each with a row for every cell."""

import cv2
import numpy as np

from tui_attend.vision.engines.lbph.grid import Filters, Kernel, cells
from tui_attend.vision.faces import Vector


class BinaryPatterns:
    """Uniform local binary patterns (Ojala et al., 2002): which of eight neighbours are brighter than a pixel."""

    RING = ((3, 0), (2, 2), (0, 3), (-2, 2), (-3, 0), (-2, -2), (0, -3), (2, -2))
    SMOOTHING, SHADING = 1.0, 4.0  # in pixels: finer is noise, and broader is the room's light

    def __init__(self) -> None:
        shifted = [np.exp(-0.5 * ((np.arange(-6, 7) - shift) / self.SMOOTHING) ** 2) for shift in range(-3, 4)]
        self._filters = Filters(shifted, [(3 + x, 3 + y) for x, y in ((0, 0), *self.RING)])
        codes = np.arange(256, dtype=np.uint8)
        uniform = np.bitwise_count(codes ^ (codes >> 1 | codes << 7)) <= 2
        self._bins = np.eye(uniform.sum() + 1, dtype=np.float32)[np.where(uniform, np.cumsum(uniform), 0)]

    def __call__(self, light: Vector) -> Vector:
        """Histograms, square-rooted so that common patterns do not drown rare ones."""
        values = self._filters(light - cv2.GaussianBlur(light, (0, 0), self.SHADING))
        patterns = self._bins[np.packbits(values[1:] > values[0], axis=0)[0]]
        return np.asarray(np.sqrt(cells() @ patterns), np.float32)


class ShapeCovariances:
    """How Gaussian derivatives vary together (after the region covariance of Tuzel et al., 2006)."""

    SCALE = 1.8  # pixels
    ORDERS = range(2, 6)  # a first derivative mostly shows where the light comes from
    CONSTANT = 0.25  # a channel of this value brings in the means of the others
    NEGLIGIBLE = 0.03  # a cell's weight on a point

    def __init__(self) -> None:
        pairs = [(across, order - across) for order in self.ORDERS for across in range(order + 1)]
        self._filters = Filters([_derivative(order, self.SCALE) for order in range(self.ORDERS.stop)], pairs)
        self._points = np.argsort(-cells(), kind="stable")[:, : (cells() > self.NEGLIGIBLE).sum(axis=1).max()]
        self._shares = np.sqrt(np.take_along_axis(cells(), self._points, axis=1))[..., None]
        self._upper = np.triu_indices(len(pairs) + 1)
        self._weights = np.where(self._upper[0] == self._upper[1], 1, np.sqrt(2)).astype(np.float32)

    def __call__(self, light: Vector) -> Vector:
        shapes = _without_contrast(self._filters(light))
        channels = np.concatenate([shapes, np.full_like(shapes[:1], self.CONSTANT)]).T.copy()
        by_cell = channels[self._points] * self._shares
        return _square_roots(by_cell.transpose(0, 2, 1).copy() @ by_cell)[:, *self._upper] * self._weights


def _derivative(order: int, scale: float) -> Kernel:
    """Of a Gaussian. Cut short, it would respond to a plain grey, so that much of the Gaussian is taken off."""
    reach = round(3.6 * scale)
    x = np.arange(-reach, reach + 1) / scale
    bell, wave = np.exp(-x * x / 2), np.polynomial.HermiteE.basis(order)(x)
    return np.asarray(bell * (wave - np.average(wave, weights=bell)) if order else bell)


def _without_contrast(responses: Vector) -> Vector:
    """Each filter is given the same strength, and then each point, so that only the kind of shape is left."""
    responses /= np.sqrt(np.square(responses).mean(axis=1, keepdims=True)) + np.float32(1e-6)
    responses /= np.sqrt(np.square(responses).sum(axis=0)) + np.float32(0.05)
    return responses


def _square_roots(matrices: Vector) -> Vector:
    """By the Newton-Schulz iteration, in a fifth of the time of an eigendecomposition, and up to a factor."""
    identity = np.eye(matrices.shape[-1], dtype=np.float32)
    root = matrices / np.linalg.norm(matrices, axis=(1, 2), keepdims=True)
    inverse = identity
    for _ in range(7):
        step = 1.5 * identity - 0.5 * (inverse @ root)
        root, inverse = root @ step, step @ inverse
    return np.asarray(root, np.float32)
