"""Which file in `rosters/` is each class's, and which of them have changed or cannot be used."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tui_attend.errors import AttendError, explain
from tui_attend.files import stamp
from tui_attend.json_cache import JsonCache
from tui_attend.people.names import NO_ROSTERS, Student, checked_class_name, tidy, usable_class_name
from tui_attend.register.records import ClassRecord, PersonRecord
from tui_attend.text import find_caseless
from tui_attend.workspace import Workspace

SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".zip"})


@dataclass(frozen=True)
class Rosters:
    """Every class, as it stood at one moment."""

    classes: dict[str, list[Student]]
    broken: dict[str, AttendError]
    """Classes whose file cannot be used. They stop no other class."""
    files: dict[str, Path] = field(default_factory=dict)

    @cached_property
    def people(self) -> dict[str, Student]:
        return {student.id: student for students in self.classes.values() for student in students}

    def class_named(self, typed: str) -> str:
        """The class's own spelling of its name, also for the name that it has in the school's export."""
        names = [*self.classes, *self.broken]
        if name := find_caseless(typed, names) or find_caseless(usable_class_name(typed), names):
            return name
        known = f"The classes are {', '.join(names)}." if 0 < len(names) <= 12 else ""
        raise AttendError(
            f"There is no class called {typed}.", known or "Add it with `tui-attend roster import FILE --class NAME`."
        )

    def students(self, class_name: str) -> list[Student]:
        name = self.class_named(class_name)
        if name in self.broken:
            raise self.broken[name]
        return self.classes[name]

    def person(self, typed: str) -> Student:
        """Look up a current student by ID, in any letter case."""
        if id := find_caseless(typed, self.people):
            return self.people[id]
        raise AttendError(f"No roster has the ID {typed}.", "`tui-attend people` lists the IDs.")


class RosterProblem(NamedTuple):
    """Why a roster file could not be imported."""

    cause: str
    remedy: str
    final: bool
    """Only a change to the file can cure it, so it is not read again until then."""
    held_back: list[str]
    """IDs that an opt-out in the file may be meant for."""


class RosterFolder:
    """Compares the files with the `versions` that the register has imported. It parses none of them."""

    def __init__(self, workspace: Workspace, versions: Mapping[str, str]) -> None:
        self._cache, self._imported = JsonCache(workspace.cache / "refused-rosters.json"), versions
        self.files: dict[str, Path] = {}
        self.versions: dict[str, str] = {}
        self.problems: dict[str, RosterProblem] = {}
        for path, *rivals in _files_by_class(workspace.rosters):
            name = find_caseless(tidy(path.stem), versions) or tidy(path.stem)
            try:
                self.add_file(checked_class_name(name), path)
                if rivals:
                    raise AttendError(f"{path} and {rivals[0].name} are for one class.", "Move one out of the folder.")
                if refused := self._cache.held.get(self.versions[name]):
                    self.problems[name] = RosterProblem(*refused)
            except (AttendError, OSError) as error:
                self.problems[name] = RosterProblem(explain(error).cause, explain(error).remedy, True, [])
                self.versions.pop(name, None)

    def add_file(self, class_name: str, path: Path) -> None:
        self.files[class_name], self.versions[class_name] = path, f"{path.name} {stamp(path.stat())}"

    def to_read(self) -> list[str]:
        changed = (name for name, version in self.versions.items() if version != self._imported.get(name))
        return [name for name in changed if not (name in self.problems and self.problems[name].final)]

    def gone(self) -> list[str]:
        """Classes whose file has been deleted or archived since it was taken in."""
        return [name for name, version in self._imported.items() if version and name not in self.files]

    @property
    def held_back(self) -> frozenset[str]:
        return frozenset(person for problem in self.problems.values() for person in problem.held_back)

    def rosters(self, people: Mapping[str, PersonRecord], classes: Mapping[str, ClassRecord]) -> Rosters:
        usable = sorted(name for name in self.files if name not in self.problems and name in classes)
        return Rosters(
            {name: [Student(id, people[id].name) for id in classes[name].listed] for name in usable},
            {name: AttendError(problem.cause, problem.remedy) for name, problem in self.problems.items()},
            dict(self.files),
        )

    def save_problems(self) -> None:
        with suppress(OSError):
            self._cache.save({self.versions[name]: why for name, why in self.problems.items() if name in self.versions})


def class_names(workspace: Workspace) -> list[str]:
    """List the classes from the files' names alone, without opening the register."""
    return [tidy(paths[0].stem) for paths in _files_by_class(workspace.rosters)]


def archived_rosters(workspace: Workspace) -> dict[str, Path]:
    """Each archived class's roster file, by the class's name."""
    return {path.stem: path for path in sorted(workspace.archive.glob("[!.]*")) if path.is_file()}


def _files_by_class(folder: Path) -> list[list[Path]]:
    found = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES and not path.name.lower().startswith(NO_ROSTERS):
            found[tidy(path.stem).casefold()].append(path)
    return list(found.values())
