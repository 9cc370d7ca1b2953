"""The five-layer CNN (Damale and Pathak, 2018). YuNet stands in for their ResNet detector."""

from pathlib import Path

from tui_attend.vision.engine import Engine
from tui_attend.vision.engines import sface
from tui_attend.vision.engines.published.assembly import assemble
from tui_attend.vision.engines.published.parts.cropping import Cropper
from tui_attend.vision.engines.published.parts.matching import CalibratedMatcher
from tui_attend.vision.engines.published.parts.network import SIDE, NetworkLearner
from tui_attend.vision.engines.published.parts.pixels import Pixels


def load(models: Path) -> Engine:
    matcher = CalibratedMatcher("euclidean", NetworkLearner())
    return assemble("cnn", sface.load(models), Cropper(SIDE, 0.9), Pixels(), matcher)
