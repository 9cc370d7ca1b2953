"""A photo that has been taken, but not saved."""

from dataclasses import dataclass

from tui_attend.enrolment.face_finder import DetectedFace
from tui_attend.enrolment.progress import PoseSlot
from tui_attend.vision.faces import Sample, Vector
from tui_attend.vision.preview import Preview

THUMBNAIL = (32, 32)


@dataclass(frozen=True, eq=False)
class Shot:
    pose: str
    jpeg: bytes
    thumbnail: Preview
    sample: Sample
    description: Vector

    @classmethod
    def of(cls, detected: DetectedFace, pose: str) -> "Shot":
        """Take a photo of the face. Raises UnusablePhoto if training would reject it."""
        portrait = detected.portrait()
        return cls(
            pose, portrait.jpeg, Preview.of(detected.around(1.3), (), THUMBNAIL), portrait.sample, detected.description
        )

    @property
    def slot(self) -> PoseSlot:
        return PoseSlot(self.pose, self.thumbnail)
