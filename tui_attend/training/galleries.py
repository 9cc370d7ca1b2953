"""Each class's trained gallery on disk, so that a session starts by loading one file."""

import json
from collections import deque
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import remove_abandoned_drafts, replacing, write_atomically
from tui_attend.progress import Progress
from tui_attend.training.cache import SampleCache
from tui_attend.training.extraction import THREADS, fingerprint, thread_pool
from tui_attend.vision.engine import Engine, SlowLearner
from tui_attend.vision.gallery import Gallery

MOST_OUTSIDERS = 40
_OUTSIDERS_WORTH_A_REFIT = 10


@dataclass(frozen=True)
class Enrolled:
    """Someone with usable photos who may be matched."""

    folders: list[str]
    fingerprint: str


@dataclass(frozen=True)
class GalleryManifest:
    """The photos that a gallery was fitted from, stored beside it so that checking it needs no loading."""

    members: dict[str, str]
    """The fingerprint of each person's photos, as for `outsiders`."""
    outsiders: dict[str, str]
    look_alikes: list[tuple[str, str]]
    mixed: list[str]
    misfiled: dict[str, str]
    """The photos that were left out as somebody else's, by path in `faces/`, and whose folder each is in."""

    @property
    def file_name(self) -> str:
        # Named by content, so that two trainings at once cannot pair one's manifest with the other's gallery.
        return f"{fingerprint((self.members, self.outsiders))}.npz"

    @classmethod
    def read(cls, path: Path) -> "GalleryManifest | None":
        try:
            stored = json.loads(path.read_bytes())
            pairs = [(one, other) for one, other in stored["look_alikes"]]
            mixed, misfiled = list(stored["mixed"]), dict(stored.get("misfiled", {}))
            return cls(dict(stored["members"]), dict(stored["outsiders"]), pairs, mixed, misfiled)
        except (OSError, ValueError, KeyError, TypeError):
            return None


def files_free_of(folder: Path, people: Collection[str]) -> set[str]:
    """The names of the galleries and manifests that are known to have learnt nothing from these people."""
    manifests = {path.name: GalleryManifest.read(path) for path in folder.glob("*.json")}
    free = {name: r for name, r in manifests.items() if r and (r.members | r.outsiders).keys().isdisjoint(people)}
    return {*free, *(manifest.file_name for manifest in free.values())}


class Galleries:
    def __init__(
        self, folder: Path, cache: SampleCache, load_engine: Callable[[], Engine], enrolled: dict[str, Enrolled]
    ) -> None:
        self._folder, self._cache, self._load_engine, self._enrolled = folder, cache, load_engine, enrolled

    def refresh(self, classes: Mapping[str, list[str]], progress: Callable[[float], None]) -> list[GalleryManifest]:
        """Fit each gallery again if what it was made from has changed. `progress` is told the share that is done."""
        manifests = {name: self._current(name, ids) for name, ids in classes.items()}
        stale = [name for name, manifest in manifests.items() if not manifest]
        fitted = self._fit_in_turn if isinstance(self._load_engine().matcher, SlowLearner) else self._fit_at_once
        new = fitted({name: classes[name] for name in stale}, lambda done: progress(done / len(stale)))
        return [*filter(None, manifests.values()), *new]

    def load(self, class_name: str, ids: list[str], progress: Callable[[float], None]) -> Gallery:
        if (manifest := self._current(class_name, ids)) and (gallery := self._stored(manifest)):
            return gallery
        return self._fitter(class_name, ids)(lambda done, total: progress(done / total))[1]

    def load_outdated(self, class_name: str, ids: list[str]) -> tuple[Gallery, set[str]] | None:
        """The last gallery, and those whose present photos it has not learnt. None if it holds someone who has gone."""
        manifest, members = self._manifest(class_name), self._fingerprints(self._members(ids))
        if (
            not manifest
            or manifest.members.keys() - members.keys()
            or manifest.outsiders.keys() - self._enrolled.keys()
        ):
            return None
        gallery = self._stored(manifest)
        unlearnt = {person for person, photos in members.items() if manifest.members.get(person) != photos}
        return (gallery, unlearnt) if gallery else None

    def keep_only(self, class_names: list[str]) -> None:
        """Remove other classes' galleries, and outdated ones: they may hold the face of someone who has gone."""
        manifests = {name: self._manifest(name) for name in class_names}
        wanted = {
            file for name, manifest in manifests.items() if manifest for file in (f"{name}.json", manifest.file_name)
        }
        for path in [*self._folder.glob("*.json"), *self._folder.glob("*.npz")]:
            if path.name not in wanted:
                path.unlink(missing_ok=True)
        remove_abandoned_drafts(self._folder, age=3600)  # left by a training that was killed

    def _fit_at_once(
        self, classes: Mapping[str, list[str]], progress: Callable[[float], None]
    ) -> list[GalleryManifest]:
        manifests: list[GalleryManifest] = []
        fitting: deque[Future[tuple[GalleryManifest, Gallery]]] = deque()
        with thread_pool() as pool:
            for number, (name, ids) in enumerate(classes.items(), 1):
                fitting.append(pool.submit(self._fitter(name, ids), lambda done, total: None))
                while len(fitting) > (THREADS if number < len(classes) else 0):
                    manifests.append(fitting.popleft().result()[0])
                    progress(len(manifests))
        return manifests

    def _fit_in_turn(
        self, classes: Mapping[str, list[str]], progress: Callable[[float], None]
    ) -> list[GalleryManifest]:
        """Fit the classes one by one on the caller's thread, so that each step is reported and can be cancelled."""
        manifests: list[GalleryManifest] = []
        for name, ids in classes.items():
            manifests.append(self._fitter(name, ids)(lambda done, total: progress(len(manifests) + done / total))[0])
        return manifests

    def _stored(self, manifest: GalleryManifest) -> Gallery | None:
        with suppress(AttendError):
            return Gallery.load(self._folder / manifest.file_name)
        return None

    def _manifest(self, class_name: str) -> GalleryManifest | None:
        return GalleryManifest.read(self._folder / f"{class_name}.json")

    def _current(self, class_name: str, ids: list[str]) -> GalleryManifest | None:
        manifest, members = self._manifest(class_name), self._members(ids)
        # Outsiders only stand for strangers, so new photos of them are no reason to refit every class.
        available = min(len(self._enrolled) - len(members), MOST_OUTSIDERS)
        holds = (
            manifest
            and manifest.members == self._fingerprints(members)
            and manifest.outsiders.keys() <= self._enrolled.keys()
            and available < len(manifest.outsiders) + _OUTSIDERS_WORTH_A_REFIT
            and (self._folder / manifest.file_name).exists()
        )
        return manifest if holds else None

    def _fitter(self, class_name: str, ids: list[str]) -> Callable[[Progress], tuple[GalleryManifest, Gallery]]:
        """Read the samples now, and return a function that fits and saves the gallery on any thread."""
        members = self._members(ids)
        # Chosen by hash, so that classes do not all lean on the same few people.
        others = self._enrolled.keys() - set(members)
        outsiders = sorted(others, key=lambda person: fingerprint((class_name, person)))[:MOST_OUTSIDERS]
        named = {person: self._cache.named_samples(self._enrolled[person].folders) for person in members + outsiders}
        samples = {person: list(photos.values()) for person, photos in named.items()}

        def fit(progress: Progress) -> tuple[GalleryManifest, Gallery]:
            own, strangers = {person: samples[person] for person in members}, [samples[p] for p in outsiders]
            gallery = Gallery.fit(self._load_engine(), own, strangers, progress)
            misfiled = {list(named[person])[place]: person for person, place in gallery.misfiled}
            manifest = GalleryManifest(
                self._fingerprints(members), self._fingerprints(outsiders), gallery.look_alikes, gallery.mixed, misfiled
            )
            with replacing(self._folder / manifest.file_name) as file:
                gallery.save(file)
            write_atomically(self._folder / f"{class_name}.json", json.dumps(asdict(manifest)).encode())
            return manifest, gallery

        return fit

    def _members(self, ids: list[str]) -> list[str]:
        return sorted(person for person in ids if person in self._enrolled)

    def _fingerprints(self, people: list[str]) -> dict[str, str]:
        return {person: self._enrolled[person].fingerprint for person in people}
