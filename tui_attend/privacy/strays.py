"""Finding photos of a person outside their own folders. They are only named, since any may be someone else's."""

import os
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import permutations
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from tui_attend.backup.catalogue import Copy, known_copies
from tui_attend.backup.unpacking import UNREADABLE, contents_of, open_zip
from tui_attend.people.names import Student, folder_name
from tui_attend.people.same_name import name_key
from tui_attend.vision.image_files import PHOTO_SUFFIXES
from tui_attend.workspace import Workspace

LARGEST_POSE_NUMBER = 999
"""In someone's folder, a file such as 3.jpg or IMG_0003.jpg is their third photo, not one of the person with ID 3."""
_NOT_ARCHIVES = PHOTO_SUFFIXES | {".xlsx", ".ods", ".docx", ".odt"}


class StrayFinder:
    def __init__(self, people: Collection[Student], others: Iterable[Student], photos: Iterable[Path] = ()) -> None:
        """`photos` are the people's own, and serve to recognise identical copies."""
        self._people, self._ids = people, {person.id for person in people}
        self._others = {_words(text) for o in others if o.id not in self._ids for text in (folder_name(o.id), o.name)}
        self._checksums: dict[int, set[int]] = {}
        for photo in photos:
            with suppress(OSError):
                if photo.is_file() and (size := photo.stat().st_size):
                    self._checksums.setdefault(size, set()).add(_crc(photo))
        self._marks = [(_words(p.id), _words(folder_name(p.id)), set(name_key(p.name))) for p in people]
        self._vocabulary = {_without_zeros(word) for mark in self._marks for words in mark for word in words}
        self._joined_names = {"".join(order) for *_, name in self._marks for order in permutations(sorted(name)[:5])}
        self._names_them = cache(self._names_them_uncached)

    def search(self, workspace: Workspace, owners: Collection[str]) -> tuple[list[Path], list[str]]:
        """The zips that hold their photos, and a line for anything else. `owners` are other people's face folders."""
        noted = known_copies(workspace)
        zips, lines = [], {}
        for place, copy in noted.items():
            with suppress(*UNREADABLE, OSError):
                if self._listed_in(copy) or (place.is_file() and self._in_zip(workspace, place)):
                    zips.append(place)
        root, faces = str(workspace.root), f"{workspace.faces.name}/"
        for name in _files(workspace):
            parts, suffix = name.split("/"), os.path.splitext(name)[1].lower()  # noqa: PTH122 (Path is slow)
            path, in_faces = f"{root}/{name}", name.startswith(faces)
            owned = in_faces and parts[1] in owners
            with suppress(OSError):
                if (in_faces or suffix in PHOTO_SUFFIXES) and (named := self.named_part(parts, owned=owned)):
                    lines[named] = "its name may be theirs"
                elif (size := os.stat(path).st_size) in self._checksums and _crc(path) in self._checksums[size]:  # noqa: PTH116
                    lines[name] = "it is a copy of one of their photos"
                elif size and suffix not in _NOT_ARCHIVES and Path(path) not in noted and _is_zip(path):
                    try:
                        zips += [Path(path)] if self._in_zip(workspace, Path(path)) else []
                    except UNREADABLE:
                        lines[name] = "it is a zip that cannot be read, and may hold their photos"
        return zips, [f"{name}: {reason}." for name, reason in sorted(lines.items())]

    def named_part(self, parts: Sequence[str], *, owned: bool = False) -> str:
        """A file's path as far as the first part that may name one of the people, or else an empty string.

        If it is `owned`, its second part is known to be someone else's folder.
        """
        in_anothers = owned
        for depth in range(2 if owned else 0, len(parts)):
            is_file = depth == len(parts) - 1
            text = parts[depth].rpartition(".")[0] or parts[depth] if is_file else parts[depth]
            if self._names_them(text, in_anothers, is_file):
                return "/".join(parts[: depth + 1])
            in_anothers = in_anothers or (not is_file and _words(text) in self._others)
        return ""

    def _names_them_uncached(self, text: str, in_anothers: bool, is_file: bool) -> bool:
        words = set(_words(text))
        # Elsewhere, also as in IMG0003 or AmirHaddad.
        pieces = words if in_anothers else words | set(_words(re.sub(r"(\d+|[A-Z][a-z]+)", r" \1 ", text)))
        if words & self._joined_names:
            return True
        if not pieces & self._vocabulary:  # as for nearly every file
            return False
        letters = {word for word in pieces if word.isalpha()}
        for id, escaped_id, name in self._marks:
            is_pose = in_anothers and is_file and len(id) == 1 and _is_pose_number(id[0])
            by_id = not is_pose and any(form and set(form) <= pieces for form in (id, escaped_id))
            by_name = name and set(map(_without_zeros, name)) <= pieces
            if (
                by_id
                or by_name
                or (not in_anothers and letters and letters <= name and _words(text) not in self._others)
            ):
                return True
        return False

    def _listed_in(self, copy: Copy) -> bool:
        return any(
            owner in self._ids if owner else self.named_part(place.split("/")) for place, owner in copy.faces.items()
        )

    def _in_zip(self, workspace: Workspace, path: Path) -> bool:
        with open_zip(path) as archive:
            copy = Copy(0, {})
            with suppress(KeyError, BadZipFile):  # not a backup
                copy = contents_of(workspace, archive)
            return self._listed_in(copy) or self._has_member(archive, copy)

    def _has_member(self, archive: ZipFile, copy: Copy) -> bool:
        for member in archive.infolist():
            parts = member.filename.split("/")
            owned = len(parts) > 2 and bool(copy.faces.get(parts[1]))
            is_photo = f".{parts[-1].rpartition('.')[2].lower()}" in PHOTO_SUFFIXES
            if member.CRC in self._checksums.get(member.file_size, ()) or (
                is_photo and self.named_part(parts, owned=owned)
            ):
                return True
        return False


def _words(text: str) -> tuple[str, ...]:
    return tuple(map(_without_zeros, name_key(text)))


def _without_zeros(word: str) -> str:
    """Strip a number's leading zeros, since a spreadsheet turns the ID 0002 into 2 and folders get that name."""
    return word.lstrip("0") or "0" if word.isdecimal() else word


def _is_pose_number(word: str) -> bool:
    return word.isdecimal() and int(word) <= LARGEST_POSE_NUMBER


def _files(workspace: Workspace) -> Iterator[str]:
    """Every file, by its path from the root. Of hidden folders, only the trash and those in `faces/` are searched."""
    tops = [workspace.faces, workspace.rosters, workspace.backups]
    with suppress(OSError):
        tops += workspace.faces.iterdir()
    for top in (workspace.root, workspace.trash, *filter(os.path.islink, tops)):
        for parent, folders, files in os.walk(top):
            inside = f"{parent}/".removeprefix(f"{workspace.root}/")
            if not inside.startswith(f"{workspace.faces.name}/"):
                folders[:] = [folder for folder in folders if not folder.startswith(".")]
            yield from (inside + file for file in files)


def _crc(path: str | Path) -> int:
    """The checksum that a zip lists, so that its members need not be unpacked."""
    crc = 0
    with Path(path).open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


def _is_zip(path: str) -> bool:
    with Path(path).open("rb") as file:
        return file.read(4) == b"PK\3\4"
