"""USB cameras and network streams. A thread drains the camera, so the reader only ever gets the newest frame."""

import math
import os
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue

import cv2

from tui_attend.errors import AttendError
from tui_attend.vision.faces import Image
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.frame import LONGEST_STEP, Fault, Frame, Trouble, Wants

NO_SIGNAL_AFTER = 2.0
OLDEST_FRAME = 0.3
LONGEST_LAG = 2.0
"""Seconds by which decoding may trail the camera."""
PROBATION = 10.0
"""Seconds for which a PC that fell behind twice, or could not catch up, must keep up before it is trusted again."""
LONGEST_CATCH_UP = 1.0
OPEN_TIMEOUT, READ_TIMEOUT = 8.0, 3.0
LONGEST_RETRY = 4.0
USB_SIZE = (1280, 720)
HOW_TO_JOIN_VIDEO = "Run `sudo usermod -aG video $USER`, then restart the PC."
"""Logging in again is not enough: a lingering service keeps the groups that it had at boot."""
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
        self.frames = 0
        self._thread = threading.Thread(target=self._keep_connected, name="camera", daemon=True)
        self._thread.start()

    def await_picture(self, *, required: bool) -> None:
        """Wait for the first try at connecting, which is no outage. The source's clock starts after it."""
        self._tried.wait(OPEN_TIMEOUT + READ_TIMEOUT + 1)
        if required and not self.frames:
            self.close()
            raise why_no_picture(self._address)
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
        retry = 0.25
        while not self._closing.is_set():
            before = self.frames
            self._restart.clear()
            capture = _open(self._address)
            try:
                self._drain(capture)
            except cv2.error:
                pass  # a corrupt frame: connect again, as after any other drop
            finally:
                capture.release()
                self._tried.set()
            retry = 0.25 if self.frames > before else min(2 * retry, LONGEST_RETRY)
            self._closing.wait(retry)

    def _drain(self, capture: cv2.VideoCapture) -> None:
        stamped = self._address.target.startswith("rtsp")  # other cameras' times are made up by their reader
        backlog, clock, connected = _Backlog(), _StreamClock(), _now()
        while not self._closing.is_set() and not self._restart.is_set():
            asked = _now()
            # After a time-out FFmpeg hands over the stale frames in its decoder as if they were new.
            if not capture.grab() or (self._address.kind == "stream" and _now() - asked >= READ_TIMEOUT):
                return
            taken = _now()
            self._key_frames += self._address.kind == "camera" or is_key_frame(capture)
            if stamped:
                stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if not self._keep_up(clock, taken, stamp):
                    return
                if backlog.holds(taken, stamp):
                    continue
            if self._wanted.is_set():
                if (image := _decoded(capture)) is None:
                    if taken - max(connected, self._last_frame) > READ_TIMEOUT:
                        return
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


def is_key_frame(capture: cv2.VideoCapture) -> bool:
    """Whether the frame last grabbed was coded afresh, and not from its neighbours."""
    return capture.get(cv2.CAP_PROP_FRAME_TYPE) == ord("I")


def _decoded(capture: cv2.VideoCapture) -> Image | None:
    """An empty frame from a USB camera raises, and is not worth the second that connecting again takes."""
    with suppress(cv2.error):
        return capture.retrieve()[1]
    return None


def _now() -> float:
    """Unlike time.monotonic, it goes on while the PC is suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _open(address: Address) -> cv2.VideoCapture:
    # The back end is always named: when OpenCV tries them in turn, one prints the address with its password.
    if address.kind == "stream":
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, int(OPEN_TIMEOUT * 1000)]
        timeouts += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, int(READ_TIMEOUT * 1000)]
        # Each further decoding thread delays the picture by a frame.
        return cv2.VideoCapture(address.target, cv2.CAP_FFMPEG, [*timeouts, cv2.CAP_PROP_N_THREADS, 1])
    capture = cv2.VideoCapture(address.target, cv2.CAP_V4L2)
    # Uncompressed 720p fills USB 2 at about 10 frames a second. A camera without these modes picks its nearest.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, USB_SIZE[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, USB_SIZE[1])
    return capture


def why_no_picture(address: Address) -> AttendError:
    if address.kind == "stream":
        return AttendError(
            f"No picture came from {address.label}.", "Check the address, the user name and password, and the network."
        )
    if not Path(address.target).exists():
        return AttendError(
            f"There is no camera at {address.label}.",
            "Plug it in, or name another source. The paths in /dev/v4l/by-id/ stay the same across reboots.",
        )
    if not os.access(address.target, os.R_OK | os.W_OK):
        return AttendError(f"You may not use the camera at {address.label}.", HOW_TO_JOIN_VIDEO)
    return AttendError(
        f"The camera at {address.label} gives no picture.",
        "Close any other program that uses it, or try the next number: some devices only carry metadata.",
    )
