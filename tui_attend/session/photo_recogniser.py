"""Stands in for the video recogniser when the source is a folder: each photo is judged alone."""

from dataclasses import replace

from tui_attend.vision.engine import Engine
from tui_attend.vision.faces import Image
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.sightings import Doubtful, FaceInView, Recognised, Sighting, Unrecognised, review_crop
from tui_attend.vision.stills import identify


class PhotoRecogniser:
    idle = False

    def __init__(self, engine: Engine, gallery: Gallery) -> None:
        self._engine, self._gallery = engine, gallery
        self.in_view: list[FaceInView] = []

    def wants(self, at: float) -> bool:
        return True

    def see(self, image: Image, at: float) -> list[Sighting]:
        self.in_view = identify(self._engine, self._gallery, image)
        sightings = [self._sighting(face, image, at) for face in self.in_view if not face.elsewhere]
        if self._engine.proposes_only:
            self.in_view = [replace(f, state="doubtful", person=None) if f.person else f for f in self.in_view]
        return sightings

    def _sighting(self, face: FaceInView, image: Image, at: float) -> Sighting:
        if face.candidates:
            return Doubtful(face.candidates, at, review_crop(image, face.box))
        if face.person is None:
            return Unrecognised(at)
        if self._engine.proposes_only:
            return Doubtful(((face.person, face.score),), at, review_crop(image, face.box))
        return Recognised(face.person, at, at, face.score, photo=True)

    def finish(self) -> list[Sighting]:
        self.in_view = []
        return []

    def use(self, gallery: Gallery) -> None:
        self._gallery = gallery
