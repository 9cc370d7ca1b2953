"""A simulated webcam at /dev/video987, for processes that have its `environment`."""

import shutil
import subprocess
import threading
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.cameras import jpegs

needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not installed")


class Webcam:
    def __init__(self, folder):
        self._folder, self.closed = folder, threading.Event()
        self.spoil = lambda frame: frame
        self.show(None)
        self.become("MJPG")
        self._write("frame", self._frames[0])

    def __enter__(self):
        library = self._folder / "webcam.so"
        subprocess.run(["gcc", "-shared", "-fPIC", Path(__file__).with_name("webcam.c"), "-o", library], check=True)
        self.environment = {"LD_PRELOAD": str(library), "WEBCAM": str(self._folder)}
        threading.Thread(target=self._film, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()

    def show(self, person):
        self._frames = jpegs(person)

    def become(self, state):
        self._write("state", state.encode())
        self._state = state

    def _film(self):
        numbers = count()
        while not self.closed.wait(1 / 12):
            frames = self._frames
            frame = frames[next(numbers) % len(frames)]
            if self._state == "YUYV":
                image = cv2.imdecode(np.frombuffer(frame, np.uint8), cv2.IMREAD_COLOR)
                frame = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_YUYV).tobytes()
            self._write("frame", self.spoil(frame))

    def _write(self, name, content):
        (draft := self._folder / f"next-{name}").write_bytes(content)
        draft.replace(self._folder / name)
