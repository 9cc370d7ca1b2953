"""What a training found. Light to import, so that the app can hold one without OpenCV."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tui_attend.people.folders import Problem
from tui_attend.people.rosters.folder import Rosters

if TYPE_CHECKING:
    from tui_attend.vision.gallery import Gallery

NO_PHOTOS, BEING_LEARNT = "no usable photos", "still being learnt"
MAY_BE_MISFILED = "may show somebody else"
OUT_OF_REACH = "out of reach, so the faces learnt earlier are used. Reconnect the share or disk that it links to"


@dataclass(frozen=True)
class Training:
    rosters: Rosters
    poses: dict[str, int]
    """Usable photos, for everyone on a roster."""
    poses_needed: int
    barred: dict[str, str]
    problems: list[Problem]
    look_alikes: list[tuple[str, str]]
    studied: int
    """How many photos were new or changed."""
    gallery: "Gallery | None" = None
    """When one class was trained."""
    unlearnt: frozenset[str] = frozenset()
    """Those whose present photos the gallery has not learnt, because it was wanted in a hurry."""
    mixed: frozenset[str] = frozenset()
    unstudied: tuple[str, ...] = ()
    """Other classes' new folders, which a training in a hurry left for later."""
    out_of_reach: bool = False
    """`faces/` is on a share that has gone, so this is what had been learnt before."""
    misfiled: tuple[Problem, ...] = ()
    """Photos that the matcher left out, when all classes were trained. Some are true, so they are no `problems`."""

    @cached_property
    def _look_alikes_of(self) -> dict[str, list[str]]:
        alike = defaultdict(list)
        for one, other in self.look_alikes:
            alike[one].append(other)
            alike[other].append(one)
        return alike

    def why_unmarkable(self, person: str) -> str | None:
        if person in self.unlearnt:
            return BEING_LEARNT
        return self.barred.get(person) or (None if self.poses.get(person) else NO_PHOTOS)

    def flag(self, person: str) -> str:
        """What to show beside this person wherever they are listed. Empty when all is well: one photo is enough."""
        if why := self.why_unmarkable(person):
            return why
        if alike := self._look_alikes_of.get(person):
            return f"looks like {', '.join(alike)}"
        return "photos look like two people" if person in self.mixed else ""

    def flags(self, class_name: str | None = None) -> list[str]:
        """A line for each person who has a flag, in one class or in all."""
        people = self.rosters.students(class_name) if class_name else self.rosters.people.values()
        return [f"{person.id} {person.name}: {flag}" for person in people if (flag := self.flag(person.id))]
