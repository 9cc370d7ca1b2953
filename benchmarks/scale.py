"""What a workspace of 3,000 people with 15 photos each costs, beside one of 30.

    python -m benchmarks.scale DATA FOLDER [--engine sface|lbph] [--people 3000]

The class that is timed is 30 real people, trained by the product. The other people's files are hard links to those
photos, and their samples are put straight into the cache: each is a real person's, with the signs of what sets that
person apart flipped at random, so that no two are alike. FOLDER must not exist yet, and is left for inspection.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

from tui_attend.native import configure_native_libraries

configure_native_libraries()

import numpy as np  # noqa: E402

from benchmarks.product import COMMAND, copy_person, write_roster  # noqa: E402
from tests.enrolment.filming import Actor, write_video  # noqa: E402
from tui_attend.people.folders import list_files  # noqa: E402
from tui_attend.session.client import status  # noqa: E402
from tui_attend.training.background import BackgroundTraining  # noqa: E402
from tui_attend.training.cache import CachedPhoto, SampleCache, packed  # noqa: E402
from tui_attend.training.extraction import folder_fingerprint  # noqa: E402
from tui_attend.workspace import Workspace  # noqa: E402

CLASS, PHOTOS, RUNS = 30, 15, 3


def real_people(data):
    """Fifteen photos each of 25 people of Georgia Tech's, then of 15 of Pointing'04's."""
    people = [sorted(folder.iterdir()) for folder in sorted((data / "gt_db").glob("*/"))]
    poses = [f"{tilt:+}{pan:+}" for tilt in (-15, 0, 15) for pan in range(-30, 31, 15)]
    for folder in sorted((data / "pointing04").glob("*/")):
        people.append([next(folder.glob(f"person??1??{pose}.jpg")) for pose in poses])
    return people


def write_class_file(workspace, name, ids):
    write_roster(workspace.rosters / f"{name}.csv", ids)


def run(workspace, *words, may_fail=False):
    """Wall and CPU seconds. Its peak memory is left out: a child's starts from its parent's."""
    began = time.monotonic()
    process = subprocess.Popen(
        [COMMAND, "-w", workspace.root, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, code, usage = os.wait4(process.pid, 0)
    assert may_fail or code == 0, words
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, 0


def report(what, runs):
    wall, cpu, memory = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"  {what:44}{wall:7.2f} s wall {cpu:7.2f} s CPU" + (f"{memory:6.0f} MB" if memory else ""), flush=True)


def build(workspace, engine, people, real):
    """Make the real class unless it is there, and add the others to it."""
    ids = [f"{number:05}" for number in range(people)]
    if not workspace.exists():
        workspace.create(engine)
        write_class_file(workspace, "class0", ids[:CLASS])
        for id, photos in zip(ids[:CLASS], real, strict=False):
            copy_person(photos, workspace.faces / id)
        report(f"first training, {CLASS * PHOTOS} photos", [run(workspace, "train")])
    if people == CLASS:
        return
    linked = workspace.root / "linked"
    copy_person(real[0], linked)
    for start in range(CLASS, people, CLASS):
        write_class_file(workspace, f"class{start // CLASS}", ids[start : start + CLASS])
    for id in ids[CLASS:]:
        shutil.copytree(linked, workspace.faces / id, copy_function=os.link)
    chance = np.random.default_rng(0)
    with closing(SampleCache(next(workspace.cache.glob("*/")))) as cache:
        patterns = [np.stack(samples) for id in ids[:CLASS] if len(samples := cache.samples([id])) == PHOTOS]
        centre = np.concatenate(patterns).mean(axis=0)
        for number, id in enumerate(ids[CLASS:]):
            pattern, files = patterns[number % len(patterns)], list_files(workspace.faces / id)
            flipped = (pattern - centre) * chance.choice([-1, 1], centre.shape[-1]) + centre
            photos = {
                name: CachedPhoto(stamp, f"{id}/{name}", sample=packed(sample.astype(pattern.dtype)))
                for (name, stamp), sample in zip(files.items(), flipped, strict=True)
            }
            cache.store(id, folder_fingerprint(files), photos)
    report(f"galleries of {people // CLASS} classes, and search for twins", [run(workspace, "train")])


def start_session(workspace, video):
    """Until `session start` returns. CPU time and memory are the runner's, at that moment and at the end."""
    wall, cpu, _ = run(workspace, "session", "start", "class0", "--source", video)
    try:
        process = Path(f"/proc/{status(workspace).process}")
        cpu += sum(map(int, (process / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")
        asked = run(workspace, "status")
        time.sleep(3)
        peak = next(line for line in (process / "status").read_text().splitlines() if line.startswith("VmHWM"))
    finally:
        run(workspace, "session", "stop")
    return (wall, cpu, int(peak.split()[1]) / 1024), asked


def new_person(workspace, photos, train):
    """The cost of `train`, which is given a function that moves a new student's folder into place."""
    roster = workspace.rosters / "class0.csv"
    before = roster.read_text()
    roster.write_text(before + "new,New Student\n")
    copy_person(photos, workspace.root / "arriving")
    try:
        return train(lambda: (workspace.root / "arriving").rename(workspace.faces / "new"))
    finally:
        roster.write_text(before)
        shutil.rmtree(workspace.faces / "new")
        run(workspace, "train")


def by_command(workspace):
    return lambda arrive: arrive() and run(workspace, "train")


def by_watcher(workspace, class_name):
    def train(arrive):
        idle, known = threading.Event(), threading.Event()
        background = BackgroundTraining(
            workspace, lambda training: (known if training.poses["new"] else idle).set(), class_name=class_name
        )
        background.start()
        idle.wait()
        began, cpu = time.monotonic(), time.process_time()
        arrive()
        known.wait()
        cost = time.monotonic() - began, time.process_time() - cpu, 0
        background.stop()
        return cost

    return train


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="sface")
    parser.add_argument("--people", type=int, default=3000)
    options = parser.parse_args()
    real, folder = real_people(options.data), options.folder.absolute()
    folder.mkdir()
    video = write_video(folder / "door.mp4", Actor(options.data, 1, series=2).perform())
    for people in (CLASS, options.people):
        print(f"{options.engine}, {people} people", flush=True)
        workspace = Workspace(folder / "school")
        build(workspace, options.engine, people, real)
        starts, asks = zip(*(start_session(workspace, video) for _ in range(RUNS)), strict=True)
        report("session start", starts)
        report("status", asks)
        report(
            "session run, 20 s of video",
            [run(workspace, "session", "run", "class0", "--source", video) for _ in range(RUNS)],
        )
        report("train, nothing new", [run(workspace, "train") for _ in range(RUNS)])
        ways = {
            "train": by_command(workspace),
            "in a session": by_watcher(workspace, "class0"),
            "in the app": by_watcher(workspace, None),
        }
        for way, train in ways.items():
            report(f"one new person, {way}", [new_person(workspace, real[-1 - n], train) for n in range(RUNS)])


if __name__ == "__main__":
    main()
