"""Each class's trained gallery on disk, so that a session starts by loading one file."""

import json
import time
from collections import deque
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import replacing, write_atomically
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
class Recipe:
    """What a gallery was made from. Reading it spares loading the gallery."""

    members: dict[str, str]
    """The fingerprint of each person's photos, as for `outsiders`."""
    outsiders: dict[str, str]
    look_alikes: list[tuple[str, str]]
    mixed: list[str]

    @property
    def file_name(self) -> str:
        # Named by content, so that two trainings at once cannot pair one's recipe with the other's gallery.
        return f"{fingerprint((self.members, self.outsiders))}.npz"

    @classmethod
    def read(cls, path: Path) -> "Recipe | None":
        try:
            stored = json.loads(path.read_bytes())
            pairs = [(one, other) for one, other in stored["look_alikes"]]
            return cls(dict(stored["members"]), dict(stored["outsiders"]), pairs, list(stored["mixed"]))
        except (OSError, ValueError, KeyError, TypeError):
            return None


def files_free_of(folder: Path, people: Collection[str]) -> set[str]:
    """The names of the galleries and recipes that are known to have learnt nothing from these people."""
    recipes = {path.name: Recipe.read(path) for path in folder.glob("*.json")}
    free = {name: r for name, r in recipes.items() if r and (r.members | r.outsiders).keys().isdisjoint(people)}
    return {*free, *(recipe.file_name for recipe in free.values())}


class Galleries:
    def __init__(
        self, folder: Path, cache: SampleCache, load_engine: Callable[[], Engine], enrolled: dict[str, Enrolled]
    ) -> None:
        self._folder, self._cache, self._load_engine, self._enrolled = folder, cache, load_engine, enrolled

    def refresh(self, classes: Mapping[str, list[str]], progress: Callable[[float], None]) -> list[Recipe]:
        """Fit each gallery again if what it was made from has changed. `progress` is told the share that is done."""
        recipes = {name: self._current(name, ids) for name, ids in classes.items()}
        stale = [name for name, recipe in recipes.items() if not recipe]
        fitted = self._fit_in_turn if isinstance(self._load_engine().matcher, SlowLearner) else self._fit_at_once
        new = fitted({name: classes[name] for name in stale}, lambda done: progress(done / len(stale)))
        return [*filter(None, recipes.values()), *new]

    def load(self, class_name: str, ids: list[str], progress: Callable[[float], None]) -> Gallery:
        if (recipe := self._current(class_name, ids)) and (gallery := self._stored(recipe)):
            return gallery
        return self._fitter(class_name, ids)(lambda done, total: progress(done / total))[1]

    def load_outdated(self, class_name: str, ids: list[str]) -> tuple[Gallery, set[str]] | None:
        """The last gallery, and those whose present photos it has not learnt. None if it holds someone who has gone."""
        recipe, members = self._recipe(class_name), self._fingerprints(self._members(ids))
        if not recipe or recipe.members.keys() - members.keys() or recipe.outsiders.keys() - self._enrolled.keys():
            return None
        gallery = self._stored(recipe)
        unlearnt = {person for person, photos in members.items() if recipe.members.get(person) != photos}
        return (gallery, unlearnt) if gallery else None

    def keep_only(self, class_names: list[str]) -> None:
        """Remove other classes' galleries, and outdated ones: they may hold the face of someone who has gone."""
        recipes = {name: self._recipe(name) for name in class_names}
        wanted = {file for name, recipe in recipes.items() if recipe for file in (f"{name}.json", recipe.file_name)}
        for path in [*self._folder.glob("*.json"), *self._folder.glob("*.npz")]:
            if path.name not in wanted:
                path.unlink(missing_ok=True)
        for draft in self._folder.glob(".*.part"):  # left by a training that was killed
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > 3600:
                    draft.unlink()

    def _fit_at_once(self, classes: Mapping[str, list[str]], progress: Callable[[float], None]) -> list[Recipe]:
        recipes: list[Recipe] = []
        fitting: deque[Future[tuple[Recipe, Gallery]]] = deque()
        with thread_pool() as pool:
            for number, (name, ids) in enumerate(classes.items(), 1):
                fitting.append(pool.submit(self._fitter(name, ids), lambda done, total: None))
                while len(fitting) > (THREADS if number < len(classes) else 0):
                    recipes.append(fitting.popleft().result()[0])
                    progress(len(recipes))
        return recipes

    def _fit_in_turn(self, classes: Mapping[str, list[str]], progress: Callable[[float], None]) -> list[Recipe]:
        """On the caller's thread, so that each step is reported and can be cancelled."""
        recipes: list[Recipe] = []
        for name, ids in classes.items():
            recipes.append(self._fitter(name, ids)(lambda done, total: progress(len(recipes) + done / total))[0])
        return recipes

    def _stored(self, recipe: Recipe) -> Gallery | None:
        with suppress(AttendError):
            return Gallery.load(self._folder / recipe.file_name)
        return None

    def _recipe(self, class_name: str) -> Recipe | None:
        return Recipe.read(self._folder / f"{class_name}.json")

    def _current(self, class_name: str, ids: list[str]) -> Recipe | None:
        recipe, members = self._recipe(class_name), self._members(ids)
        # Outsiders only stand for strangers, so new photos of them are no reason to refit every class.
        available = min(len(self._enrolled) - len(members), MOST_OUTSIDERS)
        holds = (
            recipe
            and recipe.members == self._fingerprints(members)
            and recipe.outsiders.keys() <= self._enrolled.keys()
            and available < len(recipe.outsiders) + _OUTSIDERS_WORTH_A_REFIT
            and (self._folder / recipe.file_name).exists()
        )
        return recipe if holds else None

    def _fitter(self, class_name: str, ids: list[str]) -> Callable[[Progress], tuple[Recipe, Gallery]]:
        """Reads the samples now, and leaves the work that any thread can do."""
        members = self._members(ids)
        # Chosen by hash, so that classes do not all lean on the same few people.
        others = self._enrolled.keys() - set(members)
        outsiders = sorted(others, key=lambda person: fingerprint((class_name, person)))[:MOST_OUTSIDERS]
        samples = {person: self._cache.samples(self._enrolled[person].folders) for person in members + outsiders}

        def fit(progress: Progress) -> tuple[Recipe, Gallery]:
            own, strangers = {person: samples[person] for person in members}, [samples[p] for p in outsiders]
            gallery = Gallery.fit(self._load_engine(), own, strangers, progress)
            recipe = Recipe(
                self._fingerprints(members), self._fingerprints(outsiders), gallery.look_alikes, gallery.mixed
            )
            with replacing(self._folder / recipe.file_name) as file:
                gallery.save(file)
            write_atomically(self._folder / f"{class_name}.json", json.dumps(asdict(recipe)).encode())
            return recipe, gallery

        return fit

    def _members(self, ids: list[str]) -> list[str]:
        return sorted(person for person in ids if person in self._enrolled)

    def _fingerprints(self, people: list[str]) -> dict[str, str]:
        return {person: self._enrolled[person].fingerprint for person in people}
