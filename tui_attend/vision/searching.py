"""Where to search for new faces, and how finely.

What has just changed is searched at once, at a scale that suits its size. What that search was too coarse for is
owed a fine one, and the debt is paid every few seconds, a tile at a time. Now and then everything is swept.
"""

import math
from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np

from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Box, Face, Image, distinct
from tui_attend.vision.motion import CELL, Cells, clustered

TILE = 720  # pixels; bounds the time that one frame can take
TILE_OVERLAP = 96
MOST_REGIONS = 6  # with more, one search of them all costs less
HEAD = 1.7  # a known face explains the changes within this many times its box
WHILE_EMPTY = 5  # a view with no face in it is swept whole this many times less often
_JOIN = np.ones((5, 5), np.uint8)


class Searcher:
    def __init__(self, engine: Engine, grid: tuple[int, ...], at: float) -> None:
        self._detector, self._pace = engine.detector, engine.pace
        self._finest = engine.quality_limits.width[0]
        self._owed = np.zeros(grid, bool)
        self._tiles: deque[Box] = deque()
        self._unsearched = np.zeros(grid, bool)
        self._next_search = self._next_sweep = at
        self._swept = -math.inf  # when everything last was
        self._peopled = False  # whether a face has been in view since

    def search(self, image: Image, at: float, changed: Cells, known: list[Box]) -> list[Face]:
        """Faces in the places that are due a search."""
        self._peopled |= bool(known)
        changed = self._unsearched = self._unsearched | changed
        if at < self._next_search:
            return []
        self._next_search, self._unsearched = at + self._pace.search, np.zeros_like(changed)
        fresh = changed.copy()
        for box in known:
            fresh[box.grown(HEAD).slices(CELL)] = False
        faces = []
        for region in _regions(clustered(fresh)):  # lone cells wait for the sweep
            suited = math.sqrt(region.width * region.height) / self._pace.search_detail
            smallest = max(self._finest, self._pace.prompt_width, suited)
            faces += self._within(image, region, smallest, known)
        self._owed |= changed
        if not self._tiles and at >= self._next_sweep:
            self._plan_sweep(at, known)
        if self._tiles:
            faces += self._within(image, self._tiles.popleft(), self._finest, known)
        return distinct(faces)

    def _plan_sweep(self, at: float, known: list[Box]) -> None:
        self._next_sweep = at + self._pace.sweep
        if at - self._swept >= self._pace.full_sweep * (1 if self._peopled else WHILE_EMPTY):
            self._swept, self._peopled = at, False
            self._owed[:] = True
        else:
            for box in known:
                self._owed[box.grown(HEAD).slices(CELL)] = False
        self._tiles.extend(tile for region in _regions(self._owed) for tile in _tiles(region))
        self._owed[:] = False

    def _within(self, image: Image, region: Box, smallest: float, known: list[Box]) -> list[Face]:
        rows, columns = region.slices()
        part = image[rows, columns].copy()
        if min(part.shape[:2]) < smallest:
            return []
        for x, y, width, height in known:  # blanked, so that no time goes on finding them again
            part[Box(x - columns.start, y - rows.start, width, height).grown(0.8).slices()] = 0
        found = self._detector.detect(part, smallest, min(part.shape[:2]))
        return [face.moved(columns.start, rows.start) for face in found]


def _regions(cells: Cells) -> list[Box]:
    """Boxes around the groups of flagged cells, with room for the rest of a face that only partly changed."""
    if not cells.any():
        return []
    joined = cv2.dilate(cells.view(np.uint8), _JOIN)
    outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [cv2.boundingRect(outline) for outline in outlines]
    if len(boxes) > MOST_REGIONS:
        boxes = [cv2.boundingRect(joined)]
    return [Box(*(CELL * value for value in box)) for box in boxes]


def _tiles(region: Box) -> Iterator[Box]:
    def spans(start: float, length: float) -> list[tuple[float, float]]:
        count = max(1, math.ceil((length - TILE_OVERLAP) / (TILE - TILE_OVERLAP)))
        step = (length - TILE_OVERLAP) / count
        return [(start + index * step, step + TILE_OVERLAP) for index in range(count)]

    for y, height in spans(region.y, region.height):
        for x, width in spans(region.x, region.width):
            yield Box(x, y, width, height)
