"""What an import will do with each photo, and the report of it."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from tui_attend.people.names import Student
from tui_attend.people.photo_import.sources import SourceFile
from tui_attend.text import pluralise


class Skip(StrEnum):
    """Why a file is left out, as a heading of the report."""

    UNMATCHED = "Matched nobody"
    SHARED = "The same file under several IDs"
    UNUSABLE = "Unusable"
    BARRED = "May not be matched"
    ERASED = "Erased earlier (--erased ID imports them)"
    DELETED = "Deleted earlier (--deleted brings them back)"
    MISSING = "In the index, but not there"


@dataclass(frozen=True, slots=True)
class MatchedPhoto:
    file: SourceFile
    student: Student
    digest: str


@dataclass
class PhotoImport:
    """An import's plan or, once it is `done`, its result."""

    source: Path
    moves: bool
    """The photos lie in `faces/`, so each is removed once its owner has it."""
    readmitted: frozenset[str]
    """Erased people whose photos the admin has asked for."""
    indexes: list[str] = field(default_factory=list)
    new: list[MatchedPhoto] = field(default_factory=list)
    present: list[MatchedPhoto] = field(default_factory=list)
    """Those that their owners have already."""
    skipped: dict[Skip, list[str]] = field(default_factory=lambda: defaultdict(list))
    unpictured: list[Student] = field(default_factory=list)
    look_alikes: list[tuple[Student, Student]] = field(default_factory=list)
    done: bool = False

    @property
    def changes_photos(self) -> bool:
        return bool(self.new or (self.moves and self.present))

    def skip(self, kind: Skip, file: SourceFile, reason: str = "") -> None:
        self.skipped[kind].append(f"{file.name}: {reason}" if reason else str(file.name))

    def headline(self) -> str:
        verb = ("Moved" if self.moves else "Added") if self.done else "Will move" if self.moves else "Will add"
        people = pluralise(len({photo.student for photo in self.new}), "person", "people")
        added = f"{verb} {pluralise(len(self.new), 'photo')} of {people}." if self.new else "No new photos."
        return added + (f" Already there: {len(self.present)}." if self.present else "")

    def sections(self) -> dict[str, list[str]]:
        """What needs the admin's eye, by heading."""
        sections = {
            **{str(kind): self.skipped.get(kind, []) for kind in Skip},
            "One face under two IDs": [f"{a.id} {a.name} and {b.id} {b.name}" for a, b in self.look_alikes],
            "Still no photo": [f"{student.id} {student.name}" for student in self.unpictured],
        }
        return {heading: lines for heading, lines in sections.items() if lines}

    def summary(self) -> list[str]:
        counts = (f"{heading}: {len(lines)}" for heading, lines in self.sections().items())
        return [self.headline(), *self.indexes, *counts]

    def details(self) -> dict[str, list[str]]:
        """The sections and, while it is a plan, whom each new photo goes to."""
        matches = [f"{photo.file.name}: {photo.student.id} {photo.student.name}" for photo in self.new]
        return self.sections() | ({"To import": matches} if matches and not self.done else {})

    def lines(self) -> list[str]:
        """The whole report. The summary is last, where a terminal leaves it in view."""
        listed = ([f"{heading}:", *(f"  {line}" for line in lines), ""] for heading, lines in self.details().items())
        return [*(line for section in listed for line in section), *self.summary()]
