"""Following faces from frame to frame, by place alone. Who they are is the recogniser's business."""

import math
from dataclasses import dataclass

import numpy as np

from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import SAME_PLACE, Box, Face, Image
from tui_attend.vision.motion import CELL, Cells, Motion
from tui_attend.vision.searching import Searcher

PATIENCE = 1.0  # seconds for which a lost face is looked for where it was
RETRY = 0.35  # seconds between those tries, after the first. A search of what has changed may find it sooner
RESTING = 0.15  # face widths a second; a slower face is followed less often
# Seconds between follows of a face that moves, one that only stirs, and one that does neither.
STRIDE, REST, STILL = 0.35, 2.0, 5.0
JUMP = 0.3  # of a face's width
SHRUNK = -0.18  # the same, as a logarithm, for a face that gets smaller: more likely somebody behind it
RESIZED = 1.5  # a face this many times taller or shorter than a moment ago is somebody else's
DASH = 1.6  # face widths that a quick walker covers between two frames
MOST_FOLLOWS = 24  # in one frame


@dataclass(eq=False)
class Track:
    face: Face
    seen: float
    """When `face` was found."""
    entry: Box
    velocity: tuple[float, float] = (0.0, 0.0)
    misses: int = 0
    """Frames since then in which it was looked for in vain."""
    lost: float = 0.0
    """When the first of them was."""
    tried: float = 0.0
    """When the last of them was."""
    returned: bool = False
    """It had been lost when it was last found, so it may be somebody else."""
    jumped: bool = False
    """It was last found away from its course or at another size, as when a follow slips to a passer-by."""
    stirred: bool = False
    wanted: float = 0.0
    """When the tracker's user next needs the face found."""
    settled: bool = False
    """That user knows enough of the face, so a small change of pose is no news."""

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity) / max(self.face.box.width, 40)

    @property
    def moving(self) -> bool:
        return self.speed > RESTING

    @property
    def walked(self) -> float:
        """From where it was first found, in its widths there."""
        return math.dist(self.entry.centre, self.face.box.centre) / self.entry.width

    def due(self, at: float, changed: float) -> bool:
        """Whether to look for the face in this frame, in which that share of its box has changed."""
        waited = at - self.seen
        if self.misses:
            return self.misses == 1 or (changed > 0 and at - self.tried >= RETRY)
        if at >= self.wanted:
            return True
        if self.moving:
            return waited >= STRIDE or waited * self.speed > 0.2
        return changed > 0.3 or waited >= (REST if self.stirred and not self.settled else STILL)

    def expected(self, at: float) -> Face:
        return self.face.moved(*self._travel(at))

    def course(self, at: float) -> Box:
        """Where the face should be by now."""
        (x, y, width, height), (right, down) = self.face.box, self._travel(at)
        return Box(x + right, y + down, width, height)

    def _travel(self, at: float) -> tuple[float, float]:
        ahead = 0.0 if self.misses else min(at - self.seen, 0.5)
        return self.velocity[0] * ahead, self.velocity[1] * ahead

    def fits(self, face: Face, at: float) -> bool:
        """Whether the face is of a size that this one could have by now."""
        return at - self.seen > PATIENCE or 1 / RESIZED < face.box.height / self.face.box.height < RESIZED

    def could_reach(self, face: Face, at: float) -> bool:
        """Whether a face that a search found could be this lost one: in its place, or just now outrunning a follow."""
        box = self.face.box
        dashed = self.lost == at and math.dist(box.centre, face.box.centre) < DASH * box.width
        return self.fits(face, at) and (dashed or box.grown(1.5).overlap(face.box) > 0.3)

    def found(self, face: Face, at: float) -> None:
        (x, y), (old_x, old_y) = face.box.centre, self.face.box.centre
        course = self.course(at)
        strayed = math.dist((x, y), course.centre) > JUMP * course.width
        self.jumped = strayed or not SHRUNK < math.log(face.box.width / course.width) < JUMP
        elapsed = max(at - self.seen, 1e-3)
        away = self.misses and self.lost < at
        self.velocity = (0.0, 0.0) if away else ((x - old_x) / elapsed, (y - old_y) / elapsed)
        self.returned = bool(self.misses)
        self.face, self.seen, self.misses, self.stirred = face, at, 0, False


class Tracker:
    """Serves pictures of one size."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._motion = Motion()
        self._searcher: Searcher | None = None
        self.tracks: list[Track] = []

    def update(self, image: Image, at: float) -> None:
        changed = self._motion.changes(image)
        self._follow(image, at, changed)
        self._searcher = self._searcher or Searcher(self._engine, changed.shape, at)
        known = [track.course(at) for track in self.tracks if not track.misses]
        for face in self._searcher.search(image, at, changed, known):
            self._adopt(image, at, face)
        self.tracks = [track for track in self.tracks if not track.misses or at - track.lost <= PATIENCE]

    def _follow(self, image: Image, at: float, changed: Cells) -> None:
        due = []
        for track in self.tracks:
            cells = changed[track.face.box.slices(CELL)]
            share = np.count_nonzero(cells) / max(cells.size, 1)
            track.stirred |= bool(share)
            if track.due(at, share):
                due.append(track)
        # Those in view come first, so that a lost track cannot take over a face that passes its place.
        for track in sorted(due, key=lambda track: (track.misses, track.seen))[:MOST_FOLLOWS]:
            face = self._engine.detector.follow(image, track.expected(at))
            if face and track.fits(face, at) and not self._taken(face, at, track):
                track.found(face, at)
            else:
                track.lost = track.lost if track.misses else at
                track.misses, track.tried = track.misses + 1, at

    def _adopt(self, image: Image, at: float, rough: Face) -> None:
        if self._taken(rough, at):
            return
        # The search saw only a region, which may have cut the face.
        face = self._engine.detector.follow(image, rough)
        if face is None or self._taken(face, at):
            return
        if near := [track for track in self.tracks if track.misses and track.could_reach(face, at)]:
            min(near, key=lambda track: (-track.seen, math.dist(track.face.box.centre, face.box.centre))).found(
                face, at
            )
        else:
            self.tracks.append(Track(face, at, face.box))

    def _taken(self, face: Face, at: float, asking: Track | None = None) -> bool:
        others = (track for track in self.tracks if track is not asking and not track.misses)
        return any(face.box.overlap(track.course(at)) > SAME_PLACE for track in others)
