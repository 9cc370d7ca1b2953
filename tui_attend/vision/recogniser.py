"""Frames in, sightings out: the part of a session that is the same for every engine."""

import math
from dataclasses import replace
from typing import NamedTuple

from tui_attend.vision.cohort import Cohort
from tui_attend.vision.engine import Engine
from tui_attend.vision.evidence import Evidence, Observation
from tui_attend.vision.faces import Image, Vector
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.liveness import has_colour
from tui_attend.vision.motion import CELL
from tui_attend.vision.quality import USABLE, Detail, appearance, quality
from tui_attend.vision.scenery import Scenery, SceneryFrame
from tui_attend.vision.sightings import FaceInView, Recognised, Sighting, review_crop
from tui_attend.vision.tracking import Track, Tracker
from tui_attend.vision.unnamed import Unnamed
from tui_attend.vision.visits import Visit

JITTER = 0.01  # seconds by which a frame may come early


class FaceCandidate(NamedTuple):
    """A face that is worth describing in this frame."""

    track: Track
    crop: Image
    appearance: Vector
    detail: Detail
    quality: float


class Recogniser:
    def __init__(self, engine: Engine, gallery: Gallery) -> None:
        self._engine, self._gallery = engine, gallery
        self._tracker = Tracker(engine)
        self._visits: dict[Track, Visit] = {}
        self._unnamed = Unnamed(engine)
        self._cohort = Cohort(engine.thresholds.cohort)
        self._scenery = Scenery()
        self._colour = False  # once true, it stays so: a grey print may fill the view
        self._shape: tuple[int, ...] = ()
        self._last = self._due = -math.inf  # the times of the latest frame studied, and of the next

    def wants(self, at: float) -> bool:
        """False for a frame that would be ignored, and so need not be decoded."""
        return not self._last <= at < self._due - JITTER

    @property
    def idle(self) -> bool:
        """Whether no face is being followed, other than the room's own pictures."""
        return all(visit.fixed for visit in self._visits.values())

    def see(self, image: Image, at: float) -> list[Sighting]:
        """Frames may be dropped, come at any rate, or change size."""
        return self._study(image, at) if self.wants(at) and min(image.shape[:2]) >= CELL else []

    def finish(self) -> list[Sighting]:
        """Close the open tracks, at an end, a pause or an outage. Frames may follow."""
        sightings = [sighting for visit in self._visits.values() for sighting in self._unnamed.leaves(visit)]
        self._tracker, self._visits = Tracker(self._engine), {}
        self._last = self._due = -math.inf
        return sightings + self._unnamed.finish()

    def use(self, gallery: Gallery) -> None:
        """Go on with a retrained gallery. Faces in view get another try."""
        self._gallery = gallery
        self._cohort.clear()
        self._unnamed.use(gallery)
        for track, visit in self._visits.items():
            visit.evidence.use(gallery)
            if not (visit.evidence.match and visit.evidence.match.person == visit.person and visit.evidence.likely):
                visit.person, visit.looks, track.wanted = None, 0, -math.inf

    @property
    def in_view(self) -> list[FaceInView]:
        return [visit.shown for track, visit in self._visits.items() if not track.misses and not visit.fixed]

    def _study(self, image: Image, at: float) -> list[Sighting]:
        sightings = self.finish() if image.shape != self._shape or at < self._last else []
        if image.shape != self._shape or at < self._scenery.latest:
            self._scenery = Scenery()
        # The pace is kept on average, or a camera at 6 frames a second would have only 3 of them used.
        pace = self._engine.pace
        hurried = any(visit.eager and track.moving and not track.misses for track, visit in self._visits.items())
        glance = min(pace.glance, pace.eager_glance) if hurried else pace.glance
        self._due = glance + (self._due if -JITTER <= at - self._due < glance - 2 * JITTER else at)
        self._shape, self._last = image.shape, at
        view = SceneryFrame(image, at, [visit.box for visit in self._visits.values() if visit.moved])
        self._colour = self._colour or has_colour(image)
        self._tracker.update(image, at)
        for track in [track for track in self._visits if track not in self._tracker.tracks]:
            sightings += self._unnamed.leaves(self._visits.pop(track))

        chances = [chance for track in self._tracker.tracks if (chance := self._glance(view, track))]
        chances = sorted(chances, key=self._urgency)[: self._engine.pace.looks_per_frame]
        for chance in chances:
            sightings += self._look(view, chance)
        for chance in chances:
            sightings += self._settle(at, chance.track)

        for track, visit in self._visits.items():
            if not track.misses:
                visit.until = at
            if visit.person is None:
                sightings += self._unnamed.stays(visit)
        self._plan_glances(at)
        return sightings + self._unnamed.overdue(view, self._scenery)

    def _glance(self, view: SceneryFrame, track: Track) -> FaceCandidate | None:
        image, at = view.image, view.at
        if track.seen != at:
            return None
        if track not in self._visits:
            self._visits[track] = self._begin(track, at)
        visit = self._visits[track]
        crop = self._engine.aligner.align(image, track.face)
        thumbnail = appearance(crop)
        visit.notice(at, track.face.box, thumbnail, returned=track.returned, jumped=track.jumped)
        if visit.person is not None and not visit.wants_look(1.0):
            return None
        limits = self._engine.quality_limits
        detail = Detail.of(limits, track.face, crop)
        chance = FaceCandidate(track, crop, thumbnail, detail, quality(limits, image, track.face, detail))
        was_live = visit.live
        if visit.person is None:
            self._check_movement(view, visit)
            # The first frame is checked with its look, which may show that this is nobody to check.
            if visit.finds > 1 and not visit.liveness.proved:
                self._check_picture(view, visit, track)
        came_alive = visit.live and not was_live and visit.evidence.convincing
        return chance if chance.quality >= USABLE and (came_alive or visit.wants_look(chance.quality)) else None

    def _check_movement(self, view: SceneryFrame, visit: Visit) -> None:
        if still := self._scenery.still_at(view, visit.box, visit.spot):
            visit.spot = still
        elif visit.spot is None and not visit.moved:
            visit.spot = self._scenery.add(view, visit.box)
        elif visit.spot and self._scenery.has_moved(view, visit.spot, visit.entry, visit.box):
            visit.spot, visit.moved = None, True

    def _check_picture(self, view: SceneryFrame, visit: Visit, track: Track) -> None:
        """Note whether the face looks like a picture, once in a frame. Every look that could name it is checked."""
        if visit.fixed or not visit.evidence.likely or visit.judged == view.at:
            return
        if visit.liveness.proved and not visit.evidence.convincing:
            return
        visit.judged = view.at
        model, face = self._engine.liveness, track.face
        odds = model.odds(view.image, face) if model and self._colour else None
        if odds is None:
            visit.liveness = visit.edges.judge(view.image, face.box, track.walked)
        else:
            visit.liveness.add(odds)

    def _plan_glances(self, at: float) -> None:
        """Have the tracker find, in turn, only as many faces as the next frame can describe."""
        for track, visit in self._visits.items():
            track.wanted, track.settled = visit.next_glance, visit.settled
        due = [track for track in self._visits if track.wanted <= at and not track.misses]
        due.sort(key=lambda track: (not self._visits[track].nearly_named, track.seen))
        for track in due[self._engine.pace.looks_per_frame :]:
            track.wanted = math.inf

    def _begin(self, track: Track, since: float) -> Visit:
        box = track.face.box
        return Visit(self._engine, Evidence(self._engine, self._gallery, self._cohort), since, track.seen, box, box)

    def _urgency(self, chance: FaceCandidate) -> tuple[bool, float]:
        """First the faces that one more look may settle; then whoever has waited longest."""
        visit = self._visits[chance.track]
        return not visit.nearly_named, visit.looked

    def _look(self, view: SceneryFrame, chance: FaceCandidate) -> list[Sighting]:
        image, at = view.image, view.at
        engine, track, visit = self._engine, chance.track, self._visits[chance.track]
        description = engine.descriptor.describe(chance.crop)
        look = Observation.of(
            engine, self._gallery, description, chance.quality, visit.since, chance.detail, self._cohort.cancelled
        )
        sightings = []
        # A named track that left its course may have passed to somebody else, who would then cast no doubt.
        if visit.evidence.contradicts(look, broken=visit.broken or (visit.jolted and visit.person is not None)):
            visit.until = at if visit.changed is None else visit.changed
            sightings = self._unnamed.leaves(visit)
            visit = self._visits[track] = self._begin(track, visit.until)
            self._check_movement(view, visit)
            look = replace(look, since=visit.since)
        visit.record_look(chance.appearance, chance.quality)
        visit.evidence.add(look)
        if visit.person is None:
            self._unnamed.rejoin(visit)
            self._check_picture(view, visit, track)
            if visit.evidence.likely and chance.quality > visit.crop_quality:
                visit.crop = review_crop(image, track.face.box)
                visit.crop_quality = chance.quality
        return sightings

    def _settle(self, at: float, track: Track) -> list[Sighting]:
        visit = self._visits[track]
        match = visit.evidence.match
        if visit.person is not None or match is None or not visit.evidence.convincing:
            return []
        if not visit.live:
            return []
        if self._engine.proposes_only:
            return self._unnamed.doubt(visit)
        in_frame = [other for each, other in self._visits.items() if not each.misses and not other.lifeless]
        if any(other.person == match.person for other in in_frame):
            return []
        if match.contested((other.evidence.match for other in in_frame), self._engine.thresholds.lead):
            return []
        visit.person, visit.crop = match.person, None
        self._unnamed.named(visit, match.person)
        return [Recognised(match.person, visit.first_seen, at, match.score)]
