"""How recognition holds up away from the usual class, camera and pose. See docs/benchmarks/robustness.md.

python -m benchmarks.robustness DATA [--engine lbph] [--only turn lean]
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from tui_attend.native import configure_native_libraries

configure_native_libraries()

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from benchmarks.staging import RATE, Appearance, Camera, Frames, Lab, head, seated, walking_in  # noqa: E402
from tui_attend.vision.engine_specs import ENGINES  # noqa: E402
from tui_attend.vision.gallery import Gallery  # noqa: E402
from tui_attend.vision.image_files import read_photo  # noqa: E402
from tui_attend.vision.sightings import Doubtful, Recognised, review_crop  # noqa: E402
from tui_attend.vision.stills import identify  # noqa: E402

People = dict[str, list[Path]]
Rows = Iterator[tuple[str, object]]

# Each shows somebody whom LFW also lists under another name.
MISLABELLED = {"Recep_Tayyip_Erdogan_0004", "Eva_Amurri_0001", "John_Burnett_0001"}
# Model-labelled: which clips show the same signer.
SIGNERS = {"A": ["again", "brother", "student"], "B": ["hungry", "want"], "C": ["night"], "D": ["school"]}
CAMERAS = {
    "as enrolled": Camera(),
    "29% of the light": Camera(light=0.29),
    "12% of the light": Camera(light=0.12),
    "overexposed": Camera(light=2.2),
    "orange lamps": Camera(tint=(0.45, 0.85, 1.25)),
    "monochrome, noisy": Camera(colour=False, noise=9),
    "out of focus": Camera(blur=2.5),
}


def photographs(folder: Path) -> People:
    people = (person for person in sorted(folder.iterdir()) if person.is_dir())
    photos = {person.name: sorted(p for p in person.iterdir() if p.stem not in MISLABELLED) for person in people}
    return part(photos, slice(None))


def posed(data: Path, series: int, tilts: Sequence[int], pans: Sequence[int]) -> People:
    """Pointing'04's photos of one of its two sittings, at these angles in degrees."""

    def wanted(photo: Path) -> bool:
        name = re.fullmatch(r"person\d\d(\d)\d\d([+-]\d+)([+-]\d+)", photo.stem)
        return name is not None and int(name[1]) == series and int(name[2]) in tilts and int(name[3]) in pans

    return {person: list(filter(wanted, photos)) for person, photos in photographs(data / "pointing04").items()}


def portraits(data: Path) -> tuple[People, People]:
    """Georgia Tech's: earlier photos of two people in three, to enrol, and later photos of everyone."""
    people = photographs(data / "gt_db")
    return students_of(part(people, slice(8))), part(people, slice(12, None))


def part(people: People, photos: slice) -> People:
    return {person: own[photos] for person, own in people.items() if own[photos]}


def students_of(people: People) -> People:
    return {person: photos for number, (person, photos) in enumerate(people.items()) if number % 3}


def first(people: People, count: int) -> People:
    return dict(list(people.items())[:count])


def clip(path: Path) -> Frames:
    video = cv2.VideoCapture(str(path))
    while (image := video.read()[1]) is not None:
        yield video.get(cv2.CAP_PROP_POS_MSEC) / 1000, image


def class_size(lab: Lab, data: Path) -> Rows:
    """News photos. A class of 300 is filled up with people who have one photo, and do not come."""
    people = photographs(data / "lfw")
    regulars = part(people, slice(1, None))
    others = {person: photos for person, photos in people.items() if person not in regulars}
    strangers = first(dict(reversed(others.items())), 60)
    for size in (1, 5, 30, 300):
        enrolled = first(part(regulars, slice(5)) | others, size)
        came = first(part(regulars, slice(6, None)), min(size, 30))
        yield f"class of {size}", lab.lesson(lab.enrol(enrolled), walking_in(came | strangers))


def near_doubles(lab: Lab, data: Path) -> Rows:
    """Rare errors need many strangers. LFW is cut into classes of 30, and each meets a photo of everybody else.

    The 24 strangers who came nearest then attend a class of those whom they resemble.
    """
    people = {person: own for person, own in part(photographs(data / "lfw"), slice(1)).items() if lab.samples(own)}
    meetings = []
    for start in range(0, len(people) - 29, 30):
        members = dict(list(people.items())[start : start + 30])
        gallery = lab.enrol(members)
        strangers = people.keys() - members.keys()
        meetings += [(match, who) for who in strangers if (match := lab.match(gallery, people[who][0]))]
    limits = lab.engine.thresholds
    wrong = sum(match.names_a_photo(limits) for match, _ in meetings)
    doubtful = sum(match.score >= limits.review for match, _ in meetings) - wrong
    meetings.sort(key=lambda meeting: (-round(meeting[0].score, 4), meeting[1]))
    yield "single photos", f"wrong {wrong}  doubtful {doubtful} of {len(meetings)}  best {meetings[0][0].score:.2f}"

    enrolled: People = {}
    came: People = {}
    for match, stranger in meetings:
        if len(came) < 24 and {match.person, stranger}.isdisjoint(enrolled | came):
            enrolled[match.person], came[stranger] = people[match.person], people[stranger]
    gallery = lab.enrol(enrolled)
    yield "the nearest walk in", lab.lesson(gallery, walking_in(came))
    for width in (26, 23, 20, 17, 14):
        yield f"and sit, {width} px wide", lab.lesson(gallery, seated(came, width, 15))


def photo_count(lab: Lab, data: Path) -> Rows:
    """Pointing'04: one sitting enrols, from the front outwards, and the other comes in among strangers."""
    pans = (0, 15, -15, 30, -30, 45, -45, 60, -60, 75, -75, 90, -90)
    poses = [posed(data, 1, [tilt], [pan]) for pan in pans for tilt in (0, 15, -15, 30, -30)]
    came = posed(data, 2, [0], (-15, 0, 15)) | portraits(data)[1]
    for count in (1, 3, 15, 60):
        enrolled = {person: [photo for pose in poses[:count] for photo in pose[person]] for person in poses[0]}
        yield f"{count} a person", lab.lesson(lab.enrol(students_of(enrolled)), walking_in(came))


def cameras(lab: Lab, data: Path) -> Rows:
    enrolled, came = portraits(data)
    for name, camera in CAMERAS.items():
        yield name, lab.lesson(lab.enrol(enrolled), walking_in(came), camera)


def poor_enrolment(lab: Lab, data: Path) -> Rows:
    """Poor pictures resemble each other, so strangers score highest when a poor camera also did the enrolling."""
    people = photographs(data / "orl")
    poor = Camera(light=0.35, blur=0.8, noise=4)
    with tempfile.TemporaryDirectory() as scratch:
        enrolled = {
            person: [snapshot(photo, replace(poor, size=(120, 120)), 30, Path(scratch)) for photo in photos]
            for person, photos in students_of(part(people, slice(6))).items()
        }
        gallery = lab.enrol(enrolled)
    yield "enrolled", f"{len(gallery.people)} of {len(enrolled)}, from faces 30 px wide, dim and soft"
    yield "on a good camera", lab.lesson(gallery, walking_in(part(people, slice(7, None))))
    yield "on the same camera", lab.lesson(gallery, walking_in(part(people, slice(7, None)), (22, 34)), poor)


def snapshot(photo: Path, camera: Camera, width: float, folder: Path) -> Path:
    """The photo's face, as that camera would have taken it."""
    place = (camera.size[0] / 2, camera.size[1] / 2, width)
    _, image = next(camera.film([Appearance("", [photo], 0, 1, place)]))
    cv2.imwrite(str(path := folder / f"{photo.parent.name}-{photo.stem}.png"), image)
    return path


def turn(lab: Lab, data: Path) -> Rows:
    """Enrolled from near the front. In the lesson each head stays turned, to the left or the right."""
    gallery = lab.enrol(students_of(posed(data, 1, (-15, 0, 15), (-15, 0, 15))))
    for angle in (0, 30, 45, 60):
        left, right = (posed(data, 2, (-15, 0, 15), [pan]) for pan in (-angle, angle))
        came = {person: (left, right)[number % 2][person] for number, person in enumerate(left)}
        yield f"turned {angle}°", lab.lesson(gallery, walking_in(came))


def lean(lab: Lab, data: Path) -> Rows:
    enrolled, came = portraits(data)
    for angle in (15, 30, 45, 60):
        yield f"leaning {angle}°", lab.lesson(lab.enrol(enrolled), walking_in(came, lean=angle))


def small_faces(lab: Lab, data: Path) -> Rows:
    """Seated for half a minute."""
    enrolled, came = portraits(data)
    for width in (40, 28, 20, 16, 13):
        yield f"{width} px wide", lab.lesson(lab.enrol(enrolled), seated(came, width, 30))


def phone_photo(lab: Lab, data: Path) -> Rows:
    enrolled, came = portraits(data)
    gallery = lab.enrol(enrolled)
    rows = [replace(each, start=tuple(6.3 * n for n in each.start)) for each in seated(came, 24, 1)]
    _, image = next(Camera(size=(4032, 3024)).film(rows))
    names = [face.person for face in identify(lab.engine, gallery, image)]
    yield "12 megapixels", f"found {len(names)}/{len(came)}, named {len(set(names) - {None})}/{len(enrolled)}"


def takeover(lab: Lab, data: Path) -> Rows:
    """Each face gives way to the next in the very same spot, with no empty frame between."""
    enrolled, came = portraits(data)
    yield "one track, 25 people", lab.lesson(lab.enrol(enrolled), relay(came))


def relay(people: People, seconds: float = 3.0) -> list[Appearance]:
    return [
        Appearance(person, photos[:2], seconds * turn, seconds * (turn + 1), (320, 240, 110))
        for turn, (person, photos) in enumerate(people.items())
    ]


def long_stay(lab: Lab, data: Path) -> Rows:
    """The four strangers who are most like somebody in the class sit in view for an hour."""
    people = photographs(data / "orl") | photographs(data / "gt_db")
    gallery = lab.enrol(students_of(part(people, slice(8))))
    strangers = nearest_strangers(lab, gallery, people, 4)
    yield "an hour", lab.lesson(gallery, fidgeting(strangers, 3600), Camera(size=(448, 128)))


def nearest_strangers(lab: Lab, gallery: Gallery, people: People, count: int) -> People:
    def best_score(person: str) -> float:
        faces = (face for photo in people[person][:4] for face in identify(lab.engine, gallery, head(photo)))
        return max((face.score for face in faces), default=0.0)

    ranked = sorted(people.keys() - gallery.people, key=best_score, reverse=True)
    return {person: people[person] for person in ranked[:count]}


def fidgeting(people: People, seconds: float) -> list[Appearance]:
    """A new pose every six seconds. Each minute they turn away, and come back at another size and lean."""
    random = np.random.default_rng(0)
    return [
        replace(
            each,
            photos=[each.photos[pose] for pose in random.integers(len(each.photos), size=10)],
            enters=minute,
            leaves=minute + 57,
            start=(*each.start[:2], random.uniform(16, 48)),
            lean=random.uniform(-15, 15),
        )
        for minute in range(0, int(seconds), 60)
        for each in seated(people, 0, 0)
    ]


def doubles(lab: Lab, data: Path) -> Rows:
    """Five people are enrolled a second time, from other photos and under other IDs."""
    enrolled, came = portraits(data)
    twice = first(enrolled, 5)
    people = photographs(data / "gt_db")
    gallery = lab.enrol(enrolled | {f"{person} again": people[person][8:12] for person in twice})
    found = sum((person, f"{person} again") in gallery.look_alikes for person in twice)
    yield "reported", f"{found} of 5 pairs, and {len(gallery.look_alikes) - found} others"
    yield "those five come", lab.lesson(gallery, walking_in({person: came[person] for person in twice}))


def odd_camera(lab: Lab, data: Path) -> Rows:
    """Each Pointing'04 person in turn joins a Georgia Tech class. The others are strangers on that camera."""
    classmates, came = portraits(data)[0], posed(data, 2, [0], (-15, 0, 15))
    for person, photos in posed(data, 1, (-15, 0, 15), range(-30, 31)).items():
        yield person, lab.lesson(lab.enrol(classmates | {person: photos}), walking_in(came))


def misfiled(lab: Lab, data: Path) -> Rows:
    """Photos of each stranger lie in a student's folder, and then the strangers come."""
    people = photographs(data / "orl")
    for count, foreign in ((1, 1), (3, 1), (7, 1), (7, 3), (4, 4)):
        enrolled = students_of(part(people, slice(count)))
        strangers = {person: photos for person, photos in people.items() if person not in enrolled}
        for owner, photos in zip(enrolled, strangers.values(), strict=False):
            enrolled[owner] += photos[:foreign]
        yield (
            f"{foreign} among {count} of their own",
            lab.lesson(lab.enrol(enrolled), walking_in(part(strangers, slice(7, None)))),
        )


def mixed_folders(lab: Lab, data: Path) -> Rows:
    """As `misfiled`, in many random classes of people whom its rules were not chosen on. It judges photos."""
    sets = [photographs(data / name) for name in ("yale", "faces94")]
    for count, foreign in ((7, 0), (1, 1), (3, 1), (7, 1), (5, 2), (4, 4)):
        random, wrong, right = Random(1), [], []
        for people in sets * 25:
            cast = [random.sample(photos, len(photos)) for photos in random.sample(list(people.values()), 15)]
            students, strangers = cast[:11], cast[11:]
            folders = [own[:count] + other[:foreign] for own, other in zip(students, strangers, strict=False)]
            folders += [own[:count] for own in students[len(strangers) :]]
            gallery = lab.enrol({str(place): photos for place, photos in enumerate(folders)})
            wrong += [lab.name(gallery, photos[-1]) is not None for photos in strangers]
            right += [lab.name(gallery, students[place][-1]) == str(place) for place in range(len(strangers), 11)]
        named = f"wrong {sum(wrong)} of {len(wrong)}  classmates named {sum(right)}/{len(right)}"
        yield f"{foreign} among {count} of their own", named


def real_clips(lab: Lab, data: Path) -> Rows:
    """Each clip in turn enrols its signer into a class of portraits, and all the other clips are shown."""
    clips = {name: signer for signer, names in SIGNERS.items() for name in names}
    classmates = portraits(data)[0]
    right = due = wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for enrolling, signer in clips.items():
            gallery = lab.enrol(classmates | {signer: stills_from(signing(data, enrolling), Path(scratch))})
            for shown in clips.keys() - {enrolling}:
                names = named(lab, gallery, clip(signing(data, shown)))
                due += clips[shown] == signer
                right += clips[shown] in names
                wrong += len(names - {clips[shown]})
    yield "signers", f"marked {right}/{due}  wrong {wrong} in {len(clips) * (len(clips) - 1)} showings"
    for path in sorted([*data.glob("videos/*.mp4"), *data.glob("videos/*/*.gif")]):
        sightings = lab.watch(lab.enrol(classmates), clip(path))
        marks, doubts = (sum(isinstance(each, kind) for each in sightings) for kind in (Recognised, Doubtful))
        yield path.stem, f"wrong {marks}  for review {doubts}  unrecognised {len(sightings) - marks - doubts}"


def signing(data: Path, name: str) -> Path:
    return data / "videos" / "asl_gestures" / f"{name}.mkv"


def named(lab: Lab, gallery: Gallery, frames: Frames) -> set[str]:
    return {each.person for each in lab.watch(gallery, frames) if isinstance(each, Recognised)}


def stills_from(video: Path, folder: Path) -> list[Path]:
    paths = []
    for at, image in list(clip(video))[:: 30 // RATE]:
        paths.append(folder / f"{video.stem}-{at:.1f}.jpg")
        cv2.imwrite(str(paths[-1]), image)
    return paths


def group_photo(lab: Lab, data: Path) -> Rows:
    """The Solvay Conference: 29 faces, alike in age, dress and film. Every other one is enrolled, mirrored."""
    image = read_photo(data / "groups" / "Solvay_conference_1927.jpg")
    boxes = [face.box for face in identify(lab.engine, lab.enrol({}), image)]
    yield "found", f"{len(boxes)} of 29"
    for half in (0, 1):
        with tempfile.TemporaryDirectory() as scratch:
            paths = {place: Path(scratch, f"{place}.png") for place in range(half, len(boxes), 2)}
            for place, path in paths.items():
                cv2.imwrite(str(path), cv2.flip(review_crop(image, boxes[place]), 1))
            gallery = lab.enrol({str(place): [path] for place, path in paths.items()})
        faces = identify(lab.engine, gallery, image)
        right = sum(face.person == str(place) for place, face in enumerate(faces))
        wrong = sum(face.person is not None for face in faces) - right
        doubtful = sum(face.state == "doubtful" for face in faces)
        yield f"half {half + 1}", f"named {right}/{len(paths)}  wrong {wrong}  doubtful {doubtful}"


TRIALS: list[Callable[[Lab, Path], Rows]] = [
    class_size,
    near_doubles,
    photo_count,
    cameras,
    poor_enrolment,
    turn,
    lean,
    small_faces,
    phone_photo,
    takeover,
    long_stay,
    doubles,
    odd_camera,
    misfiled,
    mixed_folders,
    real_clips,
    group_photo,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds gt_db, pointing04, orl, lfw, videos and groups")
    parser.add_argument("--engine", choices=ENGINES, default="sface")
    parser.add_argument("--only", nargs="+", choices=[trial.__name__ for trial in TRIALS], metavar="TRIAL")
    options = parser.parse_args()
    lab = Lab(options.engine)
    for trial in TRIALS:
        if not options.only or trial.__name__ in options.only:
            print(trial.__name__)
            for name, result in trial(lab, options.data):
                print(f"  {name:28} {result}", flush=True)


if __name__ == "__main__":
    main()
