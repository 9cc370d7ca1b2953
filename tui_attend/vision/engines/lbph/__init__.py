"""The engine that needs no download: a Haar cascade, alignment, and local binary pattern histograms."""

from pathlib import Path

from tui_attend.vision.engine import Engine, Pace, QualityLimits, Thresholds, UntrainedLimits
from tui_attend.vision.engines.lbph.aligner import HaarAligner
from tui_attend.vision.engines.lbph.cascade import Cascade
from tui_attend.vision.engines.lbph.descriptor import TextureDescriptor
from tui_attend.vision.engines.lbph.detector import HaarDetector
from tui_attend.vision.engines.lbph.matcher import WhitenedMatcher

# Untrained cosines are about 0.88 between people, and 0.89 to 0.97 within one.
UNTRAINED = UntrainedLimits(fewest=4, sure=0.94, usual=(0.895, 0.906))
THRESHOLDS = Thresholds(
    mark=0.5,
    lead=0.1,
    photo=0.46,
    review=0.4,
    same_face=0.15,
    rejoin=0.6,
    retry=0.01,
    hopeless=0.33,
    untrained=UNTRAINED,
)
# The cascade misses a profile, and finds an unsure face in it once it is turned.
QUALITY_LIMITS = QualityLimits(width=(19, 40), turned_photo=0.84)
PACE = Pace(prompt_width=32)


def load(models: Path) -> Engine:
    """The folder of models goes unused: the cascade comes with OpenCV."""
    cascade = Cascade()
    detector, aligner = HaarDetector(cascade), HaarAligner(cascade)
    return Engine(
        "lbph", 7, detector, aligner, TextureDescriptor(), WhitenedMatcher(), THRESHOLDS, QUALITY_LIMITS, PACE
    )
