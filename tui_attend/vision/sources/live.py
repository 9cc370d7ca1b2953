"""USB cameras and network streams. A thread drains the camera, so the reader only ever gets the newest frame."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from queue import Empty, SimpleQueue

from tui_attend.errors import AttendError, explain
from tui_attend.vision.faces import Image
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.decoding import DecodedPicture
from tui_attend.vision.sources.frame import (
    LOGIN_FAULTS,
    LONGEST_LAG,
    LONGEST_STEP,
    OPEN_TIMEOUT,
    Fault,
    Frame,
    Refused,
    Trouble,
    Wants,
)
from tui_attend.vision.sources.network import network_pictures, no_picture
from tui_attend.vision.sources.ssh import ssh_pictures
from tui_attend.vision.sources.usb import usb_pictures

NO_SIGNAL_AFTER = 2.0
OLDEST_FRAME = 0.3
PROBATION = 10.0
"""Seconds for which a PC that fell behind twice, or could not catch up, must keep up before it is trusted again."""
LONGEST_CATCH_UP = 1.0
KEY_FRAME_TIMEOUT = 30.0
"""Seconds for which packets may come with no picture. Smart codecs send key frames 8 to 12 s apart."""
LONGEST_RETRY = 4.0
LOGIN_RETRY = 300.0
"""Seconds after a refused login, doubled each time: a lesson makes four tries, and cameras lock at five or more."""
_TICK = 0.02


class LiveSource:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._began = self._last_frame = self._last_read = _now()
        self._key_frames = self._key_frames_told = 0
        self._breaks: deque[Trouble] = deque()
        self._behind_until = self._last_stall = -math.inf
        self._pictures: SimpleQueue[tuple[float, Image, int]] = SimpleQueue()
        self._wanted, self._restart, self._closing, self._tried = (threading.Event() for _ in range(4))
        self._failure: AttendError | None = None
        self.frames = 0
        self._thread = threading.Thread(target=self._keep_connected, name="camera", daemon=True)
        self._thread.start()

    def await_picture(self, *, required: bool) -> None:
        """Wait for the first try at connecting, which is no outage. The source's clock starts after it."""
        self._tried.wait(OPEN_TIMEOUT + KEY_FRAME_TIMEOUT + 1)
        if required and not self.frames:
            self.close()
            raise self._failure or no_picture(self._address)
        self._began = self._last_read = _now()
        self._breaks.clear()

    def read(self, wants: Wants) -> Frame:
        frame = self._newest(wants)
        before, self._last_read = self._last_read, _now()
        if self._last_read - before > LONGEST_STEP:  # the recogniser is starved, or the PC was suspended
            if before - self._last_stall < PROBATION:
                self._behind_until = self._last_read + PROBATION
            self._last_stall = self._last_read
            self._breaks.appendleft(Trouble(Fault.BEHIND, before))
        trouble = self._breaks.popleft() if self._breaks else None
        if self._last_read < self._behind_until:
            trouble = Trouble(Fault.BEHIND, trouble.since if trouble else before)
        if not frame.signal and isinstance(failure := self._failure, Refused):
            trouble = Trouble(failure.fault, self._last_frame)
        return replace(frame, trouble=trouble and Trouble(trouble.reason, max(trouble.since - self._began, 0)))

    def reconnect(self) -> None:
        self._restart.set()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(OPEN_TIMEOUT + 1)

    def _newest(self, wants: Wants) -> Frame:
        if wants(_now() - self._began):
            if self._pictures.empty():
                self._wanted.set()
            try:
                taken, image, key_frames = self._pictures.get(timeout=0.25)
                if _now() - taken < OLDEST_FRAME:
                    key, self._key_frames_told = key_frames != self._key_frames_told, key_frames
                    return Frame(max(taken - self._began, 0), image, key=key)
            except Empty:
                pass
        else:
            time.sleep(_TICK)
        now = _now()
        return Frame(now - self._began, signal=now - self._last_frame < NO_SIGNAL_AFTER, key=False)

    def _keep_connected(self) -> None:
        retry, login_retry = 0.25, LOGIN_RETRY
        while not self._closing.is_set():
            before = self.frames
            self._restart.clear()
            try:
                with closing(_connect(self._address, self._needs_picture)) as pictures:
                    self._drain(pictures)
            except (AttendError, OSError) as error:
                self._failure = explain(error)
            finally:
                self._tried.set()
            if self.frames > before:
                retry, login_retry = 0.25, LOGIN_RETRY
            elif isinstance(self._failure, Refused) and self._failure.fault in LOGIN_FAULTS:
                retry, login_retry = login_retry, 2 * login_retry
            else:
                retry = min(2 * retry, LONGEST_RETRY)
            self._closing.wait(retry)

    def _needs_picture(self) -> bool:
        """Whether a frame that could be skipped must be decoded, for the reader or to show that the camera works."""
        return self._wanted.is_set() or not self.frames or _now() - self._last_frame > LONGEST_STEP / 3

    def _drain(self, pictures: Iterator[DecodedPicture]) -> None:
        stamped = self._address.target.startswith(("rtsp", "ssh"))  # other cameras' times are made up by their reader
        backlog, clock, connected = _Backlog(), _StreamClock(), _now()
        timeout = KEY_FRAME_TIMEOUT if self._address.kind == "stream" else OPEN_TIMEOUT
        for picture in pictures:
            taken, self._failure = _now(), None
            if self._closing.is_set() or self._restart.is_set() or taken - max(connected, self._last_frame) > timeout:
                return
            if not picture.to_bgr:
                self.frames += picture.skipped
                continue
            self._key_frames += picture.key
            if stamped:
                if not self._keep_up(clock, taken, picture.stamp or 0.0):
                    return
                if backlog.holds(taken, picture.stamp or 0.0):
                    continue
            if self._wanted.is_set():
                if (image := picture.to_bgr()) is None:
                    continue
                self._wanted.clear()
                self._pictures.put((taken, image, self._key_frames))
            self._last_frame = taken
            self.frames += 1
            self._tried.set()

    def _keep_up(self, clock: "_StreamClock", taken: float, stamp: float) -> bool:
        """Note frames that were lost or are late. False if only connecting again will shed the backlog."""
        step = clock.tick(taken, stamp)
        if step > LONGEST_STEP and taken - self._last_frame < NO_SIGNAL_AFTER:
            self._breaks.append(Trouble(Fault.SKIPPING, taken - step))
        if clock.late_for > LONGEST_CATCH_UP:
            if taken > self._behind_until:
                self._breaks.append(Trouble(Fault.BEHIND, taken - clock.late_for - LONGEST_LAG))
            self._behind_until = taken + PROBATION
        if clock.late_for > PROBATION:
            self._behind_until += OPEN_TIMEOUT + PROBATION
        return clock.late_for <= PROBATION


class _StreamClock:
    """Compares a stream's own times with the PC's."""

    DRIFT = 0.005
    """Seconds a second by which two clocks may honestly disagree."""

    def __init__(self) -> None:
        self._least_delay, self._taken, self._stamp, self._on_time = math.inf, 0.0, 0.0, 0.0
        self.late_for = 0.0
        """For how long frames have been more than LONGEST_LAG old when decoded."""

    def tick(self, taken: float, stamp: float) -> float:
        """Return the stream's time since the frame before."""
        step = stamp - self._stamp if self._taken else 0.0
        if stamp <= 0 or step < -LONGEST_STEP:  # it has no times, or has started them afresh
            self._least_delay = math.inf
        self._least_delay = min(self._least_delay + self.DRIFT * (taken - self._taken), taken - stamp)
        if taken - stamp - self._least_delay <= LONGEST_LAG or taken - self._taken > LONGEST_STEP > self.late_for:
            self._on_time = taken  # after a stall it has a moment to catch up
        self._taken, self._stamp, self.late_for = taken, stamp, taken - self._on_time
        return step


class _Backlog:
    """Old frames come in a rush on connecting and after a short stall. It ends when two come at the usual pace."""

    def __init__(self) -> None:
        self._previous: tuple[float, float] | None = None
        self._until, self._paced = 0.0, 0

    def holds(self, taken: float, stamped: float) -> bool:
        previous, self._previous = self._previous, (taken, stamped)
        waited, advanced = (taken - previous[0], stamped - previous[1]) if previous else (math.inf, 0)
        if taken < self._until:
            # One pause may be a busy PC's. A slow stream whose stamps are wrong still gets every third frame through.
            self._paced = self._paced + 1 if waited > advanced / 2 > 0 or waited > OLDEST_FRAME else 0
            self._until = 0.0 if self._paced == 2 else self._until
        elif waited - advanced > OLDEST_FRAME and not self._until:
            self._until, self._paced = taken + LONGEST_CATCH_UP, 0
        else:
            self._until = 0.0
        return self._until > 0


def _now() -> float:
    """Unlike time.monotonic, it goes on while the PC is suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _connect(address: Address, wanted: Callable[[], bool]) -> Generator[DecodedPicture, None, None]:
    if address.kind == "camera":
        return usb_pictures(address.target)
    return ssh_pictures(address, address.remote) if address.remote else network_pictures(address, wanted)
