"""Choosing which frames of one person to keep as photos, and which pose to ask for next."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from tui_attend.enrolment.face_finder import UNCLEAR, DetectedFace
from tui_attend.enrolment.heads import SAME_PICTURE, Head, HeadComparer
from tui_attend.enrolment.poses import ANY_POSE, PROMPTS, TURN, HeadPose, plan
from tui_attend.enrolment.shots import Shot
from tui_attend.errors import UnusablePhoto
from tui_attend.vision.faces import unit

SOMEONE_ELSE = "Not the face from before: face the camera as at first"
POSE_TIMEOUT = 2.5
"""Seconds with a usable face for which a pose is asked for, before other photos may stand in for it."""
SETTLING = 0.3
"""Seconds for which the head is held still before the first photo, from which all turns are reckoned."""
SAME_HEAD = 0.92  # see `HeadMovement.likeness`
MOST_UNTURNED = 0.4
"""The share of photos that may differ only in lean, size or smile. Waving a portrait about gives no more."""
MOST_KEPT = 120
_COMPARED = 3


class DifferentFace(UnusablePhoto):
    """The face in view is not the one in the photos so far."""


@dataclass(frozen=True)
class _Kept:
    head: Head
    head_pose: HeadPose
    shot: Shot
    turned: bool


class PoseCollector:
    def __init__(self, wanted: int) -> None:
        self.plan = plan(wanted)
        self.shots: list[Shot | None] = [None] * len(self.plan)
        self._spares: list[Shot] = []
        self._kept: list[_Kept] = []
        self._last: Head | None = None
        self._asked_for: defaultdict[str, float] = defaultdict(float)
        self._still_for = 0.0
        self._comparer = HeadComparer()

    @property
    def taken(self) -> int:
        """The number of photos so far, in slots or spare."""
        return len(self._kept)

    @property
    def current(self) -> int | None:
        """The first empty slot whose pose has not timed out."""
        if not self._kept:
            return 0
        empty = [slot for slot, shot in enumerate(self.shots) if not shot]
        return next((slot for slot in empty if self._asked_for[self.plan[slot]] < POSE_TIMEOUT), None)

    @property
    def prompt(self) -> str:
        return PROMPTS[self.plan[slot]] if (slot := self.current) is not None else ANY_POSE

    def see(self, detected: DetectedFace, seconds: float) -> None:
        """Consider a face that was in view for `seconds`, and keep it if its pose is new. May raise UnusablePhoto."""
        head = Head(detected)
        if not self._kept and not self._settled(head, seconds):
            return
        head_pose = self._head_pose(detected, head)
        turned = all(head_pose.turned_from(kept.head_pose) for kept in self._kept)
        self._last = head
        if (slot := self.current) is not None:
            self._asked_for[self.plan[slot]] += seconds
        poses = head_pose.poses(self._kept[0].head_pose) if self._kept else ["straight"]
        free = [slot for pose in poses for slot, p in enumerate(self.plan) if p == pose and not self.shots[slot]]
        if self._is_new(head_pose, turned=turned, asked=bool(free)):
            try:
                shot = Shot.of(detected, self.plan[free[0]] if free else poses[0])
            except UnusablePhoto:
                raise UnusablePhoto(UNCLEAR) from None
            self._kept.append(_Kept(head, head_pose, shot, turned))
            if free:
                self.shots[free[0]] = shot
            else:
                self._spares.append(shot)
        if self.current is None:
            self.fill_with_spares()

    def fill_with_spares(self) -> None:
        """Fill empty slots with other poses: not everyone can turn or smile, and a video answers no prompts."""
        for slot in [slot for slot, shot in enumerate(self.shots) if not shot][: len(self._spares)]:
            have = Counter(shot.pose for shot in self.shots if shot)
            self.shots[slot] = spare = min(self._spares, key=lambda shot: have[shot.pose])
            self._spares.remove(spare)

    def _settled(self, head: Head, seconds: float) -> bool:
        """Whether the head has kept still for long enough. A face that flickers may be a print on a shirt."""
        change = self._comparer.change(self._last, head) if self._last else None
        same = change is not None and change.likeness >= SAME_HEAD
        self._asked_for["straight"] += seconds
        if same and change and abs(change.turn) < TURN / 2:
            self._still_for += seconds
        else:
            self._last, self._still_for = head, 0.0
        return same and (self._still_for >= SETTLING or self._asked_for["straight"] >= POSE_TIMEOUT / 2)

    def _head_pose(self, detected: DetectedFace, head: Head) -> HeadPose:
        """Estimate the pose from the most similar photo, since only small changes can be measured."""
        if not self._last or not self._kept:
            return HeadPose(smile=self._comparer.smile(head))
        nearest = sorted(self._kept, key=lambda kept: -float(kept.head.outline @ head.outline))[:_COMPARED]
        changes = [(kept.head_pose, self._comparer.change(kept.head, head)) for kept in nearest]
        start, change = max(changes, key=lambda pair: pair[1].likeness)
        self._require_same_person(detected, head, change.likeness, self._last)
        # The smile cascade's count wavers even on a face that has not moved.
        smile = start.smile if change.sameness >= SAME_PICTURE else self._comparer.smile(head)
        return HeadPose(start.turn + change.turn, start.roll + change.roll, start.size * change.growth, smile)

    def _require_same_person(self, detected: DetectedFace, head: Head, likeness: float, last: Head) -> None:
        if least := detected.engine.thresholds.same_person:
            usual = unit(np.sum([unit(kept.shot.description) for kept in self._kept], axis=0))
            same = bool(usual @ unit(detected.description) >= least)
        else:
            same = likeness >= SAME_HEAD or self._comparer.change(last, head).likeness >= SAME_HEAD
        if not same:
            raise DifferentFace(SOMEONE_ELSE)

    def _is_new(self, head_pose: HeadPose, *, turned: bool, asked: bool) -> bool:
        room = asked or sum(not kept.turned for kept in self._kept) < MOST_UNTURNED * len(self.plan)
        distinct = all(head_pose.differs_from(kept.head_pose) for kept in self._kept)
        return distinct and (turned or room) and len(self._kept) < MOST_KEPT
