"""A live camera's frames wait in memory while the CPU is short. The clock is made up, so nothing is timed."""

from itertools import count

import cv2
import numpy as np
import pytest

from benchmarks.staging import Camera, walking_in
from tests.support import camera_photos, needs_models
from tui_attend.vision import backlog as backlog_module
from tui_attend.vision import recogniser as recogniser_module
from tui_attend.vision.backlog import Backlog
from tui_attend.vision.recogniser import Recogniser
from tui_attend.vision.sightings import Recognised


def picture(step):
    return cv2.circle(np.full((120, 160, 3), 90, np.uint8), (20 + 16 * (step % 8), 60), 18, (230, 200, 180), cv2.FILLED)


class Room:
    """A camera at five frames a second, and a CPU on which studying one takes `cost` seconds."""

    def __init__(self, cost, hurry=True):
        self.cost, self._hurry, self.now = cost, hurry, 0.0
        self.backlog = Backlog(lambda: self.now)
        self.offered, self.studied, self.longest = [], [], 0

    def run(self, seconds, moving=True):
        until = self.now + seconds
        while (at := self.now) < until:
            self.offered.append(at)
            for _, taken in self.backlog.due(picture(moving * len(self.offered)), at, hurry=self._hurry):
                self.studied.append(taken)
                self.now += self.cost
            self.now, self.longest = max(self.now, at + 0.2), max(self.longest, len(self.backlog))


@pytest.mark.parametrize(("cost", "hurry"), [(0.05, True), (0.6, False)], ids=["a fast PC", "a file"])
def test_nothing_waits_without_need(cost, hurry):
    room = Room(cost, hurry)
    room.run(10)
    assert (room.studied, room.longest) == (room.offered, 0)


def test_a_starved_room_keeps_its_frame_rate_and_catches_up_in_order():
    room = Room(0.6)
    room.run(20)
    assert len(room.offered) > 85 > 10 > len(room.studied)
    room.cost = 0.02
    room.run(15)
    assert room.studied == room.offered


def test_a_still_picture_is_the_time_to_catch_up():
    room = Room(0.3)
    room.run(5)
    moved = list(room.offered)
    room.run(20, moving=False)
    assert room.studied[: len(moved)] == moved
    assert len(room.backlog) == 0


def test_a_full_backlog_slows_the_caller_and_drops_nothing(monkeypatch):
    monkeypatch.setattr(backlog_module, "MOST_BYTES", 20_000)
    room = Room(0.6)
    room.run(60)
    assert 5 < room.longest < 20
    assert room.studied + [at for _, at in room.backlog.drain()] == room.offered


@needs_models
def test_people_whose_frames_waited_are_marked_as_of_their_arrival(bench, gallery, monkeypatch):
    frames = list(Camera().film(walking_in({who: camera_photos(who) for who in ("006", "010")})))

    def arrivals(sightings):
        return {each.person: each.first_seen for each in reversed(sightings) if isinstance(each, Recognised)}

    unhurried = arrivals(bench.watch(gallery, frames))
    clock = count(0, 0.3)
    monkeypatch.setattr(recogniser_module, "Backlog", lambda: Backlog(lambda: next(clock)))
    monkeypatch.setattr(backlog_module, "RESPITE", 1e6)
    recogniser = Recogniser(bench.engine, gallery)
    at_once = [sighting for at, image in frames for sighting in recogniser.see(image, at, hurry=True)]
    assert len(arrivals(at_once)) < len(unhurried) == 2
    assert arrivals(at_once + recogniser.finish()) == pytest.approx(unhurried, abs=0.3)
