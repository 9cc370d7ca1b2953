"""Enrolling from a folder of photos, which may be of any day and place."""

from pathlib import Path

import numpy as np

from tui_attend.enrolment.face_finder import DetectedFace
from tui_attend.enrolment.heads import SAME_PICTURE, Head, HeadComparer
from tui_attend.enrolment.one_person import shows_one_person
from tui_attend.enrolment.progress import PoseSlot, Step
from tui_attend.enrolment.shots import Shot
from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.people.folders import Problem, list_files
from tui_attend.text import printable
from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import unit
from tui_attend.vision.image_files import PHOTO_SUFFIXES, read_photo
from tui_attend.vision.preview import Preview
from tui_attend.vision.sightings import FaceInView
from tui_attend.vision.stills import upright_portrait

MOST_FILES = 200
_COMPARED = 3


class FolderEnroller:
    def __init__(self, engine: Engine, folder: Path, wanted: int, preview_size: tuple[int, int]) -> None:
        self._engine, self._wanted, self._preview_size = engine, wanted, preview_size
        self.files = [folder / name for name in sorted(list_files(folder))]
        if len(self.files) > MOST_FILES:
            raise AttendError(f"{folder} holds over {MOST_FILES} files.", "Name a folder of one person's photos.")
        self._kept: dict[Path, tuple[Head, Shot]] = {}
        self._comparer = HeadComparer()
        self.passed_over: list[Problem] = []

    def see(self, path: Path) -> Step:
        try:
            detected = self._find_face(path)
            head = Head(detected)
            self._refuse_repeat(head)
            self._kept[path] = head, Shot.of(detected, "photo")
        except UnusablePhoto as error:
            self.passed_over.append(Problem(str(path), error.cause))
            return self.step(f"{printable(path.name)}: {error.cause}")
        return self.step(
            preview=Preview.of(detected.image, [FaceInView(detected.face.box, "looking")], self._preview_size)
        )

    def step(self, hint: str = "", preview: Preview | None = None) -> Step:
        filled = [shot.slot for _, shot in self._kept.values()][: self._wanted]
        slots = (*filled, *[PoseSlot("photo")] * (self._wanted - len(filled)))
        current = len(filled) if len(filled) < self._wanted else None
        return Step("Reading the photos", hint, slots, current, preview, "", complete=False)

    def shows_one_person(self) -> bool:
        limits, kept = self._engine.thresholds, self._kept.values()
        return shows_one_person(limits, [s.description for _, s in kept], [h.palette for h, _ in kept])

    def finish(self) -> list[Shot]:
        for path in self._of_somebody_else():
            del self._kept[path]
            self.passed_over.append(Problem(str(path), "not the face that most of the photos show"))
        return [shot for _, shot in self._kept.values()]

    def _find_face(self, path: Path) -> DetectedFace:
        if path.suffix.lower() not in PHOTO_SUFFIXES or not path.is_file():
            raise UnusablePhoto("not a photo")
        return DetectedFace(self._engine, *upright_portrait(self._engine, read_photo(path, portrait=True)))

    def _refuse_repeat(self, head: Head) -> None:
        nearest = sorted(self._kept, key=lambda path: -float(self._kept[path][0].outline @ head.outline))
        for path in nearest[:_COMPARED]:
            if self._comparer.change(self._kept[path][0], head).sameness >= SAME_PICTURE:
                raise UnusablePhoto(f"almost the same as {printable(path.name)}")

    def _of_somebody_else(self) -> list[Path]:
        if not (least := self._engine.thresholds.same_person) or not self._kept:
            return []
        faces = unit(np.stack([s.description for _, s in self._kept.values()]))
        agree = faces @ faces.T >= least
        usual = unit(faces[agree[agree.sum(axis=1).argmax()]].sum(axis=0))
        return [path for path, face in zip(self._kept, faces, strict=True) if face @ usual < least]
