"""The engine that needs no download: a Haar cascade, alignment, and local binary pattern histograms."""

from pathlib import Path

from tui_attend.vision.engine import Engine, Pace, QualityLimits, Thresholds, UntrainedLimits
from tui_attend.vision.engines.lbph.aligner import HaarAligner
from tui_attend.vision.engines.lbph.cascade import Cascade
from tui_attend.vision.engines.lbph.descriptor import TextureDescriptor
from tui_attend.vision.engines.lbph.detector import HaarDetector
from tui_attend.vision.engines.lbph.matcher import WhitenedMatcher

# Untrained cosines are about 0.91 between people, and 0.92 to 0.98 within one.
UNTRAINED = UntrainedLimits(fewest=4, sure=0.955, usual=(0.9235, 0.932))
THRESHOLDS = Thresholds(
    mark=0.525,  # the mean of many looks at a stranger has reached 0.5
    lead=0.05,
    photo=0.475,
    review=0.45,
    one_look=0.06,
    same_face=0.08,
    rejoin=0.42,
    cohort=0.42,
    retry=0.02,
    hopeless=0.375,
    untrained=UNTRAINED,
)
# The cascade misses a profile, and finds an unsure face in it once it is turned.
QUALITY_LIMITS = QualityLimits(width=(19, 40), nearest=80, turned_photo=0.84)
PACE = Pace(eager_glance=0.12, search=0.33, sweep=8, looks_per_frame=6, eager_looks=16, most_looks=20, prompt_width=32)


def load(models: Path) -> Engine:
    """The folder of models goes unused: the cascade comes with OpenCV."""
    cascade = Cascade()
    detector, aligner = HaarDetector(cascade), HaarAligner(cascade)
    return Engine(
        "lbph", 9, detector, aligner, TextureDescriptor(), WhitenedMatcher(), THRESHOLDS, QUALITY_LIMITS, PACE
    )
