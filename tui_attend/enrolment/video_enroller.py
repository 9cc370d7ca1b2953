"""Enrolling from a camera or a video: frames in, steps out."""

from tui_attend.enrolment.face_finder import NO_PICTURE, DetectedFace, FaceFinder
from tui_attend.enrolment.heads import Head
from tui_attend.enrolment.one_person import shows_one_person
from tui_attend.enrolment.pose_collector import SOMEONE_ELSE, PoseCollector
from tui_attend.enrolment.progress import PoseSlot, Step
from tui_attend.enrolment.shots import Shot
from tui_attend.errors import UnusablePhoto
from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Image, Vector
from tui_attend.vision.preview import Preview
from tui_attend.vision.sightings import FaceInView
from tui_attend.vision.sources.frame import Frame

STEPPED_IN = "Someone else seemed to step in. No photo of them was kept."
STARTED_AGAIN = "Another face took the place of the first, so the enrolment began again."
STAYS = 1.5
"""Seconds for which another face must stay to count as another person."""
MERE_BYSTANDER = 3
"""Someone who gave no more photos than this was only in view, as the previous student may be."""
_GLIMPSE_EVERY, _MOST_GLIMPSES = 0.5, 200
"""Seconds between the faces that stand for a whole video. They are thinned out whenever there are this many."""


class VideoEnroller:
    def __init__(self, engine: Engine, wanted: int, preview_size: tuple[int, int]) -> None:
        self._finder, self._wanted, self._preview_size = FaceFinder(engine), wanted, preview_size
        self.sitting = PoseCollector(wanted)
        self._at = self._other_face_for = 0.0
        self._warning = ""
        self._limits = engine.thresholds
        self._glimpses: list[tuple[Vector, Vector]] = []
        self._glimpse_every, self._next_glimpse = _GLIMPSE_EVERY, 0.0
        self.idle = 0.0
        """Seconds since the latest photo."""

    def see(self, frame: Frame) -> Step:
        seconds, self._at, taken = min(frame.at - self._at, 0.5), frame.at, self.sitting.taken
        hint, preview = NO_PICTURE, None
        if frame.image is not None:
            hint = self._consider(frame.image, seconds)
            faces = [FaceInView(face.box, "doubtful" if hint else "looking") for face in self._finder.faces]
            preview = Preview.of(frame.image, faces, self._preview_size)
        self.idle = self.idle + seconds if self.sitting.taken == taken else 0.0
        return self.step(hint, preview)

    def step(self, hint: str = "", preview: Preview | None = None) -> Step:
        sitting = self.sitting
        slots = tuple(
            shot.slot if shot else PoseSlot(pose) for pose, shot in zip(sitting.plan, sitting.shots, strict=True)
        )
        return Step(sitting.prompt, hint, slots, sitting.current, preview, self._warning, complete=False)

    def shows_one_person(self) -> bool:
        return shows_one_person(self._limits, [d for d, _ in self._glimpses], [p for _, p in self._glimpses])

    def finish(self) -> list[Shot]:
        self.sitting.fill_with_spares()
        return [shot for shot in self.sitting.shots if shot]

    def _consider(self, image: Image, seconds: float) -> str:
        try:
            look = self._finder.look(image)
            self._glimpse(look)
            self.sitting.see(look, seconds)
        except UnusablePhoto as error:
            self._other_face_for += seconds if error.cause == SOMEONE_ELSE else 0
            if self._other_face_for >= STAYS and self.sitting.taken <= MERE_BYSTANDER:
                self.sitting, self._warning, self._other_face_for = PoseCollector(self._wanted), STARTED_AGAIN, 0.0
            elif self._other_face_for >= STAYS:
                self._warning = STEPPED_IN
            return error.cause
        self._other_face_for = 0.0
        return ""

    def _glimpse(self, look: DetectedFace) -> None:
        if self._at >= self._next_glimpse:
            self._glimpses.append((look.description, Head(look).palette))
            if len(self._glimpses) >= _MOST_GLIMPSES:
                self._glimpses, self._glimpse_every = self._glimpses[::2], 2 * self._glimpse_every
            self._next_glimpse = self._at + self._glimpse_every
