"""Finding a table's header, and which of its columns hold the IDs and the names."""

import re
from collections.abc import Callable, Collection, Sequence

from tui_attend.errors import AttendError
from tui_attend.people.names import plain_id
from tui_attend.people.rosters.cells import Reply, is_code, is_wording, reply_in
from tui_attend.people.rosters.choices import NO_COLUMN, Ambiguous, Choice, quoted
from tui_attend.people.rosters.choices import Choices as Choices
from tui_attend.people.rosters.headings import IDENTIFIERS, TAGS, Role, role_of
from tui_attend.people.rosters.vocabulary import key, kinds_of
from tui_attend.tabular.spreadsheets import Rows, cell, refuse_past_limits

OWN_HEADER = ["id", "name"]
_DEEPEST_HEADER = 40
_LARGEST_ROLL_NUMBER = 999
"""Even a lecture's list ends before this, while numbers that hold across a school are longer."""
_LONGEST_LABEL = 50
"""A column with a longer heading goes by its number, which is easier to type."""
_NAMING = {Role.NAME, Role.FIRST, Role.LAST}
_ALSO_IN_TITLES_AND_ROWS = {None, Role.OTHER, Role.CLASS, Role.GROUP, Role.ACTIVE, Role.DEPARTED}


def find_header(rows: Rows, choices: Choices) -> tuple[int, int]:
    """The index of the row that looks most like a header and how many of its cells are known, or (-1, 0)."""
    chosen = {key(name) for name in (choices.id_column, *choices.name_column.split("+")) if not name.isdigit()} - {""}
    best, most = -1, 0
    for index, row in enumerate(rows[:_DEEPEST_HEADER]):
        if _is_a_form_line(row):
            continue
        roles = {role_of(cell) for cell in row if cell} - _ALSO_IN_TITLES_AND_ROWS
        if _is_repeated_below(rows, index):
            continue
        known = len(roles) + sum(key(cell) in chosen for cell in row)
        # One known word in a later row is more likely someone's name or role.
        convincing = known > 1 or (known and _fits_as_header(rows, index, roles))
        if convincing and known > most and (roles & {*_NAMING, *IDENTIFIERS} or chosen):
            best, most = index, known
            if known > 1 and roles & _NAMING:
                break
    return best, most


def _is_a_form_line(row: list[str]) -> bool:
    """Whether a row is a form's heading above the table, such as “Name: | Mr Jones | Room: | 12”."""
    return {cell.endswith(":") for cell in row if cell} == {True, False} and next(filter(None, row)).endswith(":")


def _is_repeated_below(rows: Rows, index: int) -> bool:
    """Whether a word such as "student" is on the next row too, and so is a value and no heading."""
    row, below = rows[index], next(filter(None, rows[index + 1 : index + _DEEPEST_HEADER]), [])
    return row != below and any(a == b and "student" in kinds_of(a) for a, b in zip(row, below, strict=False))


def _fits_as_header(rows: Rows, index: int, roles: Collection[Role | None]) -> bool:
    """Whether a row with one known heading is the header."""
    if codes := [column for column, text in enumerate(rows[index]) if is_code(text)]:
        # Days and weeks may head the columns after the names, as in "Name, 04/01, Week2".
        before = {role_of(text) for text in rows[index][: codes[0]]}
        are_days = all(role_of(rows[index][c]) or re.search(r"\d[-/.]\d|^\D{0,3}\d\d?$", rows[index][c]) for c in codes)
        is_first = not any(len(row) >= len(rows[index]) for row in rows[:index])
        return is_first and (Role.NAME in before or (are_days and bool(before & _NAMING)))
    if len(rows[index]) > 1:
        return True
    follows_a_name = index and rows[index - 1] and Role.NAME not in roles  # as Nome or Ad may be
    return not follows_a_name and all(len(row) <= 1 for row in rows[index:])


class Columns:
    """A table's layout. Raises Ambiguous rather than guess."""

    def __init__(self, rows: Rows, choices: Choices, *, is_class_file: bool = False) -> None:
        """Work out the columns. A class's own file in `rosters/` is not asked about an ID column that it lacks."""
        index, _ = find_header(rows, choices)
        if index < 0:
            index = _unknown_header(rows)
        self.first_row = index + 1
        self.header = rows[index] if index >= 0 else []
        self.titles = [row for row in rows[: max(index, 0)] if row]
        self.rows = {
            number: row for number, row in enumerate(rows, 1) if number > self.first_row and self._is_data(row)
        }
        """By their number in the file."""
        self._body = list(self.rows.values())
        width = max(map(len, [self.header, *self._body]))
        refuse_past_limits(len(rows), width, len(self._body) * width)
        self.labels = [cell(self.header, column) or f"column {column + 1}" for column in range(width)]
        self._keys = [key(label) for label in self.labels]
        self._answered = self._answered_roles(choices, must_exist=not is_class_file)
        self.roles = [self._answered.get(column) or self._role(column) for column in range(width)]
        self.is_own = self.header[:2] == OWN_HEADER and Role.LAST not in self.roles
        self.is_canvas = "sisuserid" in map(key, self.header) or self.header[:2] == ["Student", "ID"]
        self.names = self.chosen(choices.name_column, "name_column") or self._name_columns()
        self.ids = [] if choices.id_column.casefold() == NO_COLUMN else self._ids(choices.id_column)
        """The best first. A row that leaves one empty goes by the next."""
        if not (choices.id_column or is_class_file):
            self._refuse_email_over_number()

    @property
    def has_roll_numbers(self) -> bool:
        """Whether the IDs are places on this list, which another class may use too."""
        return bool(self.ids) and self._counts_within_class(self.ids[0])

    @property
    def answers(self) -> Choices:
        """What the admin said of columns that have a heading, in a form that holds for another file."""

        def headings(role: Role) -> tuple[str, ...]:
            return tuple(
                cell(self.header, c) for c, said in self._answered.items() if said is role and cell(self.header, c)
            )

        return Choices(
            consent_column=headings(Role.CONSENT),
            opt_out_column=headings(Role.OPT_OUT),
            ignore_column=headings(Role.IGNORED),
        )

    def having(self, role: Role | None) -> list[int]:
        return [column for column, found in enumerate(self.roles) if found is role]

    def tagged_label(self, column: int) -> str:
        """A heading that no other column has, and under which the column is read as it is now with no question."""
        label, role = self.labels[column], self._answered.get(column)
        for tag in TAGS.values() if role else ():
            label = label.removesuffix(tag).strip()
        if self.labels.index(self.labels[column]) < column:
            label = f"{label} ({column + 1})"
        return f"{label} {TAGS[role]}" if role else label

    def _is_data(self, row: list[str]) -> bool:
        """Whether a row holds data, and is no ruled line, nor a title or header repeated on each printed page."""
        is_title = any(
            row == title or (len(row) == len(title) > 1 and is_wording(row[0]) and row[0] == title[0])
            for title in self.titles
        )
        return row != self.header and not is_title and bool(re.search(r"[^\W_]", "".join(row)))

    def _answered_roles(self, choices: Choices, *, must_exist: bool) -> dict[int, Role]:
        answered: dict[int, Role] = {}
        typed = {
            Role.CONSENT: choices.consent_column,
            Role.OPT_OUT: choices.opt_out_column,
            Role.IGNORED: choices.ignore_column,
        }
        for role, headings in typed.items():
            for heading in headings:
                if (column := self._find(heading)) is not None:
                    if answered.setdefault(column, role) is not role:
                        raise AttendError(f"“{heading}” was given two meanings.", "Name each column in one option.")
                elif must_exist and role is not Role.IGNORED:
                    raise AttendError(f"It has no column “{heading}”.", f"Its columns are {quoted(self.labels)}.")
        return answered

    def _role(self, column: int) -> Role | None:
        """Find a column's role from its heading or, failing that, from cells that are all roles or all statuses."""
        if role := role_of(cell(self.header, column)):
            return role
        values = set(self.values(column))
        for role, usual, unusual in ((Role.POSITION, "student", "staff"), (Role.STANDING, "current", "gone")):
            if all(kinds_of(v) & {usual, unusual} for v in values) and any(usual in kinds_of(v) for v in values):
                return role
        return None

    def _find(self, typed: str) -> int | None:
        if (word := key(typed)) and self._keys.count(word) == 1:
            return self._keys.index(word)
        number = word.removeprefix("column")
        return int(number) - 1 if number.isdecimal() and 0 < int(number) <= len(self.labels) else None

    def chosen(self, typed: str, choice: Choice) -> list[int]:
        parts = [typed] if self._find(typed) is not None else [part for part in typed.split("+") if part]
        found = [column for part in parts if (column := self._find(part)) is not None]
        if len(found) < len(parts):
            raise self._ask(f"It has no column “{typed}”.", choice, range(len(self.labels)))
        return found

    def _name_columns(self) -> list[int]:
        if self.is_own:
            return [1]
        whole, first, last = (self._distinct(self.having(role)) for role in (Role.NAME, Role.FIRST, Role.LAST))
        if len(first) == len(last) == 1:
            if "last_first" in kinds_of(self.labels[last[0]]):
                return [*last, *first]
            return [*first, *self.having(Role.MIDDLE)[:1], *last, *self.having(Role.SECOND_LAST)[:1]]
        whole = [column for column in whole if not self._mostly(column, _is_no_name)]
        if len(whole) == 1 and len(first + last) == 1 and not self._repeats(*whole, *first, *last):
            return [*first, *whole, *last]  # "Name" beside "Surname" or "Vorname" is the other half
        unknown = [column for column in self.having(None) if self._could_be_names(column)]
        # Beside half of the name, a column in unknown words may be the other half.
        found = whole or (first + last if len(first + last) > 1 else [*first, *unknown, *last])
        if len(found) == 1:
            return found
        if not found:
            raise AttendError("It has no column of names.", "Start it with the line id,name.")
        joined = ["+".join(map(self.label, found[:2]))]
        raise self._ask("Which column holds the names?", "name_column", found, *joined)

    def _ids(self, typed: str) -> list[int]:
        if typed or self.is_own:
            return self.chosen(typed, "id_column")[:1] or [0]
        # Canvas's "ID" is its own number, which means nothing at the school.
        order = sorted(IDENTIFIERS, key=lambda role: self.is_canvas and role is Role.ID)
        by_role = {role: self._distinct(self.having(role)) for role in order}
        rolls = by_role.pop(Role.ROLL)
        if not (by_role[Role.SCHOOL_ID] and all(map(self._counts_within_class, rolls))):
            by_role[Role.SCHOOL_ID] = self._distinct(sorted(by_role[Role.SCHOOL_ID] + rolls))
        ranks = list(filter(None, by_role.values()))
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

    def _refuse_email_over_number(self) -> None:
        """Ask before taking logins or emails as IDs if an unknown column may hold the school's lasting numbers."""
        if self.ids and self.roles[self.ids[0]] in (Role.USERNAME, Role.EMAIL):
            numbers = [
                column
                for column in self.having(None)
                if self._could_be_ids(column) and self._mostly(column, lambda v: bool(re.fullmatch(r"[\w/-]{3,}", v)))
            ]
            if numbers:
                raise self._ask("Which column holds the IDs?", "id_column", [*numbers, self.ids[0]])

    def _counts_within_class(self, column: int) -> bool:
        numbers = [plain_id(value).rstrip(".") for value in self.values(column) if is_code(value)]
        are_small = all(n.isdecimal() and len(n) < 9 and int(n) <= _LARGEST_ROLL_NUMBER for n in numbers)
        return self.roles[column] in (Role.ROLL, Role.COUNTER) and bool(numbers) and are_small

    def values(self, column: int) -> list[str]:
        return [value for row in self._body if (value := cell(row, column))]

    def _distinct(self, columns: list[int]) -> list[int]:
        """Drop the columns that are empty, or copies of another."""
        by_content = {tuple(self.values(column)): column for column in reversed(columns)}
        return sorted(column for values, column in by_content.items() if values or not self._body)

    def _mostly(self, column: int, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, self.values(column))) > len(self._body)

    def _repeats(self, whole: int, part: int) -> bool:
        return all(cell(row, part) in cell(row, whole) for row in self._body)

    def _could_be_names(self, column: int) -> bool:
        values = self.values(column)
        is_varied = len(set(values)) > 1 or len(values) == 1 or not self.header
        return is_varied and self._mostly(column, is_wording) and not self._mostly(column, _is_no_name)

    def _could_be_ids(self, column: int) -> bool:
        values = [value for value in self.values(column) if is_code(value)]
        # Row numbers pass to the next student whenever someone leaves.
        numbers = [value.rstrip(".").lstrip("0") for value in values]
        counts_rows = bool(self.header) and numbers == [str(n + 1) for n in range(len(values))]
        dates = all(re.fullmatch(r"\d+[-/.]\d+[-/.]\d+", value) for value in values)
        varied = 2 * len(set(values)) > len(values)
        return self._mostly(column, is_code) and varied and not counts_rows and not dates

    def label(self, column: int) -> str:
        """What to call the column in a question, and in the answer."""
        label = self.labels[column]
        return label if self._find(label) == column and len(label) <= _LONGEST_LABEL else f"column {column + 1}"

    def _ask(self, question: str, choice: Choice, columns: Sequence[int], *others: str) -> Ambiguous:
        return Ambiguous(question, choice, [*map(self.label, columns), *others])


def _is_no_name(text: str) -> bool:
    """Whether a cell is a number, a role or a yes or no, any of which may stand under "Student"."""
    is_reply = reply_in(text) in (Reply.YES, Reply.NO, Reply.MARK, Reply.CROSS, Reply.REFUSAL)
    return text.isdigit() or is_reply or bool(kinds_of(text) & {"student", "staff", "current", "gone"})


def _unknown_header(rows: Rows) -> int:
    """Find a header in unknown words: a row without numbers, above rows that have them. -1 if there is none."""
    coded = [index for index, row in enumerate(rows) if len(row) > 1 and any(map(is_code, row))]
    above = [index for index in range(coded[0]) if len(rows[index]) > 1] if coded else []
    return above[-1] if above and len(coded) >= len(above) else -1
