"""Turns frames into rows of terminal cells, and tracks which cells each frame changes."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from rich.segment import Segment

from tui_attend.tui.widgets.outlines import Stamp, stamps
from tui_attend.tui.widgets.quadrants import Quadrants
from tui_attend.tui.widgets.shading import Ascii, HalfBlocks, Shading
from tui_attend.vision.preview import Preview


class Canvas:
    def __init__(self, columns: int, rows: int, *, colour_system: str | None, photo: bool) -> None:
        """With no `colour_system` it draws in ASCII. A `photo` is drawn once, and so can afford finer blocks."""
        self.columns, self.rows = columns, rows
        self._shading: Shading
        if colour_system and photo:
            self._shading, self._across = Quadrants(colour_system), 2 * columns
        else:
            self._shading, self._across = (HalfBlocks if colour_system else Ascii)(rows, columns), columns
        self._stamps: dict[int, list[Stamp]] = {}

    def paint(self, preview: Preview, names: Mapping[str, str]) -> dict[int, int]:
        """Draw a frame. Return the last changed column of each row that changed."""
        changed = self._shading.update(self._pixels(preview))
        before, self._stamps = self._stamps, defaultdict(list)
        for stamp in stamps(preview.outlines, names, self.columns, self.rows):
            self._stamps[stamp.y].append(stamp)
        for y in range(self.rows):
            if (old := before.get(y, [])) != (new := self._stamps.get(y, [])):
                changed[y, : max(stamp.x + cell_len(stamp.text) for stamp in (*old, *new))] = True
        last = self.columns - 1 - changed[:, ::-1].argmax(axis=1)
        return {y: int(last[y]) for y in np.flatnonzero(changed.any(axis=1)).tolist()}

    def row(self, y: int) -> list[Segment]:
        cells = self._shading.row(y)
        for x, _, text, style in self._stamps.get(y, ()):
            # Only names hold wide characters, and nothing is stamped over a name.
            pieces = text if text.isascii() else [text, *[""] * (cell_len(text) - 1)]
            cells[x : x + len(pieces)] = [(piece, style) for piece in pieces]
        runs = (list(run) for _, run in groupby(cells, key=lambda cell: id(cell[1])))
        return [Segment("".join([text for text, _ in run]), run[0][1]) for run in runs]

    def _pixels(self, preview: Preview) -> NDArray[np.uint8]:
        if (preview.width, preview.height // 2) == (self._across, self.rows):
            return np.frombuffer(preview.rgb, np.uint8).reshape(preview.height, preview.width, 3)[: 2 * self.rows]
        from PIL import Image  # only photos need it

        photo = Image.frombytes("RGB", (preview.width, preview.height), preview.rgb)
        return np.asarray(photo.resize((self._across, 2 * self.rows), Image.Resampling.LANCZOS))
