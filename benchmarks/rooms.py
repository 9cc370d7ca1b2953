"""Measure many rooms at the bell: one crowd comes through every door at once. Needs ffmpeg and mediamtx.

    python -m benchmarks.rooms DATA FOLDER      (DATA holds chokepoint)

Each room reads the same RTSP stream on loopback, at 1440x1080, 30 frames a second and 4 Mbit/s.
docs/benchmarks/rooms.md gives the figures.
"""

import argparse
import json
import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.product import Product, marked, write_class
from benchmarks.real import TRUTH, confirmed_absent
from tui_attend.vision.models import models_folder

STILL = 10  # seconds in a piece of empty doorway; a shorter loop would be taken for a frozen picture
LEAD, CATCH_UP = 30, 30  # seconds of it in which the sessions start, and that they have after the crowd


def make_video(crowd: Path, folder: Path) -> Path:
    """The crowd between two stretches of empty doorway, with a sensor's noise."""
    if (video := folder / "bell.mp4").exists():
        return video
    coding = "-c:v libx264 -preset veryfast -g 60 -bf 0 -b:v 4M -maxrate 4M -bufsize 4M"
    still = f"trim=end_frame=1,tpad=stop_duration={STILL}:stop_mode=clone,trim=duration={STILL},"
    for name, first in (("still.mp4", still), ("crowd.mp4", "")):
        filters = f"{first}scale=1440:1080,noise=alls=4:allf=t"
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-i", crowd, "-vf", filters, *coding.split(), folder / name], check=True
        )
    pieces = ["still.mp4"] * (LEAD // STILL) + ["crowd.mp4"] + ["still.mp4"] * (3 * CATCH_UP // STILL)
    (listing := folder / "pieces.txt").write_text("".join(f"file {piece}\n" for piece in pieces))
    subprocess.run(["ffmpeg", "-v", "error", "-f", "concat", "-i", listing, "-c", "copy", video], check=True)
    return video


@contextmanager
def streaming(video: Path, port: int) -> Iterator[None]:
    config = {"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "paths": {"door": None}}
    config |= dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {"logLevel": "error"}
    (settings := video.with_name("mediamtx.yml")).write_text(json.dumps(config))
    output = f"-c copy -f rtsp -rtsp_transport tcp rtsp://127.0.0.1:{port}/door".split()
    with ExitStack() as stack:
        for words in (["mediamtx", settings], ["ffmpeg", "-v", "error", "-re", "-i", video, *output]):
            stack.callback(stack.enter_context(subprocess.Popen(words, stdin=subprocess.DEVNULL)).kill)
            time.sleep(1)
        yield


def usage(runners: list[int]) -> tuple[float, float]:
    """The MB of the runners and their launcher, with shared pages counted once, and their CPU seconds so far."""
    stats = {pid: Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in runners}
    processes = {*runners, *(int(stat[1]) for stat in stats.values())}
    sizes = (re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)[1] for pid in processes)
    ticks = sum(int(stat[11]) + int(stat[12]) for stat in stats.values())
    return sum(map(int, sizes)) / 1000, ticks / os.sysconf("SC_CLK_TCK")


def measure(options: argparse.Namespace, rooms: int, video: Path, source: Path) -> None:
    truth, names = json.loads(TRUTH.read_text()), [f"r{number}" for number in range(rooms)]
    product = Product(options.folder / f"{rooms}-rooms-{time.time():.0f}", source, "sface", options.models)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    for name in names:
        product.run("roster", "import", str(source / "roster.csv"), "--class", name)
        product.run("room", "add", name, "--source", f"rtsp://127.0.0.1:{port}/door?room={name}")
    product.run("train")
    with streaming(video, port), ThreadPoolExecutor(rooms) as pool:
        began, length, peak, spent = time.monotonic() - 1, truth["frames"] / truth["fps"], 0.0, []
        try:
            list(pool.map(lambda name: product.run("session", "start", name, "--room", name), names))
            started = time.monotonic() - began - 1
            runners = [room["pid"] for room in json.loads(product.run("status", "--json"))["rooms"] if room["running"]]
            for until in (LEAD, LEAD + length + CATCH_UP):
                while time.monotonic() - began < until:
                    peak = max(peak, usage(runners)[0])
                    time.sleep(2)
                spent.append((usage(runners)[1], time.monotonic()))
        finally:
            product.run("session", "stop", "--all")
    registers = [json.loads(product.run("register", name, "--json")) for name in names]
    came = truth["came"].keys() & {row["id"] for row in registers[0]}  # the others are strangers
    share = (spent[1][0] - spent[0][0]) / (spent[1][1] - spent[0][1]) / rooms
    print(
        f"{rooms} rooms, started in {started:.0f} s: {share:.0%} of a core each, {peak:.0f} MB in all\n"
        f"  marked of {len(came)}: {sorted(len(marked(rows).keys() & came) for rows in registers)}\n"
        f"  wrong: {sum(len(marked(rows).keys() - came) for rows in registers)}\n"
        f"  came, and confirmed absent: {sum(len(confirmed_absent(rows) & came) for rows in registers)}\n"
        f"  absentees confirmed: {sum(len(confirmed_absent(rows) - came) for rows in registers)}"
        f" of {sum(len(rows) - len(came) for rows in registers)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="see docs/benchmarks/README.md")
    parser.add_argument("folder", type=lambda path: Path(path).resolve(), help="a folder to work in")
    parser.add_argument("--models", type=Path, default=models_folder(), help="default: where tui-attend keeps them")
    parser.add_argument("--rooms", type=int, nargs="+", default=[12], help="how many, in each trial")
    options = parser.parse_args()
    people = sorted((options.data / "chokepoint/enrol").iterdir())
    source = write_class(options.folder / "class", {person.name: sorted(person.iterdir()) for person in people})
    video = make_video(options.data / "chokepoint/crowd.mp4", options.folder)
    for rooms in options.rooms:
        measure(options, rooms, video, source)


if __name__ == "__main__":
    main()
