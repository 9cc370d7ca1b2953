"""A simulated doorway camera: photographs of faces walk towards it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tui_attend.vision.faces import Image
from tui_attend.vision.image_files import read_photo

WIDTH, HEIGHT, RATE = 640, 480, 12
SKIN = np.diag([0.85, 0.97, 1.115])
"""Tints the grey photographs, at the same brightness. A grey face in a room of colours looks like a print."""


@dataclass(frozen=True)
class Arrival:
    photos: Sequence[Path]
    """Shown in turn, as if the head moved."""
    enters: float
    stays: float = 3.0
    lane: int = 0
    """-1 for the left, 0 for the middle, 1 for the right."""


def film(arrivals: Sequence[Arrival], seconds: float) -> Iterator[Image]:
    heads = {photo: cv2.transform(read_photo(photo), SKIN) for arrival in arrivals for photo in arrival.photos}
    room = _room()
    grain = np.random.default_rng(0).integers(0, 5, (HEIGHT + 32, WIDTH, 3), np.uint8)
    for number in range(round(seconds * RATE)):
        frame = room.copy()
        for arrival in arrivals:
            way = (number / RATE - arrival.enters) / arrival.stays
            if 0 <= way < 1:
                head = heads[arrival.photos[int(way * len(arrival.photos))]]
                _draw_person(frame, head, WIDTH / 2 + arrival.lane * (125 + 45 * way), 190 + 30 * way, 1.3 + 0.9 * way)
        shift = number * 7 % 32
        yield cv2.add(frame, grain[shift : shift + HEIGHT])


def record(path: Path, arrivals: Sequence[Arrival], seconds: float) -> Path:
    video = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), RATE, (WIDTH, HEIGHT))
    for frame in film(arrivals, seconds):
        video.write(frame)
    video.release()
    return path


def _room() -> Image:
    room = np.full((HEIGHT, WIDTH, 3), (58, 52, 46), np.uint8)
    room[400:] = (40, 44, 52)
    cv2.rectangle(room, (215, 30), (425, 400), (30, 27, 24), cv2.FILLED)
    cv2.rectangle(room, (215, 30), (425, 400), (84, 92, 100), 8)
    return room


def _draw_person(frame: Image, head: Image, x: float, y: float, scale: float) -> None:
    height, width = head.shape[:2]
    shoulders = (round(0.75 * width * scale), round(1.1 * height * scale))
    cv2.ellipse(frame, (round(x), round(y + 1.52 * height * scale)), shoulders, 0, 0, 360, (120, 84, 56), cv2.FILLED)
    oval = np.zeros((height, width), np.float32)
    cv2.ellipse(oval, (width // 2, height // 2), (width // 2, height // 2 + 3), 0, 0, 360, (1,), cv2.FILLED)
    placing = np.array([[scale, 0, x - scale * width / 2], [0, scale, y - scale * height / 2]])
    opacity = cv2.warpAffine(cv2.blur(oval, (5, 5)), placing, (WIDTH, HEIGHT))
    frame[:] = cv2.blendLinear(cv2.warpAffine(head, placing, (WIDTH, HEIGHT)), frame, opacity, 1 - opacity)
