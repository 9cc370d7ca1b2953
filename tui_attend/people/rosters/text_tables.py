"""Text as a table: delimited by whatever suits it best, or a list with one person on each line."""

import re

from tui_attend.errors import AttendError
from tui_attend.people.rosters.choices import Choices
from tui_attend.people.rosters.columns import find_header
from tui_attend.people.rosters.headings import Role, role_of
from tui_attend.tabular.spreadsheets import Rows, csv_rows, limited

_END = "\uffff"
_SAMPLE = 30_000
_BULLET = re.compile(r"^(\d+[.)]|[-*•])\s+")
_CODE = r"(?P<id>[^\s<>()]*[\d@][^\s<>()]*)"
_NAME = r"(?P<name>[^\d@<>()]{1,200}?)"
_ID_AND_NAME = [re.compile(f"{_CODE}:?\\s+(?:[-–—] )?{_NAME}"), re.compile(f"{_NAME} (?:[-–—] )?[<(]?{_CODE}[>)]?")]


def text_rows(text: str, choices: Choices) -> Rows:
    if "\0" in text or re.match(r"\s*(%PDF|<[?!a-z]|\{\\rtf|[\[{]\s*[{\"])", text, re.I):
        raise AttendError("It is not a table or a list of names.", "Save the roster as CSV or .xlsx.")

    def fitness(delimiter: str) -> tuple[int, int]:
        rows = limited(csv_rows(text[:_SAMPLE], delimiter))
        return find_header(rows, choices)[1], sum(len(row) > 1 for row in rows)

    delimiter = max("\t;,|", key=fitness)
    rows = _rows(text, delimiter)
    header, known = find_header(rows, choices)
    filled = [row for row in rows if row]
    if len(filled) == 1 and not known and len(filled[0]) > 2 and all(" " in name for name in filled[0]):
        return [[name] for name in filled[0]]
    if delimiter != ",":
        return rows
    # In a bare list, the comma of "Lee, Sam" parts no columns.
    has_codes = any(re.search(r"[\d@]", value) for row in filled if len(row) > 1 for value in row)
    if known < 2 and not has_codes and not re.search(r",\S", text):
        return _rows(text, "\t")
    return _with_whole_names(rows, rows[header], text) if known else rows


def split_list(rows: Rows, choices: Choices) -> Rows:
    """Part the lines of a one-column list, if they go like “417 Ann Lee” or “Ann Lee <ann@example.edu>”."""
    if any(len(row) > 1 for row in rows):
        return rows
    lines = [_BULLET.sub("", row[0]) if row else "" for row in rows]
    for pattern in _ID_AND_NAME:
        matches = [pattern.fullmatch(line[:300]) for line in lines]
        found = [match for match in matches if match]
        if len(found) < 2 or 2 * len({match["name"] for match in found}) <= sum(map(bool, lines)):
            continue
        parted = [
            [m["id"], m["name"]] if m else ["", line] if line else [] for m, line in zip(matches, lines, strict=True)
        ]
        if not matches[0] and find_header([lines[0].rsplit(None, 1)], choices)[1] > 1:
            return [["id", "name"], *parted[1:]]
        counts_rows = all(match["id"] == str(number) for number, match in enumerate(found, 1))
        return [row[1:] for row in parted] if counts_rows else parted
    return [[line] if line else [] for line in lines]


def _rows(text: str, delimiter: str) -> Rows:
    """Parse delimited text. An added last line reveals an unclosed quote, which would swallow the rows below it."""
    rows = limited(csv_rows(f"{text}\n{_END}", delimiter))
    if rows.pop() != [_END]:
        raise AttendError(f"Row {len(rows) + 1} opens a quotation mark that nothing closes.", "Close it or remove it.")
    return rows


def _with_whole_names(rows: Rows, header: list[str], text: str) -> Rows:
    """Rejoin names that an unquoted comma split, as in 7,Lee, Ann under id,name."""
    if role_of(header[-1]) is not Role.NAME or f", {header[-1]}" in text[:_SAMPLE]:
        return rows
    endings = {line.rstrip().rpartition(",")[2] for line in text.splitlines()}
    return [
        [*row[:-2], ", ".join(row[-2:])] if len(row) == len(header) + 1 and f" {row[-1]}" in endings else row
        for row in rows
    ]
