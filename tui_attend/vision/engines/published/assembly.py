"""What the engines with a calibrated matcher have in common."""

from dataclasses import replace

from tui_attend.vision.engine import Aligner, Descriptor, Engine, Thresholds
from tui_attend.vision.engines.published.parts.matching import CalibratedMatcher, level

THRESHOLDS = Thresholds(
    mark=level(3), lead=0.1, photo=level(3), review=level(1), same_face=0.1, rejoin=0.7, hopeless=level(-0.5), looks=3
)


def assemble(name: str, base: Engine, aligner: Aligner, descriptor: Descriptor, matcher: CalibratedMatcher) -> Engine:
    """Build an engine from these parts, with the detector and the pace of `base`."""
    # Each base judges sharpness on its own crops, so its scale for that does not carry over.
    quality_limits = replace(base.quality_limits, sharpness=(0.0, 0.01))
    return Engine(
        name, 1, base.detector, aligner, descriptor, matcher, THRESHOLDS, quality_limits, base.pace, proposes_only=True
    )
