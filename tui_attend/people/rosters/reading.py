"""Reading a roster in any of the layouts that schools have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people import spreadsheets
from tui_attend.people.names import name_key, plain_id, tidy
from tui_attend.people.rosters.columns import Ambiguous, Choices, Columns, find_header
from tui_attend.people.rosters.consent_column import Claim, read_claim
from tui_attend.people.rosters.headings import Role, key
from tui_attend.people.rosters.oneroster import oneroster_classes
from tui_attend.people.rosters.text_tables import split_list, text_rows
from tui_attend.people.spreadsheets import Rows, cell

_STAFF = re.compile(r"(non.?editing )?teacher|instructor|ta|teaching assistant|manager|observer|designer|grader", re.I)
_REMARK = re.compile(
    r"(totals?|printed|generated|exported)\b|(count|average)\W*\d*$|.*: |.*:$|\d+ (students|pupils)|sep=|#", re.I
)
_TITLE = re.compile(
    r".*\b(class|list|roster|register|term|semester|year|grade|room|group|course|report|20\d\d)\b", re.I
)
_NO_NAME = re.compile(r"[=\[\]{}\\$]|://|( \S+){9}")
_GONE = re.compile("withdrawn|dropped|inactive|left|unenroll?ed|deleted|transferred", re.I)


@dataclass(frozen=True)
class Entry:
    row: int
    ids: tuple[str, ...]
    """Each identifier that the row gives, the best first."""
    name: str
    consent: Claim | None = None
    extras: dict[str, str] = field(default_factory=dict)
    """The other columns, by heading."""


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    remarks: list[str] = field(default_factory=list)
    roll_numbers: bool = False
    """Whether the IDs are roll, seat or list numbers, which may count only within this class."""


def read_roster(path: Path, choices: Choices, class_name: str = "") -> Listing:
    with spreadsheets.reading(path):
        content = spreadsheets.read_limited(path)
        parts = oneroster_classes(spreadsheets.unpacked(content) or {})
        if parts is None:
            parts = spreadsheets.workbook_sheets(content)
        if parts is None:
            return _listing(text_rows(spreadsheets.decoded(content, choices.encoding), choices), choices)
        return _listing(_chosen_part(parts, choices, class_name), choices)


def _chosen_part(parts: dict[str, Rows], choices: Choices, class_name: str) -> Rows:
    filled = {title: rows for title, rows in parts.items() if any(rows)}
    headed = {title: rows for title, rows in filled.items() if find_header(rows, choices)[1]} or filled
    if choices.part in filled:
        return filled[choices.part]
    named = [title for title in (filled if choices.part else headed) if key(title) == key(choices.part or class_name)]
    if len(named) == 1:
        return filled[named[0]]
    if choices.part or len(headed) > 1:
        question = f"It has no list called “{choices.part}”." if choices.part else "Which of its lists is this class?"
        raise Ambiguous(question, "part", list(headed))
    return next(iter(headed.values()), [])


def _listing(rows: Rows, choices: Choices) -> Listing:
    if not any(rows):
        return Listing([])
    rows = split_list(rows, choices)
    columns = Columns(rows, choices)
    entries: list[Entry] = []
    remarks = [
        f"The column “{columns.labels[column]}” was not read as consent to face recognition. Call it Consent if it is."
        for column in columns.having(Role.OTHER)
        if "consent" in key(columns.labels[column])
    ]
    left_out = {*columns.names, *columns.ids[:1], *columns.having(Role.SECRET)}
    extras = [(column, label) for column, label in enumerate(columns.labels) if column not in left_out]
    for number, row in _filled_rows(rows, columns):
        name = tidy(" ".join(cell(row, column) for column in columns.names))
        ids = tuple(found for column in columns.ids if (found := plain_id(cell(row, column))))
        if _is_no_student(row, name, columns, first=not entries):
            remarks.append(f"Row {number} was left out, as it is no current student: {name or row[-1]}")
        elif name or ids:
            others = {label: cell(row, column) for column, label in extras}
            entries.append(Entry(number, ids, name, read_claim(number, row, columns), others))
    if not columns.header and 3 * sum(bool(_NO_NAME.search(entry.name)) for entry in entries) > len(entries):
        raise AttendError("It has no header, and its lines do not look like names.", "Start it with the line id,name.")
    if not columns.is_own and 2 * sum("," in entry.name for entry in entries) > len(entries):
        entries = [replace(entry, name=_first_name_first(entry.name)) for entry in entries]
    return Listing(entries, remarks, columns.has_roll_numbers)


def _filled_rows(rows: Rows, columns: Columns) -> Iterator[tuple[int, list[str]]]:
    """A long printed list repeats its header on each page, and may have ruled lines."""
    numbered = enumerate(rows[columns.first_row :], columns.first_row + 1)
    return ((number, row) for number, row in numbered if row != columns.header and re.search(r"[^\W_]", "".join(row)))


def _is_no_student(row: list[str], name: str, columns: Columns, first: bool) -> bool:
    best_id = cell(row, columns.ids[0]) if columns.ids else ""
    if _STAFF.fullmatch(columns.value(row, Role.POSITION)) or _GONE.fullmatch(columns.value(row, Role.STANDING)):
        return True
    if name_key(name) == ("points", "possible") or (columns.is_canvas and name_key(name) == ("student", "test")):
        return not best_id or not cell(row, [*map(key, columns.header), "sisuserid"].index("sisuserid"))
    opening = next(filter(None, row))
    if best_id and name:
        return bool(re.fullmatch(r"totals?:?", opening, re.I)) and (name.isdigit() or not columns.is_own)
    return bool(_REMARK.match(opening) or (first and not columns.header and (columns.ids or _TITLE.match(opening))))


def _first_name_first(name: str) -> str:
    if name.count(",") != 1:
        return name
    last, first = (part.strip() for part in name.split(","))
    return name if re.fullmatch(r"[JS]r\.?|I+|IV", first) else f"{first} {last}".strip()
