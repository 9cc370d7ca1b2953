"""A small convolutional network, trained from nothing on the enrolled faces, with JAX on the CPU."""

import math
from itertools import pairwise
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from tui_attend.progress import Progress
from tui_attend.vision.engine import Model
from tui_attend.vision.engines.published.parts.matching import Labels
from tui_attend.vision.engines.published.parts.pixels import standardised
from tui_attend.vision.faces import Sample, Vector, unit

SIDE = 64
CHANNELS = (1, 8, 16, 32, 48, 64)
HIDDEN = 128
BATCH, EPOCHS = 32, 30
FEWEST_STEPS, MOST_STEPS = 100, 3000
LEARNING_RATE, SMOOTHING = 0.004, 0.1
SHIFT, TURN, ZOOM = 3.0, 8.0, 0.08  # the most by which a training face is jittered: pixels, degrees, share
_WEIGHT = "network."

Weights = dict[str, Any]


class NetworkLearner:
    """Five 3x3 convolutions, each with pooling and ReLU, then two dense layers and softmax."""

    rehearsals = 1

    def learn(self, rows: Sample, labels: Labels, progress: Progress, *, rehearsal: bool) -> Model:
        chance = np.random.default_rng(0)
        faces, people = standardised(rows).reshape(-1, SIDE, SIDE), int(labels.max()) + 1
        targets = np.eye(people, dtype=np.float32) * (1 - SMOOTHING) + SMOOTHING / people
        # Each person is drawn equally often, however many photos they have.
        odds = 1 / (people * np.bincount(labels)[labels])
        weights = _untrained(people, chance)
        moments = [{name: np.zeros_like(weight) for name, weight in weights.items()}] * 2
        steps = min(max(EPOCHS * len(faces) // BATCH, FEWEST_STEPS), MOST_STEPS)
        for step in range(steps):
            progress(step, steps)
            batch = chance.choice(len(faces), BATCH, p=odds)
            jittered = np.stack([_jittered(faces[index], chance) for index in batch])
            rate = LEARNING_RATE * min((step + 1) / 20, 0.5 + 0.5 * math.cos(math.pi * step / steps))
            weights, moments = jax.block_until_ready(
                _adam_step(weights, moments, jittered, targets[labels[batch]], rate, step + 1)
            )
        return {_WEIGHT + name: np.asarray(weight) for name, weight in weights.items()}

    def project(self, model: Model, rows: Sample) -> Vector:
        weights = {name.removeprefix(_WEIGHT): array for name, array in model.items() if name.startswith(_WEIGHT)}
        # One at a time, since JAX compiles anew for each size of batch.
        return unit(np.concatenate([_hidden(weights, face) for face in standardised(rows).reshape(-1, 1, SIDE, SIDE)]))

    def choose(self, model: Model, features: Vector) -> int:
        # The last layer has no bias, so the length that `project` drops changes nothing.
        return int((features @ model[_WEIGHT + "output"]).argmax())


def _untrained(people: int, chance: np.random.Generator) -> Weights:
    shapes: dict[str, tuple[int, ...]] = {
        f"kernel{layer}": (3, 3, *widths) for layer, widths in enumerate(pairwise(CHANNELS))
    }
    shapes |= {"dense": ((SIDE >> 5) ** 2 * CHANNELS[-1], HIDDEN), "output": (HIDDEN, people)}
    weights = {name: chance.normal(0, math.prod(shape[:-1]) ** -0.5, shape) for name, shape in shapes.items()}
    weights |= {f"bias{layer}": np.zeros(width) for layer, width in enumerate(CHANNELS[1:])}
    return {name: weight.astype(np.float32) for name, weight in weights.items()}


def _jittered(face: Vector, chance: np.random.Generator) -> Vector:
    turn, zoom, *shift = chance.uniform(-1, 1, 4) * (TURN, ZOOM, SHIFT, SHIFT)
    warp = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), turn, 1 + zoom)
    warp[:, 2] += shift
    return np.asarray(cv2.warpAffine(face, warp, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE), np.float32)


def _forward(weights: Weights, faces: Any) -> Any:
    maps = faces[..., None]
    for layer in range(len(CHANNELS) - 1):
        maps = jax.lax.conv_general_dilated(
            maps, weights[f"kernel{layer}"], (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        count, side, _, width = maps.shape
        maps = maps.reshape(count, side // 2, 2, side // 2, 2, width).max(axis=(2, 4))
        # Normalising each face's maps lets so deep a network learn in a few hundred steps.
        maps = jax.nn.relu(jax.nn.standardize(maps, axis=(1, 2, 3)) + weights[f"bias{layer}"])
    return jax.nn.relu(jax.nn.standardize(maps.reshape(len(maps), -1) @ weights["dense"]))


def _loss(weights: Weights, faces: Any, targets: Any) -> Any:
    return -(targets * jax.nn.log_softmax(_forward(weights, faces) @ weights["output"])).sum(axis=1).mean()


def _descend(weights: Weights, moments: Any, faces: Any, targets: Any, rate: float, step: int) -> Any:
    slopes = jax.grad(_loss)(weights, faces, targets)
    first = {name: 0.9 * moments[0][name] + 0.1 * slope for name, slope in slopes.items()}
    second = {name: 0.99 * moments[1][name] + 0.01 * slope**2 for name, slope in slopes.items()}
    unbiased = rate * jnp.sqrt(1 - 0.99**step) / (1 - 0.9**step)
    moved = {name: old - unbiased * first[name] / (jnp.sqrt(second[name]) + 1e-8) for name, old in weights.items()}
    return moved, [first, second]


_hidden, _adam_step = jax.jit(_forward), jax.jit(_descend)
