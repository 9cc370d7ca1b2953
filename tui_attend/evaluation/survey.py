"""A first look at every photo, the same for all methods: which can be read, and which repeat another."""

import random
import statistics
from dataclasses import dataclass

from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.evaluation.plan import EvaluationPlan
from tui_attend.evaluation.repeats import NearDuplicateFinder
from tui_attend.evaluation.sources import People
from tui_attend.evaluation.trial_photos import PhotoSearch, TrialPhoto
from tui_attend.progress import Progress
from tui_attend.text import pluralise
from tui_attend.vision.engine import Engine
from tui_attend.vision.image_files import PHOTO_SUFFIXES

TIGHT = 0.55  # of a picture's width, that the face in a crop fills
SMALL = 200  # pixels; pictures this small in which no face is found are taken for crops


@dataclass(frozen=True)
class PhotoSurvey:
    people: dict[str, list[TrialPhoto]]
    """In a random order, as are each person's photos. No two photos are near-duplicates."""
    crops: bool
    remarks: list[str]


def survey(
    people: People, plan: EvaluationPlan, finder: PhotoSearch, engine: Engine, progress: Progress
) -> PhotoSurvey:
    chosen, remarks = _choose(people, plan)
    paths = [(person, path) for person, own in chosen.items() for path in own]
    if not paths:
        raise AttendError(
            "There are no photos to compare methods on.",
            "Enrol some faces first, or name a folder that holds a folder of photos for each person.",
        )
    repeats = NearDuplicateFinder(len(paths))
    by_person: dict[str, list[TrialPhoto]] = {}
    unreadable, repeated, tight = [], [], []
    for done, (person, path) in enumerate(paths):
        progress(done, len(paths))
        try:
            photo, picture = TrialPhoto.read(person, path)
        except UnusablePhoto as error:
            unreadable.append(f"{path} is {error.cause}")
            continue
        face = None if plan.crops else finder.find(engine, photo, picture).face
        photo.face_width = face.box.width if face else None
        tight.append(face.box.width > TIGHT * picture.shape[1] if face else max(picture.shape) <= SMALL)
        if owner := repeats.repeated(person, picture, face.box if face else None):
            repeated.append((owner, person))
        else:
            by_person.setdefault(person, []).append(photo)
    progress(len(paths), len(paths))

    if unreadable:
        remarks.append(f"Left out {pluralise(len(unreadable), 'photo')} that could not be read: {unreadable[0]}.")
    if repeated:
        remarks.append(f"Left out {pluralise(len(repeated), 'near-duplicate')}, so that no test photo was trained on.")
    shared = sorted({(one, other) for one, other in repeated if one != other})
    remarks += [f"The folders of {one} and {other} share a photo. Are they one person?" for one, other in shared[:3]]
    crops = plan.crops if plan.crops is not None else statistics.fmean(tight or [0]) > 0.5
    return PhotoSurvey(by_person, crops, remarks)


def _choose(people: People, plan: EvaluationPlan) -> tuple[People, list[str]]:
    """Sample people and photos within the plan's limits. Those with one photo, who can only be strangers, are extra."""
    shuffler = random.Random(plan.seed)
    photos = {person: [p for p in paths if p.suffix.lower() in PHOTO_SUFFIXES] for person, paths in people.items()}
    order = shuffler.sample(sorted(photos), len(photos))
    several = [person for person in order if len(photos[person]) > 1][: plan.most_people]
    single = [person for person in order if len(photos[person]) == 1][: 5 * plan.most_people]
    chosen = {p: shuffler.sample(photos[p], min(len(photos[p]), plan.most_photos)) for p in several + single}
    used, found = (sum(map(len, each.values())) for each in (chosen, photos))
    limits = f"{plan.most_people} people and {plan.most_photos} photos each"
    return chosen, [f"Used a random {used} of {found} photos, to keep within {limits}."] if used < found else []
