"""Which rows of a table belong to which class, where a column says so."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

from tui_attend.people.names import plain_id, tidy
from tui_attend.people.rosters.choices import EVERYONE, NO_COLUMN, Ambiguous, Answer, quoted
from tui_attend.people.rosters.columns import Columns
from tui_attend.people.rosters.headings import Role
from tui_attend.people.rosters.vocabulary import key, kinds_of
from tui_attend.tabular.spreadsheets import cell

_MOST_PAIRED = 4
"""How many class and group columns are tried in pairs, as "6" and "A" make up 6A."""
_LONGEST_SECTION = 3
"""A section this short, such as A or 001, names a class only together with the Class column."""
_SEPARATOR, _SEPARATOR_OR_COMMA = re.compile(r"[;|\n]"), re.compile(r"[;,|\n]")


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


def school_classes(columns: Columns, typed: str, *, is_only_table: bool) -> dict[str, ClassRows]:
    """Split a table of a school's export into classes. Empty if no column names them."""
    classes, groups = ([c for c in columns.having(role) if columns.values(c)] for role in (Role.CLASS, Role.GROUP))
    sections = [column for column in groups if "section" in kinds_of(columns.labels[column])]
    if typed.casefold() == NO_COLUMN:
        ways = []
    elif typed:
        ways = [columns.chosen(typed, "class_column")]
    elif classes and sections and max(map(len, columns.values(sections[0]))) <= _LONGEST_SECTION:
        ways = [[column, sections[0]] for column in classes]
    elif classes or not is_only_table:
        ways = [[column] for column in (*classes, *sections) if classes]
    elif len(groups := [column for column in groups if len(set(columns.values(column))) > 1]) > 1:
        labels = [columns.label(column) for column in groups]
        labels.append("+".join(labels[:2]))
        raise Ambiguous(
            "Which column names the classes?",
            "class_column",
            labels,
            f"Import it with --class-column and one of {quoted(labels)}. If it is one class, pass --class NAME.",
            [
                *(Answer(each, "class_column", each) for each in labels),
                Answer("None: it is one class", "class_column", NO_COLUMN),
            ],
        )
    else:
        ways = [[column] for column in groups]
    found = max((_split(columns, way, _spelling) for way in ways), key=len, default={})
    return {part.name: part for part in found.values()}


def _spelling(name: str) -> str:
    """Compare class names without case, spaces or a last dot. Other punctuation counts: 1-11 is not 11-1."""
    plain = unicodedata.normalize("NFKC", tidy(name)).casefold()
    return "".join(plain.split()).rstrip(".") if key(name) and plain_id(name) else ""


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


def _split(columns: Columns, chosen: list[int], spelling: Callable[[str], str] = key) -> dict[str, ClassRows]:
    """Group the rows by the classes that the `chosen` columns name. One cell may list several."""
    texts = {number: " ".join(cell(row, column) for column in chosen).strip() for number, row in columns.rows.items()}
    filled = [text for text in texts.values() if text]
    separator = _separator(columns, filled)
    # A merged cell, or a name typed only above its block, is on the block's first row alone.
    heads_blocks = len(set(filled)) == len(filled) and bool(next(iter(texts.values()), ""))
    heads_blocks &= not any(map(separator.search, filled))
    names: dict[str, str] = {}
    numbers, above = defaultdict(set), ""
    for number, text in texts.items():
        above = text or (above if heads_blocks else "")
        for name in separator.split(above):
            if word := spelling(name):
                names.setdefault(word, name.strip())
                numbers[word].add(number)
    return {word: ClassRows(name, numbers[word], chosen) for word, name in names.items()}


def _separator(columns: Columns, texts: list[str]) -> re.Pattern[str]:
    """What parts the classes in a cell. With a row for each student and class, a comma is part of a class's name."""
    if not any("," in text for text in texts):
        return _SEPARATOR
    people = {tuple(cell(row, c) for c in (*columns.ids[:1], *columns.names)) for row in columns.rows.values()}
    has_repeats = 10 * len(people) < 9 * len(columns.rows)
    return _SEPARATOR if has_repeats or any(";" in text and "," in text for text in texts) else _SEPARATOR_OR_COMMA
