"""Leaves most of a still corridor's video undecoded, since decoding is most of what a quiet lesson costs.

While nobody is in view, the packets from one key frame to the next are held. Then a few are decoded without those
between. That gives no true picture, but whatever was moving shows in it. If these samples or the new key frame
have changed, all that was held is decoded after all, so an arrival is seen from its first frame.

Packet sizes cannot do this job: at a fixed bit rate, noise takes the bits that a person does not.
"""

from collections.abc import Iterator
from itertools import pairwise

from tui_attend.vision.sources.decoding import DecodedPicture, Decoder, VideoPacket
from tui_attend.vision.sources.stillness import Stillness

CODECS = ("h264", "mpeg4")  # FFmpeg gives no H.265 picture without those before it
SAMPLE_EVERY = 8  # frames. H.264 counts them modulo 16 or more, and FFmpeg must see the count wrap
LONGEST_UNSEEN = 0.55  # seconds between samples. A slower stream is decoded whole, and costs little
LONGEST_HOLD = 2.5  # seconds between key frames; with more, names would come late


class StillSkipper:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder, self._stillness = decoder, Stillness()
        self._held: list[tuple[float, VideoPacket]] = []  # from a key frame on, which has been given already

    @property
    def holding(self) -> bool:
        return bool(self._held)

    def decode(self, packet: VideoPacket, *, wanted: bool, idle: bool) -> Iterator[DecodedPicture]:
        """The pictures that are due, in order. The reader is `idle` while it sees a healthy view with nobody in it."""
        stamp = self._decoder.stamp(packet)
        if self._held and idle and stamp is not None and self._held[-1][0] < stamp <= self._held[0][0] + LONGEST_HOLD:
            if not packet.is_keyframe:
                self._held.append((stamp, packet))
                return
            if pictures := self._skip_to(stamp, packet):
                yield from pictures
                return
        yield from self.release()
        pictures = self._decoder.decode(packet, wanted=wanted)
        if not idle:
            self._stillness.disturb()
        elif packet.is_keyframe and stamp is not None and self._decoder.codec in CODECS:
            self._judge_key(stamp, packet, pictures)
        yield from pictures

    def release(self) -> Iterator[DecodedPicture]:
        """Decode whatever is held."""
        held, self._held = self._held, []
        for _, packet in held[1:]:
            yield from self._decoder.decode(packet)

    def _skip_to(self, stamp: float, key: VideoPacket) -> list[DecodedPicture]:
        """The pictures up to this key frame, if all but that can be skipped. If not, what was held is still held."""
        held = self._held
        samples = held[SAMPLE_EVERY::SAMPLE_EVERY]
        if len(samples) > 1 and stamp - samples[-2][0] <= LONGEST_UNSEEN:
            samples.pop()  # the key frame comes soon enough
        times = [held[0][0], *(at for at, _ in samples), stamp]
        if any(later - earlier > LONGEST_UNSEEN for earlier, later in pairwise(times)):
            return []
        unmoved = all(self._unmoved(at, self._decoder.decode(packet)) for at, packet in samples)
        if unmoved and self._judge_key(stamp, key, pictures := self._decoder.decode(key)):
            return [*(DecodedPicture(at, skipped=True) for at, _ in held[1:]), *pictures]
        self._decoder.restart()
        self._decoder.decode(held[0][1])
        return []

    def _judge_key(self, stamp: float, key: VideoPacket, pictures: list[DecodedPicture]) -> bool:
        """Whether a key frame is unmoved. If it is also as usual, the packets after it will be held."""
        if not (self._unmoved(stamp, pictures) and pictures[0].key):
            return False
        self._held = [(stamp, key)] if self._stillness.as_usual(key.size) else []
        return True

    def _unmoved(self, stamp: float, pictures: list[DecodedPicture]) -> bool:
        """False also if the picture with this stamp is damaged, or the codec gives its pictures out of turn."""
        match pictures:
            case [picture] if picture.frame and picture.stamp == stamp and not picture.damaged:
                return self._stillness.unmoved(picture.frame)
        return False
