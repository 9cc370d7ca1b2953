"""Runs tui-attend through its command line, and scores its register against the truth."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

COMMAND = os.environ.get("TUI_ATTEND", Path(sys.executable).with_name("tui-attend"))
EARLY, GRACE = 0.1, 1.0  # seconds before entering and after leaving in which a mark is still right


def write_roster(path: Path, ids: Iterable[str]) -> None:
    path.write_text("id,name\n" + "".join(f"{id},Student {id}\n" for id in ids))


def copy_person(photos: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for photo in photos:
        shutil.copyfile(photo, folder / photo.name)


def write_class(folder: Path, photos: Mapping[str, list[Path]]) -> Path:
    """Write roster.csv and faces/<id>/ into `folder`, and return it."""
    for who, files in photos.items():
        copy_person(files, folder / "faces" / who)
    write_roster(folder / "roster.csv", photos)
    return folder


class Product:
    """A fresh workspace holding the class in `source`, trained."""

    def __init__(self, workspace: Path, source: Path, engine: str, models: Path) -> None:
        self.workspace = workspace
        # The lbph engine is measured as it runs on a machine that has no models.
        models = models if engine == "sface" else workspace / "no-models"
        self.environment = os.environ | {"TUI_ATTEND_MODELS": str(models)}
        self.run("init", "--engine", engine)
        self.run("roster", "import", str(source / "roster.csv"), "--class", "lab")
        shutil.copytree(source / "faces", workspace / "faces", dirs_exist_ok=True)
        self.run("train")

    def run(self, *words: str) -> str:
        command = [COMMAND, "-w", self.workspace, *words]
        done = subprocess.run(
            command, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(f"{done.stderr}\n`tui-attend {' '.join(words[:2])}` exited with {done.returncode}")
        return done.stdout

    def take_register(self, video: Path) -> tuple[list[dict], float]:
        """The register's rows, and the CPU seconds of the whole `session run` command."""
        before = _children_cpu()
        self.run("session", "run", "lab", "--source", str(video))
        cpu = _children_cpu() - before
        return json.loads(self.run("register", "lab", "--json")), cpu

    def identify(self, photos: Iterable[str]) -> dict[str, str | None]:
        """The ID given to the face nearest the middle of each photo."""
        rows = json.loads(self.run("identify", "--class", "lab", "--json", *photos))
        return {row["image"]: _subject(row) for row in rows}


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _subject(row: dict) -> str | None:
    import cv2  # not at the top: it would count in the peak memory of the commands that term.py starts

    height, width = cv2.imread(row["image"]).shape[:2]

    def off_centre(face: dict) -> float:
        x, y, w, h = face["box"]
        return abs(x + w / 2 - width / 2) + abs(y + h / 2 - height / 2)

    return min(row["faces"], key=off_centre)["id"] if row["faces"] else None


def marked(rows: list[dict]) -> dict[str, float]:
    """Who was marked, and how many seconds into the video."""
    return {row["id"]: row["seconds"] for row in rows if row["status"] in ("present", "late")}


def in_view(came: Mapping[str, list[float]], who: str, at: float) -> bool:
    return who in came and came[who][0] - EARLY <= at <= came[who][1] + GRACE


@dataclass
class Score:
    marked: int
    wrong: int
    wait: float
    cpu: float


def score(name: str, truth: dict, marks: dict[str, float], cpu: float, note: str) -> Score:
    """Print and return one result. A mark is wrong unless its student was in view."""
    came = truth["came"]
    waits = [at - came[who][0] for who, at in marks.items() if in_view(came, who, at)]
    result = Score(len(waits), len(marks) - len(waits), statistics.median(waits or [0]), cpu)
    print(
        f"  {name:18} marked {result.marked:2}/{len(came):<2}  wrong {result.wrong:2}"
        f"  wait {result.wait:4.1f} s  {1000 * cpu / truth['frames']:7.1f} CPU ms/frame  {note}",
        flush=True,
    )
    return result
