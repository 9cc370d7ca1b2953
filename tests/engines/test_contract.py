"""What every engine must do. Those that need an optional extra are slow tests, and fail without it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.support import MODELS, STRANGER, STUDENTS, camera_photos, enrolment_photos, needs_models
from tui_attend.demo.doorway import RATE, Arrival, film
from tui_attend.errors import UnusablePhoto
from tui_attend.vision.engine_specs import ENGINES
from tui_attend.vision.engines import load_engine
from tui_attend.vision.faces import unit
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sightings import Doubtful, Recognised
from tui_attend.vision.stills import main_face

PEOPLE = [student.id for student in STUDENTS[:6]]
EVERYDAY = {"lbph", "slgs", "skin-haar-lbph"}
_faces = {}


def described(engine, photos, how):
    """Engines that share a detector share its search."""
    for photo in photos:
        image, key = read_photo(photo), (type(engine.detector), photo)
        if key not in _faces:
            try:
                _faces[key] = main_face(engine, image)
            except UnusablePhoto:
                _faces[key] = None
        if _faces[key]:
            yield how(engine.aligner.align(image, _faces[key]))


@cache
def samples(name, person):
    engine = loaded(name)
    return list(described(engine, enrolment_photos(person)[:5], engine.descriptor.sample))


@cache
def loaded(name):
    return load_engine(name, MODELS)


def matches(engine, gallery, person):
    descriptions = described(engine, camera_photos(person), engine.descriptor.describe)
    found = [gallery.match(engine, gallery.embed(engine, description)) for description in descriptions]
    assert found, "with no face found, nobody could be named wrongly"
    return found


def named(engine, match):
    return match.person if match.clear and match.score >= engine.thresholds.photo else None


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name not in EVERYDAY) + [needs_models] * bool(listing.models))
        for name, listing in ENGINES.items()
    ],
)
def test_the_contract(name, tmp_path):
    """One test, so that each engine is trained once even when tests run in parallel."""
    engine = loaded(name)
    assert engine.name == name
    gallery = survives_storage(Gallery.fit(engine, {person: samples(name, person) for person in PEOPLE}), tmp_path)
    knows_its_people_from_a_stranger(engine, gallery)
    embeds_as_tracks_expect(engine, gallery)
    runs_a_session(engine, gallery)
    copes_with_a_class_of_one(engine)
    if not engine.proposes_only:
        is_not_misled_by_bad_folders(engine)
    for blank in (np.zeros((120, 160, 3), np.uint8), np.full((3, 2, 3), 255, np.uint8)):
        assert engine.detector.detect(blank, 40, 120, thorough=True) == []


def survives_storage(gallery, folder):
    """Loading refuses pickles, so this also shows that the model is plain arrays."""
    with (folder / "gallery.npz").open("wb") as file:
        gallery.save(file)
    return Gallery.load(folder / "gallery.npz")


def knows_its_people_from_a_stranger(engine, gallery):
    own = [(person, match) for person in PEOPLE for match in matches(engine, gallery, person)]
    # PADL's rough boxes leave its recogniser little to work with.
    assert sum(match.person == person for person, match in own) >= (8 if engine.name == "padl-lbph" else 15)
    assert all(named(engine, match) in (person, None) for person, match in own)
    assert not any(named(engine, match) for match in matches(engine, gallery, STRANGER))


def embeds_as_tracks_expect(engine, gallery):
    descriptions = described(engine, enrolment_photos(PEOPLE[1])[:3], engine.descriptor.describe)
    looks = np.stack([gallery.embed(engine, description) for description in descriptions])
    assert np.linalg.norm(looks, axis=1) == pytest.approx(1, abs=1e-3)
    mean = gallery.match(engine, unit(looks.sum(axis=0)))
    assert (mean.person, mean.score >= engine.thresholds.review) == (PEOPLE[1], True)


def runs_a_session(engine, gallery):
    """The session is on trial, not accuracy. What the CNN learns, and so scores, varies with the processor."""
    if engine.proposes_only:
        engine = replace(engine, thresholds=replace(engine.thresholds, review=0.05))
    recogniser = Recogniser(engine, gallery)
    sightings = [seen for number, frame in enumerate(doorway()) for seen in recogniser.see(frame, number / RATE)]
    sightings += recogniser.finish()
    marked = {seen.person for seen in sightings if isinstance(seen, Recognised)}
    proposed = {seen.candidates[0][0] for seen in sightings if isinstance(seen, Doubtful)}
    assert marked == (set() if engine.proposes_only else {PEOPLE[1]})
    assert PEOPLE[1] in marked | proposed or engine.name == "padl-lbph"


@cache
def doorway():
    return list(film([Arrival(enrolment_photos(PEOPLE[1])[1:2], 0, 2.5), Arrival(camera_photos(STRANGER), 3, 2)], 5))


def copes_with_a_class_of_one(engine):
    own = samples(engine.name, PEOPLE[1])
    assert np.isfinite(matches(engine, Gallery.fit(engine, {"only": own[:1]}), STRANGER)[0].score)
    assert not any(named(engine, match) for match in matches(engine, Gallery.fit(engine, {"only": own}), STRANGER))


def is_not_misled_by_bad_folders(engine):
    folders = {person: samples(engine.name, person) for person in PEOPLE}
    folders[PEOPLE[0]] = [*folders[PEOPLE[0]], samples(engine.name, STRANGER)[0]]
    folders["double"] = folders[PEOPLE[1]]
    gallery = Gallery.fit(engine, folders)
    assert gallery.look_alikes == [(PEOPLE[1], "double")]
    assert not any(named(engine, match) for who in (STRANGER, PEOPLE[1]) for match in matches(engine, gallery, who))
