"""Finds faces with a coarse scan, and believes each only after a closer look."""

import math

from tui_attend.vision.engines.lbph.cascade import FINE_STEP, WIDE_STEP, WINDOW, Cascade, mean_pose
from tui_attend.vision.engines.lbph.patches import SQUARE_PER_WIDTH, Pose, shrink, upright
from tui_attend.vision.faces import Face, Image
from tui_attend.vision.geometry import grey

# The cascade loses a face that leans by more than about 12 degrees.
LEAN_STEP = 14.0
LEANS, THOROUGH_LEANS = (0.0, -22.0, 22.0), (0.0, -16.0, 16.0, -32.0, 32.0)
MOST_LEAN = 50.0
# The further lean and the reach, in sides, of each try at following. A walker can swerve by half a face in a frame.
FOLLOWS = ((0.0, 0.3), (0.0, 0.75), (-LEAN_STEP, 0.3), (LEAN_STEP, 0.3))
SCAN_STEP = 2 ** (1 / 4)
# Hits in a close look: a face has at least the first number, and one seen well has the second.
FEWEST_HITS, SURE_HITS = 3, 10


class HaarDetector:
    def __init__(self, cascade: Cascade) -> None:
        self._cascade = cascade

    def detect(self, image: Image, smallest: float, largest: float, *, thorough: bool = False) -> list[Face]:
        image = grey(image)
        hits = self._scan(image, smallest * SQUARE_PER_WIDTH, largest * SQUARE_PER_WIDTH, thorough)
        confirmed = filter(None, (self._confirm(image, mean_pose(group)) for group in _groups(hits)))
        faces: list[Face] = []
        for face in sorted(confirmed, key=lambda face: -face.confidence):
            pose = Pose.of(face)
            if 0 <= pose.x < image.shape[1] and 0 <= pose.y < image.shape[0]:
                faces += [] if any(_overlap(pose, Pose.of(kept)) for kept in faces) else [face]
        return faces

    def follow(self, image: Image, last: Face) -> Face | None:
        pose = Pose.of(last)
        for turn, reach in FOLLOWS:
            tried = pose.moved(0, 0, turn=turn)
            if abs(tried.roll) <= MOST_LEAN and (hits := self._cascade.near(image, tried, reach, WIDE_STEP)):
                nearest = min(map(mean_pose, _groups(hits)), key=lambda found: math.dist(found[:2], pose[:2]))
                return nearest.as_face(last.confidence)
        return None

    def _scan(self, image: Image, smallest: float, largest: float, thorough: bool) -> list[Pose]:
        """An octave at a time: past twice its window, OpenCV would try four times as many squares."""
        height, width = image.shape
        step = max(0.5, smallest / WINDOW)
        small, hits = shrink(image, 1 / step), []
        # The first octave costs three times all the others, so only a thorough search tries it at a lean.
        leans: tuple[float, ...] = THOROUGH_LEANS if thorough else (0.0,)
        while min(small.shape) >= WINDOW and step * WINDOW <= max(smallest, largest) + 1:
            for roll in leans:
                turned, whole = upright(small, roll), Pose(width / 2, height / 2, step, roll)
                middle_y, middle_x = (length / 2 for length in turned.shape)
                found = self._cascade.scan(turned, WINDOW, 2 * WINDOW - 2, SCAN_STEP)
                hits += [whole.moved(hit.x - middle_x, hit.y - middle_y, hit.side) for hit in found]
            small, step, leans = shrink(small, 0.5), 2 * step, THOROUGH_LEANS if thorough else LEANS
        return hits

    def _confirm(self, image: Image, pose: Pose) -> Face | None:
        hits = self._cascade.around(image, pose, (-4, 4), FINE_STEP)
        if len(hits) < SURE_HITS / 2:
            hits += self._cascade.around(image, pose, (-LEAN_STEP, LEAN_STEP, 0), FINE_STEP)
        if len(hits) < FEWEST_HITS:
            return None
        return mean_pose(hits).as_face(1 - 0.5 * math.exp(-2 * len(hits) / SURE_HITS))


def _overlap(one: Pose, other: Pose) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) < 0.45 * max(one.side, other.side)


def _groups(hits: list[Pose]) -> list[list[Pose]]:
    """Hits gathered by the face that they are on."""
    groups: list[list[Pose]] = []
    for hit in hits:
        for group in groups:
            first = group[0]
            if math.hypot(hit.x - first.x, hit.y - first.y) < 0.3 * first.side and 0.6 < hit.side / first.side < 1.6:
                group.append(hit)
                break
        else:
            groups.append([hit])
    return groups
