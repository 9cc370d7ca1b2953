"""Video files and folders of photos."""

import time
from pathlib import Path

import cv2

from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.vision.image_files import PHOTO_SUFFIXES, read_photo
from tui_attend.vision.sources.frame import LONGEST_STEP, Fault, Frame, Trouble, Wants
from tui_attend.vision.sources.live import LONGEST_LAG, is_key_frame

PHOTO_SHOWN_FOR = 0.5
_USUAL_RATE = 25.0
_MOST_BAD_PACKETS = 2000
"""In a row. OpenCV reports the end of a file just as it does a bad packet."""


class VideoSource:
    """On the file's own clock: as fast as it can be read, or `paced` as it was recorded."""

    def __init__(self, path: Path, *, paced: bool) -> None:
        self._file = path.open("rb")
        # By descriptor, since OpenCV crashes on a name that is not UTF-8 and FFmpeg reads meaning into : and %.
        self._capture = cv2.VideoCapture(f"/dev/fd/{self._file.fileno()}", cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        self._grabbed = self._capture.grab()
        if not self._grabbed:
            self.close()
            raise AttendError(f"{path} cannot be read as a video.", "Try an MP4, MKV or AVI file.")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._interval = 1 / (rate if 0 < rate <= 1000 else _USUAL_RATE)
        self._length = self._capture.get(cv2.CAP_PROP_FRAME_COUNT) * self._interval  # negative if it declares none
        self._paced, self._began, self._at = paced, 0.0, 0.0
        self._key, self._ended = True, False
        self._damage: Trouble | None = None
        self.frames = 0

    def read(self, wants: Wants) -> Frame | None:
        if not self._grabbed:
            before = self._at
            if self._ended or not self._grab():
                return self._missing_end()
            if self._at - before > LONGEST_STEP or (self._damage and self._key):
                # The stretch that was lost or damaged ends here. The frame itself comes next.
                lost = self._damage or Trouble(Fault.SKIPPING, before)
                if self._key:
                    self._damage = None
                return Frame(self._at, key=False, trouble=lost)
        trouble = self._damage
        if self._paced:
            self._began = self._began or time.monotonic()
            early = self._began + self._at - time.monotonic()
            time.sleep(min(max(early, 0), 0.25))
            if early > 0.25:
                return Frame(time.monotonic() - self._began, key=False, trouble=trouble)
            if early < -LONGEST_LAG:
                trouble = trouble or Trouble(Fault.BEHIND, max(self._at + early, 0))
        self._grabbed = False
        self.frames += 1
        image = self._capture.retrieve()[1] if wants(self._at) else None
        return Frame(self._at, image, key=self._key, trouble=trouble)

    def _grab(self) -> bool:
        """Read on past any damage, which spoils the picture until the next key frame. False at the end."""
        failures = next((tried for tried in range(_MOST_BAD_PACKETS) if self._capture.grab()), None)
        if failures is None:
            return False
        if failures:
            # The decoder hides the start of the damage, so even one bad packet counts as a whole break.
            self._damage = self._damage or Trouble(Fault.DAMAGED, max(self._at - LONGEST_STEP, 0))
        # Phones and cameras record at a varying rate; bare streams carry no times at all.
        stamped = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        self._at = stamped if stamped > self._at else self._at + self._interval
        self._key, self._grabbed = is_key_frame(self._capture), True
        return True

    def _missing_end(self) -> Frame | None:
        """One last frame, if the file declares more than could be read."""
        ended, self._ended = self._ended, True
        if ended or self._length - self._at <= LONGEST_STEP:
            return None
        return Frame(self._length, trouble=self._damage or Trouble(Fault.CUT_SHORT, self._at))

    def reconnect(self) -> None:
        """A recording has nothing to reconnect to."""

    def close(self) -> None:
        self._capture.release()
        self._file.close()


class PhotoSource:
    """Each photo once, in order of name. Photos have no clock, so the time is that of reading them."""

    def __init__(self, folder: Path, *, paced: bool) -> None:
        photos = (p for p in folder.iterdir() if p.suffix.lower() in PHOTO_SUFFIXES and not p.name.startswith("."))
        self._photos = sorted(photos)
        if not self._photos:
            raise AttendError(f"{folder} holds no photos.", "Name the folder that the JPEG or PNG files are in.")
        self._paced, self._began = paced, 0.0
        self.frames = 0

    def read(self, wants: Wants) -> Frame | None:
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
