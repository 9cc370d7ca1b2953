import numpy as np
import pytest

from tests.vision.vectors import Faces
from tui_attend.errors import AttendError
from tui_attend.vision.engines.sface import DISTINCT
from tui_attend.vision.evidence import Evidence, Observation
from tui_attend.vision.gallery import Gallery, mean_description
from tui_attend.vision.quality import Detail


def name(engine, gallery, face):
    match = gallery.match(engine, gallery.embed(engine, face))
    return match.person if match.clear and match.score >= engine.thresholds.mark else None


def evidence_of(engine, gallery, descriptions, quality=1.0, clarity=None):
    evidence = Evidence(engine, gallery)
    for description in descriptions:
        evidence.add(Observation.of(engine, gallery, description, quality, 0, Detail(clarity or quality)))
    return evidence


@pytest.mark.parametrize("kinship", [0.11, 0.3], ids=["unlike faces", "similar faces"])
@pytest.mark.parametrize(("size", "photos"), [(10, 1), (30, 1), (30, 60), (300, 1), (300, 15)])
def test_students_are_named_and_strangers_are_not(engine, size, photos, kinship):
    faces = Faces(kinship)
    people = faces.many(size)
    gallery = Gallery.fit(engine, {person: faces.photos(face, photos) for person, face in people.items()})
    assert sum(name(engine, gallery, faces.like(face, 0.98)) == person for person, face in people.items()) > 0.9 * size
    assert {name(engine, gallery, faces.new()) for _ in range(1000)} == {None}


@pytest.mark.slow
def test_other_classes_show_a_class_of_one_how_alike_faces_are(engine):
    faces = Faces(kinship=0.35)
    student, strangers = faces.new(), faces.many(2000).values()
    own = {"001": faces.photos(student)}
    taught = Gallery.fit(engine, own, [faces.photos(face) for face in faces.many(40).values()])
    assert {name(engine, Gallery.fit(engine, own), face) for face in strangers} == {None, "001"}
    assert {name(engine, taught, face) for face in strangers} == {None}
    assert name(engine, taught, faces.like(student, 0.95)) == "001"


def test_indistinct_photos_need_a_closer_match(engine):
    faces = Faces()
    student = faces.new()
    distinct, vague = (Gallery.fit(engine, {"001": faces.photos(student, length=length)}) for length in (12, 9.2))
    assert [name(engine, gallery, faces.like(student, 0.63)) for gallery in (distinct, vague)] == ["001", None]
    assert vague.match(engine, faces.like(student, 0.48)).score >= engine.thresholds.review


@pytest.mark.parametrize(("crispness", "marked"), [(0, False), (1, True)])
def test_a_crisp_face_is_not_held_back_by_indistinct_photos(engine, crispness, marked):
    faces = Faces()
    student = faces.new()
    gallery = Gallery.fit(engine, {"001": faces.photos(student, length=9.2)})
    evidence, face = Evidence(engine, gallery), faces.like(student, 0.63)
    for _ in range(2):
        evidence.add(Observation.of(engine, gallery, face, 1.0, 0, Detail(crispness=crispness)))
    assert evidence.convincing == marked


@pytest.mark.parametrize("size", [1, 2, 4, 30])
def test_look_alikes_are_reported_and_never_told_apart_by_a_guess(engine, size):
    faces = Faces()
    people = faces.many(size)
    gallery = faces.enrol(engine, people | {"twin": faces.like(people["000"], 0.68)})
    assert gallery.look_alikes == [("000", "twin")]
    evidence = evidence_of(engine, gallery, faces.photos(people["000"]))
    assert (evidence.likely, evidence.convincing) == (True, False)
    assert [person for person, _ in evidence.match.candidates] == ["000", "twin"]


def test_a_misfiled_photo_does_not_mark_the_folders_owner(engine):
    faces = Faces()
    owner, other = faces.new(), faces.new()
    gallery = Gallery.fit(engine, {"001": faces.photos(other, 2) + faces.photos(owner, 3)})
    assert (name(engine, gallery, owner), name(engine, gallery, other)) == ("001", None)


@pytest.mark.parametrize(("own", "foreign"), [(1, 1), (2, 1), (5, 2), (4, 4)])
def test_a_misfiled_face_that_resembles_the_owner_gets_no_name(engine, own, foreign):
    faces = Faces()
    owner = faces.new()
    other = faces.like(owner, 0.42)
    photos = [faces.like(owner, 0.98) for _ in range(own)] + [faces.like(other, 0.98) for _ in range(foreign)]
    gallery = Gallery.fit(engine, {"001": [DISTINCT * photo for photo in photos]})
    assert name(engine, gallery, other) is None
    assert (name(engine, gallery, owner), gallery.mixed) == ((None, ["001"]) if own == foreign else ("001", []))


@pytest.mark.parametrize("quality", [1.0, 0.1])
def test_a_folder_split_between_two_people_sends_both_to_review(engine, quality):
    faces = Faces()
    one, other = faces.new(), faces.new()
    gallery = Gallery.fit(engine, {"001": faces.photos(one, 3) + faces.photos(other, 3)})
    for face in (one, other):
        evidence = evidence_of(engine, gallery, faces.photos(face, 10), quality)
        assert (evidence.likely, evidence.convincing) == (True, False)


@pytest.mark.parametrize(
    ("quality", "clarity", "marked"),
    [(0.3, 1.0, False), (0.6, 0.6, False), (0.2, 0.2, True)],
    ids=["turned", "smallish", "tiny"],
)
def test_only_a_want_of_detail_lowers_the_bar_for_a_mark(engine, quality, clarity, marked):
    faces = Faces()
    student = faces.new()
    gallery = Gallery.fit(engine, {"001": faces.photos(student)})
    near_miss = faces.like(gallery.model["means"][0], engine.thresholds.mark - 0.02)
    evidence = evidence_of(engine, gallery, [near_miss] * 4, quality, clarity)
    assert (evidence.likely, evidence.convincing) == (True, marked)


def school(engine, faces, members, others, look_alikes=()):
    means = {person: mean_description(faces.photos(face)) for person, face in (members | others).items()}
    return faces.enrol(engine, members).compared_with(engine, means, look_alikes)


def test_a_sibling_in_another_class_is_told_apart_or_sent_to_review(engine):
    faces = Faces()
    people = faces.many(30)
    student, sibling = people["004"], faces.like(people["004"], 0.65)
    gallery = school(engine, faces, people, {"sibling": sibling})
    assert name(engine, faces.enrol(engine, people), sibling) == "004"
    matches = [gallery.match(engine, gallery.embed(engine, face)) for face in (student, student + sibling, sibling)]
    assert [(match.clear, match.elsewhere) for match in matches] == [(True, False), (False, False), (False, True)]
    assert {match.person for match in matches} == {"004"}
    assert all(match.scores.keys() == people.keys() and "sibling" not in repr(match) for match in matches)


def test_a_second_id_in_another_class_never_explains_a_student_away(engine):
    """Their photos under the other ID may well be the better likeness."""
    faces = Faces()
    people = faces.many(30)
    today = faces.like(people["004"], 0.7)
    gallery = school(engine, faces, people, {"again": today}, [("004", "again")])
    for face in (today, people["004"]):
        match = gallery.match(engine, face)
        assert (match.person, match.clear, match.elsewhere) == ("004", False, False)


def test_among_3000_students_are_named_and_no_stranger_passes_for_another_classes(engine):
    faces = Faces()
    people, others = faces.many(30), {f"other {person}": face for person, face in faces.many(2970).items()}
    gallery = school(engine, faces, people, others)
    assert [name(engine, gallery, faces.like(face, 0.8)) for face in people.values()] == list(people)
    assert not any(gallery.match(engine, faces.new()).elsewhere for _ in range(300))
    assert all(gallery.match(engine, faces.like(face, 0.8)).elsewhere for face in list(others.values())[:100])


@pytest.mark.parametrize(("likeness", "mixed"), [(0.9, ["000"]), (0.7, [])], ids=["one day", "years apart"])
def test_photos_need_agree_less_only_where_everyones_do(engine, likeness, mixed):
    faces = Faces()
    people = faces.many(12)
    photos = {person: [12 * faces.like(face, likeness) for _ in range(3)] for person, face in people.items()}
    photos["000"] = [12 * people["000"], 12 * faces.like(people["000"], 0.38)]
    assert Gallery.fit(engine, photos).mixed == mixed


def test_a_way_in_which_everyones_photos_differ_counts_for_less(engine):
    faces = Faces(kinship=0)
    people, age = faces.many(30), faces.new()

    def score(spread):
        photos = {person: [12 * (face + years * age) for years in (-spread, spread)] for person, face in people.items()}
        gallery = Gallery.fit(engine, photos)
        return np.mean([gallery.match(engine, gallery.embed(engine, face + age)).score for face in people.values()])

    assert score(0.4) > score(0) + 0.15


def test_a_gallery_survives_the_disk_and_a_damaged_one_is_named(engine, tmp_path):
    faces = Faces()
    people = faces.many(3)
    gallery, path = faces.enrol(engine, people | {"twin": people["001"]}), tmp_path / "class.npz"
    with path.open("wb") as file:
        gallery.save(file)
    loaded = Gallery.load(path)
    assert (loaded.people, loaded.look_alikes) == (gallery.people, [("001", "twin")])
    assert loaded.match(engine, people["002"]) == gallery.match(engine, people["002"])
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(AttendError, match="cannot be read"):
        Gallery.load(path)


class TestEvidence:
    @pytest.fixture(autouse=True)
    def _class(self, engine):
        self.faces = Faces()
        self.people = self.faces.many(30)
        self.gallery = self.faces.enrol(engine, self.people)

    def test_one_look_never_marks_and_two_good_ones_do(self, engine):
        looks = self.faces.photos(self.people["004"], 2)
        assert not evidence_of(engine, self.gallery, looks[:1]).convincing
        assert evidence_of(engine, self.gallery, looks).convincing

    def test_poor_looks_need_to_be_more(self, engine):
        looks = self.faces.photos(self.people["004"], 6)
        assert not evidence_of(engine, self.gallery, looks[:2], quality=0.1).convincing
        assert evidence_of(engine, self.gallery, looks, quality=0.1).convincing

    def test_a_good_look_outweighs_poor_ones(self, engine):
        evidence = evidence_of(engine, self.gallery, self.faces.photos(self.people["004"], 3), quality=0.1)
        evidence.add(Observation.of(engine, self.gallery, self.people["009"], 1.0, 0, Detail()))
        assert evidence.match.person == "009"

    def test_near_looks_outweigh_distant_ones(self, engine):
        def walking_up(nearness):
            evidence = evidence_of(engine, self.gallery, distant)
            for look in near:
                evidence.add(Observation.of(engine, self.gallery, look, 1.0, 0, Detail(nearness=nearness)))
            return evidence.match.score

        blur = self.faces.like(self.people["004"], 0.2)
        distant = [self.faces.like(blur, 0.8) for _ in range(5)]
        near = [self.faces.like(self.people["004"], 0.7) for _ in range(2)]
        assert walking_up(1) < engine.thresholds.mark < walking_up(5)

    def test_near_looks_outvote_distant_ones_that_favoured_somebody_else(self, engine):
        evidence = evidence_of(engine, self.gallery, [self.faces.like(self.people["009"], 0.4) for _ in range(5)])
        for look in self.faces.photos(self.people["004"], 2):
            evidence.add(Observation.of(engine, self.gallery, look, 1.0, 0, Detail(nearness=5)))
        assert (evidence.match.person, evidence.convincing) == ("004", True)

    def test_a_pose_that_is_held_does_not_drown_the_others(self, engine):
        held, *others = (self.faces.like(self.people["004"], cosine) for cosine in (0.42, 0.6, 0.6))
        assert evidence_of(engine, self.gallery, [self.faces.like(held, 0.98) for _ in range(40)] + others).convincing

    def test_lucky_looks_never_add_up_to_a_mark(self, engine):
        stranger, evidence, lucky = self.faces.like(self.people["004"], 0.48), Evidence(engine, self.gallery), 0
        for _ in range(3600):
            look = Observation.of(engine, self.gallery, self.faces.like(stranger, 0.85), 1.0, 0, Detail())
            lucky += look.match.score >= engine.thresholds.mark
            evidence.add(look)
            assert not evidence.convincing
        assert lucky, "no single look would have passed, so this shows nothing"

    def test_another_face_contradicts_and_another_pose_does_not(self, engine):
        evidence = evidence_of(engine, self.gallery, self.faces.photos(self.people["004"], 3))
        next_looks = (self.faces.like(self.people["004"], 0.6), self.people["009"], self.faces.new())
        verdicts = [
            evidence.contradicts(Observation.of(engine, self.gallery, f, 1.0, 0, Detail()), broken=False)
            for f in next_looks
        ]
        assert verdicts == [False, True, True]
