"""Leaves most of a still corridor's video undecoded, since decoding is most of what a quiet lesson costs.

While nobody is in view, the packets from one key frame to the next are held. Then the new key frame is decoded, and as
little before it as leaves no time to walk through unseen. If either picture has changed, all that was held is decoded
after all, so an arrival is seen from its first frame.
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from tui_attend.vision.faces import Image
from tui_attend.vision.motion import Motion
from tui_attend.vision.sources.decoding import DecodedPicture, Decoder, VideoPacket
from tui_attend.vision.sources.frame import LONGEST_STEP

LONGEST_HOLD = 3.1  # seconds between key frames; with more, little is saved and names would come late
FEWEST_CELLS = 3  # that must change for a picture to have moved
MARGIN = 8  # the top and bottom eighth are left out, where a recorder's clock ticks
# A freeze looks still, and only unbroken video can show it. It changes the size of key frames or the noise in them.
SIZE_RATIO, NOISE_RATIO = 1.15, 1.3
SETTLING = 10  # still key frames of unbroken, healthy video, after which their size and noise count as usual


class StillSkipper:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder, self._stillness = decoder, _Stillness()
        self._held: list[tuple[float, VideoPacket]] = []  # from a key frame on, which has been given already

    @property
    def holding(self) -> bool:
        return bool(self._held)

    def decode(self, packet: VideoPacket, *, wanted: bool, idle: bool) -> Iterator[DecodedPicture]:
        """The pictures that are due, in order. The reader is `idle` while it sees a healthy view with nobody in it."""
        stamp = self._decoder.stamp(packet)
        if self._held and idle and stamp is not None and self._held[-1][0] < stamp <= self._held[0][0] + LONGEST_HOLD:
            if packet.is_keyframe:
                yield from self._skip_to(stamp, packet)
            else:
                self._held.append((stamp, packet))
            return
        yield from self.release()
        pictures = self._decoder.decode(packet, wanted=wanted)
        if not idle:
            self._stillness.disturb()
        elif packet.is_keyframe and stamp is not None and not self._decoder.intra_only:
            self._judge_key(stamp, packet, pictures)
        yield from pictures

    def release(self) -> Iterator[DecodedPicture]:
        """Decode whatever is held."""
        held, self._held = self._held, []
        for _, packet in held[1:]:
            yield from self._decoder.decode(packet)

    def _skip_to(self, stamp: float, key: VideoPacket) -> Iterator[DecodedPicture]:
        held, self._held = self._held, []
        last = next((place for place, (at, _) in enumerate(held) if stamp - at < LONGEST_STEP), len(held) - 1)
        before: list[DecodedPicture] = []
        for _, packet in held[1 : last + 1]:
            before = self._decoder.decode(packet)
        unmoved = not last or self._stillness.unmoved(_only_image(held[last][0], before))
        if unmoved and self._judge_key(stamp, key, after := self._decoder.decode(key)):
            for place, (at, _) in enumerate(held[1:], 1):
                yield from before if place == last else [DecodedPicture(at, skipped=True)]
            yield from after
            return
        self._decoder.restart()
        self._decoder.decode(held[0][1])
        for packet in [*(packet for _, packet in held[1:]), key]:
            yield from self._decoder.decode(packet)

    def _judge_key(self, stamp: float, key: VideoPacket, pictures: list[DecodedPicture]) -> bool:
        """Whether a key frame is unmoved. If it is also as usual, the packets after it will be held."""
        image = _only_image(stamp, pictures) if all(picture.key for picture in pictures) else None
        if image is None or not self._stillness.unmoved(image):
            return False
        self._held = [(stamp, key)] if self._stillness.as_usual(image, key.size) else []
        return True


def _only_image(stamp: float | None, pictures: list[DecodedPicture]) -> Image | None:
    """The picture of the packet with this stamp. None if it is damaged, or the codec gives its pictures out of turn."""
    match pictures:
        case [picture] if picture.to_bgr and picture.stamp == stamp and not picture.damaged:
            image = picture.to_bgr()
            pictures[0] = replace(picture, to_bgr=lambda: image)  # the reader need not convert it again
            return image
    return None


class _Stillness:
    """Judges whether pictures show the same still view, through the same working sensor."""

    def __init__(self) -> None:
        self._motion, self._shape = Motion(), tuple[int, ...]()
        self._last_key: Image | None = None
        self._usual = np.zeros(2)  # size and noise
        self._unusual = 0  # key frames in a row

    def disturb(self) -> None:
        """The view is not still, or not healthy."""
        self._unusual = 0

    def unmoved(self, image: Image | None) -> bool:
        if image is None:
            return False
        if image.shape != self._shape:
            self._motion, self._shape = Motion(), image.shape
        if moved := np.count_nonzero(self._motion.changes(_middle(image))) >= FEWEST_CELLS:
            self.disturb()
        return not moved

    def as_usual(self, key: Image, size: int) -> bool:
        """Whether an unmoved key frame of this many bytes is like those of the healthy camera."""
        sample = cv2.resize(_middle(key), (160, 90), interpolation=cv2.INTER_NEAREST)
        last, self._last_key = self._last_key, sample
        measures = np.array([size, 0 if last is None else cv2.absdiff(sample, last).mean()])
        ratios = np.array([SIZE_RATIO, NOISE_RATIO])
        if ((self._usual / ratios < measures) & (measures < self._usual * ratios)).all():
            self._usual, self._unusual = 0.95 * self._usual + 0.05 * measures, 0  # the light changes over a lesson
            return True
        self._unusual += 1
        if self._unusual >= SETTLING:
            self._usual, self._unusual = measures, 0
        return False


def _middle(image: Image) -> Image:
    return image[len(image) // MARGIN : len(image) - len(image) // MARGIN]
