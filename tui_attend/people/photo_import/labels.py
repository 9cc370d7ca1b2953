"""Whom a label names: the name of a file or a folder, or an index's ID and name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tui_attend.people.directory import Directory
from tui_attend.people.folders import OwnerFinder
from tui_attend.people.names import Student, folder_name, tidy
from tui_attend.people.same_name import name_key, name_words, plainly_one_name

_GAP = re.compile(r"[\s_.,()-]+")
_COPY_MARK = re.compile(r"(?:[\s_-]+\d{1,2})?(?: ?\(\d{1,3}\)|[\s_-]+copy(?: \d+)?){0,3}$", re.I)
_LONGEST_LABEL = 255


@dataclass(frozen=True, slots=True)
class Claim:
    """Whom a label names, or why it is not trusted. With neither, it names nobody."""

    person: str = ""
    doubt: str = ""
    number: str = ""
    """The digits, if they are all that it rests on. They may be a roll number or a camera's count."""


class LabelReader:
    """Reads labels against everyone who is or was in a class, so that a leaver's photo goes to no namesake."""

    def __init__(self, directory: Directory) -> None:
        self._people, self._finder = directory.everyone, OwnerFinder(directory.everyone.values())
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._unpadded: dict[str, set[str]] = defaultdict(set)
        self._by_ends: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._joined: dict[str, set[str]] = defaultdict(set)
        self.words: set[str] = set()
        """Every word of everyone's name."""
        for id, record in directory.records.items():
            for form in {id, folder_name(id), id.replace("/", "_"), id.replace("/", "-"), record.email} - {""}:
                self._exact[form.casefold()].add(id)
            self._unpadded[_unpadded(id)].add(id)
            words = name_words(_first_name_first(record.name))
            self.words.update(words)
            self._by_ends[_ends(words)].add(id)
            for order in (words, words[-1:] + words[:-1]):
                self._joined["".join(order)].add(id)
        self._id_shapes = {_shape(id) for id in directory.records}

    def read(self, label: str) -> Claim:
        """Read a file's or folder's name: an ID, an address, a name or an ID and a name, perhaps marked as a copy."""
        label = tidy(label)[:_LONGEST_LABEL]
        claim, original = self._read_whole(label), _COPY_MARK.sub("", label)
        # Where IDs look like 12-3, the label 12-4 is an unknown ID and no copy of 12.
        if claim == Claim() and original != label and _shape(label) not in self._id_shapes:
            return self._read_whole(original)
        return claim

    def _read_whole(self, label: str) -> Claim:
        if self.with_id(label):
            return self.read_parts(label, "")
        for id, name in self._splits(label):
            if self.with_id(id):
                return self.read_parts(id, _COPY_MARK.sub("", name))
        if label.isdecimal():
            return Claim(number=label)
        claim = self.read_parts("", label)
        if claim == Claim() and (codes := re.findall(r"[^\s_.,()-]*\d[^\s_.,()-]*", label)):
            claim = self.read_parts("", " ".join(word for word in _GAP.split(label) if word not in codes))
            if unknown := [code for code in codes if claim.person and _looks_like(code, claim.person)]:
                return self.read_parts(unknown[0], self._people[claim.person].name)
        return claim

    def read_parts(self, id: str, name: str) -> Claim:
        """Read an ID and a name, either of which may be empty. If both are given, they must agree."""
        fitting = self.with_id(id) if id else self.with_name(name)
        if id and not fitting and (named := self.with_name(name)):
            return Claim(doubt=f"has the name of {named[0]}, but the unknown ID {id}")
        if len(fitting) > 1:
            fitting = (id and [each for each in fitting if each in self.with_name(name)]) or fitting
        if len(fitting) > 1:
            return Claim(doubt=f"fits {' and '.join(fitting)}; name it by the person's ID")
        number = id if id.isdecimal() else ""
        if not fitting:
            return Claim(number=number)
        try:
            confirmed = not id or self._confirms(self._people[fitting[0]], name)
        except LookupError as error:
            return Claim(doubt=str(error))
        return Claim(fitting[0], number="" if confirmed else number)

    def with_id(self, text: str) -> list[str]:
        """Those who have this ID or address, or else this ID with more or fewer zeros."""
        if text in self._people:
            return [text]
        return sorted(self._exact.get(text.casefold()) or self._unpadded.get(_unpadded(text), set()))

    def with_name(self, name: str) -> list[str]:
        """Those who have this name, in any order, with or without middle names."""
        if not (words := name_words(name := _first_name_first(name))):
            return []
        exact = self._finder.by_name.get(name_key(name), [])
        near = {
            id
            for id in self._by_ends.get(_ends(words), ())
            # "Sam J Lee" is not Sam Lee if there is a Sam J Lee, but "Sam Lee" may be either.
            if not exact or len(name_words(self._people[id].name)) > len(words)
            if len(words) == 2 or plainly_one_name(name, _first_name_first(self._people[id].name))
        }
        return sorted({*exact, *near} or self._joined.get("".join(words), set()))

    def _confirms(self, person: Student, name: str) -> bool:
        """Whether the words beside an ID are its owner's name. Raises LookupError if they are somebody else's."""
        if not (words := {word for word in name_words(name) if word.isalpha() or not word.isascii()}):
            return False
        if person.id in (named := self.with_name(name)):
            return True
        own = set(name_words(person.name))
        self._finder.is_name_of(Student(person.id, _first_name_first(person.name)), _first_name_first(name))
        if named or (words & self.words and not words & own):
            raise LookupError(f"has the ID of {person.name} but another name; correct one of them")
        return words <= own and len(words) > 1

    def _splits(self, label: str) -> Iterator[tuple[str, str]]:
        """The ways to read a label as an ID and a name, with the longest ID first."""
        gaps = list(_GAP.finditer(label))
        for gap in reversed(gaps):
            if label[gap.end() : gap.end() + 1].isalpha():
                yield label[: gap.start()], label[gap.end() :]
        for gap in gaps:
            name, id = label[: gap.start()], label[gap.end() :].rstrip(")")
            # Only after a real name, unlike IMG_0017. In "Ann Lee 2" the number counts copies.
            if (named := self.with_name(name)) and (len(id) > 2 or id in named):
                yield id, name
            if named and len(original := _COPY_MARK.sub("", label[gap.end() :])) > 2:
                yield original, name


def _unpadded(id: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", id.casefold())


def _shape(id: str) -> str:
    return re.sub(r"\d+", "0", id.casefold())


def _looks_like(code: str, id: str) -> bool:
    """Whether a code may be an ID of the same kind as this one, and so a namesake's who is on no roster."""
    return _shape(code) == _shape(id) and len(code) >= len(_unpadded(id)) and len(code) > 2


def _ends(words: list[str]) -> tuple[str, ...]:
    return tuple(sorted(words[:1] + words[1:][-1:]))


def _first_name_first(name: str) -> str:
    last, _, first = name.partition(",")
    return f"{first} {last}".strip()
