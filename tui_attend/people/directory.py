"""Who exists, who is in a class, who may be matched, and where their photos are. Reading it changes nothing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.folders import FaceFolders, find_folders, list_files
from tui_attend.people.names import Student
from tui_attend.people.rosters.folder import RosterFolder, Rosters
from tui_attend.people.same_name import name_key
from tui_attend.register.events import Consent
from tui_attend.register.records import ClassRecord, PersonRecord
from tui_attend.settings import Settings
from tui_attend.text import find_caseless
from tui_attend.workspace import Workspace

OPTED_OUT, NO_CONSENT = "opted out", "no consent recorded"
MAY_HAVE_OPTED_OUT = "may have opted out, in a roster that cannot be used"


@dataclass(frozen=True, eq=False)
class Directory:
    """The workspace's people at one moment. Rosters edited by hand are in it once `sync_rosters` has run."""

    workspace: Workspace
    rosters: Rosters
    records: dict[str, PersonRecord]
    class_records: dict[str, ClassRecord]
    consents: dict[str, Consent]
    """What was last recorded of each person."""
    held_back: frozenset[str]
    """Those whose opt-out may be in a roster file that waits for the admin."""
    settings: Settings | None = None
    """Read when they are first needed, unless they are given."""

    @property
    def current(self) -> dict[str, Student]:
        """Everyone in a class, by ID."""
        return self.rosters.people

    @cached_property
    def everyone(self) -> dict[str, Student]:
        """Everyone who is or was in a class, by ID."""
        return {id: Student(id, record.name) for id, record in self.records.items()}

    def find(self, typed: Iterable[str]) -> list[Student]:
        """Look up current or former students by ID, in any letter case. Raises AttendError for an unknown one."""
        found = []
        for each in typed:
            if not (id := find_caseless(each, self.records)):
                raise AttendError(
                    f"Nobody has, or had, the ID {each}.", "`tui-attend people` and `tui-attend leavers` list the IDs."
                )
            found.append(self.everyone[id])
        return list(dict.fromkeys(found))

    @cached_property
    def consent_required(self) -> bool:
        return (self.settings or self.workspace.settings()).require_consent

    def why_barred(self, person: str) -> str | None:
        """Why this person's face may be neither matched nor kept, if that is so."""
        consent = self.consents.get(person)
        if consent and not consent.given:
            return OPTED_OUT
        if person in self.held_back:
            return MAY_HAVE_OPTED_OUT
        return NO_CONSENT if not consent and self.consent_required else None

    @cached_property
    def barred(self) -> dict[str, str]:
        """The reason, by ID, for each current student whose face may not be matched."""
        return {person: why for person in self.current if (why := self.why_barred(person))}

    def may_match(self, person: str) -> bool:
        return person in self.current and not self.why_barred(person)

    def still_matched_as(self, refusing: Collection[str]) -> list[Student]:
        """Find matchable namesakes of those who opted out. Lists without IDs give a pupil one ID in each."""
        names = {name_key(self.records[person].name) for person in refusing if person in self.records}
        namesakes = (student for student in self.current.values() if name_key(student.name) in names)
        return [student for student in namesakes if student.id not in refusing and self.may_match(student.id)]

    def require_matchable(self, person: str) -> Student:
        """The student with this ID. Raises AttendError unless their face may be kept."""
        student = self.rosters.person(person)
        why = self.why_barred(student.id)
        if why == NO_CONSENT:
            raise AttendError(
                f"No consent is recorded for {student.name}.", "Record it first, with `tui-attend consent give`."
            )
        if why:
            raise AttendError(
                f"{student.name} {'has opted out of face recognition' if why == OPTED_OUT else why}.",
                "Mark them by hand. If they have changed their mind, record their consent first.",
            )
        return student

    @cached_property
    def face_folders(self) -> FaceFolders:
        """Each face folder's owner. Leavers keep theirs, or a newcomer of the same name would inherit one."""
        return find_folders(self.workspace.faces, self.everyone.values())

    def folders(self, person: str) -> list[Path]:
        return [self.workspace.faces / folder for folder in self.face_folders.by_person.get(person, [])]

    def photos(self, person: str) -> list[Path]:
        """Every file in the person's folders, usable or not, in order of name."""
        return [folder / name for folder in self.folders(person) for name in sorted(list_files(folder))]


def read_directory(workspace: Workspace, settings: Settings | None = None) -> Directory:
    with workspace.register() as register, register.snapshot():
        records, classes, consents = register.person_records(), register.class_records(), register.consents()
    folder = RosterFolder(workspace, {name: record.roster for name, record in classes.items()})
    return Directory(
        workspace, folder.rosters(records, classes), records, classes, consents, folder.held_back, settings
    )
