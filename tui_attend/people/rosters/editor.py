"""Every change to the rosters, made by one process at a time: importing edited files, and writing new ones."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tui_attend.errors import AttendError, explain
from tui_attend.files import locked, private_folder, write_atomically
from tui_attend.people.consent import follow_up_opt_outs
from tui_attend.people.names import Student, checked_new_class_name, checked_student
from tui_attend.people.rosters.choices import Ambiguous, Choices
from tui_attend.people.rosters.columns import OWN_HEADER
from tui_attend.people.rosters.consent_column import new_consents
from tui_attend.people.rosters.folder import RosterFolder, RosterProblem, Rosters
from tui_attend.people.rosters.id_history import IdHistory, Scope
from tui_attend.people.rosters.identity import identify
from tui_attend.people.rosters.questions import Answers, ask_about
from tui_attend.people.rosters.reading import RosterFile, read_class_file, read_roster
from tui_attend.people.rosters.rows import RosterRow, StatedConsent
from tui_attend.progress import Progress
from tui_attend.register.records import PersonRecord
from tui_attend.register.store import Register
from tui_attend.tabular.spreadsheets import csv_bytes, keep_copy, naming
from tui_attend.text import find_caseless
from tui_attend.workspace import Workspace

ORIGINALS = "originals"


@dataclass(frozen=True)
class CheckedRoster:
    """A class's new list, in which everyone keeps their own face, consent and history."""

    class_name: str
    students: Sequence[Student]
    answers: Answers = field(default_factory=Answers)
    claims: Mapping[str, StatedConsent] = field(default_factory=dict)
    source: str = ""
    """The file that the claims come from."""
    listing: RosterFile | None = None


@contextmanager
def edit_rosters(workspace: Workspace) -> Iterator["RosterEditor"]:
    """Lock the rosters, import the files that were edited by hand, and yield an editor."""
    with locked(workspace.rosters_lock), workspace.register() as register:
        editor = RosterEditor(workspace, register)
        editor.import_changed_files()
        yield editor
        editor.history.note_leavers()
        editor.folder.save_problems()


class RosterEditor:
    def __init__(self, workspace: Workspace, register: Register) -> None:
        self._workspace, self.register = workspace, register
        self.history = IdHistory(workspace, register)
        self.folder = RosterFolder(workspace, register.roster_versions())

    @property
    def rosters(self) -> Rosters:
        return self.folder.rosters(self.history.people, self.history.classes)

    def name_for(self, typed: str) -> str:
        """Return an existing class's spelling of this name, or else the name checked as a new class's."""
        name = checked_new_class_name(typed)
        known = find_caseless(name, self.folder.files) or find_caseless(name, self.history.classes)
        return known if known and not self.history.is_archived(known) else name

    def check(self, class_name: str, students: Sequence[Student], answers: Answers | None = None) -> CheckedRoster:
        """Check a list of students who were typed in. Raises IdentityQuestion if an ID may change owner."""
        entries = [RosterRow(row, (student.id,), student.name) for row, student in enumerate(students, 1)]
        return self._checked(class_name, self.history.scope(class_name), entries, students, answers or Answers(), "")

    def check_listing(
        self, class_name: str, listing: RosterFile, path: Path, answers: Answers, scope: Scope | None = None
    ) -> CheckedRoster:
        """Give IDs to a file's rows, and check them. Raises IdentityQuestion if an ID may change owner."""
        scope = scope or self.history.scope(class_name)
        with naming(path):
            students = identify(self.history, scope, listing, answers := answers.spelt_as(self.history.people))
            roster = self._checked(class_name, scope, listing.entries, students, answers, path.name)
        return replace(
            roster, claims={**roster.claims, **self._known_refusals(listing.other_refusals)}, listing=listing
        )

    def write(self, roster: CheckedRoster) -> Path:
        """Replace a class's roster. A new name in it holds in every class."""
        self._refuse_archived(roster.class_name)
        before = dict(self.history.people)
        self.refuse_open_question(roster.class_name, roster.listing)
        self._enter_people(roster)
        path = self._write_file(roster.class_name, roster.students, roster.listing)
        self._enter_class(roster)
        if roster.listing:
            self.history.enter_teacher(roster.class_name, roster.listing.teacher)
        self._rewrite_classes_of(_renamed(roster.students, before), apart_from=[roster.class_name])
        return path

    def write_classes(
        self,
        everyone: CheckedRoster,
        listings: Mapping[str, RosterFile],
        classes: Mapping[str, Sequence[Student]],
        progress: Progress,
    ) -> None:
        """Replace several rosters, whose people were checked as one list. One that has not changed is not written."""
        for name in classes:
            self._refuse_archived(name)
        before, rosters = dict(self.history.people), self.rosters
        self._enter_people(everyone)
        for done, (name, students) in enumerate(classes.items(), 1):
            if students != rosters.classes.get(name) or [s.id for s in students] != self.history.classes[name].listed:
                self._write_file(name, students, listings[name])
                self.history.enter_class(name, students, self.folder.versions[name])
            self.history.enter_teacher(name, listings[name].teacher)
            self._note_id_kind(name, listings[name], students)
            progress(done, len(classes))
        self._record(everyone.claims, everyone.source)
        self._rewrite_classes_of(_renamed(everyone.students, before), apart_from=classes)

    def rename(self, student: Student) -> None:
        """Rename a student whom the admin has confirmed to be the same person."""
        self.history.enter_people([student], same_people=[student.id])
        self._rewrite_classes_of({student.id})

    def import_changed_files(self) -> None:
        for name in self.folder.gone():
            self.history.save_class(replace(self.history.classes[name], roster=""))
        for name in self.folder.to_read():
            self.folder.problems.pop(name, None)
            path, listing = self.folder.files[name], None
            try:
                listing = read_roster(path, Choices(), name)
                self._refuse_archived(name)
                roster = self.check_listing(name, listing, path, Answers())
                self._enter_people(roster)
                self._enter_class(roster)
            except (AttendError, OSError) as error:
                entries = listing.entries if listing else error.entries if isinstance(error, Ambiguous) else []
                why, final = explain(error), not listing and isinstance(error, AttendError)
                self.folder.problems[name] = RosterProblem(
                    why.cause, why.remedy, final, self._record_opt_outs(name, entries)
                )
        self.history.note_leavers()
        self.folder.save_problems()

    def _checked(
        self,
        class_name: str,
        scope: Scope,
        entries: Sequence[RosterRow],
        students: Sequence[Student],
        answers: Answers,
        source: str,
    ) -> CheckedRoster:
        claims = {student.id: entry.consent for entry, student in zip(entries, students, strict=True) if entry.consent}
        refusing = [person for person, claim in claims.items() if not claim.given]
        for person, earlier in ask_about(self.history, scope, students, answers, refusing).items():
            claims[person] = StatedConsent(False, None, f"opted out as {earlier}")
        return CheckedRoster(class_name, students, answers, claims, source)

    def _known_refusals(self, entries: Sequence[RosterRow]) -> dict[str, StatedConsent]:
        """Collect the opt-outs of known students from rows that were left out of the class."""
        return {
            person: entry.consent
            for entry in entries
            for id in entry.ids[:1]
            if entry.consent and (person := find_caseless(id, self.history.people))
            if self.history.is_named(person, entry.name)
        }

    def refuse_open_question(self, class_name: str, replacement: RosterFile | None) -> None:
        """Raise Ambiguous if the file about to be replaced may hold opt-outs that nobody has read."""
        if old := self.folder.files.get(class_name):
            try:
                read_class_file(old, class_name, replacement)
            except AttendError as error:
                if isinstance(error, Ambiguous) and error.choice == "ignore_column":
                    raise

    def _refuse_archived(self, class_name: str) -> None:
        if self.history.is_archived(class_name):
            raise AttendError(f"An archived class is called {class_name}.", "Try again, and it gives up the name.")

    def _enter_people(self, roster: CheckedRoster) -> None:
        """Record the students and their opt-outs before the roster lists them, so that a crash loses no opt-out."""
        self.history.enter_people(roster.students, roster.answers.same)
        if roster.listing:
            rows = zip(roster.students, roster.listing.entries, strict=True)
            self.history.enter_details({student.id: entry for student, entry in rows})
        self._record({person: claim for person, claim in roster.claims.items() if not claim.given}, roster.source)

    def _enter_class(self, roster: CheckedRoster) -> None:
        self._record(roster.claims, roster.source)
        self.history.enter_class(roster.class_name, roster.students, self.folder.versions[roster.class_name])
        if roster.listing:
            self._note_id_kind(roster.class_name, roster.listing, roster.students)

    def _note_id_kind(self, class_name: str, listing: RosterFile, students: Sequence[Student]) -> None:
        """Remember whether a class's IDs are usernames, where the file's heading tells."""
        stated = {id.casefold() for entry in listing.entries for id in entry.ids[:1]}
        if listing.usernames is not None and 2 * sum(s.id.casefold() in stated for s in students) > len(students):
            fact = self.history.classes[class_name].usernames_fact
            if bool(self.register.fact(fact)) != listing.usernames:
                self.register.set_fact(fact, listing.usernames)

    def _record(self, claims: Mapping[str, StatedConsent], source: str) -> None:
        if claims:
            with self.register.transaction():
                consents = new_consents(self.register, claims, source)[0]
                for consent in consents:
                    self.register.record_consent(consent)
            follow_up_opt_outs(self._workspace, [consent.person for consent in consents if not consent.given])

    def _record_opt_outs(self, class_name: str, entries: Sequence[RosterRow]) -> list[str]:
        """Record the opt-outs in an unusable file. Returns the IDs that the unclear ones may be meant for."""
        history, claims, unclear = self.history, {}, set()
        for entry in entries:
            if not entry.consent or entry.consent.given:
                continue
            stated = {find_caseless(id, history.people) or id for id in entry.ids[:1]}
            meant = stated | {person for person in history.members(class_name) if history.is_named(person, entry.name)}
            person = min(meant, default="")
            if len(meant) == 1 and person not in history.people:
                with suppress(AttendError):
                    history.enter_people([checked_student(person, entry.name)])
            if len(meant) == 1 and person in history.people and history.is_named(person, entry.name):
                claims[person] = entry.consent
            else:
                unclear |= meant
        self._record(claims, self.folder.files[class_name].name)
        return sorted(unclear)

    def _rewrite_classes_of(self, people: set[str], apart_from: Collection[str] = ()) -> None:
        for name, students in self.rosters.classes.items() if people else ():
            if name not in apart_from and any(student.id in people for student in students):
                self._write_file(name, students)
                self.history.enter_class(name, students, self.folder.versions[name])

    def _write_file(self, class_name: str, students: Sequence[Student], imported: RosterFile | None = None) -> Path:
        """Write a class's CSV with the admin's own columns. An old file that holds more goes to `originals/`."""
        old, path = self.folder.files.get(class_name), self._workspace.rosters / f"{class_name}.csv"
        extras: dict[str, dict[str, str]] = {}
        if old:
            listed: list[Student] = []
            with suppress(AttendError):
                listing = read_class_file(old, class_name, imported)
                listed = identify(self.history, self.history.scope(class_name), listing, Answers())
                extras = {student.id: entry.extras for student, entry in zip(listed, listing.entries, strict=True)}
            if old != path or old.read_bytes() != _as_csv(listed, extras):
                keep_copy(old, private_folder(self._workspace.rosters / ORIGINALS))
            for student in listed:  # a row's other cells, consent among them, are not for its ID's next owner
                if student.id in self.history.people and not self.history.is_named(student.id, student.name):
                    extras[student.id] = dict.fromkeys(extras[student.id], "")
        write_atomically(path, _as_csv(students, extras))
        if old and old.exists() and not old.samefile(path):
            old.unlink()
        self.folder.add_file(class_name, path)
        self.folder.problems.pop(class_name, None)
        return path


def _renamed(students: Sequence[Student], before: Mapping[str, PersonRecord]) -> set[str]:
    return {student.id for student in students if student.id in before and before[student.id].name != student.name}


def _as_csv(students: Sequence[Student], extras: Mapping[str, Mapping[str, str]]) -> bytes:
    headings = list(next(iter(extras.values()), ()))
    rows = ([s.id, s.name, *(extras.get(s.id, {}).get(heading, "") for heading in headings)] for s in students)
    return csv_bytes([[*OWN_HEADER, *headings], *rows])
