"""Simulated lessons with a known register: real photographs of faces, moved about before a simulated camera."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from tui_attend.errors import UnusablePhoto
from tui_attend.vision.engine import Engine
from tui_attend.vision.engines import load_engine
from tui_attend.vision.faces import Image, Sample, Vector
from tui_attend.vision.gallery import Gallery, Match
from tui_attend.vision.geometry import grey, resample, similarity
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.models import models_folder
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sightings import Doubtful, Recognised, Sighting, Unrecognised
from tui_attend.vision.stills import main_face, sample_of_file

RATE = 5  # frames a second; a session passes over any more
HEAD, FACE = 240, 120  # pixels across a cut-out, and across the face in it
TIGHT_CROP = (112, 92)  # the AT&T photographs, which are all head
SKIN = (0.78, 0.94, 1.2)  # tints them: a grey face in a room of colours is a print

Place = tuple[float, float, float]
"""The middle of a face, and its width."""
Frames = Iterable[tuple[float, Image]]


@dataclass(frozen=True)
class Appearance:
    person: str
    photos: Sequence[Path]
    """Shown in turn, as if the head moved."""
    enters: float
    leaves: float
    start: Place
    end: Place | None = None
    lean: float = 0.0
    """Degrees. The head also sways by a few."""


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int] = (640, 480)
    light: float = 1.0
    tint: tuple[float, float, float] = (1, 1, 1)
    blur: float = 0.0
    noise: float = 3.0
    colour: bool = True

    def film(self, appearances: Sequence[Appearance]) -> Iterator[tuple[float, Image]]:
        """Until a second after the last has left."""
        width, height = self.size
        random = np.random.default_rng(0)
        patches = random.integers(70, 170, (6, 8, 3), np.uint8)
        muted = (0.7 * patches[..., :1] + 0.3 * patches).astype(np.uint8)  # in a rainbow, any face looks printed
        room = cv2.resize(muted, self.size, interpolation=cv2.INTER_CUBIC)
        grain = random.normal(0, self.noise, (height + 64, width, 3)).round().astype(np.int8)
        for number in range(round(RATE * (max(each.leaves for each in appearances) + 1))):
            at, frame = number / RATE, room.copy()
            for each in appearances:
                if each.enters <= at < each.leaves:
                    _paste(frame, each, at)
            if self.blur:
                frame = cv2.GaussianBlur(frame, (0, 0), self.blur)
            if not self.colour:
                frame = cv2.cvtColor(grey(frame), cv2.COLOR_GRAY2BGR)
            if (self.light, self.tint) != (1, (1, 1, 1)):
                frame = cv2.transform(frame, self.light * np.diag(self.tint).astype(np.float32))
            shift = random.integers(64)
            yield at, cv2.add(frame, grain[shift : shift + height], dtype=cv2.CV_8U)


@dataclass(frozen=True)
class Outcome:
    students: set[str]
    """Those who came."""
    marked: set[str]
    wrong: list[Recognised]
    """Names given while their owner was not in view."""
    caught: set[str]
    """Students who were missed, but await review."""
    strangers: int
    needless: int
    """Reviews that offer nobody who was in view."""
    unrecognised: int

    def __str__(self) -> str:
        missed = len(self.students - self.marked)
        return (
            f"marked {len(self.marked):2}/{len(self.students):<2}  wrong {len(self.wrong)}"
            f"  review catches {len(self.caught)} of {missed} missed,"
            f" and {self.needless} of {self.strangers} strangers  unrecognised {self.unrecognised}"
        )


class Lab:
    """One engine, and the photos that it has studied."""

    def __init__(self, engine_name: str) -> None:
        self.engine: Engine = load_engine(engine_name, models_folder())
        self._samples: dict[Path, Sample] = {}
        self._descriptions: dict[Path, Vector] = {}

    def enrol(self, people: Mapping[str, Sequence[Path]]) -> Gallery:
        return Gallery.fit(self.engine, {person: self.samples(photos) for person, photos in people.items()})

    def samples(self, photos: Sequence[Path]) -> list[Sample]:
        for photo in set(photos) - self._samples.keys():
            with suppress(UnusablePhoto):
                self._samples[photo] = sample_of_file(self.engine, photo)
        return [self._samples[photo] for photo in photos if photo in self._samples]

    def match(self, gallery: Gallery, photo: Path) -> Match | None:
        """For the face that a photo is of."""
        engine = self.engine
        if photo not in self._descriptions:
            image = read_photo(photo, portrait=True)
            crop = engine.aligner.align(image, main_face(engine, image))
            self._descriptions[photo] = engine.descriptor.describe(crop)
        return gallery.match(engine, gallery.embed(engine, self._descriptions[photo]))

    def name(self, gallery: Gallery, photo: Path) -> str | None:
        match = self.match(gallery, photo) if self.samples([photo]) else None
        return match.person if match and match.names_a_photo(self.engine.thresholds) else None

    def watch(self, gallery: Gallery, frames: Frames) -> list[Sighting]:
        recogniser = Recogniser(self.engine, gallery)
        return [sighting for at, image in frames for sighting in recogniser.see(image, at)] + recogniser.finish()

    def lesson(self, gallery: Gallery, appearances: Sequence[Appearance], camera: Camera = Camera()) -> Outcome:
        return judge(gallery, appearances, self.watch(gallery, camera.film(appearances)))


def judge(gallery: Gallery, appearances: Sequence[Appearance], sightings: Sequence[Sighting]) -> Outcome:
    def in_view(at: float) -> set[str]:
        return {each.person for each in appearances if each.enters <= at < each.leaves}

    names = [each for each in sightings if isinstance(each, Recognised)]
    wrong = [each for each in names if each.person not in in_view(each.decided)]
    marked = {each.person for each in names if each not in wrong}
    doubts = [each for each in sightings if isinstance(each, Doubtful)]
    offered = [{person for person, _ in each.candidates} & in_view(each.first_seen) for each in doubts]
    came = {each.person for each in appearances}
    return Outcome(
        students=came & set(gallery.people),
        marked=marked,
        wrong=wrong,
        caught=set().union(*offered) - marked,
        strangers=len(came - set(gallery.people)),
        needless=offered.count(set()),
        unrecognised=sum(isinstance(each, Unrecognised) for each in sightings),
    )


def walking_in(
    people: Mapping[str, Sequence[Path]], widths: tuple[float, float] = (50, 110), lean: float = 0.0
) -> list[Appearance]:
    """Towards the camera in two lanes, 2.4 s each, leaning to either side."""
    return [
        Appearance(
            person,
            photos[:3],
            enters := 1 + 1.6 * turn,
            enters + 2.4,
            (320 + (side := (-1) ** turn) * 1.6 * widths[0], 180, widths[0]),
            (320 + side * 1.6 * widths[1], 180 + widths[1] / 2, widths[1]),
            side * lean,
        )
        for turn, (person, photos) in enumerate(people.items())
    ]


def seated(people: Mapping[str, Sequence[Path]], width: float, seconds: float) -> list[Appearance]:
    """In rows of six, for a camera of the usual size."""
    return [
        Appearance(person, photos, 0, seconds, (70 + 100 * (seat % 6), 60 + 90 * (seat // 6), width))
        for seat, (person, photos) in enumerate(people.items())
    ]


@cache
def head(photo: Path) -> Image:
    """A square around the face. YuNet finds it whichever engine is on trial, so that all see the same film."""
    image = read_photo(photo)
    if image.shape[:2] == TIGHT_CROP:
        image = cv2.transform(image, np.diag(SKIN).astype(np.float32))
        return cv2.warpAffine(
            image, similarity((46, 62), (FACE, FACE), FACE / 78, 0), (HEAD, HEAD), borderMode=cv2.BORDER_REPLICATE
        )
    middle = (image.shape[1] / 2, image.shape[0] / 2)
    faces = _finder().detector.detect(image, min(image.shape[:2]) / 8, max(image.shape))
    box = min(faces, key=lambda face: math.dist(face.box.centre, middle) / face.box.width).box
    scale = FACE / max(box.width, box.height / 1.35)
    return resample(image, similarity(box.centre, (FACE, FACE), scale, 0), (HEAD, HEAD))


@cache
def _finder() -> Engine:
    return load_engine("sface", models_folder())


@cache
def _oval() -> Image:
    oval = cv2.ellipse(np.zeros((HEAD, HEAD), np.uint8), (FACE, FACE), (84, 108), 0, 0, 360, (255,), cv2.FILLED)
    return cv2.blur(oval, (13, 13))


def _paste(frame: Image, who: Appearance, at: float) -> None:
    way = (at - who.enters) / (who.leaves - who.enters)
    x, y, width = (a + (b - a) * way for a, b in zip(who.start, who.end or who.start, strict=True))
    left, top = max(0, int(x - width)), max(0, int(y - width))
    part = frame[top : int(y + width), left : int(x + width)]
    roll = who.lean + 4 * math.sin(1.3 * at + who.start[0])
    placing = similarity((FACE, FACE), (x - left, y - top), width / FACE, roll)
    size = (part.shape[1], part.shape[0])
    opacity = resample(_oval(), placing, size).astype(np.float32) / 255
    cutout = resample(head(who.photos[int(way * len(who.photos))]), placing, size)
    part[:] = cv2.blendLinear(cutout, part, opacity, 1 - opacity)
