"""Measures the published methods, and rewrites the tables in docs/benchmarks/methods.md.

    python -m benchmarks.methods DATA SCENES [--sections NAME...] [--cache DIR]

DATA holds the research sets orl, yale, gt_db, pointing04 and lfw, each as <person>/<image>. SCENES holds a class's
faces/<id>/ and videos, each NAME.mp4 with a NAME.json of {"came": {id: [enters, leaves]}}. Needs the `methods` extra.
"""

# ruff: noqa: E402
from tui_attend.native import configure_native_libraries

configure_native_libraries()

import argparse
import json
import math
import random
import re
import statistics
import time
from dataclasses import replace
from functools import cache, wraps
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from benchmarks.product import in_view
from tui_attend.evaluation.plan import DISTANCES, Condition, EvaluationPlan
from tui_attend.evaluation.results import HEADINGS, percent
from tui_attend.evaluation.run import evaluate
from tui_attend.evaluation.sources import people_in_folder
from tui_attend.evaluation.split import Split
from tui_attend.evaluation.trial import Trial
from tui_attend.evaluation.trial_photos import PhotoSearch, TrialPhoto, under
from tui_attend.files import write_atomically
from tui_attend.vision.engine_specs import ENGINES
from tui_attend.vision.engines import load_engine
from tui_attend.vision.faces import Box
from tui_attend.vision.gallery import Gallery
from tui_attend.vision.image_files import read_photo
from tui_attend.vision.models import models_folder
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sightings import Doubtful, Recognised
from tui_attend.vision.stills import main_face

PAGE = Path(__file__).resolve().parents[1] / "docs/benchmarks/methods.md"
OPERATORS, TRAINING, SEEDS = ("lbp", "lgs", "slgs"), (1, 2, 3, 5), (1, 2, 3)
SCENES = ("door", "queue", "dim", "room", "cctv", "strangers")
FINDER = PhotoSearch()
options = argparse.Namespace()


def kept(measure):
    """With --cache, a measurement that is already there is not made again."""

    @wraps(measure)
    def remembered(*key):
        path = options.cache and options.cache / f"{'-'.join(map(str, [measure.__name__, *key]))}.json"
        if path and path.exists():
            return json.loads(path.read_text())
        print(measure.__name__, *key, flush=True)
        result = measure(*key)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(result).encode())
        return result

    return remembered


def table(headings, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [headings, ["---"] * len(headings), *rows])


def engine(name):
    return load_engine(name, models_folder())


def head_angles(path):
    """Pointing'04 names a photo by person, series, number, tilt and pan."""
    series, tilt, pan = re.fullmatch(r"person\d\d(\d)\d\d([+-]\d+)([+-]\d+)", path.stem).groups()
    return int(series), int(tilt), int(pan)


@kept
def att_row(name):
    evaluation = evaluate(people_in_folder(options.data / "orl"), EvaluationPlan((name,), training=(5,)))
    return evaluation.summary, [*evaluation.table()[0], f"{evaluation.rows[0].seconds_to_train:.1f}"]


def att():
    summaries, rows = zip(*map(att_row, ENGINES), strict=True)
    return f"{summaries[0]}\n\n{table([*HEADINGS, 'Training, s'], rows)}"


@kept
def pattern_rows(data_set, seed):
    plan = EvaluationPlan(OPERATORS, TRAINING, DISTANCES, seed=seed)
    return [row.as_json() | {"curve": []} for row in evaluate(people_in_folder(options.data / data_set), plan).rows]


def patterns():
    parts, means = [], {}
    for data_set, title in (("orl", "AT&T"), ("yale", "Yale")):
        measured = [row for seed in SEEDS for row in pattern_rows(data_set, seed)]
        rows = []
        for operator, distance in product(OPERATORS, DISTANCES):
            own = [row for row in measured if (row["method"], row["distance"]) == (operator, distance)]
            means[title, operator, distance] = statistics.fmean(row["recognition_rate"] for row in own)
            columns = [("recognition_rate", size) for size in TRAINING] + [(k, 5) for k in ("accuracy", "far", "frr")]
            rates = [statistics.fmean(row[key] for row in own if row["training"] == size) for key, size in columns]
            rows.append([operator.upper(), distance, *map(percent, rates)])
        parts.append(table([title, "Distance", *(f"First, {n}" for n in TRAINING), "Accuracy", "FAR", "FRR"], rows))
    names = [*OPERATORS, *DISTANCES]
    overall = [
        [title, *(percent(statistics.fmean(v for k, v in means.items() if {title, name} <= {*k})) for name in names)]
        for title in ("AT&T", "Yale")
    ]
    return "\n\n".join([*parts, table(["First, mean of all above", *map(str.upper, OPERATORS), *DISTANCES], overall)])


@cache
def sittings():
    """Each person's 15 most frontal poses in the first series, and then in the second."""
    return {
        person: [TrialPhoto(person, p) for p in paths if abs(head_angles(p)[1]) <= 15 and abs(head_angles(p)[2]) <= 30]
        for person, paths in people_in_folder(options.data / "pointing04").items()
    }


@kept
def learner_rate(name, sitting):
    people = sittings()
    if sitting == "mixed":
        people = {person: random.Random(person).sample(photos, len(photos)) for person, photos in people.items()}
    (row,) = Trial(engine(name), Split(people, {}, [15]), EvaluationPlan(), FINDER, crops=False).run(
        lambda done, total: None
    )
    return row.recognition_rate


def learners():
    published = {"pca-svm": (88, 57), "lda-svm": (86, 55), "pca-mlp": (86, 55), "lda-mlp": (87, 57), "cnn": (98, 89)}
    rows = [
        ["Published, cross-validated", *(f"{figures[0]}%" for figures in published.values())],
        ["Ours, sittings mixed", *(percent(learner_rate(name, "mixed")) for name in published)],
        ["Published, live", *(f"{figures[1]}%" for figures in published.values())],
        ["Ours, the other sitting", *(percent(learner_rate(name, "other")) for name in published)],
    ]
    return table(["Right person first", *published], rows)


# A face 15 cm wide, before a camera of 640 pixels across 60 degrees, is 8300 / centimetres pixels wide.
CONDITIONS = {
    Condition(): ("24 lux", "98.2%"),
    Condition("light", 62): ("15 lux", "97.1%"),
    Condition("light", 29): ("7 lux", "94.7%"),
    Condition("size", 208): ("40 cm", "98.2%"),
    Condition("size", 138): ("60 cm", "95.4%"),
    Condition("size", 104): ("80 cm", "67.2%"),
    Condition("size", 92): ("90 cm", "58.3%"),
    Condition("size", 28): ("3 m", "30% found at 3-6 m"),
    Condition("size", 14): ("6 m", "30% found at 3-6 m"),
    Condition("angle", 30): ("tilted", "the limit"),
    Condition("angle", 45): ("tilted", "not found"),
}
UNDER_CONDITIONS = ("skin-haar-lbph", "lbph", "sface")


@kept
def condition_cells(name):
    amounts = {f"{kind}s": tuple(c.amount for c in CONDITIONS if c.kind == kind) for kind in ("light", "size", "angle")}
    plan = EvaluationPlan((name,), training=(10,), strangers=0, most_photos=14, **amounts)
    rows = evaluate(people_in_folder(options.data / "gt_db"), plan).rows
    return {
        str(row.condition): [1 - row.counts.no_face / row.counts.enrolled, row.recognition_rate, 1 - row.frr]
        for row in rows
    }


def conditions():
    columns = [condition_cells(name) for name in UNDER_CONDITIONS]
    rows = [
        [condition, *theirs, *(" / ".join(f"{100 * x:.0f}" for x in cells[str(condition)]) for cells in columns)]
        for condition, theirs in CONDITIONS.items()
    ]
    return table(["Condition", "Stands for", "Published", *UNDER_CONDITIONS], rows)


@cache
def detection_cases():
    """Pictures with one face, and its box as YuNet has it in the unchanged picture."""
    yunet = engine("sface")

    def labelled(paths):
        return [(picture, main_face(yunet, picture).box) for picture in map(read_photo, paths)]

    def changed(change):
        return [(np.ascontiguousarray(change(picture)), box) for picture, box in plain]

    def quarter_turned(cases):
        return [(np.rot90(p).copy(), Box(b.y, p.shape[1] - b.x - b.width, b.height, b.width)) for p, b in cases]

    def turned(pan):
        paths = sorted(options.data.glob("pointing04/*/*"))
        return labelled(path for path in paths if head_angles(path) in ((1, 0, pan), (2, 0, -pan)))

    plain = labelled(sorted(options.data.glob("gt_db/*/0[28].jpg")))
    news = [own[0] for own in people_in_folder(options.data / "lfw").values()]
    darkest = sorted(news, key=lambda path: read_photo(path)[110:150, 100:150].mean())[:50]
    return {
        "as taken": plain,
        "grey": changed(lambda picture: picture[..., [1, 1, 1]]),
        "29% light": changed(lambda picture: under(Condition("light", 29), picture, 0)),
        "blue light": changed(lambda picture: cv2.multiply(picture, (1.2, 1, 0.8, 0))),
        "darkest faces": [(read_photo(path), Box(78, 66, 94, 118)) for path in darkest],  # LFW centres its faces
        "turned 30°": turned(30),
        "turned 60°": turned(60),
        "on its side": quarter_turned(plain),
        "upside down": quarter_turned(quarter_turned(plain)),
    }


DETECTORS = {
    "Haar": lambda: engine("lbph").detector.detect,
    "Skin and Haar, as published": lambda: engine("skin-haar-lbph").detector.in_skin,
    "Skin and Haar, ours": lambda: engine("skin-haar-lbph").detector.detect,
    "K-means and PADL": lambda: engine("padl-lbph").detector.detect,
    "HOG": lambda: engine("dlib").detector.detect,
    "YuNet": lambda: engine("sface").detector.detect,
}


@kept
def detector_cells(name):
    detect, cells = DETECTORS[name](), {}
    for case, pictures in detection_cases().items():
        hits, others, seconds = 0, 0, []
        for picture, truth in pictures:
            began = time.process_time()
            boxes = [face.box for face in detect(picture, 50, 300)]
            seconds.append(time.process_time() - began)
            width = min(truth.width, truth.height)
            hit = any(math.dist(b.centre, truth.centre) < 0.35 * width and 0.6 < b.width / width < 1.6 for b in boxes)
            hits, others = hits + hit, others + len(boxes) - hit
        cells[f"Found, {case}"] = f"{hits}/{len(pictures)}"
        if case == "as taken":
            costs = {"False alarms, as taken": others, "ms a picture": f"{1000 * statistics.median(seconds):.0f}"}
    return cells | costs


def detectors():
    columns = [detector_cells(name) for name in DETECTORS]
    return table(["", *DETECTORS], [[line, *(cells[line] for cells in columns)] for line in columns[0]])


@cache
def class_photos():
    return [TrialPhoto(path.parent.name, path) for path in sorted(options.scenes.glob("faces/*/*"))]


@kept
def session_counts(name):
    """With marking switched on, to show what a method that only proposes would do if it were trusted."""
    trusted, samples = replace(engine(name), proposes_only=False), {}
    for photo in class_photos():
        if face := FINDER.find(trusted, photo, picture := photo.picture()).face:
            crop = trusted.aligner.align(picture, face)
            samples.setdefault(photo.person, []).append(trusted.descriptor.sample(crop))
    gallery, counts = Gallery.fit(trusted, samples), {}
    for scene in SCENES:
        came = json.loads((options.scenes / f"{scene}.json").read_text())["came"]
        video = cv2.VideoCapture(str(options.scenes / f"{scene}.mp4"), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        recogniser, sightings, frames, began = Recogniser(trusted, gallery), [], 0, time.process_time()
        while video.grab():
            if recogniser.wants(at := frames / video.get(cv2.CAP_PROP_FPS)):
                sightings += recogniser.see(video.retrieve()[1], at)
            frames += 1
        sightings += recogniser.finish()
        right, wrong = set(), set()
        for seen in (seen for seen in sightings if isinstance(seen, Recognised)):
            (right if in_view(came, seen.person, seen.decided) else wrong).add(seen.person)
        proposed = {person for seen in sightings if isinstance(seen, Doubtful) for person, _ in seen.candidates}
        counts[scene] = {
            "came": len(came),
            "marked": len(right),
            "wrong": len(wrong),
            "proposed": len(proposed & came.keys() - right),
            "in vain": len(proposed - came.keys()),
            "ms": 1000 * (time.process_time() - began) / frames,
        }
    return counts


def sessions():
    rows, attended = [], SCENES[:-1]
    for name in list(ENGINES)[2:]:
        counts = session_counts(name)
        rows.append(
            [
                name,
                "proposes" if engine(name).proposes_only else "marks",
                *("{marked} + {proposed}".format(**counts[scene]) for scene in attended),
                *(sum(scene[key] for scene in counts.values()) for key in ("wrong", "in vain")),
                f"{counts['door']['ms']:.0f}",
            ]
        )
    scenes = [f"{scene}, of {counts[scene]['came']}" for scene in attended]
    return table(["Method", "As an engine", *scenes, "Wrong marks", "Absentees proposed", "ms a frame, door"], rows)


def main():
    sections = {section.__name__: section for section in (att, patterns, learners, conditions, detectors, sessions)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--cache", type=Path, help="keep each measurement here, so that a stopped run can go on")
    parser.parse_args(namespace=options)
    for name in options.sections:
        text, opening, closing = sections[name](), f"<!-- {name} -->\n", f"\n<!-- /{name} -->"
        before, rest = PAGE.read_text().split(opening)
        PAGE.write_text(before + opening + text + closing + rest.split(closing)[1])


if __name__ == "__main__":
    main()
