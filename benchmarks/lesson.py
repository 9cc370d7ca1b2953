"""The CPU and memory that a lesson costs on a live 1080p H.264 camera at 4 Mbit/s, busy for a tenth of the time.

    python -m benchmarks.lesson FOLDER [COMMAND ...] [--quiet] [--short | --file]

FOLDER keeps the recording for the next run.
Each COMMAND is a `tui-attend` to measure, such as an older release's. All watch the same stream from a real RTSP
server, so it needs mediamtx and ffmpeg. The lesson takes 50 minutes, after a lead-in that is not counted.
People arrive for four minutes, and five more times later on. With --short it takes two minutes, with one busy spell.
The doorway is drawn and its noise simulated; the faces are photographs. The camera shows a clock.
It fills its bit rate with noise, unless it is --quiet: then 4 Mbit/s is its ceiling, and a still view takes little.
A live run needs an idle machine. With --file each reads 72 s of the recording at full speed, which does not.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

import tests.conftest  # noqa: F401  (says where the models are)
from tests.faults.servers import end, free_port, launch
from tests.recordings import encode_h264, with_noise
from tests.spoiling import with_clock
from tests.support import COMMAND, POSES, STUDENTS, copy_photos, enrolment_photos, eventually
from tui_attend.demo import doorway

RATE, PART = 25, 12
SECONDS = {"still": 5 * PART, "busy": PART}
WHOLE = ["busy"] * 20 + (["still"] * 7 + ["busy"]) * 5 + ["still"] * 10
SHORT = ["still", "busy", "still"]
CODING = {"maxrate": "4M", "bufsize": "4M", "g": "50"}
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]
CAME = [student.id for student in STUDENTS[:4]]


def widened(scene):
    return cv2.copyMakeBorder(cv2.resize(scene, (1440, 1080)), 0, 0, 240, 240, cv2.BORDER_REPLICATE)


def record(folder, quiet):
    """Film each kind of part, unless the folder has them."""
    if (folder / "busy.mp4").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    arrivals = [doorway.Arrival(enrolment_photos(id)[:3], 3 * n, lane=n % 3 - 1) for n, id in enumerate(CAME)]
    coding = CODING | ({"crf": "23"} if quiet else {"b": "4M"})
    for name, people in (("still", []), ("busy", arrivals)):
        scenes = list(doorway.film(people, PART)) if people else [next(doorway.film([], 1))]
        shown = (scenes[n * doorway.RATE // RATE % len(scenes)] for n in range(SECONDS[name] * RATE))
        noisy = with_noise((widened(scene) for scene in shown), 1.5 if quiet else 4)
        encode_h264(folder / f"{name}.mp4", (with_clock(p, n // RATE) for n, p in enumerate(noisy)), RATE, coding)


def joined(films, names):
    """The options with which ffmpeg reads these parts in turn."""
    (films / "parts").write_text("".join(f"file {name}.mp4\n" for name in names))
    return ["-f", "concat", "-i", films / "parts"]


class Product:
    def __init__(self, command, folder):
        self.command, self._folder = command, folder
        self.run("init")
        self.run("settings", "poses_needed", str(POSES))
        (folder / "class.csv").write_text("id,name\n" + "".join(f"{each.id},{each.name}\n" for each in STUDENTS))
        self.run("roster", "import", folder / "class.csv", "--class", "lab")
        for student in STUDENTS:
            copy_photos(student.id, folder / "faces" / student.id)
        self.run("train")

    def run(self, *words):
        return subprocess.run([self.command, "-w", self._folder, *words], check=True, capture_output=True).stdout

    def start(self, url):
        words = [self.command, "-w", self._folder, "session", "run", "lab", "--source", url]
        own_locks = os.environ | {"XDG_STATE_HOME": str(self._folder / "locks")}
        self._process = subprocess.Popen(words, env=own_locks, stdout=subprocess.DEVNULL)
        return self._process

    def usage(self):
        """CPU seconds and proportional megabytes, of all its processes."""
        processes, total = [self._process.pid], np.zeros(2)
        for process in processes:
            folder = Path(f"/proc/{process}")
            processes += [int(child) for path in folder.glob("task/*/children") for child in path.read_text().split()]
            ticks = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
            memory = int((folder / "smaps_rollup").read_text().partition("Pss:")[2].split()[0])
            total += ticks / os.sysconf("SC_CLK_TCK"), memory / 1000
        return total

    def marks(self):
        rows = json.loads(self.run("register", "lab", "--json"))
        return {row["id"]: row["seconds"] for row in rows if row["seconds"] is not None}


def watch_live(products, films, folder, lesson):
    port = free_port()
    url = f"rtsp://127.0.0.1:{port}/door"
    config = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "paths": {"door": None}}
    (folder / "mediamtx.yml").write_text(json.dumps(config | dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False)))
    with ExitStack() as stack:
        stack.callback(end, launch(["mediamtx", "mediamtx.yml"], folder / "log", "[RTSP]"))
        sending = f"-c copy -f rtsp -rtsp_transport tcp {url}".split()
        stack.callback(end, subprocess.Popen([*FFMPEG, "-re", *joined(films, ["still", *lesson, "still"]), *sending]))
        eventually(lambda: "is publishing" in (folder / "log").read_text(), 60)
        usages, due = [], time.monotonic()
        for product in products:
            stack.callback(end, product.start(url))
        for name in ["still", *lesson]:
            due += SECONDS[name]
            time.sleep(max(0, due - time.monotonic()))
            usages.append([product.usage() for product in products])
        for product, usage in zip(products, np.swapaxes(usages, 0, 1), strict=True):
            spent, names = np.diff(usage[:, 0]), np.array(lesson)
            share = spent.sum() / sum(map(SECONDS.get, lesson))
            print(f"{product.command}: {share:.1%} of a core, {usage[:, 1].max():.0f} MB")
            print(*(f"  {name}: {spent[names == name].mean() / seconds:.1%}" for name, seconds in SECONDS.items()))
            print(f"  of {len(CAME)} who came, marked after these seconds: {product.marks()}")


def read_file(products, films, folder):
    film = folder / "lesson.mp4"
    subprocess.run([*FFMPEG, *joined(films, ["still", "busy"]), "-c", "copy", film], check=True)
    for product in products:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        product.run("session", "run", "lab", "--source", film)
        print(f"{product.command}: {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f} s of CPU")
        print(f"  of {len(CAME)} who came, marked after these seconds: {product.marks()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("commands", nargs="*", default=[COMMAND])
    parser.add_argument("--quiet", action="store_true")
    parser.add_argument("--short", action="store_true")
    parser.add_argument("--file", action="store_true")
    options = parser.parse_args()
    films = options.folder.absolute() / ("quiet" if options.quiet else "noisy")
    record(films, options.quiet)
    print(f"{8 * (films / 'still.mp4').stat().st_size / SECONDS['still'] / 1e6:.1f} Mbit/s while still")
    with tempfile.TemporaryDirectory() as scratch:
        products = [Product(command, Path(scratch, str(n))) for n, command in enumerate(options.commands)]
        if options.file:
            read_file(products, films, Path(scratch))
        else:
            watch_live(products, films, Path(scratch), SHORT if options.short else WHOLE)


if __name__ == "__main__":
    main()
