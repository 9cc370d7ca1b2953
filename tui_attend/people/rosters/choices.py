"""What a roster file can leave open, and the admin's answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from tui_attend.errors import AttendError
from tui_attend.people.rosters.rows import RosterRow

NO_COLUMN, EVERYONE = "none", "all"
_MOST_LISTED = 20

Choice = Literal[
    "id_column", "name_column", "class_column", "part", "consent_column", "opt_out_column", "ignore_column"
]


class Answer(NamedTuple):
    label: str
    choice: Choice
    value: str


@dataclass(frozen=True)
class Choices:
    """The answers to what a file leaves open. A column goes by its heading or its number."""

    id_column: str = ""
    """NO_COLUMN to have IDs generated."""
    name_column: str = ""
    """Several are joined by "+"."""
    class_column: str = ""
    """In a file of several classes. Several are joined by "+"."""
    part: str = ""
    """A workbook's sheet, a OneRoster class or a value of the Class column. EVERYONE takes a table's every class."""
    encoding: str = ""
    """Of a text file that is too short to tell by."""
    consent_column: tuple[str, ...] = ()
    """Those in which yes is consent to face recognition, and no is a refusal."""
    opt_out_column: tuple[str, ...] = ()
    """Those in which yes, a mark or a date is a refusal."""
    ignore_column: tuple[str, ...] = ()

    def with_answer(self, answer: Answer) -> "Choices":
        before = getattr(self, answer.choice)
        value: Any = (*before, answer.value) if isinstance(before, tuple) else answer.value
        return replace(self, **{str(answer.choice): value})


class Ambiguous(AttendError):
    """A question about a file. Retry with one of `answers` added to the Choices; with none, the file needs editing."""

    def __init__(
        self,
        question: str,
        choice: Choice,
        candidates: Sequence[str],
        remedy: str = "",
        answers: Sequence[Answer] | None = None,
    ) -> None:
        super().__init__(
            question, remedy or f"Import it with --{choice.replace('_', '-')} and one of {quoted(candidates)}."
        )
        self.choice, self.candidates = choice, list(candidates)
        self.answers = [Answer(each, choice, each) for each in candidates] if answers is None else list(answers)
        self.entries: list[RosterRow] = []
        """Those whose refusal is clear whatever the answer. Empty if nobody can be told."""


def quoted(texts: Sequence[str]) -> str:
    return ", ".join(f"“{text}”" for text in texts[:_MOST_LISTED]) + (", …" if len(texts) > _MOST_LISTED else "")
