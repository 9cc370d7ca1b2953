"""USB cameras and network streams: decoding what a `Receiver` has kept, on the reader's own thread."""

import math
from collections.abc import Iterator

from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.decoding import DecodedPicture, Decoder, Packet
from tui_attend.vision.sources.frame import (
    LONGEST_LAG,
    LONGEST_STEP,
    LONGEST_WAIT,
    OPEN_TIMEOUT,
    Fault,
    Frame,
    Refused,
    Trouble,
    Wants,
)
from tui_attend.vision.sources.network import no_picture
from tui_attend.vision.sources.receiving import Arrival, Receiver, now
from tui_attend.vision.sources.skipping import StillSkipper

NO_SIGNAL_AFTER = 2.0
OLDEST_FRAME = 0.3
"""Seconds, past which a frame gives way to a newer one, for someone who is looking into the camera."""
PROBATION = 10.0
"""Seconds for which a PC that lost frames must keep up before it is trusted again."""
KEY_FRAME_TIMEOUT = 30.0
"""Seconds for which packets may come with no picture. Smart codecs send key frames 8 to 12 s apart."""
_TICK = 0.1


class LiveSource:
    """Its own times are by `receiving.now`. Those of its frames count from the first picture."""

    def __init__(self, address: Address, *, backlog: bool) -> None:
        """With a `backlog`, a slow reader gets every frame late. Without, it gets only the newest."""
        self._address, self._backlog = address, backlog
        self._began = self._at = self._received = self._retried = now()
        self._last_picture = self._last_decoded = self._last_image = self._began  # the first may have been skipped
        self._timeout = KEY_FRAME_TIMEOUT if address.kind == "stream" else OPEN_TIMEOUT
        self._behind: tuple[float, float] = (0.0, -math.inf)  # since, and until
        self._wants: Wants = lambda _: False
        self._idle = self._key = self._pictured = False
        self._decoder: Decoder | None = None
        self._skipper: StillSkipper | None = None
        self._coming = self._frames()
        self.frames = 0
        self._receiver = Receiver(address, LONGEST_WAIT if backlog else LONGEST_LAG)
        self._receiver.wants = self._needs

    def await_picture(self, *, required: bool) -> None:
        """Wait for the first try at connecting, which is no outage. The source's clock starts after it."""
        deadline = now() + OPEN_TIMEOUT + self._timeout
        while not self._pictured and not self._receiver.tried.is_set() and now() < deadline:
            next(self._coming)
        if required and not self._pictured:
            self.close()
            raise self._receiver.failure or no_picture(self._address)
        self._began = self._at = self._received = now()

    def read(self, wants: Wants, *, idle: bool = False) -> Frame:
        self._wants, self._idle = wants, idle
        return next(self._coming)

    def reconnect(self) -> None:
        self._receiver.reconnect()

    def close(self) -> None:
        self._receiver.close()

    def _needs(self, at: float) -> bool:
        """Whether a frame that could be skipped must be decoded, for the reader or to show that the camera works."""
        return self._wants(at - self._began) or not self._pictured or at - self._last_decoded > LONGEST_STEP / 3

    def _frames(self) -> Iterator[Frame]:
        """At least one for each arrival, and one each tick while none comes."""
        while True:
            arrival = self._receiver.queue.take(_TICK)
            at = arrival.at if arrival else now()
            broken = at - self._received > LONGEST_STEP or bool(arrival and arrival.after_loss)
            if self._skipper and (broken or not self._idle):
                yield from (self._frame(picture, at) for picture in self._skipper.release())
            if arrival and arrival.after_loss:
                self._behind = (self._received, at + PROBATION)
                self._last_picture = at  # the camera is not to blame
            if arrival and broken:
                yield self._blank(at, Trouble(Fault.SKIPPING, self._received))
            before = self._at
            if arrival:
                self._received, self.frames = max(at, self._received), self.frames + 1
                yield from (self._frame(picture, at) for picture in self._pictures(arrival))
            if self._at == before:
                yield self._blank(at)

    def _pictures(self, arrival: Arrival) -> Iterator[DecodedPicture]:
        if not isinstance(packet := arrival.content, Packet):
            yield packet
        else:
            if packet.decoder is not self._decoder or not self._skipper:  # a new connection
                yield from self._skipper.release() if self._skipper else ()
                self._decoder, self._skipper, self._retried = packet.decoder, StillSkipper(packet.decoder), arrival.at
            packet.decoder.restamp(packet.coded, arrival.at)
            yield from self._skipper.decode(packet.coded, wanted=self._needs(arrival.at), idle=self._idle)
        if arrival.at - max(self._last_picture, self._retried) > self._timeout:
            self._retried = arrival.at
            self.reconnect()

    def _frame(self, picture: DecodedPicture, arrived: float) -> Frame:
        at = min(picture.stamp or arrived, arrived)
        if picture.to_bgr or picture.skipped:
            self._at = self._last_picture = max(at, self._at)
        if not picture.to_bgr:
            return self._blank(at)
        self._last_decoded = at
        self._pictured, self._key = True, self._key or picture.key
        overtaken = self._receiver.queue.bytes and now() - at > OLDEST_FRAME
        timely = self._backlog or not overtaken or at - self._last_image > LONGEST_STEP
        if not (timely and (picture.refresh or self._wants(self._at - self._began))):
            return self._blank(self._at)
        self._last_image, key, self._key = at, self._key, False
        image, age = picture.to_bgr(), now() - self._at
        return Frame(self._at - self._began, image, key=key, trouble=self._trouble(), age=age, refresh=picture.refresh)

    def _blank(self, at: float, trouble: Trouble | None = None) -> Frame:
        """A frame with no picture. The clock waits for pictures that may yet come."""
        holding = self._skipper is not None and self._skipper.holding
        signal = holding or at - self._last_picture < NO_SIGNAL_AFTER
        if trouble or not signal:
            self._at = max(at, self._at)
        if not signal:
            failure = self._receiver.failure
            trouble = Trouble(failure.fault, self._last_picture) if isinstance(failure, Refused) else None
        return Frame(self._at - self._began, None, signal, False, self._trouble(trouble), now() - self._at)

    def _trouble(self, other: Trouble | None = None) -> Trouble | None:
        since, until = self._behind
        trouble = Trouble(Fault.BEHIND, since) if self._at < until else other
        return trouble and Trouble(trouble.reason, max(trouble.since - self._began, 0))
