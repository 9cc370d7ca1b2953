"""Caches stored as JSON files. One wrong bit could change a name, so each carries a checksum."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from tui_attend.files import private_folder, write_atomically


class JsonCache:
    def __init__(self, path: Path) -> None:
        self._path, self._saved = path, b""
        self.held: dict[str, Any] = {}
        """Empty if the file is missing or damaged."""
        with suppress(OSError):
            self._saved = path.read_bytes()
            if _with_checksum(content := self._saved.partition(b",")[2][:-1]) == self._saved:
                self.held = json.loads(content)

    def save(self, held: dict[str, Any]) -> None:
        if (encoded := _with_checksum(json.dumps(held).encode())) != self._saved:
            private_folder(self._path.parent, parents=0)
            write_atomically(self._path, encoded)
            self._saved = encoded


def _with_checksum(content: bytes) -> bytes:
    return b"[%d,%b]" % (zlib.crc32(content), content)
