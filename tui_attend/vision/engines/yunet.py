"""The YuNet detector (Wu, Peng and Yu, 2023).

A search only proposes faces. Each is then found again in a small upright patch, which costs under a millisecond,
rejects most false finds, and gives good landmarks even for tiny or leaning heads.
"""

import cmath
import math
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from tui_attend.vision.engines.runtime import Network
from tui_attend.vision.faces import Box, Face, Image, Vector, distinct
from tui_attend.vision.geometry import resample, similarity

NARROWEST, WIDEST = 12, 220  # the face widths that the network finds reliably, in its own pixels
PATCH, FACE_IN_PATCH = 96, 44
PROPOSED, FOLLOWED, CONFIRMED = 0.35, 0.6, 0.8  # confidences
SURE = 0.88  # from this confidence up, turning the patch adds next to none
SAME_FACE = 0.3  # two boxes' intersection over their union
SLIPPED = 0.01  # a fall in confidence which suggests that a followed head has leant over
UPRIGHT = 5  # degrees of lean, as the landmarks report it, within which they hold
STEP, MOST_LEAN = 24, 75  # degrees
LEANS = (-40, 40)  # of a thorough search's other views
DARK = 110  # a picture whose brightest parts are below this is brightened


class YuNet:
    def __init__(self, model: Path) -> None:
        self._model = model

    @cached_property
    def _network(self) -> Network:
        return Network(self._model)

    def detect(self, image: Image, smallest: float, largest: float, *, thorough: bool = False) -> list[Face]:
        height, width = image.shape[:2]
        proposals = []
        scale = NARROWEST / smallest
        while True:
            for roll in (0, *LEANS) if thorough else (0,):
                cos, sin = abs(math.cos(math.radians(roll))), abs(math.sin(math.radians(roll)))
                size = (scale * (width * cos + height * sin), scale * (width * sin + height * cos))
                proposals += self._find(image, (width / 2, height / 2), scale, roll, size)
            if min(largest, width, height) * scale <= WIDEST:
                break
            scale *= 3 * NARROWEST / WIDEST
        found = (self._confirm(image, face, thorough=thorough) for face in distinct(proposals))
        return distinct([face for face in found if face and 0.7 * smallest <= face.box.width <= 1.4 * largest])

    def follow(self, image: Image, last: Face) -> Face | None:
        face = self._centred(image, last)
        if face and (face.confidence < min(last.confidence - SLIPPED, SURE) or abs(face.roll - last.roll) > UPRIGHT):
            face = self._straightened(image, face, last.roll)
        return face if face and face.confidence >= FOLLOWED else None

    def _confirm(self, image: Image, proposal: Face, *, thorough: bool) -> Face | None:
        face = self._centred(image, proposal)
        # Of the proposals that an upright patch does not bear out, a turned one saves only 1 in 400.
        if thorough or (face and (face.confidence < SURE or abs(face.roll - proposal.roll) > UPRIGHT)):
            face = self._straightened(image, face or proposal, proposal.roll)
        return face if face and face is not proposal and face.confidence >= CONFIRMED else None

    def _centred(self, image: Image, near: Face) -> Face | None:
        """The face in a patch around `near`, and in a second one if it lay too far from the middle of the first."""
        face = self._in_patch(image, near.box, near.roll)
        if face is None:
            return None
        shift = math.dist(face.box.centre, near.box.centre) / _span(near.box)
        if shift < 0.35 and 0.7 < _span(face.box) / _span(near.box) < 1.4:
            return face
        return self._in_patch(image, face.box, near.roll)

    def _straightened(self, image: Image, face: Face, roll: float) -> Face:
        """Turn the patch from `roll` for as long as the confidence rises.

        The landmarks show only a quarter of a lean, and misplace the eyes by the rest. The confidence peaks upright.
        """
        roll = round(roll)  # so that steps there and back meet
        tried: dict[float, Face | None] = {roll: face}

        def confidence(angle: float) -> float:
            if angle not in tried:
                tried[angle] = self._in_patch(image, face.box, angle) if abs(angle) <= MOST_LEAN else None
            return found.confidence if (found := tried[angle]) else 0.0

        while (best := max((roll, roll - STEP, roll + STEP), key=confidence)) != roll:
            roll, face = best, tried[best] or face
        left, middle, right = confidence(roll - STEP), confidence(roll), confidence(roll + STEP)
        peak = STEP / 2 * (right - left) / max(2 * middle - left - right, 1e-6)  # of a parabola through the three
        if abs(peak) > UPRIGHT and confidence(roll + peak) > middle - SLIPPED / 3:
            return tried[roll + peak] or face
        return face

    def _in_patch(self, image: Image, box: Box, roll: float) -> Face | None:
        found = self._find(image, box.centre, FACE_IN_PATCH / _span(box), roll, (PATCH, PATCH))
        face = min(found, key=lambda face: math.dist(face.box.centre, box.centre), default=None)
        return face if face and math.dist(face.box.centre, box.centre) < 0.8 * _span(box) else None

    def _find(
        self, image: Image, centre: tuple[float, float], scale: float, roll: float, size: tuple[float, float]
    ) -> list[Face]:
        """Faces in a scaled and straightened view of the image, in the image's own coordinates."""
        width, height = (32 * max(1, math.ceil(side / 32)) for side in size)
        to_view = similarity(centre, (width / 2, height / 2), scale, roll)
        view = resample(image, to_view, (width, height))
        if (brightest := int(view[::4, ::4, 1].max())) < DARK:
            view = cv2.convertScaleAbs(view, alpha=min(6, 1.5 * DARK / max(brightest, 1)))
        back, middle = cmath.rect(1 / scale, math.radians(roll)), complex(width, height) / 2
        faces = []
        squared_confidences, rows = self._network.run(view)
        for found in _decode(squared_confidences, rows, width, height):
            at, *points = ((point - middle) * back + complex(*centre) for point in found.points)
            w, h = found.width / scale, found.height / scale
            if w >= 1 and h >= 1 and 0 <= at.real < image.shape[1] and 0 <= at.imag < image.shape[0]:
                across = points[1] - points[0] + points[4] - points[3]
                down = points[3] + points[4] - points[0] - points[1]
                lean = math.degrees(cmath.phase(across - 1j * down))
                landmarks = np.array(points, np.complex64).view(np.float32).reshape(5, 2)
                faces.append(Face(Box(at.real - w / 2, at.imag - h / 2, w, h), found.confidence, lean, landmarks))
        return faces


class _Detection(NamedTuple):
    """In the network's pixels."""

    confidence: float
    width: float
    height: float
    points: list[complex]
    """The centre and the five landmarks, as x + iy."""


def _decode(squared_confidences: Vector, rows: Vector, width: int, height: int) -> list[_Detection]:
    """The faces in the network's output, surest first. Of the cells that found one face, the surest speaks for all."""
    cells = (squared_confidences >= PROPOSED**2).nonzero()[0]
    if not len(cells):
        return []
    confidences, numbers = list(map(math.sqrt, squared_confidences.take(cells).tolist())), rows.take(cells, 0).tolist()
    boxes, places = [], []
    for cell, (_, _, x, y, w, h, *_) in zip(cells.tolist(), numbers, strict=True):
        corner, stride = _place(cell, width, height)
        centre, w, h = (corner + complex(x, y)) * stride, math.exp(w) * stride, math.exp(h) * stride
        boxes.append((int(centre.real - w / 2), int(centre.imag - h / 2), int(w), int(h)))
        places.append((corner, stride, centre, w, h))
    found = []
    for index in cv2.dnn.NMSBoxes(boxes, confidences, 0, SAME_FACE):
        (corner, stride, centre, w, h), row = places[index], numbers[index]
        landmarks = [(corner + offset) * stride for offset in map(complex, row[6::2], row[7::2])]
        found.append(_Detection(confidences[index], w, h, [centre, *landmarks]))
    return found


def _place(cell: int, width: int, height: int) -> tuple[complex, int]:
    """A cell's column and row, and its side in pixels. The network lists three grids, the finest first."""
    stride = 8
    while cell >= (count := width * height // stride**2):
        cell, stride = cell - count, 2 * stride
    row, column = divmod(cell, width // stride)
    return complex(column, row), stride


def _span(box: Box) -> float:
    """The width that the face would have from the front."""
    return max(box.width, box.height / 1.35)
