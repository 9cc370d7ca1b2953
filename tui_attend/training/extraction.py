"""Turning changed photos into samples, on every core."""

import hashlib
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from stat import S_ISREG

from tui_attend.errors import UnusablePhoto
from tui_attend.files import stamp as stamp_of
from tui_attend.progress import Progress
from tui_attend.text import printable
from tui_attend.training.cache import CachedPhoto, SampleCache, packed
from tui_attend.vision.engine import Engine
from tui_attend.vision.image_files import LARGEST_PHOTO_FILE, PHOTO_SUFFIXES
from tui_attend.vision.stills import sample_of_file

THREADS = min(os.cpu_count() or 1, 4)
_PHOTOS_AHEAD = 64
_RETRY = "again"
"""In place of a stamp, for a failure that says nothing about the photo. The next training tries it again."""


def fingerprint(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:24]


def folder_fingerprint(files: dict[str, str]) -> str:
    return fingerprint(sorted(files.items()))


@contextmanager
def thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Work that has not begun when the block ends is dropped."""
    pool = ThreadPoolExecutor(THREADS, "training")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class SampleExtractor:
    def __init__(self, faces: Path, cache: SampleCache, load_engine: Callable[[], Engine]) -> None:
        self._faces, self._cache, self._load_engine = faces, cache, load_engine
        self._thread = threading.local()
        self._under_way: dict[str, Future[CachedPhoto]] = {}
        self.studied = 0

    def extract_folders(self, changed: dict[str, dict[str, str]], progress: Progress) -> None:
        """Bring the cache up to date with these folders, given as the stamps of their files."""
        total, done = sum(map(len, changed.values())), 0
        waiting: deque[tuple[str, dict[str, CachedPhoto | Future[CachedPhoto]]]] = deque()
        with thread_pool() as pool:
            for number, (folder, files) in enumerate(changed.items(), 1):
                known = self._cache.photos(folder)
                waiting.append((folder, {n: self._begin(pool, folder, n, s, known.get(n)) for n, s in files.items()}))
                while waiting and (number == len(changed) or sum(len(p) for _, p in waiting) > _PHOTOS_AHEAD):
                    oldest, pending = waiting.popleft()
                    photos = {}
                    for name, photo in pending.items():
                        result = photo.result() if isinstance(photo, Future) else photo
                        photos[name] = (
                            result if result.stamp == _RETRY else replace(result, stamp=changed[oldest][name])
                        )
                        self._under_way.pop(result.digest, None)
                        done += 1
                        progress(done, total)
                    stamps = {name: photo.stamp for name, photo in photos.items()}
                    contents = {f"{oldest}/{name}": photo.digest + photo.problem for name, photo in photos.items()}
                    fingerprints = folder_fingerprint(stamps), folder_fingerprint(contents)
                    self._cache.store(oldest, *fingerprints, _without_copies(photos))

    def _begin(
        self, pool: ThreadPoolExecutor, folder: str, name: str, stamp: str, known: CachedPhoto | None
    ) -> CachedPhoto | Future[CachedPhoto]:
        if known and known.stamp == stamp:
            return replace(known, problem="") if known.sample else known
        path = self._faces / folder / name
        if path.suffix.lower() not in PHOTO_SUFFIXES:
            return CachedPhoto(stamp, "", "not a photo")
        try:
            if not stamp or not S_ISREG((status := path.stat()).st_mode) or status.st_size > LARGEST_PHOTO_FILE:
                return CachedPhoto(
                    stamp, "", f"unreadable: not an ordinary file under {LARGEST_PHOTO_FILE // 1_000_000} MB"
                )
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        except OSError as error:
            return CachedPhoto(
                stamp if isinstance(error, PermissionError) else _RETRY, "", f"unreadable: {error.strerror}"
            )
        if sample := self._cache.sample_of(digest):
            return CachedPhoto(stamp, digest, sample=sample)
        if digest not in self._under_way:
            self.studied += 1
            self._under_way[digest] = pool.submit(self._extract, path, stamp, digest)
        return self._under_way[digest]

    def _extract(self, path: Path, stamp: str, digest: str) -> CachedPhoto:
        if not hasattr(self._thread, "engine"):
            self._thread.engine = self._load_engine()
        try:
            photo = CachedPhoto(stamp, digest, sample=packed(sample_of_file(self._thread.engine, path)))
        except UnusablePhoto as error:
            passing = isinstance(error.__cause__, MemoryError) or getattr(error.__cause__, "errno", None)
            photo = CachedPhoto(_RETRY if passing else stamp, digest, error.cause)
        # Or another file's face would be remembered under this one's digest.
        with suppress(OSError):
            if stamp_of(path.stat()) == stamp:
                return photo
        return CachedPhoto(_RETRY, digest, "changed while it was read")


def _without_copies(photos: dict[str, CachedPhoto]) -> dict[str, CachedPhoto]:
    """Flag each exact copy of another photo, so that fifteen copies count as one pose."""
    originals: dict[str, str] = {}
    for name in sorted(photos, key=lambda name: (len(name), name)):
        photo = photos[name]
        if not photo.problem and (original := originals.setdefault(photo.digest, name)) != name:
            photos[name] = replace(photo, problem=f"a copy of {printable(original)}")
    return photos
