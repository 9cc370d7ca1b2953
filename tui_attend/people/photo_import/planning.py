"""Deciding what to do with each file of an import. Nothing is written."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.people.directory import Directory
from tui_attend.people.folders import INDEX
from tui_attend.people.names import Student
from tui_attend.people.photo_history import Histories, read_histories
from tui_attend.people.photo_import.indexes import read_indexes
from tui_attend.people.photo_import.labels import LabelReader
from tui_attend.people.photo_import.owners import find_owners
from tui_attend.people.photo_import.plan import MatchedPhoto, PhotoImport, Skip
from tui_attend.people.photo_import.sources import SourceFile, list_source, reading_source
from tui_attend.people.photos import photo_digest
from tui_attend.people.withdrawals import unfinished_erasures, withdrawals
from tui_attend.progress import Progress
from tui_attend.text import some_of
from tui_attend.vision.image_files import is_photo
from tui_attend.workspace import Workspace


def plan_photos(
    directory: Directory, source: Path, progress: Progress, *, deleted: bool, readmitted: Collection[str]
) -> PhotoImport:
    faces, labels = directory.workspace.faces.resolve(), LabelReader(directory)
    plan = PhotoImport(source, source.is_dir() and source.is_relative_to(faces), frozenset(readmitted))
    files = _list_files(directory, plan, labels)
    matched, owners = _match(directory, plan, files, labels, progress)
    kept = {person: directory.photos(person) for person in directory.face_folders.by_person}
    holders = _holders(kept, {photo.file.size for photo in matched})
    histories, seen = read_histories(directory.workspace), set()
    erased = erased_people(directory.workspace, histories, readmitted)
    for photo in matched:
        person, digest = photo.student.id, photo.digest
        if why := why_skipped(directory, photo.student):
            plan.skip(Skip.BARRED, photo.file, why)
        elif person in holders[digest]:
            plan.present.append(photo)
        elif len(everyone := owners[digest] | holders[digest]) > 1:
            plan.skip(Skip.SHARED, photo.file, some_of(sorted(everyone)))
        elif person in erased:
            plan.skip(Skip.ERASED, photo.file, f"{person} {photo.student.name}")
        elif not deleted and digest in histories[person].held:
            plan.skip(Skip.DELETED, photo.file)
        elif not deleted and digest in histories[person].unusable:
            plan.skip(Skip.UNUSABLE, photo.file, histories[person].unusable[digest])
        else:
            (plan.present if digest in seen else plan.new).append(photo)
            seen.add(digest)
    pictured = {person for person, photos in kept.items() if photos} | {photo.student.id for photo in plan.new}
    plan.unpictured = [s for id, s in directory.current.items() if id not in pictured and directory.may_match(id)]
    return plan


def why_skipped(directory: Directory, student: Student) -> str | None:
    """Why no photo of this student may be added, if that is so."""
    if directory.current.get(student.id) != student:
        return f"{student.name} is in no class"
    return directory.why_barred(student.id)


def erased_people(workspace: Workspace, histories: Histories, readmitted: Collection[str]) -> set[str]:
    """Those whose faces were erased, and whose photos the admin has not asked for since."""
    erasures = (each for each in withdrawals(workspace) if each.what == "face" and each.person not in readmitted)
    return {e.person for e in erasures if e.at > histories[e.person].readmitted} | unfinished_erasures(workspace).keys()


def _list_files(directory: Directory, plan: PhotoImport, labels: LabelReader) -> list[SourceFile]:
    """List the source's files. People's own folders in `faces/` are no part of any source."""
    faces = directory.workspace.faces.resolve()
    owned = {faces / folder for folder in directory.face_folders.owners}
    if not owned.isdisjoint([plan.source, *plan.source.parents]):
        raise AttendError(f"{plan.source} is in a person's folder already.", "`tui-attend train` learns from it.")
    files = list_source(plan.source, {faces, faces / INDEX, *owned}, labels.words)
    if not any(file.is_photo for file in files) and not plan.moves:
        raise AttendError(f"{plan.source} holds no photos.", "Name a folder or zip of JPEG, PNG or HEIC files.")
    return files


def _match(
    directory: Directory, plan: PhotoImport, files: list[SourceFile], labels: LabelReader, progress: Progress
) -> tuple[list[MatchedPhoto], dict[str, set[str]]]:
    """Find and read the photos that have an owner, and note the rest. Also gives the owners of each digest."""
    matched, owners = [], defaultdict(set)
    with reading_source(plan.source) as read:
        listings = read_indexes(files, read, labels)
        plan.indexes = [f"Read {index}, by {columns}." for index, columns in listings.used.items()]
        plan.skipped[Skip.MISSING] = listings.missing
        photos = [file.name for file in files if file.is_photo]
        claims = find_owners(photos, listings, plan.source.stem, labels, directory)
        for number, file in enumerate(files, 1):
            progress(number, len(files))
            if not file.is_photo:
                if file.name not in listings.used:
                    plan.skip(
                        Skip.UNUSABLE, file, "lists no photo" if file.name in listings.unhelpful else "not a photo"
                    )
                continue
            people = {claim.person for claim in claims[file.name]}
            if "" in people:
                doubt = next((claim.doubt for claim in claims[file.name] if claim.doubt), "")
                plan.skip(Skip.UNMATCHED, file, doubt or ("is also listed for a stranger" if len(people) > 1 else ""))
                continue
            try:
                if not is_photo(content := read(file)):
                    raise UnusablePhoto("not a photo")
            except UnusablePhoto as error:
                plan.skip(Skip.UNUSABLE, file, error.cause)
                continue
            owners[digest := photo_digest(content)].update(people)
            matched.append(MatchedPhoto(file, directory.everyone[min(people)], digest))
    return matched, owners


def _holders(kept: dict[str, list[Path]], sizes: Collection[int]) -> dict[str, set[str]]:
    """Who has each photo in `faces/`, by its digest. Only files of these sizes are read."""
    holders = defaultdict(set)
    for person, photos in kept.items():
        for photo in photos:
            with suppress(OSError):
                if photo.stat().st_size in sizes:
                    holders[photo_digest(photo.read_bytes())].add(person)
    return holders
