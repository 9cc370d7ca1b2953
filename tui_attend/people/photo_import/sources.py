"""The files in a folder or a zip, read one at a time and within limits. A zip is never unpacked onto the disk."""

import io
import os
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.people.folders import is_system_file
from tui_attend.people.same_name import name_words
from tui_attend.vision.image_files import LARGEST_PHOTO_FILE, PHOTO_SUFFIXES

MOST_FILES, LARGEST_UNPACKED = 100_000, 100_000_000_000
MOST_SHRINKAGE = 50
"""How many times its own size a large zip may unpack to. Photos hardly shrink, and a zip bomb does a thousandfold."""
_LARGEST_LISTING = 200 * MOST_FILES
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# Windows writes names in its language's code page, and a zip does not say which.
_CODE_PAGES = "cp850 cp437 cp852 cp857 cp866 cp737 cp775 cp720 cp862 cp874 cp932 gbk cp949 cp950 cp1252 cp1251 cp1258"
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)
_UNPACK_IT = "Unpack it yourself if you trust it, and import the folder."
_TOO_MANY = f"holds over {MOST_FILES:,} files"


@dataclass(frozen=True, slots=True)
class SourceFile:
    name: PurePosixPath
    """Its path inside the folder or zip, made legible."""
    size: int
    place: Path | ZipInfo

    @property
    def is_photo(self) -> bool:
        return self.name.suffix.lower() in PHOTO_SUFFIXES


Reader = Callable[[SourceFile], bytes]


def list_source(path: Path, skipped: Collection[Path], known_words: Collection[str]) -> list[SourceFile]:
    """List a folder, without its `skipped` subfolders, or a zip. Raises AttendError for one that is unsafe.

    Names that are not UTF-8 are read in the code page that gives the most `known_words`.
    """
    found = _folder_files(path, skipped) if path.is_dir() else _zip_files(path)
    encoding, files = _code_page([raw for raw, _, _ in found], known_words), []
    for raw, size, place in found:
        name = (_as_utf8(raw) or raw.decode(encoding, "replace")).replace("\\", "/")
        if isinstance(place, ZipInfo) and re.search(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)", name):
            raise _refusal(path, f"holds {name[:100]}, which points outside it", "Ask its sender for another.")
        if not name.endswith("/") and not any(map(is_system_file, (inside := PurePosixPath(name)).parts)):
            files.append(SourceFile(inside, size, place))
    return sorted(files, key=lambda file: file.name.parts)


@contextmanager
def reading_source(path: Path) -> Iterator[Reader]:
    """Yield a function that reads a file of this folder or zip, or raises UnusablePhoto."""
    if path.is_dir():
        yield lambda file: _read(file, None)
    else:
        with _open_zip(path) as archive:
            yield lambda file: _read(file, archive)


def _read(file: SourceFile, archive: ZipFile | None) -> bytes:
    if file.size > LARGEST_PHOTO_FILE:
        raise UnusablePhoto(f"over {LARGEST_PHOTO_FILE // 1_000_000} MB")
    try:
        if isinstance(file.place, ZipInfo):
            assert archive
            with archive.open(file.place) as member:
                return member.read(file.size + 1)  # with no size, zipfile inflates all that is there
        if not file.place.is_file():
            raise UnusablePhoto("not an ordinary file")
        with file.place.open("rb") as opened:
            return opened.read(file.size + 1)
    except OSError as error:
        raise UnusablePhoto(f"unreadable ({error.strerror})") from None
    except _DAMAGE:
        raise UnusablePhoto("damaged in the zip") from None


def _folder_files(folder: Path, skipped: Collection[Path]) -> list[tuple[bytes, int, Path | ZipInfo]]:
    def refuse(error: OSError) -> None:
        raise error

    found: list[tuple[bytes, int, Path | ZipInfo]] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_system_file(name) and Path(parent, name) not in skipped]
        if len(found) + len(names) > MOST_FILES:
            raise _refusal(folder, _TOO_MANY, "Name the folder that holds only the photos.")
        for path in (Path(parent, name) for name in names):
            if path not in skipped:
                size = path.stat().st_size if path.is_file() else 0
                found.append((os.fsencode(path.relative_to(folder)), size, path))
    return found


def _zip_files(path: Path) -> list[tuple[bytes, int, Path | ZipInfo]]:
    with _open_zip(path) as archive:
        members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if len(members) > MOST_FILES:
        raise _refusal(path, _TOO_MANY, "Import it in parts.")
    if unpacked > min(LARGEST_UNPACKED, max(LARGEST_PHOTO_FILE, MOST_SHRINKAGE * path.stat().st_size)):
        raise _refusal(path, f"would unpack to {unpacked // 1_000_000:,} MB, which is too much for its size")
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise _refusal(path, "has a password", "Unpack it, and import the folder.")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise _refusal(path, "is packed in an unusual way")
    return [(_stored_name(member), member.file_size, member) for member in members]


def _stored_name(member: ZipInfo) -> bytes:
    """Undo zipfile's guess that a name is in code page 437. macOS writes UTF-8 without saying so."""
    is_guess = not member.flag_bits & _UTF8_NAME and member.filename == member.orig_filename
    return member.filename.encode("cp437" if is_guess else "utf-8")


class _ZipOnDisk(io.FileIO):
    """Refuses to hand zipfile a huge list of members, which it would parse whole before they could be counted."""

    listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.listing and size and size > _LARGEST_LISTING:
            raise _refusal(Path(str(self.name)), _TOO_MANY, "Import it in parts.")
        return super().read(size)


@contextmanager
def _open_zip(path: Path) -> Iterator[ZipFile]:
    not_a_zip = _refusal(path, "is neither a folder nor a whole zip", "Name the photos' folder, or copy the zip again.")
    if path.exists() and not path.is_file():
        raise not_a_zip
    with _ZipOnDisk(str(path)) as file:
        try:
            archive = ZipFile(file)
        except _DAMAGE:
            raise not_a_zip from None
        file.listing = False
        with archive:
            yield archive


def _as_utf8(raw: bytes) -> str | None:
    with suppress(UnicodeError):
        return raw.decode()
    return None


def _code_page(names: list[bytes], known_words: Collection[str]) -> str:
    sample = b" ".join([name for name in names if _as_utf8(name) is None][:500])
    return max(
        _CODE_PAGES.split(),
        key=lambda page: sum(len(word) for word in name_words(sample.decode(page, "replace")) if word in known_words),
    )


def _refusal(path: Path, why: str, remedy: str = _UNPACK_IT) -> AttendError:
    return AttendError(f"{path} {why}. Nothing was imported.", remedy)
