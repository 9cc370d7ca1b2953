"""Whose each photo is, going by its index, its folders and its name. A number is trusted only if it is no count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath

from tui_attend.people.directory import Directory
from tui_attend.people.photo_import.indexes import Listings
from tui_attend.people.photo_import.labels import Claim, LabelReader
from tui_attend.people.same_name import name_key

MOST_POSES = 30
"""In a person's folder, numbers up to this count their photos."""
LAST_GRADE, MOST_PHOTOS_OF_ONE = 13, 15
"""More photos than this under a number as low as a grade's are that grade's, and not one student's."""
LAST_ROLL_NUMBER = 999
"""A higher number is an ID even in another class's folder, as in last year's photos."""
_MOST = 0.8
_YEARS = range(1990, 2100)
COUNTED = "its number may be a roll number or a count; add the name to it, or an index file"

Claims = dict[PurePosixPath, list[Claim]]


def find_owners(
    photos: Sequence[PurePosixPath], listings: Listings, source_name: str, labels: LabelReader, directory: Directory
) -> Claims:
    """Each photo's claims. It has several only if an index lists it more than once."""
    return _OwnerSearch(photos, listings, source_name, labels, directory).claims()


class _OwnerSearch:
    def __init__(
        self,
        photos: Sequence[PurePosixPath],
        listings: Listings,
        source: str,
        labels: LabelReader,
        directory: Directory,
    ) -> None:
        self._listed, self._source, self._directory = listings.claims, source, directory
        self._read, self._groups = cache(labels.read), _groups(directory)
        self._own = {photo: self._read(photo.stem) for photo in photos}
        inside = defaultdict(list)
        for photo, claim in self._own.items():
            for folder in photo.parents[:-1]:
                inside[folder].append(claim)
        self._personal = {f: whose for f, claims in inside.items() if (whose := self._folder_claim(f, claims))}
        self._folders_of_people = {f.parent for f, claim in self._personal.items() if claim.person}
        self._indexed = {photo.parent for photo in listings.claims}
        for index in listings.unhelpful:
            self._indexed.update(f for f in (index.parent, *inside) if f.is_relative_to(index.parent))

    def claims(self) -> Claims:
        claims: Claims = {}
        numbered: dict[PurePosixPath, list[tuple[PurePosixPath, Claim]]] = defaultdict(list)
        for photo in self._own:
            place, claims[photo] = self._photo_claims(photo)
            for claim in claims[photo]:
                if claim.number:
                    numbered[place].append((photo, claim))
        runs = {place for place, found in numbered.items() if _counts_from_one(claim.number for _, claim in found)}
        spelt = {place: {claim.number for _, claim in numbered[place]} for place in runs}
        repeated = len(set().union(*spelt.values())) < sum(map(len, spelt.values()))
        for place, found in numbered.items():
            doubt = self._numbers_doubt(place, [claim for _, claim in found], is_run=place in runs, repeated=repeated)
            photos_of = Counter(claim.person for _, claim in found)
            for photo, claim in found:
                is_grade = int(claim.number) <= LAST_GRADE and photos_of[claim.person] > MOST_PHOTOS_OF_ONE
                if claim.person and (why := doubt or (COUNTED if is_grade else self._outsider(place, claim))):
                    claims[photo] = [Claim(doubt=why)]
        return claims

    def _photo_claims(self, photo: PurePosixPath) -> tuple[PurePosixPath, list[Claim]]:
        """A photo's claims, and the folder among whose labels they are."""
        own = self._own[photo]
        named = own.person if not own.number else ""
        folder = next((folder for folder in photo.parents if folder in self._personal), None)
        if listed := self._listed.get(photo):
            if folder and not named and not self._personal[folder].number:
                named = self._personal[folder].person
            if named and (others := {claim.person for claim in listed} - {named, ""}):
                return photo.parent, [Claim(doubt=f"is named for {named}, but listed as {min(others)}")]
            return photo.parent, listed
        if folder:
            claim = self._personal[folder]
            if claim.person and named not in ("", claim.person):
                return folder.parent, [Claim(doubt=f"is named for {named}, but in the folder of {claim.person}")]
            if claim.person and own.doubt and claim.person not in own.doubt.replace(";", " ").split():
                return folder.parent, [own]
            return folder.parent, [own if named and named == claim.person else claim]
        if own.number and photo.parent in self._indexed:
            return photo.parent, [Claim(doubt="is not in the index")]
        # Beside people's folders, one that matches nobody is a stranger's, whose photos are numbered.
        is_pose = own.number and int(own.number) <= MOST_POSES and not self._members(photo.parent)
        if is_pose and not self._folders_of_people.isdisjoint(photo.parents[1:]):
            return photo.parent, [Claim()]
        return photo.parent, [own]

    def _folder_claim(self, folder: PurePosixPath, inside: list[Claim]) -> Claim | None:
        """Whose folder this is. None if it is nobody's, as a class's or a year's is."""
        claim = self._read(folder.name)
        if name_key(folder.name) in self._groups or not (claim.person or claim.doubt):
            return None
        if len({each.person for each in inside if not each.number} - {"", claim.person}) > 1:
            return None
        others = [e for e in inside if e.number and e.person not in ("", claim.person) and int(e.number) > MOST_POSES]
        if claim.number and others:
            if int(claim.number) <= LAST_GRADE or int(claim.number) in _YEARS:
                return None
            return Claim(doubt=f"has the ID {others[0].person} or another in the folder of {claim.person}")
        return claim

    def _numbers_doubt(self, place: PurePosixPath, claims: list[Claim], *, is_run: bool, repeated: bool) -> str:
        """Why the bare numbers in one folder are not taken for IDs. Empty if they are."""
        members, numbers = self._members(place), {claim.number: claim.person for claim in claims}
        people = set(numbers.values()) - {""}
        may_be_roll = min(map(int, numbers)) <= LAST_ROLL_NUMBER
        if members and may_be_roll and len(people & members) < _MOST * len(people):
            return COUNTED
        if not is_run:
            return ""
        if repeated:
            return COUNTED
        if all(number == person and len(number) > 2 for number, person in numbers.items() if person):
            return ""  # 001 is how these IDs are written
        is_padded = any(person and len(number) > len(person) for number, person in numbers.items())
        is_everyone = len(people) >= _MOST * max(len(numbers), len(members or self._directory.current))
        return "" if is_everyone and not is_padded else COUNTED

    def _outsider(self, place: PurePosixPath, claim: Claim) -> str:
        members = self._members(place) if int(claim.number) <= LAST_ROLL_NUMBER else None
        is_outside = members and claim.person not in members and claim.person in self._directory.current
        return f"has the ID of {claim.person}, who is not in this class" if is_outside else ""

    def _members(self, folder: PurePosixPath) -> set[str]:
        """Those in the class or tutor group that a folder, one above it or the whole source is named for."""
        names = (*reversed(folder.parts), self._source)
        return next((self._groups[key] for name in names if (key := name_key(name)) in self._groups), set())


def _groups(directory: Directory) -> Mapping[tuple[str, ...], set[str]]:
    groups: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for name, students in directory.rosters.classes.items():
        groups[name_key(name)].update(student.id for student in students)
    for record in directory.records.values():
        groups[name_key(record.tutor_group)].add(record.id)
    return {key: members for key, members in groups.items() if key}


def _counts_from_one(numbers: Iterable[str]) -> bool:
    """Whether numbers go 1, 2, 3, as a roll does. Some may be missing, as some students are on photo day."""
    values = set(map(int, numbers))
    return min(values) <= 3 and sum(value <= 2 * len(values) for value in values) >= _MOST * len(values)
