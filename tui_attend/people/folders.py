"""The `faces/` folder: whose each subfolder is, and which files are in it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tui_attend.files import stamp
from tui_attend.people.names import Student, folder_name
from tui_attend.people.same_name import name_key, name_words, plainly_one_name

INDEX = "index.csv"
LOOSE = "not inside a person's folder"
HOW_TO_FILE_LOOSE = "Run `tui-attend photos import`, which moves each photo to the person that it is named for."
_SYSTEM_FILES = frozenset({"readme.md", "thumbs.db", "desktop.ini", "__macosx", "@eadir"})


@dataclass(frozen=True, slots=True)
class Problem:
    """A file or folder that was skipped, and why."""

    where: str
    """A path from the workspace's root."""
    reason: str
    person: str | None = None


@dataclass(frozen=True)
class FaceFolders:
    owners: dict[str, str]
    """The person's ID, by folder name."""
    problems: list[Problem]

    @cached_property
    def by_person(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for folder, person in self.owners.items():
            folders[person].append(folder)
        return dict(folders)


def find_folders(faces: Path, people: Iterable[Student]) -> FaceFolders:
    matcher = OwnerFinder(people)
    owners, problems = {}, []
    for entry in sorted(_entries(faces), key=lambda entry: entry.name):
        try:
            if not entry.is_dir():
                raise LookupError(LOOSE)
            owners[entry.name] = matcher.owner(entry.name)
        except LookupError as error:
            problems.append(Problem(f"faces/{entry.name}", str(error)))
    return FaceFolders(owners, problems)


def loose_files(problems: Iterable[Problem]) -> list[str]:
    """The files that lie in `faces/` itself, which an import can move to their people."""
    return [problem.where for problem in problems if problem.reason == LOOSE]


def list_files(folder: str | Path) -> dict[str, str]:
    """The stamp of each file in a person's folder and below it, by relative path."""
    files: dict[str, str] = {}
    for entry in _entries(folder):
        if entry.is_dir(follow_symlinks=False):
            files |= {f"{entry.name}/{name}": stamped for name, stamped in list_files(entry.path).items()}
        else:
            try:
                files[entry.name] = stamp(entry.stat())
            except OSError:  # a broken link, which reading it will report
                files[entry.name] = ""
    return files


def is_system_file(name: str) -> bool:
    """Whether a file or folder is hidden, or is one that Windows, macOS or a file server leaves beside photos."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:  # it may be moved away at any moment
        return [e for e in entries if not is_system_file(e.name) and e.name.lower() != INDEX]
    return []


class OwnerFinder:
    """Finds the person whom a folder is named for."""

    def __init__(self, people: Iterable[Student]) -> None:
        self._by_id = {folder_name(person.id).casefold(): person for person in people}

    @cached_property
    def by_name(self) -> dict[tuple[str, ...], list[str]]:
        ids = defaultdict(list)
        for person in self._by_id.values():
            ids[name_key(person.name)].append(person.id)
        return dict(ids)

    def owner(self, folder: str) -> str:
        """Return the ID of the folder's owner. Raises LookupError, with the reason, rather than guess."""
        if person := self._by_id.get(folder.casefold()):
            return person.id
        # The longest ID first: "A-12 Ann" is A-12's, even if someone has the ID "A".
        for gap in reversed(list(re.finditer(r"[\s_.,(-]+", folder))):
            person, name = self._by_id.get(folder[: gap.start()].casefold()), folder[gap.end() :]
            if person and self.is_name_of(person, name):
                return person.id
        match self.by_name.get(name_key(folder), []) if name_key(folder) else []:
            case [only]:
                return only
            case []:
                raise LookupError("matches nobody on a roster; name it by the person's ID")
            case several:
                raise LookupError(f"fits {' and '.join(several)}; name it by the person's ID")

    def is_name_of(self, person: Student, name: str) -> bool:
        """Whether `name` may stand beside this person's ID. Raises LookupError if it is somebody else's."""
        namesakes = self.by_name.get(name_key(name), [])
        if namesakes and person.id not in namesakes:
            raise LookupError(f"has the ID of {person.name} but the name of {namesakes[0]}; correct one of them")
        if namesakes or not name[:1].isalpha():
            return bool(namesakes)
        if _is_another_full_name(name, person.name):
            raise LookupError(f"has the ID of {person.name} but another name; if it is theirs, name it by the ID alone")
        return True


def _is_another_full_name(name: str, own: str) -> bool:
    """Whether `name` is somebody else's, as when an ID went to a sibling. A short form or another script is not."""
    legible = name.encode(errors="ignore").decode()  # a byte that is not UTF-8 parts no words
    words, own_words = [word for word in name_words(legible) if not word.isdigit()], name_words(own)
    same_script = "".join(words).isascii() == any(word.isascii() for word in own_words)
    if len(words) < 2 or not same_script or not own_words or plainly_one_name(" ".join(words), own):
        return False
    # Only the first name is evidence, in full or cut short. Written last, it may be the surname that they share.
    short, long = sorted((words[0], own_words[0]), key=len)
    is_short_form = long == short or (long.startswith(short) and len(long) > len(short) + 1)  # not Daniel, Daniela
    return not (is_short_form or set(own_words) <= set(words) or set(words) <= set(own_words))
