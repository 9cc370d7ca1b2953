"""A new school year: final reports, the archive, and the new classes. Those who stay keep their ID and photos."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from zlib import crc32

from tui_attend.actions.rosters import import_school
from tui_attend.classes import archive_classes, refuse_in_session
from tui_attend.errors import AttendError
from tui_attend.people.directory import Directory, read_directory
from tui_attend.people.names import Student
from tui_attend.people.rosters.school import SchoolExport, SchoolPreview, preview_school
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.people.same_name import name_key
from tui_attend.progress import Progress
from tui_attend.reports.publishing import write_term
from tui_attend.text import pluralise, some_of
from tui_attend.workspace import Workspace

_LAST = "new year"
"""The register's fact: when the last one began, with which export, which classes ended, and whether it finished."""
_SAME_YEAR = timedelta(days=180)
"""For so long, the same export, or any after a run that was cut short, continues that run and ends no more classes."""


@dataclass(frozen=True)
class NewYear:
    school: SchoolPreview
    ending: list[str]
    """The classes that are still to be archived."""
    staying: list[Student]
    leaving: list[Student]

    def steps(self) -> Iterator[str]:
        if self.ending:
            yield f"Write the final term reports of {pluralise(len(self.ending), 'class', 'classes')}."
            yield "Archive those classes and their lessons. Their attendance and reports stay."
        new = pluralise(len(self.school.students) - len(self.staying), "is", "are")
        yield f"Import {self.school.summary()}: {len(self.staying)} keep their photos and consent, {new} new."
        if self.leaving:
            yield f"Offer to erase the faces of those who leave: {pluralise(len(self.leaving), 'student')}."


def preview_new_year(workspace: Workspace, export: SchoolExport) -> NewYear:
    """Check the export and the workspace. Raises Ambiguous or IdentityQuestion for the admin to answer."""
    sync_rosters(workspace)
    directory = read_directory(workspace)
    if directory.rosters.broken:
        name, error = next(iter(directory.rosters.broken.items()))
        raise AttendError(f"The year cannot end while the roster of {name} is unusable.", str(error))
    last_year = _last_year(directory, export)
    records = [record for record in directory.class_records.values() if record.identity in last_year]
    ending = [record.name for record in records if record.name in directory.rosters.classes]
    refuse_in_session(workspace, ending)
    school = preview_school(workspace, replace(export, last_year=last_year))
    before, after = {id for record in records for id in record.listed}, {student.id for student in school.students}
    staying = [student for student in school.students if student.id in before]
    leaving = [directory.everyone[id] for id in sorted(before - after)]
    newcomers = {name_key(student.name) for student in school.students if student.id not in before}
    if renumbered := [f"{each.name} ({each.id})" for each in leaving if name_key(each.name) in newcomers]:
        school.remarks.append(
            f"These leave, and someone of the same name joins under another ID, with no photos: {some_of(renumbered)}. "
            "If they are the same pupils, give them their old IDs in the file."
        )
    return NewYear(school, ending, staying, leaving)


def start_new_year(workspace: Workspace, plan: NewYear, progress: Progress) -> SchoolPreview:
    """Do what `preview_new_year` showed. If it is cut short, running it again finishes it."""
    plan = preview_new_year(workspace, plan.school.export)  # something may have changed while the admin read it
    export, ending = plan.school.export, plan.ending
    total = 2 * len(ending) + len(plan.school.classes)
    with workspace.register() as register:
        taught = set(register.class_names())
        for done, name in enumerate(ending):
            progress(done, total)
            if name in taught:
                write_term(workspace, name)
        run = {"day": str(date.today()), "export": _checksum(export), "classes": sorted(export.last_year)}
        register.set_fact(_LAST, run | {"finished": False})
        archive_classes(workspace, ending, lambda done, _: progress(len(ending) + done, total))
        result = import_school(workspace, plan.school, lambda done, _: progress(2 * len(ending) + done, total))
        register.set_fact(_LAST, run | {"finished": True})
    return result


def _last_year(directory: Directory, export: SchoolExport) -> set[str]:
    """The identities of the classes that end: all that there are, unless this continues an earlier run."""
    with directory.workspace.register() as register:
        last = register.fact(_LAST)
    is_recent = last and date.today() - date.fromisoformat(last["day"]) < _SAME_YEAR
    if is_recent and (not last["finished"] or last["export"] == _checksum(export)):
        return set(last["classes"])
    return {directory.class_records[name].identity for name in directory.rosters.classes}


def _checksum(export: SchoolExport) -> int:
    """Of who is in which class, so that it is the same for a file that was saved again."""
    places = sorted((name, e.ids[:1], e.name) for name, listing in export.listings.items() for e in listing.entries)
    return crc32(repr(places).encode())
