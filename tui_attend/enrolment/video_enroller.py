"""Enrolling from a camera or a video: frames in, steps out."""

from tui_attend.enrolment.face_finder import NO_PICTURE, DetectedFace, FaceFinder
from tui_attend.enrolment.heads import Head
from tui_attend.enrolment.one_person import shows_one_person
from tui_attend.enrolment.pose_collector import DifferentFace, PoseCollector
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
NEW_PERSON_AFTER = 1.5
"""Seconds for which another face must stay to count as another person."""
MOST_OF_A_BYSTANDER = 3
"""Someone who gave no more photos than this was only in view, as the previous student may be."""
_SAMPLE_EVERY, _MOST_SAMPLED = 0.5, 200
"""Seconds between the faces that stand for a whole video. They are thinned out whenever there are this many."""


class VideoEnroller:
    def __init__(self, engine: Engine, wanted: int, preview_size: tuple[int, int]) -> None:
        self._finder, self._wanted, self._preview_size = FaceFinder(engine), wanted, preview_size
        self.collector = PoseCollector(wanted)
        self._at = self._other_face_for = 0.0
        self._warning = ""
        self._limits = engine.thresholds
        self._sampled: list[tuple[Vector, Vector]] = []
        self._sample_every, self._next_sample = _SAMPLE_EVERY, 0.0
        self.idle = 0.0
        """Seconds since the latest photo."""

    def see(self, frame: Frame) -> Step:
        seconds, self._at, taken = min(frame.at - self._at, 0.5), frame.at, self.collector.taken
        hint, preview = NO_PICTURE, None
        if frame.image is not None:
            hint = self._consider(frame.image, seconds)
            faces = [FaceInView(face.box, "doubtful" if hint else "looking") for face in self._finder.faces]
            preview = Preview.of(frame.image, faces, self._preview_size)
        self.idle = self.idle + seconds if self.collector.taken == taken else 0.0
        return self.step(hint, preview)

    def step(self, hint: str = "", preview: Preview | None = None) -> Step:
        collector = self.collector
        slots = tuple(
            shot.slot if shot else PoseSlot(pose) for pose, shot in zip(collector.plan, collector.shots, strict=True)
        )
        return Step(collector.prompt, hint, slots, collector.current, preview, self._warning, complete=False)

    def shows_one_person(self) -> bool:
        return shows_one_person(self._limits, [d for d, _ in self._sampled], [p for _, p in self._sampled])

    def finish(self) -> list[Shot]:
        self.collector.fill_with_spares()
        return [shot for shot in self.collector.shots if shot]

    def _consider(self, image: Image, seconds: float) -> str:
        try:
            detected = self._finder.find(image)
            self._sample(detected)
            self.collector.see(detected, seconds)
        except UnusablePhoto as error:
            self._other_face_for += seconds if isinstance(error, DifferentFace) else 0
            if self._other_face_for >= NEW_PERSON_AFTER and self.collector.taken <= MOST_OF_A_BYSTANDER:
                self.collector, self._warning, self._other_face_for = PoseCollector(self._wanted), STARTED_AGAIN, 0.0
            elif self._other_face_for >= NEW_PERSON_AFTER:
                self._warning = STEPPED_IN
            return error.cause
        self._other_face_for = 0.0
        return ""

    def _sample(self, detected: DetectedFace) -> None:
        if self._at >= self._next_sample:
            self._sampled.append((detected.description, Head(detected).palette))
            if len(self._sampled) >= _MOST_SAMPLED:
                self._sampled, self._sample_every = self._sampled[::2], 2 * self._sample_every
            self._next_sample = self._at + self._sample_every
