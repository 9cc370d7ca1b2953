"""One method, trained and tested on a split."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from tui_attend.errors import UnusablePhoto
from tui_attend.evaluation import scoring
from tui_attend.evaluation.plan import AS_TAKEN, Condition, EvaluationPlan
from tui_attend.evaluation.results import Row
from tui_attend.evaluation.scoring import Prediction
from tui_attend.evaluation.split import Split
from tui_attend.evaluation.trial_photos import PhotoSearch, TrialPhoto, face_of_crop
from tui_attend.progress import Progress
from tui_attend.vision.engine import Engine, SlowLearner
from tui_attend.vision.engines.published.parts.cropping import Cropper
from tui_attend.vision.engines.published.parts.matching import CalibratedMatcher
from tui_attend.vision.faces import Image, Sample, Vector
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.quality import USABLE, Detail, quality


@dataclass(frozen=True)
class _AlignedFace:
    crop: Image
    usable: bool
    seconds: float


@dataclass
class _Trained:
    """One training size with one distance."""

    training: int
    distance: str | None
    engine: Engine
    gallery: Gallery
    seconds: float


@dataclass
class _TestResults:
    predictions: list[Prediction] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


class Trial:
    def __init__(self, engine: Engine, split: Split, plan: EvaluationPlan, finder: PhotoSearch, *, crops: bool) -> None:
        self._engine, self._split, self._plan, self._finder, self._crops = engine, split, plan, finder, crops
        self._searches: list[float] = []
        self._variants = _by_distance(engine, plan.distances)
        self._tests = [
            (photo, place)
            for photos in (*split.enrolled.values(), *split.strangers.values())
            for place, photo in enumerate(photos)
            if photo.person in split.strangers or place >= split.training[0]
        ]

    def run(self, progress: Progress) -> list[Row]:
        split, conditions = self._split, self._plan.conditions
        fit_steps = len(self._tests) if isinstance(self._engine.matcher, SlowLearner) else 1
        total = (
            len(split.enrolled) * split.training[-1]
            + len(split.training) * len(self._variants) * fit_steps
            + len(conditions) * len(self._tests)
        )
        done = 0

        def step() -> None:
            nonlocal done
            progress(done, total)
            done += 1

        samples = {
            person: [self._sample(photo, step) for photo in photos[: split.training[-1]]]
            for person, photos in split.enrolled.items()
        }
        trained = []
        for size in split.training:
            known = {person: [each for each in own[:size] if each is not None] for person, own in samples.items()}
            for distance, engine in self._variants.items():
                began = time.process_time()
                gallery = Gallery.fit(engine, known, (), lambda at, of: progress(done + fit_steps * at // of, total))  # noqa: B023
                trained.append(_Trained(size, distance, engine, gallery, time.process_time() - began))
                done += fit_steps
        rows = [row for condition in conditions for row in self._test(trained, condition, step)]
        progress(total, total)
        return sorted(rows, key=lambda row: (list(self._variants).index(row.distance), row.training))

    def _sample(self, photo: TrialPhoto, step: Callable[[], None]) -> Sample | None:
        step()
        aligned = self._align(photo, AS_TAKEN)
        try:
            return self._engine.descriptor.sample(aligned.crop) if aligned else None
        except UnusablePhoto:
            return None

    def _test(self, trained: list[_Trained], condition: Condition, step: Callable[[], None]) -> list[Row]:
        self._searches = []
        records = [_TestResults() for _ in trained]
        for photo, place in self._tests:
            step()
            stranger = photo.person in self._split.strangers
            aligned = self._align(photo, condition)
            began = time.process_time()
            description = self._engine.descriptor.describe(aligned.crop) if aligned else None
            describing = time.process_time() - began
            for each, record in zip(trained, records, strict=True):
                if not stranger and place < each.training:
                    continue
                prediction = Prediction(photo.person, stranger)
                if aligned and description is not None:
                    began = time.process_time()
                    prediction = _judge(each, prediction, description, usable=aligned.usable)
                    record.seconds.append(aligned.seconds + describing + time.process_time() - began)
                record.predictions.append(prediction)
        return [
            Row(
                method=self._engine.name,
                training=each.training,
                distance=each.distance,
                condition=condition,
                counts=scoring.count(record.predictions),
                threshold=self._engine.thresholds.photo,
                curve=scoring.curve(record.predictions),
                confusions=scoring.confusions(record.predictions),
                seconds_a_face=statistics.median(record.seconds or [0]),
                seconds_to_find=statistics.median(self._searches or [0]),
                seconds_to_train=each.seconds,
                proposes_only=self._engine.proposes_only,
            )
            for each, record in zip(trained, records, strict=True)
        ]

    def _align(self, photo: TrialPhoto, condition: Condition) -> _AlignedFace | None:
        engine, picture = self._engine, photo.picture(condition)
        if self._crops and isinstance(engine.aligner, Cropper):
            began = time.process_time()
            return _AlignedFace(engine.aligner.whole(picture), True, time.process_time() - began)
        face, seconds = self._finder.find(engine, photo, picture, condition)
        self._searches.append(seconds)
        face = face or (face_of_crop(picture) if self._crops else None)
        if face is None:
            return None
        began = time.process_time()
        crop = engine.aligner.align(picture, face)
        worth = quality(engine.quality_limits, picture, face, Detail.of(engine.quality_limits, face, crop))
        return _AlignedFace(crop, worth >= USABLE, time.process_time() - began)


def _judge(trained: _Trained, unseen: Prediction, description: Vector, *, usable: bool) -> Prediction:
    """Match one test photo, by the rule for a single photograph."""
    engine, gallery = trained.engine, trained.gallery
    match = gallery.match(engine, gallery.embed(engine, description))
    if match is None:
        return unseen
    named = usable and match.names_a_photo(engine.thresholds)
    return unseen._replace(first=match.person, score=match.score, named=named)


def _by_distance(engine: Engine, distances: tuple[str, ...]) -> dict[str | None, Engine]:
    matcher = engine.matcher
    if not isinstance(matcher, CalibratedMatcher) or matcher.learner:
        return {None: engine}
    return {name: replace(engine, matcher=replace(matcher, distance=name)) for name in distances or [matcher.distance]}
