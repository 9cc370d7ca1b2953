"""Features as the unit vectors that tracks average and compare, and back again."""

import numpy as np

from tui_attend.vision.faces import Vector, unit

_LIFT = 1e-4


def lifted(features: Vector, centre: Vector, note: float = 0.0) -> Vector:
    """Encode features as a unit vector whose dot products are cosines about `centre`. `lowered` decodes it.

    A tiny last coordinate keeps the length, as in projective geometry.
    So the mean of several, made a unit vector again, lowers to a weighted mean of their features and their notes.
    """
    return unit(np.append(features - centre, [_LIFT * note, _LIFT]))


def lowered(embedding: Vector, centre: Vector) -> tuple[Vector, float]:
    lift = max(float(embedding[-1]), 1e-12)
    return np.asarray(centre + embedding[:-2] * (_LIFT / lift), np.float32), float(embedding[-2]) / lift
