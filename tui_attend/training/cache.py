"""The cache of each photo's sample for one engine. It derives from `faces/`, so a damaged one is rebuilt."""

import io
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from tui_attend.files import PRIVATE_FILE, private_folder
from tui_attend.vision.faces import Sample, Vector, unit
from tui_attend.vision.gallery import mean_description

SIGNATURE = 1024
"""The most numbers in a folder's signature."""
_VERSION = 5
"""Raised when the tables change, or when photos that were passed over deserve another try."""

# Paths are bytes, because a file's name need not be UTF-8.
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS folders (name BLOB PRIMARY KEY, fingerprint TEXT NOT NULL, poses INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS photos (
    folder BLOB NOT NULL, name BLOB NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, problem TEXT NOT NULL,
    PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS photos_by_digest ON photos (digest);
CREATE INDEX IF NOT EXISTS photos_passed_over ON photos (folder) WHERE problem != '';
CREATE TABLE IF NOT EXISTS samples (digest TEXT PRIMARY KEY, sample BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS signatures (folder BLOB PRIMARY KEY, signature BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS means (folder BLOB PRIMARY KEY, mean BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS owners (folder BLOB PRIMARY KEY, person TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS uncompared (folder BLOB PRIMARY KEY);
CREATE TABLE IF NOT EXISTS twins (one BLOB NOT NULL, other BLOB NOT NULL, PRIMARY KEY (one, other));
PRAGMA user_version = {_VERSION};
"""


@dataclass(frozen=True, slots=True)
class CachedPhoto:
    stamp: str
    digest: str
    """Of the content, so that a moved or renamed photo is not studied again."""
    problem: str = ""
    sample: bytes = b""


@dataclass(frozen=True, slots=True)
class FolderSummary:
    fingerprint: str
    """Of its files' stamps."""
    poses: int
    contents: str
    """A fingerprint of its photos, which stays the same when they are only copied or touched."""


def packed(sample: Sample) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, sample)
    return _with_checksum(buffer.getvalue())


def _unpacked(stored: object) -> Sample:
    sample: Sample = np.load(io.BytesIO(_verified(stored)))
    return sample


def _with_checksum(content: bytes) -> bytes:
    return content + zlib.crc32(content).to_bytes(4)


def _verified(stored: object) -> bytes:
    # SQLite notices damage to its own structure, but not to a value.
    if not isinstance(stored, bytes) or zlib.crc32(stored[:-4]).to_bytes(4) != stored[-4:]:
        raise sqlite3.DatabaseError("a sample is damaged")
    return stored[:-4]


def signature(samples: Iterable[Sample]) -> Vector:
    """Reduce a person's samples to a short vector, so that thousands can be compared at once for a shortlist."""
    mean = np.mean([unit(sample.reshape(-1, sample.shape[-1]).mean(axis=0)) for sample in samples], axis=0)
    if len(mean) > SIGNATURE:  # sums with random signs keep the angles between vectors, near enough
        signs = np.random.RandomState(0).choice([-1, 1], len(mean))
        mean = np.bincount(np.arange(len(mean)) % SIGNATURE, mean * signs)
    return np.asarray(mean, np.float32)


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Whether an error means a corrupt cache, and not a full, read-only or busy disk, where rebuilding is no help."""
    return not isinstance(error, sqlite3.OperationalError) or getattr(error, "sqlite_errorname", "") in (
        "SQLITE_ERROR",  # a table or column that should be there is not
        "",  # text that is not UTF-8
    )


class SampleCache:
    """One connection, for one thread. Several processes may train at once: each folder is replaced whole."""

    FILE = "samples.sqlite3"

    def __init__(self, folder: Path) -> None:
        path = private_folder(folder, parents=1) / self.FILE
        if not path.exists():
            path.touch(PRIVATE_FILE)
        self._db = sqlite3.connect(path, timeout=30, isolation_level="IMMEDIATE")
        try:
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
            if not (version := self._db.execute("PRAGMA user_version").fetchone()[0]):
                self._db.executescript(_SCHEMA)
            elif version != _VERSION:
                raise sqlite3.DatabaseError("the cache is of another version")
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def folders(self) -> dict[str, FolderSummary]:
        rows = self._db.execute("SELECT name, fingerprint, poses FROM folders")
        return {  # the column has both fingerprints, or in an older cache one that serves as both
            os.fsdecode(name): FolderSummary(both.split()[0], poses, both.split()[-1]) for name, both, poses in rows
        }

    def photos(self, folder: str) -> dict[str, CachedPhoto]:
        rows = self._db.execute(
            "SELECT name, stamp, digest, problem, ifnull(sample, x'') FROM photos LEFT JOIN samples USING (digest)"
            " WHERE folder = ?",
            (os.fsencode(folder),),
        )
        return {os.fsdecode(name): CachedPhoto(*photo) for name, *photo in rows}

    def sample_of(self, digest: str) -> bytes:
        """The packed sample of the photo with this digest, or empty bytes if there is none."""
        row = self._db.execute("SELECT sample FROM samples WHERE digest = ?", (digest,)).fetchone()
        return row[0] if row else b""

    def samples(self, folders: Iterable[str]) -> list[Sample]:
        return list(self.named_samples(folders).values())

    def named_samples(self, folders: Iterable[str]) -> dict[str, Sample]:
        """The sample of each different photo, by its path in `faces/`."""
        photos = ((f"{folder}/{name}", photo) for folder in folders for name, photo in self.photos(folder).items())
        distinct = {photo.digest: (path, photo.sample) for path, photo in photos if not photo.problem}
        return {path: _unpacked(sample) for path, sample in distinct.values()}

    def usable(self) -> Iterator[tuple[str, list[str]]]:
        """Each folder, and the names of its usable photos."""
        rows = self._db.execute("SELECT folder, name FROM photos WHERE problem = '' ORDER BY folder, name")
        for folder, photos in groupby(rows, itemgetter(0)):  # decoded in one call each: there may be 45,000
            yield os.fsdecode(folder), os.fsdecode(b"\0".join(map(itemgetter(1), photos))).split("\0")

    def passed_over(self) -> list[tuple[str, str, str]]:
        """Each other file's folder, name and problem."""
        rows = self._db.execute("SELECT folder, name, problem FROM photos WHERE problem != ''")
        return [(os.fsdecode(folder), os.fsdecode(name), problem) for folder, name, problem in rows]

    def signatures(self) -> dict[str, Vector]:
        """Each folder's signature."""
        rows = self._db.execute("SELECT folder, signature FROM signatures")
        return {os.fsdecode(folder): np.frombuffer(stored, np.float16).astype(np.float32) for folder, stored in rows}

    def mean(self, folders: Iterable[str]) -> Vector | None:
        """The mean description in one person's folders. None if another process has just dropped them."""
        query = "SELECT mean FROM means WHERE folder = ?"
        rows = [stored for folder in folders for (stored,) in self._db.execute(query, (os.fsencode(folder),))]
        means = [np.frombuffer(_verified(stored), np.float16) for stored in rows]  # np.load is slow for thousands
        return np.asarray(np.mean(means, axis=0, dtype=np.float32)) if means else None

    def owners(self) -> dict[str, str]:
        """Whose each folder was when `faces/` could last be read."""
        return {os.fsdecode(name): person for name, person in self._db.execute("SELECT folder, person FROM owners")}

    def remember_owners(self, owners: Mapping[str, str]) -> None:
        if owners != self.owners():
            with self._db:
                self._db.execute("DELETE FROM owners")
                self._db.executemany(
                    "INSERT INTO owners VALUES (?, ?)", [(os.fsencode(f), p) for f, p in owners.items()]
                )

    def uncompared(self) -> list[str]:
        """Folders that have changed since they were last compared with everyone's."""
        return [os.fsdecode(folder) for (folder,) in self._db.execute("SELECT folder FROM uncompared")]

    def duplicates(self) -> list[tuple[str, str]]:
        """Pairs of folders that seem to show one face."""
        return [(os.fsdecode(a), os.fsdecode(b)) for a, b in self._db.execute("SELECT one, other FROM twins")]

    def compared(self, folders: Iterable[str], duplicates: Iterable[tuple[str, str]]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM uncompared WHERE folder = ?", [(os.fsencode(f),) for f in folders])
            pairs = [(os.fsencode(one), os.fsencode(other)) for one, other in duplicates]
            self._db.executemany("INSERT OR IGNORE INTO twins VALUES (?, ?)", pairs)

    def store(self, folder: str, fingerprint: str, contents: str, photos: dict[str, CachedPhoto]) -> None:
        """Replace a folder. If its `contents` are as before, what was learnt from it stands."""
        key = os.fsencode(folder)
        usable = [(photo.digest, photo.sample) for photo in photos.values() if not photo.problem]
        with self._db:
            restamped = self._db.execute(
                "UPDATE folders SET fingerprint = ?1 || ' ' || ?2 WHERE name = ?3 AND fingerprint LIKE '% ' || ?2",
                (fingerprint, contents, key),
            )
            if not restamped.rowcount:
                self._forget([(key,)])
                self._db.execute(
                    "INSERT INTO folders VALUES (?, ?, ?)", (key, f"{fingerprint} {contents}", len(usable))
                )
                if usable:
                    self._summarise(key, [_unpacked(sample) for _, sample in usable])
            self._db.executemany(
                "INSERT OR REPLACE INTO photos VALUES (?, ?, ?, ?, ?)",
                [(key, os.fsencode(name), photo.stamp, photo.digest, photo.problem) for name, photo in photos.items()],
            )
            self._db.executemany("INSERT OR IGNORE INTO samples VALUES (?, ?)", usable)

    def _summarise(self, folder: bytes, samples: list[Sample]) -> None:
        short, mean = signature(samples).astype(np.float16), mean_description(samples).astype(np.float16)
        self._db.execute("INSERT INTO means VALUES (?, ?)", (folder, _with_checksum(mean.tobytes())))
        self._db.execute("INSERT INTO signatures VALUES (?, ?)", (folder, short.tobytes()))
        self._db.execute("INSERT INTO uncompared VALUES (?)", (folder,))

    def scrub(self) -> None:
        """Leave nothing of dropped samples in the write-ahead log."""
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def drop(self, folders: Iterable[str]) -> None:
        """Forget these folders, and every sample that no photo needs any more."""
        keys = [(os.fsencode(folder),) for folder in folders]
        with self._db:
            self._forget(keys)
            self._db.executemany("DELETE FROM owners WHERE folder = ?", keys)
            self._db.execute(
                "DELETE FROM samples WHERE digest IN (SELECT digest FROM samples EXCEPT SELECT digest FROM photos)"
            )

    def _forget(self, folders: list[tuple[bytes]]) -> None:
        self._db.executemany("DELETE FROM folders WHERE name = ?", folders)
        self._db.executemany("DELETE FROM twins WHERE ? IN (one, other)", folders)
        for table in ("photos", "signatures", "means", "uncompared"):
            self._db.executemany(f"DELETE FROM {table} WHERE folder = ?", folders)
