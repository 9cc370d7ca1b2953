"""Children, look-alikes in other classes, and misfiled photos, on single photographs.

    python -m benchmarks.look_alikes FOLDER [--engine sface|lbph]

FOLDER holds FG-NET's images, of which those at ages 5 to 18 are used, or else a folder of photos for each person.
Every other photo of a person enrols them, and the rest are shown. See docs/benchmarks/look-alikes.md.
"""

import argparse
import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from tui_attend.native import configure_native_libraries

configure_native_libraries()

import numpy as np  # noqa: E402

from benchmarks.staging import Lab  # noqa: E402
from tui_attend.errors import UnusablePhoto  # noqa: E402
from tui_attend.vision.gallery import Gallery, mean_description  # noqa: E402

PAIRS, CLASSES, MISFILED = 8, 20, 4


def read_albums(folder):
    """Each person's photos, from the youngest."""
    if people := sorted(folder.glob("*/")):
        return {person.name: sorted(person.iterdir()) for person in people}
    albums = defaultdict(list)
    for photo in sorted(folder.iterdir(), key=lambda photo: photo.name.lower()):
        if (name := re.match(r"(\d{3})a(\d+).*\.jpg", photo.name.lower())) and 5 <= int(name[2]) <= 18:
            albums[name[1]].append(photo)
    return {person: photos for person, photos in albums.items() if len(photos) >= 4}


def outcomes(lab, gallery, person, photos):
    for photo in photos:
        match, limits = None, lab.engine.thresholds
        with suppress(UnusablePhoto):
            match = lab.match(gallery, photo)
        if match and match.elsewhere:
            yield "another class"
        elif match and match.names_a_photo(limits):
            yield "named" if match.person == person else "wrong"
        else:
            yield "review" if match and match.score >= limits.review else "unrecognised"


def report(what, counts):
    print(f"{what:44}{counts.total():5}:", ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items())))


def halves(lab, albums):
    """Random classes of half of each half of the people. The rest of that half are strangers."""
    for name, people in zip(("first", "second"), np.array_split(shuffled(albums, 0), 2), strict=True):
        own, strangers = Counter(), Counter()
        for seed in range(CLASSES):
            members, others = np.array_split(shuffled(people, seed), 2)
            gallery = lab.enrol({person: albums[person][::2] for person in members})
            own.update(each for person in members for each in outcomes(lab, gallery, person, albums[person][1::2]))
            strangers.update(each for person in others for each in outcomes(lab, gallery, person, albums[person]))
        report(f"{name} half: students", own)
        report(f"{name} half: strangers", strangers)


def misfiled(lab, albums):
    """A few folders of each class also hold one photo of a stranger, whose other photos are shown."""
    counts = Counter()
    for seed in range(CLASSES):
        members, others = np.array_split(shuffled(albums, seed), 2)
        photos = {person: albums[person][::2] for person in members}
        for person, stranger in zip(members, others[:MISFILED], strict=False):
            photos[person] = [*photos[person], albums[stranger][0]]
        gallery = lab.enrol(photos)
        counts.update(each for one in others[:MISFILED] for each in outcomes(lab, gallery, one, albums[one][1:]))
    report("strangers with a misfiled photo", counts)


def other_classes(lab, albums):
    """The pairs who are most alike are parted: one is in the class, and one in another. Then the reverse."""
    samples = {person: found for person, photos in albums.items() if (found := lab.samples(photos[::2]))}
    means = {person: mean_description(found) for person, found in samples.items()}
    everyone = Gallery.fit(lab.engine, samples)
    matches = [everyone.match(lab.engine, everyone.embed(lab.engine, mean)) for mean in means.values()]
    scores = np.array([list(match.scores.values()) for match in matches])
    pairs, people = [], list(means)
    for place in np.argsort(-np.triu(scores + scores.T, 1), axis=None):
        pair = [people[index] for index in divmod(place, len(people))]
        if len(pairs) < PAIRS and not any(set(pair) & set(earlier) for earlier in pairs):
            pairs.append(pair)
    rest = [person for person in people if not any(person in pair for pair in pairs)]
    counts = defaultdict(Counter)
    for side in (0, 1):
        members = [pair[side] for pair in pairs] + rest[side::2]
        outsiders = [found for person, found in samples.items() if person not in members]
        alone = Gallery.fit(lab.engine, {person: samples[person] for person in members}, outsiders)
        for way, gallery in (
            ("class", alone),
            ("workspace", alone.compared_with(lab.engine, means, everyone.look_alikes)),
        ):
            for who, shown in ("look-alikes", [pair[1 - side] for pair in pairs]), ("students", members):
                for person in shown:
                    counts[f"{who}, compared with the {way}"].update(
                        outcomes(lab, gallery, person, albums[person][1::2])
                    )
    for what in sorted(counts):
        report(what, counts[what])


def shuffled(people, seed):
    return np.random.default_rng(seed).permutation(sorted(people)).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="sface")
    trials = {trial.__name__: trial for trial in (other_classes, halves, misfiled)}
    parser.add_argument("--trials", nargs="+", choices=trials, default=list(trials))
    options = parser.parse_args()
    lab, albums = Lab(options.engine), read_albums(options.folder)
    for name in options.trials:
        trials[name](lab, albums)


if __name__ == "__main__":
    main()
