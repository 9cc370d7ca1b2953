"""One session on a day of video: its memory hour by hour, and whether any mark is wrong.

    python -m benchmarks.long_run DATA FOLDER [--engine sface|lbph] [--hours 8]

The class is 20 of Georgia Tech's people, of whom 14 come, each for the first time at another hour. Someone passes every
minute or so, and most are strangers. The faces are real and the motion is simulated. FOLDER keeps the video for reuse.
"""

import argparse
import json
import random
import shutil
import subprocess
import time
from itertools import cycle
from pathlib import Path

from tui_attend.native import configure_native_libraries

configure_native_libraries()

import cv2  # noqa: E402

from benchmarks.product import COMMAND, copy_person  # noqa: E402
from benchmarks.scale import write_class_file  # noqa: E402
from benchmarks.staging import RATE, Appearance, Camera  # noqa: E402
from tui_attend.register.events import Kind  # noqa: E402
from tui_attend.session.client import status  # noqa: E402
from tui_attend.workspace import Workspace  # noqa: E402

CLASS, COMING, POSES, PASSING = 20, 14, 10, 2.4
CAMERA = Camera((320, 240))


def cast(data):
    """The class's photos, and those of everyone else."""
    people = {f.name: sorted(f.iterdir()) for name in ("gt_db", "lfw") for f in sorted((data / name).glob("*/"))}
    students = dict(list(people.items())[:CLASS])
    return students, {name: photos for name, photos in people.items() if name not in students and len(photos) > 1}


def record(path, students, strangers, seconds):
    """Return who passed at which second."""
    chance, passes, frames = random.Random(1), [], 0
    video = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), RATE, CAMERA.size)
    quiet = cycle([image for _, image in CAMERA.film([Appearance("", [], 10, 10, (0, 0, 0))])])
    while frames < RATE * seconds:
        if chance.random() < 0.4:
            person = chance.choice(list(students)[: 1 + int(COMING * frames / RATE / seconds)][-3:])
            photos = students[person][POSES:]
        else:
            person, photos = chance.choice(list(strangers.items()))
        passes.append((frames / RATE, person))
        walk = Appearance(person, chance.sample(photos, 3), 0, PASSING, (130, 90, 50), (180, 125, 100))
        images = [image for _, image in CAMERA.film([walk])]
        for image in images + [next(quiet) for _ in range(RATE * chance.randrange(5, 120))]:
            video.write(image)
            frames += 1
    video.release()
    return passes


def watch(workspace, video):
    """The session's resident megabytes and open files, by the last whole hour of video that it has passed."""
    words = [COMMAND, "-w", workspace.root, "session", "run", "day", "--source", video]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as session:
        process, hour = Path(f"/proc/{session.pid}"), 0
        while session.poll() is None:
            time.sleep(1)
            if (live := status(workspace)) and live.elapsed >= 3600 * hour + 1800:
                resident = (process / "status").read_text().partition("VmRSS:")[2].split()[0]
                files = len(list((process / "fd").iterdir()))
                print(f"  {live.elapsed / 3600:4.1f} h {int(resident) / 1024:6.1f} MB {files:3} open files", flush=True)
                hour += 1
    assert session.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="sface")
    parser.add_argument("--hours", type=float, default=8)
    options = parser.parse_args()
    students, strangers = cast(options.data)
    options.folder.mkdir(exist_ok=True)
    video, script = (options.folder / f"{options.hours:g}-hours.{kind}" for kind in ("mp4", "json"))
    if not script.exists():
        script.write_text(json.dumps(record(video, students, strangers, 3600 * options.hours)))
    passes = json.loads(script.read_text())

    workspace = Workspace(options.folder / options.engine)
    shutil.rmtree(workspace.root, ignore_errors=True)
    workspace.create(options.engine)
    write_class_file(workspace, "day", students)
    for person, photos in students.items():
        copy_person(photos[:POSES], workspace.faces / person)
    subprocess.run([COMMAND, "-w", workspace.root, "train"], capture_output=True, check=True)
    watch(workspace, video)

    with workspace.register() as register:
        session = register.latest()
        marks = [(e.at - session.starts, e.person) for e in register.events(session.number) if e.kind is Kind.SEEN]
    wrong = [m for m in marks if not any(who == m[1] and -0.5 < m[0] - at < PASSING + 0.5 for at, who in passes)]
    came = {person for _, person in passes if person in students}
    print(f"{len(passes)} passes, {sum(person in strangers for _, person in passes)} of them by strangers")
    print(f"{len(came & {person for _, person in marks})} of {len(came)} students marked; wrong marks: {wrong or 0}")


if __name__ == "__main__":
    main()
