"""What a file of lessons holds, and which classes its titles mean."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from tui_attend.text import find_caseless, some_of
from tui_attend.timetable.checking import name_key
from tui_attend.timetable.entries import Lesson, Period

_PARTS = re.compile(r"\s+[-–—/]\s+|[:()\[\],;|&]|\s+(?:with|and|\+)\s+")
CANCELLED = re.compile(r"\bcancell?ed\b", re.I)


@dataclass
class LessonListing:
    entries: list[Lesson | Period] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the file was read."""
    left_out: list[str] = field(default_factory=list)
    """What was not used, and why."""


class ClassFinder:
    """Finds the class that a title names, whatever its case, accents and punctuation."""

    def __init__(self, class_names: Collection[str]) -> None:
        self._by_key = defaultdict(list)
        for name in class_names:
            self._by_key[name_key(name)].append(name)
        self._found: dict[str, list[str]] = {}

    def fitting(self, title: str) -> list[str]:
        """Return the classes that fit. A name with a number in it also fits a part, as in “Biology 7 (Mr Okafor)”."""
        if title not in self._found:
            whole = self._by_key.get(name_key(title), [])
            parts = {name for part in _PARTS.split(title) for name in self._by_key.get(name_key(part), ())}
            numbered = any(letter.isdigit() for name in parts for letter in name)
            exact = find_caseless(title, whole)
            self._found[title] = [exact] if exact else whole or (sorted(parts) if numbered else [])
        return self._found[title]

    def find(self, title: str) -> str | None:
        return fitting[0] if len(fitting := self.fitting(title)) == 1 else None

    def report(self, titles: Collection[str], listing: LessonListing) -> None:
        """Add to the listing which titles fit no class or several, and which were matched by a part."""
        for title in sorted(titles):
            fitting, shown = self.fitting(title), f"“{title[:80]}”"
            if len(fitting) != 1:
                listing.left_out.append(f"{shown} fits {f'{some_of(fitting)} alike' if fitting else 'no class'}.")
            elif name_key(title) != name_key(fitting[0]):
                listing.notes.append(f"{shown} is read as {fitting[0]}.")
