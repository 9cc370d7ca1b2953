"""Whether someone who hurries through a still view, between two key frames, is missed by the decoder that skips it.

    python -m benchmarks.passers DATA      (DATA holds gt_db and videos)

Each pass lasts 0.8 s, in H.264 at 640x480, 25 frames a second and a fixed bit rate, with a key frame every 2 s.
The heads are photographs. Their motion, the plain bodies and the noise are simulated.
"""

import argparse
import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from benchmarks.scenes import head, paste
from tests.recordings import encode_h264, with_noise
from tui_attend.vision.models import models_folder
from tui_attend.vision.sources.recorded import VideoSource
from tui_attend.vision.sources.stillness import SETTLING

RATE, GROUP, PASS, PASSES = 25, 50, 20, 12
CODING = {"b": "600k", "maxrate": "600k", "bufsize": "600k", "g": str(GROUP)}


def film(room, heads, firsts, width, body, light):
    for number in range(firsts[-1] + 2 * GROUP):
        scene = room.astype(np.float32)
        for first, cutout in zip(firsts, heads, strict=True):
            if 0 <= (seconds := (number - first) / RATE) < PASS / RATE:
                x, size = 100 + first % 300 + 3 * width * seconds, width * (1 + 0.3 * seconds)
                if body:
                    corners = np.array([[x - 1.4 * size, 200 + 0.7 * size], [x + 1.4 * size, 200 + 7 * size]], int)
                    cv2.rectangle(scene, *corners.tolist(), (90, 60, 50), cv2.FILLED)
                paste(scene, cutout, x, 200 + 0.1 * size * np.sin(12 * seconds), size, 6 * np.sin(2 * seconds))
        yield (scene * light).astype(np.uint8)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="see docs/benchmarks/README.md")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    clip = cv2.VideoCapture(str(options.data / "videos/one-by-one-person-detection.mp4"))
    room, random = cv2.resize(clip.read()[1], (640, 480)), np.random.default_rng(options.seed)
    photos = random.choice(sorted(options.data.glob("gt_db/*/*")), PASSES)
    heads = [head(photo, models_folder()) for photo in photos]
    for light, width, body in product((1, 0.3), (16, 24, 48), (True, False)):
        firsts = GROUP * (SETTLING + 3 + 3 * np.arange(PASSES)) + random.integers(1, GROUP - PASS, size=PASSES)
        with tempfile.TemporaryDirectory() as folder:
            pictures = with_noise(film(room, heads, firsts, width, body, light), 3)
            with closing(
                VideoSource(encode_h264(Path(folder, "p.mp4"), pictures, RATE, CODING), paced=False)
            ) as source:
                frames = iter(lambda source=source: source.read(lambda _: True, idle=True), None)
                decoded = {round(frame.at * RATE) for frame in frames if frame.image is not None}
        tried = [first for first in firsts if first - GROUP not in decoded]  # the view was being skipped
        seen = sum(decoded.issuperset(range(first, first + PASS)) for first in tried)
        print(
            f"{light:.0%} of the light, a {width} px face {'with' if body else 'without'} a body: {seen}/{len(tried)}"
        )


if __name__ == "__main__":
    main()
