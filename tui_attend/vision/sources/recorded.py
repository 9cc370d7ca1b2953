"""Video files and folders of photos."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import av

from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.vision.image_files import PHOTO_SUFFIXES, read_photo
from tui_attend.vision.sources.decoding import DecodedPicture, Decoder
from tui_attend.vision.sources.frame import LONGEST_STEP, LONGEST_WAIT, Fault, Frame, Trouble, Wants
from tui_attend.vision.sources.skipping import StillSkipper

PHOTO_SHOWN_FOR = 0.5
_USUAL_RATE = 25.0
_MOST_BAD_READS = 2000
"""In a row, after which the rest of the file is given up."""


class VideoSource:
    """On the file's own clock: as fast as it can be read, or `paced` as it was recorded."""

    def __init__(self, path: Path, *, paced: bool) -> None:
        self._paced, self._began, self._at = paced, 0.0, 0.0
        self._damage: Trouble | None = None
        self._wants: Wants = lambda _: True
        self._next: DecodedPicture | None = None
        self._origin, self._ended, self._idle, self.frames = 0.0, False, False, 0
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            with suppress(av.FFmpegError):
                # By descriptor, since FFmpeg reads meaning into a name with : or %.
                self._container = stack.enter_context(av.open(f"/dev/fd/{file.fileno()}", metadata_errors="replace"))
                if self._container.streams.video and self._container.streams.video[0].codec_context:
                    self._pictures = self._decode()
                    self._next = next((picture for picture in self._pictures if picture.to_bgr), None)
            if not self._next:
                raise AttendError(f"{path} cannot be read as a video.", "Try an MP4, MKV or AVI file.")
            self._opened = stack.pop_all()
        stream, self._origin = self._container.streams.video[0], self._next.stamp or 0.0
        rate = float(stream.average_rate or stream.guessed_rate or 0)
        self._interval = 1 / (rate if 0 < rate <= 1000 else _USUAL_RATE)
        self._length = stream.frames * self._interval or (self._container.duration or 0) / av.time_base

    def read(self, wants: Wants, *, idle: bool = False) -> Frame | None:
        self._wants, self._idle = wants, idle
        if not self._next:
            before = self._at
            if self._ended or not (following := self._advance()):
                return self._missing_end()
            self._next, mended = following, following.key and not following.damaged
            if self._at - before > LONGEST_STEP or (self._damage and mended):
                # The stretch that was lost or damaged ends here. The frame itself comes next.
                lost = self._damage or Trouble(Fault.SKIPPING, before)
                if mended:
                    self._damage = None
                return Frame(self._at, key=False, trouble=lost)
        trouble, early = self._damage, 0.0
        if self._paced:
            self._began = self._began or time.monotonic()
            early = self._began + self._at - time.monotonic()
            time.sleep(min(max(early, 0), 0.25))
            if early > 0.25:
                return Frame(time.monotonic() - self._began, key=False, trouble=trouble)
            if early < -LONGEST_WAIT:
                trouble = trouble or Trouble(Fault.BEHIND, max(self._at + early, 0))
        picture, self._next = self._next, None
        image = picture.to_bgr() if picture.to_bgr and (picture.refresh or wants(self._at)) else None
        return Frame(self._at, image, key=picture.key, trouble=trouble, age=max(-early, 0), refresh=picture.refresh)

    def _advance(self) -> DecodedPicture | None:
        """Read on past any damage, which spoils the picture until the next key frame. None at the end."""
        for picture in self._pictures:
            if picture.damaged:
                # The decoder hides the start of the damage, so even one bad packet counts as a whole break.
                self._damage = self._damage or Trouble(Fault.DAMAGED, max(self._at - LONGEST_STEP, 0))
                if not picture.to_bgr:
                    continue
            # Phones and cameras record at a varying rate; bare streams carry no times at all.
            stamped = 0.0 if picture.stamp is None else picture.stamp - self._origin
            self._at = stamped if stamped > self._at else self._at + self._interval
            return picture
        return None

    def _decode(self) -> Iterator[DecodedPicture]:
        stream = self._container.streams.video[0]
        decoder, bad_reads = Decoder(stream), 0
        skipper = StillSkipper(decoder)
        while bad_reads < _MOST_BAD_READS:
            try:
                for packet in self._container.demux(stream):
                    bad_reads, stamp = 0, decoder.stamp(packet)
                    self.frames += packet.size > 0
                    timed = stamp is not None and stamp - self._origin > self._at
                    wanted = not timed or self._wants((stamp or 0) - self._origin)
                    yield from skipper.decode(packet, wanted=wanted, idle=self._idle)
                return
            except av.FFmpegError:
                bad_reads += 1
                yield from skipper.release()
                yield DecodedPicture(None, damaged=True)

    def _missing_end(self) -> Frame | None:
        """One last frame, if the file declares more than could be read."""
        ended, self._ended = self._ended, True
        if ended or self._length - self._at <= LONGEST_STEP:
            return None
        return Frame(self._length, trouble=self._damage or Trouble(Fault.CUT_SHORT, self._at))

    def reconnect(self) -> None:
        """A recording has nothing to reconnect to."""

    def close(self) -> None:
        self._opened.close()


class PhotoSource:
    """Each photo once, in order of name. Photos have no clock, so the time is that of reading them."""

    def __init__(self, folder: Path, *, paced: bool) -> None:
        photos = (p for p in folder.iterdir() if p.suffix.lower() in PHOTO_SUFFIXES and not p.name.startswith("."))
        self._photos = sorted(photos)
        if not self._photos:
            raise AttendError(f"{folder} holds no photos.", "Name the folder that the JPEG or PNG files are in.")
        self._paced, self._began = paced, 0.0
        self.frames = 0

    def read(self, wants: Wants, *, idle: bool = False) -> Frame | None:
        if self._paced and self.frames:
            time.sleep(PHOTO_SHOWN_FOR)
        if self.frames == len(self._photos):
            return None
        self._began = self._began or time.monotonic()
        at = time.monotonic() - self._began
        self.frames += 1
        try:
            return Frame(at, read_photo(self._photos[self.frames - 1]))
        except UnusablePhoto:
            return Frame(at, signal=False)

    def reconnect(self) -> None:
        """A folder has nothing to reconnect to."""

    def close(self) -> None:
        """Nothing is held open."""
