"""Files that spreadsheet programs open and save: reading them within limits, and writing CSV that they cannot run."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FILE, write_atomically
from tui_attend.tabular.workbook_formats import ods_sheets, xls_sheets, xlsx_sheets

LARGEST_FILE, LARGEST_UNPACKED = 10_000_000, 50_000_000
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 100_000, 2_000, 1_200_000
_MOST_MEMBERS, _MOST_CELL_TAGS, _MOST_OTHER_TAGS = 2_000, 1_500_000, 100_000

Rows = list[list[str]]
"""Cells as a person sees them, from the sheet's first row on. Rows may differ in length."""

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SMALLER = "Copy the cells that matter into a new file."
_FORMULA = re.compile(r"'*[=+\-@]")


def cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Encode rows as CSV for Excel: a byte-order mark for accents, and an apostrophe so that `=1+1` is text."""
    text = io.StringIO()
    csv.writer(text).writerows([f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def csv_rows(text: str, delimiter: str = ",") -> Iterator[list[str]]:
    try:
        for row in csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True):
            refuse_past_limits(0, 0, len(row))
            yield [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell.strip() for cell in row]
    except csv.Error:
        raise _too_large(f"has a cell of over {csv.field_size_limit():,} characters, or an unclosed quote") from None


def decoded(content: bytes, encoding: str = "") -> str:
    if not encoding and b"\0" not in content and b"\x1b" not in content:  # UTF-16 and ISO-2022 may pass for UTF-8
        with suppress(UnicodeError):
            return content.decode("utf-8-sig")
    from chardet import EncodingEra, detect

    era = EncodingEra.MODERN_WEB  # among DOS code pages, a short list with two accents may look like anything
    try:
        return content.decode(
            encoding or detect(content, encoding_era=era, max_bytes=LARGEST_FILE)["encoding"] or "utf-8"
        )
    except (UnicodeError, LookupError):
        what = f"text in the encoding {encoding}" if encoding else "a spreadsheet, nor text in a known encoding"
        raise AttendError(f"It is not {what}.", "Save it as .xlsx or as CSV in UTF-8.") from None


def keep_copy(path: Path, folder: Path, mode: int = PRIVATE_FILE) -> Path:
    """Copy a file that someone worked on before it is replaced. No copy replaces another."""
    content = path.read_bytes()
    for number in count(1):
        copy = folder / f"{path.stem} ({number}){path.suffix}"
        if not copy.exists() or copy.read_bytes() == content:
            break
    write_atomically(copy, content, mode)
    return copy


def read_limited(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise _too_large(f"is over {LARGEST_FILE // 1_000_000} MB")
    return content


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Prefix any AttendError raised in the block with the file's path."""
    try:
        yield
    except AttendError as error:
        error.cause = f"{path}: {error.cause}"
        raise


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a parser raises for a damaged file into an AttendError that names the file."""
    try:
        with naming(path):
            yield
    except MemoryError:
        raise AttendError(f"{path} is too large for this computer's memory.", _SMALLER) from None
    except Exception as error:
        if isinstance(error, AttendError) or (isinstance(error, OSError) and error.errno):
            raise
        raise AttendError(
            f"{path} is damaged, has a password, or is not a spreadsheet ({str(error)[:120]}).",
            "Open it in a spreadsheet program, and save it as .xlsx with no password.",
        ) from None


def unpacked(content: bytes) -> dict[str, bytes] | None:
    """A zip's files by name, or None if it is not a zip."""
    if not content.startswith(_ZIP):
        return None
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

    with ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if len(members) > _MOST_MEMBERS or sum(member.file_size for member in members) > LARGEST_UNPACKED:
            raise _too_large(f"unpacks to over {LARGEST_UNPACKED // 1_000_000} MB or {_MOST_MEMBERS:,} files")
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise AttendError("It is packed in an unusual way.", "Unpack it, or save it again as .xlsx.")
        # Asked for a whole file, zipfile inflates all that is there, whatever size was declared.
        return {member.filename: archive.open(member).read(member.file_size + 1) for member in members}


def workbook_sheets(content: bytes, *, hidden: bool = False) -> dict[str, Rows] | None:
    """The sheets by title, or None if it is no workbook. A file's name does not tell: some `.xls` files are text."""
    if content.startswith(_OLD_EXCEL):
        sheets = xls_sheets(content)
    elif (parts := unpacked(content)) is not None:
        _refuse_heavy_markup(parts)
        sheets = (
            ods_sheets(parts["content.xml"], MOST_COLUMNS, MOST_ROWS) if "content.xml" in parts else xlsx_sheets(parts)
        )
    else:
        return None
    counter = _CellCounter()
    return {title: counter.take(rows) for title, visible, rows in sheets if visible or hidden}


def limited(rows: Iterable[list[str]]) -> Rows:
    return _CellCounter().take(rows)


def refuse_past_limits(rows: int, columns: int, cells: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or cells > MOST_CELLS:
        raise _too_large(f"has over {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells")


class _CellCounter:
    """Counts a file's cells as they come. Empty ones count too, as they take as long to read."""

    def __init__(self) -> None:
        self._cells = 0

    def take(self, rows: Iterable[list[str]]) -> Rows:
        kept: Rows = []
        for number, row in enumerate(rows, 1):
            self._cells += len(row) or 1
            refuse_past_limits(0, 0, self._cells)
            while row and not row[-1]:
                row.pop()
            if row:
                refuse_past_limits(number, len(row), 0)
                kept += [[] for _ in range(number - 1 - len(kept))]
                kept.append(row)
        return kept


def _refuse_heavy_markup(parts: Mapping[str, bytes]) -> None:
    """Refuse XML that would fill the memory. Parsed, a four-byte tag takes a hundred bytes, and a style far more."""
    cells = others = 0
    for name, part in parts.items():
        if b"<" in part[:8]:
            if b"<!ENTITY" in part.replace(b"\0", b""):
                raise _too_large("holds text that expands as it is read")
            tags = part.count(b"<") - part.count(b"</")
            if re.search(r"worksheets/[^/]*$|^xl/(sharedStrings|calcChain)", name):
                cells += tags
            elif name == "content.xml":  # held whole, with its attributes
                cells += tags + part.count(b"=")
            else:
                others += tags
    if cells > _MOST_CELL_TAGS or others > _MOST_OTHER_TAGS:
        raise _too_large("has too many cells or too much formatting")


def _too_large(how: str) -> AttendError:
    return AttendError(f"It {how}.", _SMALLER)
