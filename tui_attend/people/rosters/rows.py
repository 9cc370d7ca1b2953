"""What one row of a roster says about a student."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple


class Teacher(NamedTuple):
    name: str = ""
    email: str = ""


@dataclass(frozen=True)
class StatedConsent:
    given: bool
    day: date | None
    reference: str


@dataclass(frozen=True)
class RosterRow:
    row: int
    ids: tuple[str, ...]
    """Each identifier that the row gives, the best first."""
    name: str
    consent: StatedConsent | None = None
    extras: dict[str, str] = field(default_factory=dict)
    """The other columns, by heading. One that the admin answered for has that answer as a tag in its heading."""
    tutor_group: str = ""
    email: str = ""
    sheet: str = ""
    """Only in a file of several classes, as is `classes`."""
    classes: frozenset[str] = frozenset()

    @property
    def place(self) -> str:
        """Where it is in the file. No two rows have the same."""
        return f"Row {self.row} of {self.sheet}" if self.sheet else f"Row {self.row}"

    @property
    def refuses(self) -> bool:
        return self.consent is not None and not self.consent.given
