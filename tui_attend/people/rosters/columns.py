"""Finding a table's header, and which of its columns hold the IDs and the names."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tui_attend.errors import AttendError
from tui_attend.people.names import plain_id
from tui_attend.people.rosters.headings import IDENTIFIERS, Role, is_roll_number, key, role_of
from tui_attend.people.spreadsheets import Rows, cell, refuse_past_limits

if TYPE_CHECKING:
    from tui_attend.people.rosters.reading import Entry

OWN_HEADER = ["id", "name"]
NO_COLUMN = "none"
_DEEPEST_HEADER = 40
_LARGEST_ROLL_NUMBER = 999
"""Even a lecture's list ends before this, while numbers that hold across a school are longer."""
_NAMING = {Role.NAME, Role.FIRST, Role.LAST}

Choice = Literal["id_column", "name_column", "part"]


@dataclass(frozen=True)
class Choices:
    """The answers to what a file leaves open. A column goes by its heading or its number."""

    id_column: str = ""
    """NO_COLUMN to have IDs generated."""
    name_column: str = ""
    """Several are joined by "+"."""
    part: str = ""
    """A workbook's sheet, or a class in a OneRoster export."""
    encoding: str = ""
    """Of a text file that is too short to tell by."""


class Ambiguous(AttendError):
    """Ask, and try again with the field `choice` of Choices set to one of the `candidates`."""

    def __init__(self, question: str, choice: Choice, candidates: Sequence[str]) -> None:
        listed = ", ".join(f"“{candidate}”" for candidate in candidates[:20]) + (", …" if len(candidates) > 20 else "")
        super().__init__(question, f"Import it with --{choice.replace('_', '-')} and one of {listed}.")
        self.choice, self.candidates = choice, list(candidates)
        self.entries: list[Entry] = []
        """Those whose refusal is clear whatever the answer. Empty if nobody can be told."""


def find_header(rows: Rows, choices: Choices) -> tuple[int, int]:
    """The index of the row that looks most like a header and how many of its cells are known, or (-1, 0)."""
    chosen = {key(name) for name in (choices.id_column, *choices.name_column.split("+")) if not name.isdigit()} - {""}
    best, most = -1, 0
    for index, row in enumerate(rows[:_DEEPEST_HEADER]):
        if _is_a_form_line(row):
            continue
        roles = {role_of(cell) for cell in row if cell} - {None, Role.OTHER}
        known = len(roles) + sum(key(cell) in chosen for cell in row)
        # One known word in a later row is more likely someone's name or role.
        convincing = known > 1 or (known and _fits_as_header(rows, index, roles))
        if convincing and known > most and (roles & {*_NAMING, *IDENTIFIERS} or chosen):
            best, most = index, known
            if known > 1 and roles & _NAMING:
                break
    return best, most


def _is_a_form_line(row: list[str]) -> bool:
    """Such as “Name: | Mr Jones | Room: | 12”, above the table."""
    return {cell.endswith(":") for cell in row if cell} == {True, False} and next(filter(None, row)).endswith(":")


def _fits_as_header(rows: Rows, index: int, roles: Collection[Role | None]) -> bool:
    if any(map(_is_code, rows[index])):
        return False
    if len(rows[index]) > 1:
        return True
    follows_a_name = index and rows[index - 1] and Role.NAME not in roles  # as Nome or Ad may be
    return not follows_a_name and all(len(row) <= 1 for row in rows[index:])


def _is_code(cell: str) -> bool:
    return " " not in cell and bool(re.search(r"[\d@]", cell))


def _is_wording(cell: str) -> bool:
    return not _is_code(cell) and any(map(str.isalpha, cell))


class Columns:
    """A table's layout. Raises Ambiguous rather than guess."""

    def __init__(self, rows: Rows, choices: Choices) -> None:
        index, _ = find_header(rows, choices)
        if index < 0:
            index = _unknown_header(rows)
        self.first_row = index + 1
        self.header = rows[index] if index >= 0 else []
        self._body = [row for row in rows[self.first_row :] if row]
        width = max(map(len, [self.header, *self._body]))
        refuse_past_limits(len(rows), width, len(self._body) * width)
        self.labels = [cell(self.header, column) or f"column {column + 1}" for column in range(width)]
        self.roles = [role_of(cell(self.header, column)) for column in range(width)]
        self.is_own = self.header[:2] == OWN_HEADER and Role.LAST not in self.roles
        self.is_canvas = "sisuserid" in map(key, self.header) or self.header[:2] == ["Student", "ID"]
        self.names = self._chosen(choices.name_column, "name_column") or self._name_columns()
        self.ids = [] if choices.id_column.casefold() == NO_COLUMN else self._ids(choices.id_column)
        """The best first. A row that leaves one empty goes by the next."""

    @property
    def has_roll_numbers(self) -> bool:
        """Whether the IDs are places on this list, which another class may use too."""
        if not self.ids or not is_roll_number(cell(self.header, self.ids[0])):
            return False
        numbers = [plain_id(value).rstrip(".") for value in self._values(self.ids[0]) if _is_code(value)]
        return bool(numbers) and all(n.isdecimal() and len(n) < 9 and int(n) <= _LARGEST_ROLL_NUMBER for n in numbers)

    def having(self, role: Role | None) -> list[int]:
        return [column for column, found in enumerate(self.roles) if found is role]

    def value(self, row: list[str], role: Role) -> str:
        return cell(row, self.roles.index(role)) if role in self.roles else ""

    def _chosen(self, typed: str, choice: Choice) -> list[int]:
        known = {str(column + 1): column for column in range(len(self.labels))}
        known |= {key(self._label(column)): column for column in range(len(self.labels))}
        parts = [key(typed)] if key(typed) in known else [key(part) for part in typed.split("+") if part]
        if not all(part in known for part in parts):
            raise self._ask(f"It has no column “{typed}”.", choice, range(len(self.labels)))
        return [known[part] for part in parts]

    def _name_columns(self) -> list[int]:
        if self.is_own:
            return [1]
        whole, first, last = (self._distinct(self.having(role)) for role in (Role.NAME, Role.FIRST, Role.LAST))
        if len(first) == len(last) == 1:
            return [*first, *self.having(Role.MIDDLE)[:1], *last]
        whole = [column for column in whole if not self._mostly(column, str.isdigit)]  # "Student" may be a number
        if len(whole) == 1 and len(first + last) == 1 and not self._repeats(*whole, *first, *last):
            return [*first, *whole, *last]  # "Name" beside "Surname" or "Vorname" is the other half
        unknown = [column for column in self.having(None) if self._mostly(column, _is_wording)]
        # Beside half of the name, a column in unknown words may be the other half.
        found = whole or (first + last if len(first + last) > 1 else [*first, *unknown, *last])
        if len(found) == 1:
            return found
        if not found:
            raise AttendError("It has no column of names.", "Start it with the line id,name.")
        joined = ["+".join(map(self._label, found[:2]))]
        raise self._ask("Which column holds the names?", "name_column", found, *joined)

    def _ids(self, typed: str) -> list[int]:
        if typed or self.is_own:
            return self._chosen(typed, "id_column")[:1] or [0]
        # Canvas's "ID" is its own number, which means nothing at the school.
        order = sorted(IDENTIFIERS, key=lambda role: self.is_canvas and role is Role.ID)
        ranks = [columns for role in order if (columns := self._distinct(self.having(role)))]
        if ranks and len(ranks[0]) > 1:
            raise self._ask("Which column holds the IDs?", "id_column", ranks[0])
        if ranks:
            return [columns[0] for columns in ranks]
        free = [column for column in range(len(self.labels)) if column not in self.names]
        codes = [c for c in free if self.roles[c] in (None, Role.COUNTER, Role.NAME) and self._could_be_ids(c)]
        if len(codes) == 1 and (not self.header or self.roles[codes[0]] or self._mostly(codes[0], lambda v: "@" in v)):
            return codes
        if codes:
            raise self._ask("Which column, if any, holds the IDs?", "id_column", codes, NO_COLUMN)
        return []

    def _values(self, column: int) -> list[str]:
        return [value for row in self._body if (value := cell(row, column))]

    def _distinct(self, columns: list[int]) -> list[int]:
        """Without those that are empty, or copies of another."""
        by_content = {tuple(self._values(column)): column for column in reversed(columns)}
        return sorted(column for values, column in by_content.items() if values or not self._body)

    def _mostly(self, column: int, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, self._values(column))) > len(self._body)

    def _repeats(self, whole: int, part: int) -> bool:
        return all(cell(row, part) in cell(row, whole) for row in self._body)

    def _could_be_ids(self, column: int) -> bool:
        values = [value for value in self._values(column) if _is_code(value)]
        # Row numbers pass to the next student whenever someone leaves.
        numbers = [value.rstrip(".").lstrip("0") for value in values]
        counts_rows = bool(self.header) and numbers == [str(n + 1) for n in range(len(values))]
        dates = all(re.fullmatch(r"\d+[-/.]\d+[-/.]\d+", value) for value in values)
        varied = 2 * len(set(values)) > len(values)
        return self._mostly(column, _is_code) and varied and not counts_rows and not dates

    def _label(self, column: int) -> str:
        label = self.labels[column]
        return label if key(label) and [*map(key, self.labels)].count(key(label)) == 1 else f"column {column + 1}"

    def _ask(self, question: str, choice: Choice, columns: Sequence[int], *others: str) -> Ambiguous:
        return Ambiguous(question, choice, [*map(self._label, columns), *others])


def _unknown_header(rows: Rows) -> int:
    """A header in words that are not known shows by having no number where the rows below it have one."""
    coded = [index for index, row in enumerate(rows) if len(row) > 1 and any(map(_is_code, row))]
    above = [index for index in range(coded[0]) if len(rows[index]) > 1] if coded else []
    return above[-1] if above and len(coded) >= len(above) else -1
