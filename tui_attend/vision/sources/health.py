"""Whether a camera can vouch for its door: its picture must be continuous, live, usable and the expected one."""

from collections.abc import Sequence

from tui_attend.vision.faces import Box, Image
from tui_attend.vision.sources.frame import Fault, Frame, Trouble
from tui_attend.vision.sources.freezing import FreezeDetector
from tui_attend.vision.sources.view import ExpectedView, ViewMeasurements

CHECK_EVERY = 0.5
SPOILT_AFTER = 2.0
"""Seconds without a usable picture that count as trouble. Someone brushing past the lens takes less."""


class HealthMonitor:
    def __init__(self, expected: ExpectedView | None = None, *, photos: bool = False, steady: bool = True) -> None:
        """`expected` is the camera's view in earlier sessions.

        Separate `photos` need only be readable, and a camera that is being aimed is not `steady`.
        """
        self._expected, self._photos, self._steady = expected, photos, steady
        self.view = ExpectedView()
        """As this session first saw it."""
        self.only_unexpected = False
        """The last picture had nothing wrong with it but that earlier sessions saw something else."""
        self.trouble: Trouble | None = None
        self._freezing = FreezeDetector()
        self._survey: ViewMeasurements | None = None
        self._fault: Fault | None = None
        self._seen_in_picture: Trouble | None = None
        self._checked = -CHECK_EVERY
        self._last_picture = self._last_usable = 0.0
        self._key, self._signal = False, True

    def wants(self, at: float) -> bool:
        return at - self._checked >= CHECK_EVERY or not self._signal

    def check(self, frame: Frame, faces: Sequence[Box] = ()) -> Trouble | None:
        """Takes every frame, with the faces that were last in view."""
        self._key |= frame.key and frame.signal
        if not frame.signal:
            self._signal = False
        elif frame.image is not None:
            if not self._signal:
                self._last_usable, self._fault = self._last_usable if self._fault else frame.at, None
                self._freezing.resume(frame.at)
                self._seen_in_picture = self._seen_in_picture and self.trouble  # one outage, until a good picture
            if frame.refresh:
                self._freezing.key_frame(frame.image)
            if self.wants(frame.at) and not self._photos:
                self._seen_in_picture = self._examine(frame.image, frame.at, faces)
            self._last_picture, self._signal = frame.at, True
        lost = None if self._signal else Trouble(Fault.NO_PICTURE, self._last_picture)
        self.trouble = frame.trouble or lost or self._seen_in_picture
        return self.trouble

    def _examine(self, image: Image, at: float, faces: Sequence[Box]) -> Trouble | None:
        frozen = self._freezing.frozen_since(image, at, faces, key=self._key)
        self._checked, self._key = at, False
        fault = self._judge(ViewMeasurements(image, faces, self._survey))
        if not fault and not self._fault:  # one good picture among bad ones ends nothing
            self._last_usable = at
        spoilt, self._fault = fault or self._fault, fault
        if spoilt and at - self._last_usable >= SPOILT_AFTER + (0 if fault else CHECK_EVERY):
            return self._seen_in_picture if not fault and self._seen_in_picture else Trouble(spoilt, self._last_usable)
        return None if frozen is None else Trouble(Fault.FROZEN, frozen)

    def _judge(self, survey: ViewMeasurements) -> Fault | None:
        self._survey, self.only_unexpected = survey, False
        if fault := survey.fault() or self.view.fault(survey):
            return fault
        if self._steady:
            self.view.learn(survey)
        if self._expected and (fault := self._expected.fault(survey)):
            self.only_unexpected = True
            return fault
        if survey.still.mean() > 0.8 and not survey.people.any():
            self._expected = None  # it has agreed, and today's light is the better guide from here on
        return None
