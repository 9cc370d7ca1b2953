"""A session that is behind its camera: what it still studies at a stop or a pause, and what becomes a gap."""

import threading
from itertools import count
from unittest.mock import Mock

import numpy as np

from tui_attend.session.loop import LAST_CATCH_UP, CaptureLoop
from tui_attend.vision.sources.frame import Frame, Trouble
from tui_attend.vision.sources.health import HealthMonitor

PICTURE = np.zeros((48, 64, 3), np.uint8)


def run(age, errands):
    """One frame a second, each `age(at)` old. Returns the loop, the times studied, and the troubles recorded."""
    stop, times = threading.Event(), count()

    def read(wants, idle):
        errands.get(at := next(times), lambda *_: None)(loop, stop)
        return Frame(at, PICTURE, age=age(at))

    recogniser, recorder = Mock(in_view=[]), Mock()
    loop = CaptureLoop(Mock(read=read), recogniser, HealthMonitor(photos=True))
    loop.run(recorder, stop)
    troubles = [call.args[0] for call in recorder.camera.call_args_list if call.args[0]]
    return loop, [call.args[1] for call in recogniser.see.call_args_list], troubles


def stopping(_, stop):
    stop.set()


def test_what_was_filmed_before_a_stop_is_still_studied():
    loop, studied, troubles = run(lambda at: max(25 - at, 0), {5: stopping})
    assert (loop.at, studied, troubles) == (26, list(range(27)), [])


def test_what_cannot_be_studied_soon_after_it_is_a_gap():
    loop, studied, troubles = run(lambda at: 40 + 2 * at, {0: stopping})  # each second of video takes three
    assert (int(loop.at), studied[-1], troubles) == (40, LAST_CATCH_UP / 3, [Trouble("PC too slow", LAST_CATCH_UP / 3)])


def test_a_pause_holds_for_what_is_filmed_during_it_whenever_that_is_read():
    errands = {3: lambda loop, _: loop.pause(True), 5: lambda loop, _: loop.pause(False), 11: stopping}
    _, studied, troubles = run(lambda at: 4.5 if at < 8 else 0, errands)
    assert (studied, troubles[0]) == ([0, 1, 2, 3, 4, 5, 6, 9, 10, 11, 12], Trouble("paused", 7))
