"""Tells faces that move from faces that are part of the room, such as a class photo on the wall.

A face is compared with how its place looked when it was first found. Optical flow gives how far it has moved since,
which noise and light do not change. If the whole picture has moved, the camera's own movement is taken out first.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from tui_attend.vision.faces import Box, Image
from tui_attend.vision.geometry import Transform, grey, halve, resample, similarity

FACE, PATCH = 32, 64  # pixels across a face, and across the patch in which it is compared
# How far a face must move to count, in the patch's pixels, by how much it still differs once that is allowed for.
# It is about twice the furthest that noise, video coding and passing shadows move a picture.
GRAIN, LEAST_SHIFT = (1.5, 4.0, 7.0, 13.0), (0.14, 0.29, 0.6, 1.5)
SAME_FACE = 0.55  # the correlation of a face with itself at another time, even in very poor light
BEYOND_FLOW = 2.5  # pixels of the patch; a longer move shows in the correlation itself
AGREEING = 3  # of the nine points on a face, so many may disagree with the rest
TRAVEL = 0.5  # face widths; a face found this far from where it came has moved, however it looks
THUMBNAIL = 400  # pixels; the camera's movement is measured on a copy at most this wide
FEWEST_CORNERS = 8  # that must agree on the camera's movement
SHAKE_ERROR = 0.3  # of that measurement, in the thumbnail's pixels
PERSON = 2.5  # face widths around a face, in which corners move with the person and say nothing of the camera
# In seconds.
KEPT_STILL = 1.5  # a face that is still in its place after this long is taken for scenery until it moves
FIXED = 10.0  # after this long it is remembered as scenery, though people pass before it
RENEWED = 60.0  # then the comparison starts afresh, so that the day's changing light does not add up
FORGOTTEN = 300.0  # since it was last seen in its place
MOVES_OF_FIXED = 3  # finds in which a fixed face must have moved without coming back: a lesson gives chance many tries

_GRID = np.array([(x, y) for y in (-10, 0, 10) for x in (-9, 0, 9)], np.float32) + PATCH / 2
_STEADY = np.eye(2, 3)

Points = NDArray[np.float32]


class Backdrop:
    """A small copy of one frame, from which to measure how the camera has moved since."""

    def __init__(self, image: Image) -> None:
        self._small, self.scale = grey(image), 1
        while self._small.shape[1] > THUMBNAIL:
            self._small, self.scale = halve(self._small), 2 * self.scale

    @cached_property
    def _detail(self) -> Image:
        return _without_light(self._small)

    @cached_property
    def _corners(self) -> Points:
        corners = cv2.goodFeaturesToTrack(self._small, 80, 0.01, 12)
        return np.zeros((0, 2), np.float32) if corners is None else np.asarray(corners, np.float32).reshape(-1, 2)

    def movement_to(self, later: "Backdrop", faces: Sequence[Box]) -> Transform:
        """Where most of the room, leaving out the people with these faces, is in the later frame."""
        offsets = self._corners[:, None] * self.scale - np.array([face.centre for face in faces])
        reach = PERSON * np.array([face.width for face in faces]) / 2
        corners = self._corners[((np.abs(offsets[..., 0]) > reach) | (offsets[..., 1] < -reach)).all(axis=1)]
        if len(corners) < FEWEST_CORNERS:
            return _STEADY
        found, _ = _flow(self._detail, later._detail, corners, levels=2)
        fit, agreeing = cv2.estimateAffinePartial2D(corners, found, ransacReprojThreshold=2 * SHAKE_ERROR)
        if fit is None or agreeing.sum() < FEWEST_CORNERS:
            return _STEADY
        return np.asarray(fit * (1, 1, self.scale), np.float64)


class SceneryFrame:
    """One frame, with the work on it that all its faces share."""

    def __init__(self, image: Image, at: float, people: Sequence[Box] = ()) -> None:
        self.image, self.at = image, at
        self.people = people
        """The faces that are known to move. A class that leans one way together would pass for the camera's doing."""

    @cached_property
    def backdrop(self) -> Backdrop:
        return Backdrop(self.image)


class PatchChange(Enum):
    NONE = auto()
    MOVED = auto()
    """The same face, in another place."""
    OTHER = auto()
    """Another pose, or somebody passing before it. That proves no movement."""


class Anchor:
    """How the place of a face looked in one frame."""

    def __init__(self, view: SceneryFrame, box: Box) -> None:
        self.box, self.at, self._backdrop = box, view.at, view.backdrop
        self._patch = self._cut(view, _STEADY)

    def change(self, view: SceneryFrame) -> PatchChange:
        change = self._compare(view, _STEADY, 0)
        if change is PatchChange.NONE:
            return change
        if (camera := self._backdrop.movement_to(view.backdrop, [self.box, *view.people])) is _STEADY:
            return change
        shake = math.dist(camera @ (*self.box.centre, 1), self.box.centre)
        despite_shake = self._compare(view, camera, min(shake, SHAKE_ERROR * view.backdrop.scale + shake / 10))
        return change if despite_shake is PatchChange.MOVED else despite_shake

    def _cut(self, view: SceneryFrame, camera: Transform) -> Image:
        x, y = camera @ (*self.box.centre, 1)
        zoom, roll = math.hypot(*camera[:, 0]), math.degrees(math.atan2(camera[1, 0], camera[0, 0]))
        to_patch = similarity((x, y), (PATCH / 2, PATCH / 2), FACE / self.box.width / zoom, roll)
        return _without_light(grey(resample(view.image, to_patch, (PATCH, PATCH))))

    def _compare(self, view: SceneryFrame, camera: Transform, slack: float) -> PatchChange:
        """With the face where the camera's movement puts it, give or take `slack` pixels."""
        patch, margin, slack = self._cut(view, camera), (PATCH - FACE) // 2, slack * FACE / self.box.width
        likeness = cv2.matchTemplate(patch, self._patch[margin:-margin, margin:-margin], cv2.TM_CCOEFF_NORMED)
        _, best, _, place = cv2.minMaxLoc(likeness)
        if best < SAME_FACE:
            return PatchChange.OTHER
        if math.dist(place, (margin, margin)) > BEYOND_FLOW + slack:
            return PatchChange.MOVED
        found, grain = _flow(self._patch, patch, _GRID, levels=0)
        shifted = (
            np.linalg.norm(found - _GRID, axis=1) > np.interp(np.sort(grain)[AGREEING], GRAIN, LEAST_SHIFT) + slack
        )
        # A passer-by who hides part of a picture drags the points there along, but they no longer look the same.
        if np.count_nonzero(shifted & (grain < GRAIN[-1])) >= len(_GRID) - AGREEING:
            return PatchChange.MOVED
        return PatchChange.NONE if np.count_nonzero(~shifted) > AGREEING else PatchChange.OTHER


class Spot:
    """A place where a face has stayed put."""

    def __init__(self, view: SceneryFrame, box: Box) -> None:
        self.since = self.until = view.at
        self.change = PatchChange.NONE
        """When it was last checked."""
        self.anchor = Anchor(view, box)
        self._altered: Anchor | None = None  # how it has looked since it changed without moving
        self._moves = 0  # finds in a row at which the face had moved

    @property
    def fixed(self) -> bool:
        return self.until - self.since >= FIXED

    def scenery(self, seen: float) -> bool:
        """Whether a face that was last `seen` here is part of the room. Somebody may have hidden it since."""
        in_place = self.change is PatchChange.NONE or self.until > seen
        return self.fixed or (in_place and self.until - self.since >= KEPT_STILL)

    def unchanged(self, view: SceneryFrame, box: Box) -> bool:
        """Check the spot, about where a face is now."""
        self.change = self.anchor.change(view)
        if self.change is PatchChange.NONE:
            self.until, self._altered, self._moves = view.at, None, 0
            if view.at - self.anchor.at >= RENEWED:
                self.anchor = Anchor(view, box)
        return self.change is PatchChange.NONE

    def left(self, view: SceneryFrame, box: Box) -> bool:
        """Whether the face, which has just been checked and had changed, has now shown that it moves."""
        change = self._altered.change(view) if self._altered and self.change is PatchChange.OTHER else self.change
        if change is PatchChange.OTHER and self.until == self.since:  # it may have been half hidden when first found
            self.anchor, self.since, self.until = Anchor(view, box), view.at, view.at
        elif change is PatchChange.OTHER:
            self._altered = Anchor(view, box)
        self._moves += change is PatchChange.MOVED
        return self._moves >= (MOVES_OF_FIXED if self.fixed else 1)


class Scenery:
    """The places in one camera's view that hold a face which has not moved. They outlast tracks, which flicker."""

    def __init__(self) -> None:
        self._spots: list[Spot] = []

    @property
    def latest(self) -> float:
        """When a spot was last seen unchanged."""
        return max((spot.until for spot in self._spots), default=-math.inf)

    def still_at(self, view: SceneryFrame, box: Box, own: Spot | None) -> Spot | None:
        """The spot in which this face has stayed put, if any: its track's `own`, or another track's."""
        self._spots = [spot for spot in self._spots if view.at - spot.until < (FORGOTTEN if spot.fixed else FIXED)]
        near = [spot for spot in self._spots if spot is not own and spot.anchor.box.overlap(box) > 0.5]
        candidates = sorted([*near, own] if own else near, key=lambda spot: spot.since)
        return next((spot for spot in candidates if spot.unchanged(view, box)), None)

    def add(self, view: SceneryFrame, box: Box) -> Spot:
        self._spots.append(Spot(view, box))
        return self._spots[-1]

    def has_moved(self, view: SceneryFrame, spot: Spot, entry: Box, box: Box) -> bool:
        """Whether a face that came into view at `entry`, and is not still at `box`, has shown that it moves."""
        left = spot.left(view, box)
        travelled = math.dist(entry.centre, box.centre) > TRAVEL * box.width
        # A track may travel by slipping from a picture to a passer-by, and come back.
        if spot in self._spots and not spot.fixed and (left or (travelled and spot.until == spot.since)):
            self._spots.remove(spot)
        return left or travelled


def _flow(before: Image, after: Image, points: Points, levels: int) -> tuple[Points, Points]:
    """Where each point went, and by how many grey levels its surroundings differ there."""
    found, _, errors = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=(13, 13), maxLevel=levels)
    return np.asarray(found, np.float32).reshape(-1, 2), np.asarray(errors, np.float32).ravel()


def _without_light(image: Image) -> Image:
    """The detail at an even contrast, so that a change of light or a soft shadow leaves it as it was."""
    shades = cv2.GaussianBlur(image.astype(np.float32), (5, 5), 1)
    detail = shades - cv2.blur(shades, (9, 9))
    power = cv2.blur(detail * detail, (15, 15))
    contrast = np.sqrt(np.maximum(power, 0) + 0.1 * cv2.mean(power)[0] + 1e-3)
    return cv2.convertScaleAbs(40 * detail / contrast + 128)
