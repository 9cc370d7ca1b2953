"""Index files, which say whose each photo is: a table with headings, an idlink.txt or a PSPA index.txt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path, PurePosixPath

from tui_attend.errors import AttendError
from tui_attend.people.folders import INDEX
from tui_attend.people.names import plain_id, tidy
from tui_attend.people.photo_import.labels import Claim, LabelReader
from tui_attend.people.photo_import.sources import Reader, SourceFile
from tui_attend.people.rosters.headings import IDENTIFIERS, Role, role_of
from tui_attend.people.rosters.vocabulary import kinds_in
from tui_attend.tabular import spreadsheets
from tui_attend.tabular.spreadsheets import Rows, cell

MOST_TABLES = 500
_TABLES = frozenset({".txt", ".csv", ".tsv", ".tab", ".dat", ".xlsx", ".xlsm", ".xls", ".ods"})
_INDEX_NAMES = frozenset({"idlink", "index", "map", "master"})
_TRAINING_INDEX = re.compile(r"(?:[^;/\n]+/[^\n]+;\d+\n)+")
"""What another workspace's `faces/` comes with."""
_SAMPLE_ROWS, _MOST_UNHEADED_COLUMNS = 60, 24
_NAME_PARTS = (Role.FIRST, Role.MIDDLE, Role.LAST, Role.SECOND_LAST)


@dataclass
class Listings:
    """What a source's index files say."""

    claims: dict[PurePosixPath, list[Claim]] = field(default_factory=lambda: defaultdict(list))
    """By photo."""
    used: dict[PurePosixPath, str] = field(default_factory=dict)
    """The columns that were read, by index file."""
    unhelpful: list[PurePosixPath] = field(default_factory=list)
    """Files that are named as an index is, but list none of the photos, as after a failed export."""
    missing: list[str] = field(default_factory=list)
    """Photos that are listed, but are not there."""


def read_indexes(files: Sequence[SourceFile], read: Reader, labels: LabelReader) -> Listings:
    """Read every table that lists some of the photos. Raises AttendError if one cannot be read or understood."""
    tables = [file for file in files if file.name.suffix.lower() in _TABLES and not file.name.name.startswith("~$")]
    if len(tables) > MOST_TABLES:
        raise AttendError(f"There are over {MOST_TABLES} tables beside the photos.", "Remove those that are no index.")
    photos, listings = _PhotoFinder([file.name for file in files if file.is_photo]), Listings()
    for table in tables:
        try:
            with spreadsheets.reading(Path(table.name)):
                for rows in (sheets := _sheets(table, read, photos)):
                    _take_rows(table.name, [row for row in rows if row], photos, labels, listings)
                if sheets and table.name.stem.lower() in _INDEX_NAMES and table.name not in listings.used:
                    listings.unhelpful.append(table.name)
        except AttendError as error:  # without it, its photos' serial numbers would be read as IDs
            raise AttendError(f"{error.cause} Nothing was imported.", f"{error.remedy} Or remove it.") from None
    return listings


class _PhotoFinder:
    """Finds the photo that a cell names, in any letter case, with any folders before it, or with another suffix."""

    def __init__(self, photos: Sequence[PurePosixPath]) -> None:
        self._by_name, self._by_stem = defaultdict(list), defaultdict(list)
        for photo in photos:
            self._by_name[tidy(photo.name).casefold()].append(photo)
            self._by_stem[tidy(photo.stem).casefold()].append(photo)

    def named(self, text: str, *, bare: bool = False) -> list[PurePosixPath]:
        """Every photo of this name. Only if it is `bare` may it lack a suffix."""
        name = tidy(re.split(r"[/\\]", text)[-1]).casefold()
        stem = found[1] if (found := re.fullmatch(r"(.+)\.(jpe?g|png|tiff?|heic)", name)) else name if bare else ""
        return self._by_name.get(name) or self._by_stem.get(stem, [])

    def find(self, text: str, row: list[str], index: PurePosixPath) -> list[PurePosixPath]:
        """Of the photos of this name, those nearest to the index and in the folders that the row names."""
        if len(found := self.named(text, bare=True)) < 2:
            return found
        folders = {part.casefold() for value in row for part in re.split(r"[/\\]", value)}

        def fit(photo: PurePosixPath) -> tuple[bool, int, bool]:
            named = sum(part.casefold() in folders for part in photo.parent.parts)
            return photo.is_relative_to(index.parent), named, photo.parent == index.parent

        best = max(map(fit, found))
        return [photo for photo in found if fit(photo) == best]


def _sheets(table: SourceFile, read: Reader, photos: _PhotoFinder) -> list[Rows]:
    if table.size > spreadsheets.LARGEST_FILE:
        raise AttendError(f"It is over {spreadsheets.LARGEST_FILE // 1_000_000} MB.", "Keep only the ID and the file.")
    if (sheets := spreadsheets.workbook_sheets(content := read(table))) is not None:
        return list(sheets.values())
    text = re.sub(r"^sep=.\s", "", spreadsheets.decoded(content))
    if table.name.name == INDEX and _TRAINING_INDEX.fullmatch(text):  # its numbers are labels, not IDs
        return []

    def fitness(delimiter: str) -> tuple[int, int]:
        rows = [row for line in text.splitlines()[:_SAMPLE_ROWS] for row in spreadsheets.csv_rows(line, delimiter)]
        split = [row for row in rows if len(row) > 1]
        return sum(any(photos.named(value, bare=True) for value in row) for row in split), len(split) * (
            delimiter != " "
        )

    return [spreadsheets.limited(spreadsheets.csv_rows(text, max("\t;,| ", key=fitness)))]


def _take_rows(index: PurePosixPath, rows: Rows, photos: _PhotoFinder, labels: LabelReader, into: Listings) -> None:
    if not (file_columns := _file_columns(rows, photos)):
        return
    first = next(n for n, row in enumerate(rows) if any(photos.named(cell(row, c), bare=True) for c in file_columns))
    header = max(rows[: min(first, _SAMPLE_ROWS)], key=_known_headings, default=[])
    body = rows[rows.index(header) + 1 :] if _known_headings(header) else rows
    listed = [row for row in body if any(photos.named(cell(row, column), bare=True) for column in file_columns)]
    id_column, name_columns = _owner_columns(header, listed, file_columns, labels)
    if id_column is None and not name_columns:
        # Notes that mention a photo, or a bare list of the files.
        if 2 * len(listed) <= len(body) or all(len(row) == 1 for row in listed):
            return
        raise AttendError("No column plainly holds your students' IDs or names.", "Head one with ID or Name.")
    columns = [*([] if id_column is None else [id_column]), *name_columns]
    titles = {c: (_known_headings(header) and cell(header, c)) or f"column {c + 1}" for c in columns + file_columns}
    into.used[index] = ", ".join(titles.values())
    is_surely_id = id_column is not None and role_of(cell(header, id_column)) in (Role.SCHOOL_ID, Role.ID)
    for row in body:
        id = "" if id_column is None else plain_id(cell(row, id_column))
        claim = labels.read_parts(id, _name(row, name_columns))
        for text in filter(None, (cell(row, column) for column in file_columns)):
            found = photos.find(text, row, index)
            into.missing += [text] if not found and "." in text else []
            for photo in found:
                if len({each.parent for each in found}) > 1:
                    claim = Claim(doubt=f"{index.name} does not say which folder's {photo.name} it means")
                into.claims[photo].append(Claim(claim.person, claim.doubt) if is_surely_id else claim)


def _file_columns(rows: Rows, photos: _PhotoFinder) -> list[int]:
    """The columns that name photos. Names without a suffix count only under a heading such as Photo or File."""
    columns = {column for row in rows for column, value in enumerate(row) if "." in value and photos.named(value)}
    for number, header in enumerate([] if columns else rows[:10]):
        for column, heading in enumerate(header):
            if "picture" in kinds_in(heading) or "file" in heading.casefold():
                values = [cell(row, column) for row in rows[number + 1 :] if cell(row, column)]
                # Not the ones and zeros of a column about consent to photos.
                if 2 * len({value for value in values if photos.named(value, bare=True)}) > len(values):
                    columns.add(column)
    return sorted(columns)


def _known_headings(row: list[str]) -> int:
    return sum(role_of(heading) in (*IDENTIFIERS, Role.NAME, *_NAME_PARTS) for heading in row)


def _owner_columns(
    header: list[str], rows: Rows, files: list[int], labels: LabelReader
) -> tuple[int | None, list[int]]:
    """The column of IDs and those of names. Headings say which may be, and what the cells hold decides."""
    width = max(len(header), min(max(map(len, rows), default=0), _MOST_UNHEADED_COLUMNS))
    roles = {column: role_of(cell(header, column)) for column in range(width) if column not in files}
    sample = rows[:: max(1, len(rows) // _SAMPLE_ROWS)]

    def named(columns: list[int]) -> int:
        return sum(bool(labels.with_name(_name(row, columns))) for row in sample)

    names = max(_name_columns(roles), key=named, default=[])
    if not named(names) and not all(roles[column] for column in names):
        names = []

    def identified(column: int) -> int:
        """How many different people the column's IDs find. Beside names, only where the two agree."""
        found = ((row, labels.with_id(plain_id(cell(row, column)))) for row in sample)
        return len(
            {ids[0] for row, ids in found if ids and (not agreeing or ids[0] in labels.with_name(_name(row, names)))}
        )

    agreeing = bool(named(names))
    others = [column for column in roles if column not in names and any(cell(row, column) for row in sample)]
    headed = [column for role in IDENTIFIERS for column in others if roles[column] is role]
    if headed and (identified(best := max(headed, key=identified)) or not agreeing):
        return best, names
    if not agreeing and len(others) == 1 and not roles[others[0]]:
        return others[0], names
    # A year or a room is somebody's ID now and then. An ID column finds another person in most rows.
    fitting = [c for c in others if (agreeing or not roles[c]) and 2 * identified(c) > (named(names) or len(sample))]
    return (fitting[0] if len(fitting) == 1 or (fitting and agreeing) else None), names


def _name_columns(roles: dict[int, Role | None]) -> Iterator[list[int]]:
    """The sets of columns that may make up a name, with the first name first."""
    parts = [[column for column, role in roles.items() if role is part][:1] for part in _NAME_PARTS]
    whole = [[column] for column, role in roles.items() if role is Role.NAME]
    if any(parts):
        yield [column for part in parts for column in part]
        yield from (column + parts[2] for column in whole if parts[2])  # Name, Surname
    yield from whole
    if not any(parts) and not whole:
        unknown = [column for column, role in roles.items() if not role][:_MOST_UNHEADED_COLUMNS]
        yield from ([column] for column in unknown)
        # The last name stands first in a PSPA index, so that order wins a tie.
        yield from ([a, b] for a, b in permutations(reversed(unknown), 2) if abs(a - b) == 1)


def _name(row: list[str], columns: list[int]) -> str:
    return " ".join(cell(row, column) for column in columns).strip()
