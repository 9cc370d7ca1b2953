"""Turning the packets of a stream or a file into pictures, with FFmpeg through PyAV."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import av
import numpy as np
from av.codec.context import Flags2
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from tui_attend.vision.faces import Image
from tui_attend.vision.sources.frame import LONGEST_STEP

VideoPacket: TypeAlias = "av.Packet[VideoStream]"


@dataclass(frozen=True, slots=True)
class DecodedPicture:
    """One frame as a decoder gives it."""

    stamp: float | None
    """Seconds on the stream's own clock, if it has one."""
    to_bgr: Callable[[], Image | None] | None = None
    """None if the frame was not decoded."""
    key: bool = False
    damaged: bool = False
    skipped: bool = False
    """It was not needed, by the reader or by another frame."""
    refresh: bool = False
    """A key frame that follows other frames. It is read whether or not it is wanted, since it can show a freeze."""
    frame: av.VideoFrame | None = None
    """With its motion vectors, if the codec has them."""


class Decoder:
    """Decodes one video stream, on the calling thread."""

    def __init__(self, stream: VideoStream) -> None:
        self._codec, self._time_base = stream.codec_context, stream.time_base
        self._tick = float(self._time_base or 0)  # seconds
        self._codec.thread_count = 1  # each further thread costs CPU and memory, and delays the picture by a frame
        self._codec.flags2 |= Flags2.export_mvs
        self._reformatter = VideoReformatter()
        self._last_stamp: float | None = None
        self._was_key = True
        self.codec: str = self._codec.name
        self.intra_only: bool = self._codec.codec.intra_only
        """Whether every frame stands alone, as in MJPEG."""

    def stamp(self, timed: "VideoPacket | av.VideoFrame") -> float | None:
        ticks = timed.dts if timed.pts is None else timed.pts
        return None if ticks is None or not self._tick else ticks * self._tick

    def restamp(self, packet: VideoPacket, seconds: float) -> None:
        """Give a packet a time on another clock, which its picture will then have."""
        packet.pts = packet.dts = math.ceil(seconds / self._time_base) if self._time_base else None

    def decode(self, packet: VideoPacket, *, wanted: bool = True) -> list[DecodedPicture]:
        """The pictures that this packet completes. One that is not `wanted` is skipped if no other depends on it."""
        stamp = self.stamp(packet)
        if not wanted and self.intra_only:
            return [DecodedPicture(stamp, key=True, skipped=True)]
        near = stamp is not None and self._last_stamp is not None and stamp - self._last_stamp < LONGEST_STEP / 2
        self._codec.skip_frame = "NONREF" if near and not wanted else "DEFAULT"
        try:
            return [self._picture(frame) for frame in self._codec.decode(packet)]
        except av.FFmpegError:
            return [DecodedPicture(None, damaged=True)]

    def restart(self) -> None:
        """Forget all pictures, so as to go back to an earlier key frame."""
        self._codec.flush_buffers()

    def _picture(self, frame: av.VideoFrame) -> DecodedPicture:
        self._last_stamp = self.stamp(frame)
        key = frame.pict_type == av.video.frame.PictureType.I
        refresh, self._was_key = key and not self._was_key, key
        to_bgr = partial(self._to_bgr, frame)
        return DecodedPicture(self._last_stamp, to_bgr, key, frame.is_corrupt, refresh=refresh, frame=frame)

    def _to_bgr(self, frame: av.VideoFrame) -> Image:
        image = self._reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
        # A phone records on its side, and notes how to turn the picture.
        quarters = round(frame.rotation / 90)
        return np.ascontiguousarray(np.rot90(image, quarters) if quarters else image)


class Packet(NamedTuple):
    """A frame as a camera coded it, with the decoder of its stream."""

    coded: VideoPacket
    decoder: Decoder
    stamp: float | None
