"""The columns that give a student's tutor group and address, and a class's teacher."""

from collections import Counter
from collections.abc import Iterable

from tui_attend.people.names import LONGEST_NAME, tidy
from tui_attend.people.rosters.columns import Columns
from tui_attend.people.rosters.headings import Role
from tui_attend.people.rosters.rows import Teacher
from tui_attend.people.rosters.vocabulary import key, kinds_of, kinds_of_key
from tui_attend.tabular.spreadsheets import cell
from tui_attend.text import EMAIL_ADDRESS


class DetailColumns:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._groups = [column for column, label in enumerate(columns.labels) if "tutor_group" in kinds_of(label)][:1]
        self._emails = [*columns.having(Role.EMAIL), *columns.having(Role.USERNAME)]
        parts = {part: c for c, label in reversed([*enumerate(columns.labels)]) for part in _of_teacher(label)}
        halves = [parts[part] for part in ("first", "last") if part in parts]
        self._teachers = [parts["name"]] if "name" in parts and len(halves) < 2 else halves
        self._teacher_emails = [parts["email"]] if "email" in parts else []
        uses = {
            "e-mail": [column for column in columns.having(Role.EMAIL) if column not in columns.ids],
            "tutor group": self._groups,
            "teacher": self._teachers + self._teacher_emails,
        }
        self.uses = {use: [column for column in found if columns.values(column)] for use, found in uses.items()}

    def tutor_group(self, row: list[str]) -> str:
        return _text(row, self._groups)

    def email(self, row: list[str]) -> str:
        return _address(row, self._emails)

    def teacher(self, rows: Iterable[list[str]]) -> Teacher:
        """A class's teacher: the one whom most of its rows name, or the first on a row of their own."""
        named = Counter(map(self._teacher_on, rows))
        return next((teacher for teacher, _ in named.most_common() if any(teacher)), Teacher())

    def _teacher_on(self, row: list[str]) -> Teacher:
        if any("teacher" in kinds_of(cell(row, column)) for column in self._columns.having(Role.POSITION)):
            return Teacher(_text(row, self._columns.names), self.email(row))
        return Teacher(_text(row, self._teachers), _address(row, self._teacher_emails + self._teachers))


def _of_teacher(heading: str) -> frozenset[str]:
    """What a heading gives of a teacher: "email" for both “Teacher's e-mail” and “Correo del profesor”."""
    word = key(heading[:LONGEST_NAME])
    if "teacher" in kinds_of_key(word):
        return frozenset({"name"})
    for cut in range(1, len(word)):
        for resume in range(cut, min(cut + 4, len(word))):
            if word[cut:resume] in ("", "s") or "filler" in kinds_of_key(word[cut:resume]):
                left, right = kinds_of_key(word[:cut]), kinds_of_key(word[resume:])
                if found := right if "teacher" in left else left if "teacher" in right else None:
                    return found
    return frozenset()


def _text(row: list[str], columns: list[int]) -> str:
    return tidy(" ".join(cell(row, column) for column in columns))[:LONGEST_NAME] if columns else ""


def _address(row: list[str], columns: list[int]) -> str:
    return next((found[0] for c in columns if (found := EMAIL_ADDRESS.search(cell(row, c)[:LONGEST_NAME]))), "")
