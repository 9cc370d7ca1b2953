"""Which rows of a table belong to which class, where a column says so."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations

from tui_attend.people.rosters.choices import EVERYONE, Ambiguous
from tui_attend.people.rosters.columns import Columns
from tui_attend.people.rosters.headings import Role
from tui_attend.people.rosters.vocabulary import key, kinds_of
from tui_attend.tabular.spreadsheets import cell

_MOST_PAIRED = 4
"""How many class and group columns are tried in pairs, as "6" and "A" make up 6A."""


@dataclass(frozen=True)
class ClassRows:
    name: str
    numbers: set[int]
    columns: list[int]
    """Those that name the class."""


def classes_in(columns: Columns) -> dict[str, ClassRows]:
    """Split a table into classes, by the Class column that tells most apart. Empty if there is none."""
    found = max((_split(columns, [column]) for column in columns.having(Role.CLASS)), key=len, default={})
    return {part.name: part for part in found.values()}


def rows_of_class(columns: Columns, class_name: str, part: str, sheet: str) -> ClassRows | None:
    """The rows of the class that `part` or else `class_name` names. None if the whole table is one class."""
    naming = [*columns.having(Role.CLASS), *columns.having(Role.GROUP)]
    for chosen in (*([column] for column in naming), *map(list, permutations(naming[:_MOST_PAIRED], 2))):
        if found := _split(columns, chosen).get(key(part or class_name)):
            return found
    if key(part) == EVERYONE:
        return ClassRows(EVERYONE, set(columns.rows), [])
    classes = classes_in(columns)
    # Under a title that names a teacher, a room or a course, the column says where each student comes from.
    is_one_lesson = any("lesson" in kinds_of(text.partition(":")[0]) for title in columns.titles for text in title)
    if not part and (len(classes) < 2 or is_one_lesson):
        return None
    question = f"It has no list called “{part}”." if part else "It lists several classes. Which is this one?"
    raise Ambiguous(question, "part", [f"{sheet}: {name}" if sheet else name for name in (*classes, EVERYONE)])


def _split(columns: Columns, chosen: list[int]) -> dict[str, ClassRows]:
    """Group the rows by the classes that the `chosen` columns name. One cell may list several."""
    texts = {number: " ".join(cell(row, column) for column in chosen).strip() for number, row in columns.rows.items()}
    filled = [text for text in texts.values() if text]
    # A merged cell, or a name typed only above its block, is on the block's first row alone.
    heads_blocks = len(set(filled)) == len(filled) and bool(next(iter(texts.values()), ""))
    names: dict[str, str] = {}
    numbers, above = defaultdict(set), ""
    for number, text in texts.items():
        above = text or (above if heads_blocks else "")
        for name in re.split(r"[;,|\n]", above):
            if word := key(name):
                names.setdefault(word, name.strip())
                numbers[word].add(number)
    return {word: ClassRows(name, numbers[word], chosen) for word, name in names.items()}
