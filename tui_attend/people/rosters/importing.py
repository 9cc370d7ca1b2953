"""Importing a roster in two steps: see what would change, then apply it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.consent import namesake_warnings
from tui_attend.people.names import Student
from tui_attend.people.rosters.choices import Choices
from tui_attend.people.rosters.consent_column import new_consents
from tui_attend.people.rosters.editor import CheckedRoster, RosterEditor, edit_rosters
from tui_attend.people.rosters.id_history import GENERATED_ID
from tui_attend.people.rosters.questions import Answers
from tui_attend.people.rosters.reading import RosterFile, read_roster
from tui_attend.people.same_name import name_key
from tui_attend.text import pluralise, some_of
from tui_attend.workspace import Workspace


@dataclass(frozen=True)
class ClassChanges:
    class_name: str
    students: Sequence[Student]
    joining: list[Student]
    leaving: list[Student]
    renamed: list[tuple[Student, Student]]
    """Before and after."""


@dataclass(frozen=True)
class ImportPreview(ClassChanges):
    remarks: list[str]
    path: Path
    listing: RosterFile
    answers: Answers


def preview_import(
    workspace: Workspace, path: Path, class_name: str, choices: Choices | None = None, answers: Answers | None = None
) -> ImportPreview:
    """Work out what an import would change. Raises Ambiguous or IdentityQuestion for the admin to answer."""
    listing = read_roster(path, choices or Choices(), class_name)
    if not listing.entries:
        raise AttendError(f"{path} lists nobody.", "Put one student on each row below the header.")
    with edit_rosters(workspace) as editor:
        roster = editor.check_listing(editor.name_for(class_name), listing, path, answers or Answers())
        return _compare(editor, roster, path, listing)


def apply_import(workspace: Workspace, preview: ImportPreview) -> ImportPreview:
    """Import the roster, and return what changed. That differs from the preview if a roster was edited since."""
    with edit_rosters(workspace) as editor:
        roster = editor.check_listing(preview.class_name, preview.listing, preview.path, preview.answers)
        done = _compare(editor, roster, preview.path, preview.listing)
        editor.write(roster)
    if refusing := [person for person, claim in roster.claims.items() if not claim.given]:
        done.remarks.extend(namesake_warnings(workspace, refusing))
    return done


def _compare(editor: RosterEditor, roster: CheckedRoster, path: Path, listing: RosterFile) -> ImportPreview:
    changes = compare_class(editor, roster.class_name, roster.students, roster.answers)
    remarks = [*listing.remarks, *import_remarks(editor, roster, listing)]
    if editor.history.is_archived(roster.class_name):
        remarks.append(
            f"This is a new class. The archived {roster.class_name} keeps its history, under a name with its date."
        )
    return ImportPreview(**vars(changes), remarks=remarks, path=path, listing=listing, answers=roster.answers)


def compare_class(editor: RosterEditor, class_name: str, students: Sequence[Student], answers: Answers) -> ClassChanges:
    history = editor.history
    known = {
        s.id: Student(s.id, history.people[s.id].name)
        for s in students
        if s.id in history.people and (s.id in answers.same or history.is_named(s.id, s.name))
    }
    members = history.members(class_name) if class_name in editor.folder.files else {}
    joining = [s for s in students if not (s.id in known and members.get(s.id))]
    leaving = [Student(id, history.people[id].name) for id, listed in members.items() if listed and id not in known]
    renamed = [(known[s.id], s) for s in students if known.get(s.id, s) != s]
    return ClassChanges(class_name, students, joining, leaving, renamed)


def import_remarks(editor: RosterEditor, roster: CheckedRoster, listing: RosterFile) -> Iterator[str]:
    people, rows = editor.history.people, list(zip(listing.entries, roster.students, strict=True))
    if listing.roll_numbers and any(e.ids and e.ids[0].lstrip("0") != s.id.lstrip("0") for e, s in rows):
        yield "The file's numbers count only within the class, so it was read by name. Everyone keeps their own ID."
    if new := [s for e, s in rows if s.id not in people and s.id not in e.ids and GENERATED_ID.fullmatch(s.id)]:
        yield f"{pluralise(len(new), 'student')} with no ID in the file got a new one."
        keys, listed = {name_key(student.name) for student in new}, {id for e, s in rows for id in (s.id, *e.ids)}
        others = (record for id, record in people.items() if id not in listed and id not in roster.answers.new)
        if namesakes := [f"{record.name} ({record.id})" for record in others if name_key(record.name) in keys]:
            yield f"Taken for other people of the same name: {some_of(namesakes)}. --same-person ID joins them."
    consents, overruled = new_consents(editor.register, roster.claims, roster.source)
    if consents:
        given = sum(consent.given for consent in consents)
        yield f"The file adds {pluralise(given, 'consent')} and {pluralise(len(consents) - given, 'opt-out')}."
    if overruled:
        yield f"Still opted out, as the file shows no consent dated after that: {', '.join(overruled)}."
