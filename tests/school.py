"""A school on a clock that jumps. Only time and the camera are simulated: real photos pass a real recogniser."""

from contextlib import nullcontext
from datetime import datetime
from functools import cache

from tests.support import enrolment_photos
from tui_attend.demo.doorway import Arrival, film
from tui_attend.service.daemon import serve
from tui_attend.session.runner import Runner
from tui_attend.vision.sources.frame import Frame


def at(text):
    """A local time, such as 2026-03-02 09:00."""
    return datetime.fromisoformat(text).timestamp()


@cache
def walk_past(person):
    """Four pictures a second: the empty doorway, them, and the empty doorway until they are lost."""
    return list(film([Arrival(enrolment_photos(person)[:3], 0.2, 2)], 4))[::3]


class PowerCut(BaseException):
    """Not an Exception, so that nothing catches it."""


class School:
    def __init__(self, workspace):
        self.workspace, self.time, self.told = workspace, 0.0, []
        self.passes = []
        """When each person walks past the camera, as (time, ID)."""
        self.errands = {}
        """What someone does at a time when no session runs."""
        self.dead_camera = (0, 0)
        self.stops = None
        """When someone stops the session that is running."""
        self._off, self._just_ran = 0.0, False

    def switch_on(self, first, last):
        """Run `serve` from one time until another. Any session that is running then is cut off."""
        self.time, self._off = at(first), at(last)
        try:
            serve(self.workspace, self, self.told.append, self._launch, room_timeout=None)
        except PowerCut:
            return

    def now(self):
        return self.time

    def wait(self, until):
        if self._just_ran:
            self._just_ran = False
            return True
        self.time = min(until, self._off, self.time + 86_400, *self.errands)
        if errand := self.errands.pop(self.time, None):
            errand()
        return self.time < self._off

    def _launch(self, workspace, plan):
        camera = _Camera(self._frames(plan.starts + 60 * plan.minutes))
        runner = Runner(workspace, plan, clock=self.now, open_source=lambda *_, **__: nullcontext(camera))
        runner.run(lambda *_: None, lambda *_: None)
        self._just_ran = True

    def _frames(self, closes):
        opened, end = self.time, min(closes, self._off)
        stopped = self.stops is not None and opened < self.stops < end
        end = self.stops if stopped else end
        if self.dead_camera[0] <= opened < self.dead_camera[1]:
            yield Frame(3, signal=False)
        else:
            for when, person in sorted(self.passes):
                if opened <= when < end:
                    for number, image in enumerate(walk_past(person)):
                        yield Frame(when - opened + number / 4, image)
        self.time = end
        yield Frame(end - opened)
        if stopped:
            yield None
        raise PowerCut


class _Camera:
    frames = 0

    def __init__(self, frames):
        self._frames = frames

    def read(self, wants, idle):
        return next(self._frames)
