"""`faces/index.csv`: a `path;label` line for each usable photo, as OpenCV's face samples read them."""

import csv
import io
import os
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

from tui_attend.files import stamp, write_atomically
from tui_attend.people.folders import INDEX
from tui_attend.training.cache import SampleCache


def refresh_index(faces: Path, cache: SampleCache, labels: Mapping[str, int], state: str, receipt: Path) -> None:
    """Rewrite the index unless it is the file that was written for this `state`. `labels` go by folder."""
    index = faces / INDEX
    with suppress(OSError, ValueError):
        if receipt.read_text() == f"{state} {stamp(index.stat())}":
            return
    text = io.StringIO()
    folders = ((folder, names) for folder, names in cache.usable() if folder in labels)
    rows = ((f"{folder}/{name}", labels[folder]) for folder, names in folders for name in names)
    csv.writer(text, delimiter=";", lineterminator="\n").writerows(rows)
    # A missing `faces/` is being replaced. Were it made again, `mv` or `cp` would put the new one inside it.
    with suppress(FileNotFoundError):
        write_atomically(index, os.fsencode(text.getvalue()))
        write_atomically(receipt, f"{state} {stamp(index.stat())}".encode())


def keep_in_index(faces: Path, folders: Container[str]) -> None:
    """Remove the lines of all other folders."""
    with suppress(FileNotFoundError):
        lines = (faces / INDEX).read_bytes().splitlines(keepends=True)
        kept = (line for line in lines if os.fsdecode(line).removeprefix('"').partition("/")[0] in folders)
        write_atomically(faces / INDEX, b"".join(kept))
