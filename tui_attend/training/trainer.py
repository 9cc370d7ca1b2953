"""Bringing the cache, the index and the galleries up to date with `faces/` and `rosters/`."""

import shutil
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tui_attend.files import is_locked, locked
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import INDEX, FaceFolders, Problem, list_files
from tui_attend.people.photos import remove_expired_undo_copies
from tui_attend.people.rosters.folder import Rosters
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.people.withdrawals import unfinished_erasures
from tui_attend.progress import Progress
from tui_attend.settings import Settings
from tui_attend.training.cache import SampleCache, is_damage
from tui_attend.training.duplicates import DuplicateFinder, Resemblance
from tui_attend.training.extraction import SampleExtractor, fingerprint, folder_fingerprint
from tui_attend.training.galleries import Enrolled, Galleries, GalleryManifest
from tui_attend.training.index import refresh_index
from tui_attend.training.other_classes import with_other_classes
from tui_attend.training.outcome import MAY_BE_MISFILED, OUT_OF_REACH, Training
from tui_attend.training.purging import purge_unfinished
from tui_attend.vision.engine import SlowLearner
from tui_attend.vision.engines import load_engine
from tui_attend.vision.faces import Sample, Vector
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.models import models_folder, require_models
from tui_attend.workspace import Workspace

GALLERY_WORK, SLOW_GALLERY_WORK = 20, 1500
"""What fitting a class's gallery counts for in a training's progress, in photos."""

Result = TypeVar("Result")


@dataclass(frozen=True)
class _FolderScan:
    rosters: Rosters
    found: FaceFolders
    barred: dict[str, str]
    owners: dict[str, str]
    """Of the folders that may be learnt from."""
    labels: dict[str, int]
    out_of_reach: bool
    """`faces/` cannot be read, so the folders are those that the cache remembers."""

    @classmethod
    def of(cls, workspace: Workspace, settings: Settings, cache: SampleCache) -> "_FolderScan":
        sync_rosters(workspace)  # the watcher's calls come here straight from an edit
        directory, erased = read_directory(workspace, settings), unfinished_erasures(workspace)
        current, everyones = directory.current, directory.face_folders
        leavers = [
            Problem(f"faces/{folder}", f"matches nobody on a roster: {directory.everyone[person].name} has left")
            for folder, person in everyones.owners.items()
            if person not in current
        ]
        known, problems = everyones.owners, [*everyones.problems, *leavers]
        if out_of_reach := not known and workspace.faces_out_of_reach():
            known, problems = cache.owners(), [Problem("faces/", OUT_OF_REACH)]
        found = FaceFolders({folder: person for folder, person in known.items() if person in current}, problems)
        owners = {f: person for f, person in known.items() if directory.may_match(person) and person not in erased}
        with workspace.register() as register:
            register.assign_labels(owners.values())
            labels = register.labels()
        return cls(directory.rosters, found, directory.barred, owners, labels, out_of_reach)


class _ProgressScale:
    """Reports extracting photos and then fitting galleries as one progress bar, only if there is work."""

    def __init__(self, progress: Progress, photos: int, galleries: int) -> None:
        self._progress, self._photos, self._total = progress, photos, photos + galleries
        self._begun = False

    def studied(self, done: int, _total: int = 0) -> None:
        self._begun = True
        self._progress(min(done, self._total - 1), self._total)

    def fitted(self, share: float) -> None:
        self.studied(self._photos + int(share * (self._total - self._photos)))

    def finish(self) -> None:
        if self._begun:
            self._progress(self._total, self._total)


class Trainer:
    """Keeps one engine's sample cache and galleries up to date. For one thread at a time."""

    def __init__(self, workspace: Workspace, engine_name: str) -> None:
        require_models(engine_name)
        self._workspace = workspace
        self.load_engine = partial(load_engine, engine_name, models_folder())
        self.engine = self.load_engine()
        self.learns_slowly = isinstance(self.engine.matcher, SlowLearner)
        self._folder = workspace.cache / f"{self.engine.name}-{self.engine.version}"

    def train(
        self,
        settings: Settings,
        class_name: str | None = None,
        also: Collection[str] = (),
        progress: Progress = lambda done, total: None,
        *,
        rescan: bool = True,
        hurry: bool = False,
    ) -> Training:
        """Extract samples from changed photos, and fit every class's gallery, or only one class's and return it.

        Without `rescan`, a folder that has been studied and is not in `also` is taken to be unchanged.
        In a `hurry`, other classes' folders are left as the cache has them unless they are in `also`, and an engine
        that learns slowly gives the class's last gallery, if that is safe.
        """
        return self._with_cache(lambda cache: self._train(cache, settings, class_name, also, progress, rescan, hurry))

    def resemblance(
        self,
        settings: Settings,
        person: str,
        samples: Sequence[Sample],
        descriptions: Sequence[Vector],
        progress: Progress,
    ) -> Resemblance:
        """Compare photos that have not been saved with everyone's. Nothing of them is stored."""

        def compare(cache: SampleCache) -> Resemblance:
            scan = _FolderScan.of(self._workspace, settings, cache)
            scope = {*(scan.owners.keys() - cache.folders().keys()), *scan.found.by_person.get(person, [])}
            self._extract(cache, scan, self._changed(cache, scan, scope), progress)
            return DuplicateFinder(cache, self.engine, scan.owners).resemblance(person, samples, descriptions)

        return self._with_cache(compare)

    def _with_cache(self, work: Callable[[SampleCache], Result]) -> Result:
        with locked(self._workspace.faces_lock, timeout=600, shared=True):
            purge_unfinished(self._workspace)
            try:
                with closing(SampleCache(self._folder)) as cache:
                    return work(cache)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
            shutil.rmtree(self._folder, ignore_errors=True)
            with closing(SampleCache(self._folder)) as cache:
                return work(cache)

    def _train(
        self,
        cache: SampleCache,
        settings: Settings,
        class_name: str | None,
        also: Collection[str],
        progress: Progress,
        rescan: bool,
        hurry: bool,
    ) -> Training:
        remove_expired_undo_copies(self._workspace)
        scan = _FolderScan.of(self._workspace, settings, cache)
        rosters, owners, slow = scan.rosters, scan.owners, self.learns_slowly
        classes = {class_name: rosters.students(class_name)} if class_name else rosters.classes
        members = {name: [student.id for student in students] for name, students in classes.items()}
        in_scope = {id for ids in members.values() for id in ids} if hurry or slow else rosters.people
        trusted = {} if rescan else cache.folders()
        scope = {f for f, person in owners.items() if f in also or (person in in_scope and f not in trusted)}
        unstudied = self._unextracted(cache, scan, owners.keys() - scope) if hurry and not slow else []

        changed = self._changed(cache, scan, sorted(scope))
        fitting = len(members) * (SLOW_GALLERY_WORK if slow else GALLERY_WORK)
        scale = _ProgressScale(progress, sum(map(len, changed.values())), fitting)
        studied = self._extract(cache, scan, changed, scale.studied)
        poses, enrolled = self._enrolled(cache, scan)
        state = fingerprint([(scan.labels[id], one.folders, one.fingerprint) for id, one in enrolled.items()])
        labels = {folder: scan.labels[person] for folder, person in owners.items()}
        unwritten = []
        try:
            if not self._workspace.faces_out_of_reach():  # an index in a bare mount point would pass for the share
                refresh_index(self._workspace.faces, cache, labels, state, self._folder / "index-written")
        except OSError as error:  # only other programs read it, so a read-only faces/ stops no lesson
            unwritten = [Problem(f"faces/{INDEX}", f"not written: {error.strerror}")]

        galleries = Galleries(self._folder, cache, self.load_engine, enrolled)
        duplicates = DuplicateFinder(cache, self.engine, owners)
        gallery, unlearnt, misfiled = None, set[str](), dict[str, str]()
        duplicates.search()
        if class_name:
            last = galleries.load_outdated(class_name, members[class_name]) if hurry and slow else None
            gallery, unlearnt = last or (galleries.load(class_name, members[class_name], scale.fitted), unlearnt)
            if not slow:
                gallery = with_other_classes(gallery, self.engine, cache, enrolled, duplicates.known())
            fits: Sequence[Gallery | GalleryManifest] = [gallery]
        else:
            fits = manifests = galleries.refresh(members, scale.fitted)
            misfiled = {path: person for manifest in manifests for path, person in manifest.misfiled.items()}
            galleries.keep_only(list(members))
            if not scan.out_of_reach:
                self._remove_other_engines_caches()
        problems = [
            *(Problem(f"rosters/{name}", str(error)) for name, error in rosters.broken.items()),
            *scan.found.problems,
            *unwritten,
            *(Problem(f"faces/{f}/{name}", why, owners[f]) for f, name, why in cache.passed_over() if f in owners),
        ]
        scale.finish()
        alike = sorted({pair for fit in fits for pair in fit.look_alikes} | duplicates.known())
        mixed = frozenset(person for fit in fits for person in fit.mixed)
        return Training(
            rosters,
            poses,
            settings.poses_needed,
            scan.barred,
            problems,
            alike,
            studied,
            gallery,
            frozenset(unlearnt),
            mixed,
            tuple(unstudied),
            scan.out_of_reach,
            tuple(Problem(f"faces/{path}", MAY_BE_MISFILED, person) for path, person in sorted(misfiled.items())),
        )

    def _unextracted(self, cache: SampleCache, scan: _FolderScan, folders: set[str]) -> list[str]:
        """Those of `folders` that may hold a face which the cache knows nothing of."""
        known = cache.folders()
        faceless = [folder for folder in folders & known.keys() if not known[folder].poses]
        return sorted(folders - known.keys() | self._changed(cache, scan, faceless).keys())

    def _changed(self, cache: SampleCache, scan: _FolderScan, folders: Collection[str]) -> dict[str, dict[str, str]]:
        """The stamps of the files in each of `folders` that differs from the cache."""
        known, faces = cache.folders(), str(self._workspace.faces)
        listed = ((folder, list_files(f"{faces}/{folder}")) for folder in folders if not scan.out_of_reach)
        changed = {f: ls for f, ls in listed if f not in known or known[f].fingerprint != folder_fingerprint(ls)}
        # A share that went during the listing made its folders look empty.
        return {} if self._workspace.faces_out_of_reach() else changed

    def _extract(
        self, cache: SampleCache, scan: _FolderScan, changed: dict[str, dict[str, str]], progress: Progress
    ) -> int:
        known, owners, present = cache.folders(), scan.owners, self._workspace.faces.is_dir()
        if present and not scan.out_of_reach:
            cache.remember_owners(owners)
        extractor = SampleExtractor(self._workspace.faces, cache, self.load_engine)
        extractor.extract_folders({folder: files for folder, files in changed.items() if folder in owners}, progress)
        # Only now, so that a renamed folder finds its samples under the old name. So does a `faces/` that is replaced.
        gone = known.keys() - owners.keys() if present or scan.out_of_reach else ()
        if gone or changed.keys() & known.keys():
            cache.drop(gone)
        return extractor.studied

    def _enrolled(self, cache: SampleCache, scan: _FolderScan) -> tuple[dict[str, int], dict[str, Enrolled]]:
        """Everyone's number of poses, and those who have any."""
        summaries = {folder: summary for folder, summary in cache.folders().items() if folder in scan.owners}
        poses, enrolled = dict.fromkeys(scan.rosters.people, 0), {}
        for person, folders in scan.found.by_person.items():
            if usable := [folder for folder in folders if folder in summaries and summaries[folder].poses]:
                poses[person] = sum(summaries[folder].poses for folder in usable)
                enrolled[person] = Enrolled(usable, "".join(summaries[folder].contents for folder in usable))
        return poses, enrolled

    def _remove_other_engines_caches(self) -> None:
        """Delete other engines' caches, which nothing updates and so would keep deleted faces."""
        if not is_locked(self._workspace.session_lock, shared=True):  # a session keeps its engine
            for other in self._workspace.cache.iterdir():
                if other.is_dir() and other != self._folder:
                    shutil.rmtree(other, ignore_errors=True)
