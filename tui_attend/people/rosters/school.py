"""Importing every class of a school's export. All are checked, as one list of people, before any is written."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.consent import namesake_warnings
from tui_attend.people.names import Student, tidy, usable_class_name
from tui_attend.people.rosters.choices import Choices
from tui_attend.people.rosters.editor import CheckedRoster, RosterEditor, edit_rosters
from tui_attend.people.rosters.id_history import IdHistory, Scope
from tui_attend.people.rosters.importing import ClassChanges, compare_class, import_remarks
from tui_attend.people.rosters.merging import merge_classes
from tui_attend.people.rosters.questions import Answers
from tui_attend.people.rosters.reading import RosterFile, read_classes, read_roster
from tui_attend.progress import Progress
from tui_attend.tabular.spreadsheets import naming
from tui_attend.text import pluralise, some_of
from tui_attend.workspace import Workspace

MOST_CLASSES = 2_000
"""More is a column of something else, such as names."""
_MANY_OF_A_CLASS, _MANY_OF_A_SCHOOL = 3, 10
"""Removing so many is asked about if they are over half of a class, or over a tenth of all places."""
_MOST_REMARKS = 10


@dataclass(frozen=True)
class SchoolExport:
    """A file that has been read, with what the admin has said about it."""

    path: Path
    listings: dict[str, RosterFile]
    """By the class's name in the file."""
    answers: Answers
    last_year: Collection[str] = ()
    """At a new year, the identities of the classes that end. Their people stay, but no new class continues one."""


@dataclass(frozen=True)
class SchoolPreview:
    export: SchoolExport
    students: list[Student]
    classes: list[ClassChanges]
    new_classes: list[str]
    column_notes: list[str]
    remarks: list[str]
    afterwards: Sequence[str] = ()
    """Remarks that could be made only once it was done."""

    def departures_and_renames(self) -> list[str]:
        left = defaultdict(list)
        for each in self.classes:
            for student in each.leaving:
                left[student].append(each.class_name)
        renamed = dict(pair for each in self.classes for pair in each.renamed)
        return [
            *(f"{student.id} {student.name} leaves {some_of(classes)}" for student, classes in left.items()),
            *(f"{old.id} {old.name} is renamed {new.name}" for old, new in renamed.items()),
        ]

    def summary(self) -> str:
        return f"{pluralise(len(self.students), 'student')} in {pluralise(len(self.classes), 'class', 'classes')}"

    def warning(self) -> str:
        """Say so if it removes so many people that the export may be incomplete. Empty otherwise."""
        removed = sum(len(each.leaving) for each in self.classes)
        staying = {each.class_name: len(each.students) - len(each.joining) for each in self.classes}
        halved = any(
            len(c.leaving) >= _MANY_OF_A_CLASS and len(c.leaving) > staying[c.class_name] for c in self.classes
        )
        if not (halved or (removed >= _MANY_OF_A_SCHOOL and 10 * removed > removed + sum(staying.values()))):
            return ""
        people = {student.id for each in self.classes for student in each.leaving}
        classes = [each.class_name for each in sorted(self.classes, key=lambda c: -len(c.leaving)) if each.leaving]
        return f"This takes {pluralise(len(people), 'student')} out of {some_of(classes, 3)}."


def read_export(path: Path, choices: Choices, answers: Answers, class_name: str = "") -> SchoolExport:
    """Read all of a file's classes, or the one named. Raises Ambiguous, or OneClass if no class has a name."""
    listings = {class_name: read_roster(path, choices, class_name)} if class_name else read_classes(path, choices)
    if not any(listing.entries for listing in listings.values()):
        raise AttendError(f"{path} lists nobody.", "Put one student on each row below the header.")
    if len(listings) > MOST_CLASSES:
        raise AttendError(f"{path} lists over {MOST_CLASSES:,} classes.", "Name the right column with --class-column.")
    return SchoolExport(path, listings, answers)


def preview_school(workspace: Workspace, export: SchoolExport) -> SchoolPreview:
    """Work out what an import would change. Raises Ambiguous or IdentityQuestion for the admin to answer."""
    with edit_rosters(workspace) as editor:
        return _check(editor, export)[0]


def apply_school(workspace: Workspace, export: SchoolExport, progress: Progress) -> SchoolPreview:
    """Import every class, and return what changed. If it is cut short, importing again finishes it."""
    with edit_rosters(workspace) as editor:
        done, everyone, listings = _check(editor, export)
        editor.write_classes(everyone, listings, {each.class_name: each.students for each in done.classes}, progress)
    if refusing := {person for person, claim in everyone.claims.items() if not claim.given}:
        return replace(done, afterwards=namesake_warnings(workspace, list(refusing)))
    return done


def _check(editor: RosterEditor, export: SchoolExport) -> tuple[SchoolPreview, CheckedRoster, dict[str, RosterFile]]:
    history = editor.history
    ending = {name for name, record in history.classes.items() if record.identity in export.last_year}
    continuing = editor.folder.files.keys() - ending
    names = {stated: editor.name_for(name) for stated, name in _usable_names(export.listings).items()}
    listings = {
        names[stated]: each for stated, each in export.listings.items() if each.entries or names[stated] in continuing
    }
    for name in listings.keys() & editor.folder.problems.keys():
        editor.refuse_open_question(name, listings[name])
    scope = _scope(history, listings.keys() - ending, ending)
    with naming(export.path):
        merged = merge_classes(history, scope, listings, export.answers)
    everyone = editor.check_listing("", merged.everyone, export.path, export.answers, scope)
    classes = []
    for name, indexes in sorted(merged.classes.items()):
        students = [everyone.students[index] for index in indexes]
        changes = compare_class(editor, name, students, everyone.answers)
        classes.append(replace(changes, joining=students, leaving=[]) if name in ending else changes)
    remarks = [*merged.everyone.remarks, *import_remarks(editor, everyone, merged.everyone)]
    remarks += _class_remarks(editor, names, listings, continuing, is_new_year=bool(ending))
    notes = list(dict.fromkeys(note for listing in listings.values() for note in listing.column_notes))
    new = [name for name in listings if name not in continuing]
    return SchoolPreview(export, list(everyone.students), classes, new, notes, remarks), everyone, listings


def _usable_names(stated: Collection[str]) -> dict[str, str]:
    """Give each class a name of its own that can name a file."""
    usable = {name: usable_class_name(name) for name in stated}
    uses = Counter(name.casefold() for name in usable.values())
    for name in stated:
        if uses[usable[name].casefold()] > 1 and usable[name] != tidy(name):
            usable[name] = usable_class_name(name, distinct=True)
    for name, count in Counter(name.casefold() for name in usable.values()).most_common(1):
        if count > 1:
            raise AttendError(f"The file has two classes called {name}.", "Rename one of them.")
    return usable


def _scope(history: IdHistory, continuing: Collection[str], ending: Collection[str]) -> Scope:
    members: dict[str, bool] = {}
    classes_of = defaultdict(set)
    for name in sorted(continuing):
        for person, listed in history.members(name).items():
            members[person] = listed or members.get(person, False)
            if listed:
                classes_of[person].add(name)
    members |= {person: True for name in sorted(ending) for person in history.classes[name].listed}
    return Scope(set(continuing), members, dict(classes_of))


def _class_remarks(
    editor: RosterEditor,
    names: Mapping[str, str],
    listings: Mapping[str, RosterFile],
    continuing: set[str],
    *,
    is_new_year: bool,
) -> Iterator[str]:
    remarks = list(dict.fromkeys(remark for listing in listings.values() for remark in listing.remarks))
    yield from remarks[:_MOST_REMARKS]
    if len(remarks) > _MOST_REMARKS:
        yield f"And {len(remarks) - _MOST_REMARKS} more such remarks."
    if changed := [f"{old} is {new}" for old, new in names.items() if tidy(old).casefold() != new.casefold()]:
        yield f"Some class names cannot be file names, so {some_of(changed, 3)}."
    if unlisted := sorted(continuing - listings.keys()):
        yield f"Not in this file, and left as they are: {some_of(unlisted, 20)}. Archive any that have ended."
    if not is_new_year and (archived := [name for name in listings if editor.history.is_archived(name)]):
        yield f"New classes take the names of archived ones, which keep their history: {some_of(archived)}."
