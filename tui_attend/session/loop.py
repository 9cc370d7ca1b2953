"""The worker thread's loop: capture, recognise, record. It never waits for a terminal or for training."""

import threading
import time
from bisect import bisect
from collections import deque
from dataclasses import replace

from tui_attend.session.photo_recogniser import PhotoRecogniser
from tui_attend.session.plan import PAUSED
from tui_attend.session.recorder import Recorder
from tui_attend.training.outcome import Training
from tui_attend.vision.faces import Image
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sightings import FaceInView
from tui_attend.vision.sources.frame import NO_SIGNAL, Fault, Frame, Source, Trouble
from tui_attend.vision.sources.health import HealthMonitor

PREVIEW_INTERVAL = 0.09
WATCHED_FOR = 1.5
"""Seconds after the last request for which preview frames are still made."""
RECONNECT_FROZEN_EVERY = 15.0
LAST_CATCH_UP = 30.0
"""Seconds after its end for which a session goes on studying frames that wait. The rest are a gap."""


class CaptureLoop:
    """Other threads read its public attributes, and may call `pause`, `use` and `watch`."""

    def __init__(self, source: Source, recogniser: Recogniser | PhotoRecogniser, health: HealthMonitor) -> None:
        self._source, self._recogniser, self._health = source, recogniser, health
        self._trainings: deque[Training] = deque(maxlen=1)  # a newer one replaces one that is waiting
        self._watched_until = 0.0
        self._last_picture = self._reconnected = float("-inf")
        self._age, self._read = 0.0, time.monotonic()  # of the latest frame, and when it was read
        self._pauses: list[float] = []  # when each began and ended, by the source's clock
        self.at = 0.0
        self.trouble: Trouble | None = None
        self.image: Image | None = None
        self.in_view: list[FaceInView] = []

    @property
    def behind(self) -> float:
        """Seconds from `at` to the present."""
        return self._age + time.monotonic() - self._read

    @property
    def paused(self) -> bool:
        return len(self._pauses) % 2 == 1

    def pause(self, paused: bool) -> None:
        """It holds for what is filmed from now on, whenever that is read."""
        if paused != self.paused:
            self._pauses.append(self.at + self.behind)

    def use(self, training: Training) -> None:
        self._trainings.append(training)

    def watch(self) -> None:
        self._watched_until = time.monotonic() + WATCHED_FOR

    def run(self, recorder: Recorder, stop: threading.Event, until: float = float("inf")) -> None:
        while True:
            until = min(until, self.at + self.behind) if stop.is_set() else until
            if self.at >= until or not (frame := self._source.read(self._wants, idle=self._idle(until))):
                break
            if frame.at + frame.age > until + LAST_CATCH_UP and frame.at < until:
                recorder.camera(Trouble(Fault.BEHIND, self.at), self.at)
                self.at = until
                break
            if self._trainings:
                training = self._trainings.pop()
                recorder.trained(training, self.at)
                if training.gallery:
                    self._recogniser.use(training.gallery)
            self.at, self._age, self._read = max(frame.at, self.at), frame.age, time.monotonic()
            self._check_camera(frame, recorder)
            if frame.image is not None:
                self.image, self._last_picture = frame.image, frame.at
                if not self._blind() and self._recogniser.wants(frame.at):
                    recorder.sighted(self._recogniser.see(frame.image, frame.at))
            recorder.flush(self.at)
            if frame.image is not None or self._blind():
                self.in_view = [
                    replace(face, state="looking", person=None)
                    if face.person and not recorder.may_name(face.person)
                    else face
                    for face in self._recogniser.in_view
                ]
        recorder.sighted(self._recogniser.finish())

    def _wants(self, at: float) -> bool:
        return (
            (not self._blind() and self._recogniser.wants(at))
            or self._health.wants(at)
            or (at - self._last_picture >= PREVIEW_INTERVAL and time.monotonic() < self._watched_until)
        )

    def _idle(self, until: float) -> bool:
        """Whether a still view may go mostly undecoded."""
        ending, watched = self.at + self.behind >= until, time.monotonic() < self._watched_until
        return self._recogniser.idle and not (self.trouble or self.paused or ending or watched)

    def _blind(self) -> bool:
        """A spoilt picture is still searched: a face may show in it all the same."""
        return self.trouble is not None and self.trouble.reason in (PAUSED, *NO_SIGNAL)

    def _check_camera(self, frame: Frame, recorder: Recorder) -> None:
        was_blind, trouble = self._blind(), self._health.check(frame, [face.box for face in self.in_view])
        self.trouble = Trouble(PAUSED, self.at) if bisect(self._pauses, self.at) % 2 else trouble
        if self._blind() and not was_blind:
            recorder.sighted(self._recogniser.finish())
        recorder.camera(self.trouble, self.at)
        if (
            trouble
            and trouble.reason == Fault.FROZEN
            and self.at - max(self._reconnected, trouble.since) > RECONNECT_FROZEN_EVERY
        ):
            self._reconnected = self.at
            self._source.reconnect()
