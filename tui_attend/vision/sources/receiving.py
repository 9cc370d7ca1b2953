"""Receiving a camera's packets on a thread of their own, and keeping them in bounded memory until they are read.

Nothing is decoded here. So a PC that is short of CPU, as when every bell rings at once, loses no frame: it names people
a little later.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import cv2

from tui_attend.errors import AttendError, explain
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.decoding import DecodedPicture, Packet
from tui_attend.vision.sources.frame import LOGIN_FAULTS, LONGEST_LAG, LONGEST_STEP, OPEN_TIMEOUT, Refused
from tui_attend.vision.sources.network import network_packets
from tui_attend.vision.sources.ssh import ssh_packets
from tui_attend.vision.sources.usb import usb_pictures

MOST_BYTES = 32_000_000  # a minute at 4 Mbit/s
JPEG = [cv2.IMWRITE_JPEG_QUALITY, 88]  # finer than a camera's own coding
KEPT_EVERY = 0.19
"""Seconds between the frames that are kept while others wait, if each can be decoded alone."""
LONGEST_CATCH_UP, GIVE_UP = 1.0, 10.0
"""Seconds for which packets may be received late before some may be lost, and before connecting again."""
LONGEST_RETRY = 4.0
LOGIN_RETRY = 300.0
"""Seconds after a refused login, doubled each time: a lesson makes four tries, and cameras lock at five or more."""


class Arrival(NamedTuple):
    at: float
    """When it was filmed, by `now`."""
    content: Packet | DecodedPicture
    key: bool
    size: int
    after_loss: bool = False
    """Frames before it were, or may have been, lost because this PC is too slow."""


class Receiver:
    def __init__(self, address: Address, longest_wait: float) -> None:
        self._address, self.queue = address, ArrivalQueue(longest_wait)
        self.wants: Callable[[float], bool] = lambda _: True
        """Whether the reader needs a frame filmed at this time."""
        self.failure: AttendError | None = None
        self.tried = threading.Event()
        """The first connection has ended, or could not be made."""
        self._restart, self._closing = threading.Event(), threading.Event()
        self._last_kept = -math.inf
        self._thread = threading.Thread(target=self._keep_connected, name="camera", daemon=True)
        self._thread.start()

    def reconnect(self) -> None:
        self._restart.set()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(OPEN_TIMEOUT + 1)

    def _keep_connected(self) -> None:
        retry, login_retry = 0.25, LOGIN_RETRY
        while not self._closing.is_set():
            before = self._last_kept
            self._restart.clear()
            try:
                with closing(_connect(self._address)) as contents:
                    self._receive(contents)
            except (AttendError, OSError) as error:
                self.failure = explain(error)
            finally:
                self.tried.set()
            if self._last_kept != before:
                retry, login_retry = 0.25, LOGIN_RETRY
            elif isinstance(self.failure, Refused) and self.failure.fault in LOGIN_FAULTS:
                retry, login_retry = login_retry, 2 * login_retry
            else:
                retry = min(2 * retry, LONGEST_RETRY)
            self._closing.wait(retry)

    def _receive(self, contents: Iterator[Packet | DecodedPicture]) -> None:
        stamped = self._address.target.startswith(("rtsp", "ssh"))  # other cameras' times are made up by their reader
        clock = StreamClock()
        for content in contents:
            self.failure = None
            at = clock.filmed(now(), content.stamp or 0.0) if stamped else now()
            self.queue.put(self._keep(content, at)._replace(after_loss=clock.late_for > LONGEST_CATCH_UP))
            if self._closing.is_set() or self._restart.is_set() or clock.late_for > GIVE_UP:
                return

    def _keep(self, content: Packet | DecodedPicture, at: float) -> Arrival:
        """What is kept of a frame: nothing but its time, if neither the reader nor another frame needs it."""
        wanted = at - self._last_kept >= KEPT_EVERY if self.queue.bytes else self.wants(at)
        if isinstance(content, Packet):
            if wanted or not content.decoder.intra_only:
                self._last_kept = at
                return Arrival(at, content, content.coded.is_keyframe or content.decoder.intra_only, content.coded.size)
        elif wanted and content.to_bgr and (image := content.to_bgr()) is not None:
            self._last_kept = at
            if not self.queue.bytes:
                return Arrival(at, DecodedPicture(at, lambda: image, key=True), True, image.nbytes)
            jpeg = cv2.imencode(".jpg", image, JPEG)[1]
            unpack = partial(cv2.imdecode, jpeg, cv2.IMREAD_COLOR)
            return Arrival(at, DecodedPicture(at, unpack, key=True), True, jpeg.nbytes)
        return Arrival(at, DecodedPicture(at, damaged=wanted, skipped=not wanted), True, 0)


class ArrivalQueue:
    """Past its limits it drops the oldest, from one key frame to the next."""

    def __init__(self, longest_wait: float) -> None:
        self._longest_wait = longest_wait
        self._arrivals: deque[Arrival] = deque()
        self._changed = threading.Condition()
        self._dropped = False
        self.bytes = 0

    def put(self, arrival: Arrival) -> None:
        with self._changed:
            self._arrivals.append(arrival)
            self.bytes += arrival.size
            while self._arrivals and self._oldest_must_go(arrival):
                self.bytes -= self._arrivals.popleft().size
                self._dropped = True
            self._changed.notify()

    def take(self, timeout: float) -> Arrival | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._arrivals, timeout):
                return None
            arrival, dropped, self._dropped = self._arrivals.popleft(), self._dropped, False
            self.bytes -= arrival.size
            return arrival._replace(after_loss=True) if dropped else arrival

    def _oldest_must_go(self, newest: Arrival) -> bool:
        oldest = self._arrivals[0]
        overdue = newest.key and newest.at - oldest.at > self._longest_wait
        return overdue or (self.bytes > MOST_BYTES and oldest is not newest) or (self._dropped and not oldest.key)


class StreamClock:
    """Compares a stream's own times with the PC's."""

    DRIFT = 0.005
    """Seconds a second by which two clocks may honestly disagree."""

    def __init__(self) -> None:
        self._least_delay, self._taken, self._stamp, self._on_time = math.inf, 0.0, 0.0, 0.0
        self.late_for = 0.0
        """For how long frames have been more than LONGEST_LAG old when received."""

    def filmed(self, taken: float, stamp: float) -> float:
        """When a frame received at `taken` was filmed, by the PC's clock. Old frames come in a rush after a stall."""
        if stamp <= 0 or stamp - self._stamp < -LONGEST_STEP:  # it has no times, or has started them afresh
            self._least_delay = math.inf
        self._least_delay = min(self._least_delay + self.DRIFT * (taken - self._taken), taken - stamp)
        if taken - stamp - self._least_delay <= LONGEST_LAG or taken - self._taken > LONGEST_STEP > self.late_for:
            self._on_time = taken  # after a stall it has a moment to catch up
        self._taken, self._stamp, self.late_for = taken, stamp, taken - self._on_time
        return stamp + self._least_delay


def now() -> float:
    """Unlike time.monotonic, it goes on while the PC is suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _connect(address: Address) -> Generator[Packet | DecodedPicture, None, None]:
    if address.kind == "camera":
        return usb_pictures(address.target)
    return ssh_packets(address, address.remote) if address.remote else network_packets(address)
