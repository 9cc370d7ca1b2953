"""The methods that match histograms of local patterns by their nearest neighbour."""

from dataclasses import replace
from pathlib import Path

from tui_attend.vision.engine import Engine
from tui_attend.vision.engines import lbph
from tui_attend.vision.engines.published.assembly import assemble
from tui_attend.vision.engines.published.parts.cropping import Cropper
from tui_attend.vision.engines.published.parts.eyes import EyeAligner
from tui_attend.vision.engines.published.parts.matching import CalibratedMatcher
from tui_attend.vision.engines.published.parts.padl import PadlDetector
from tui_attend.vision.engines.published.parts.padl_examples import examples
from tui_attend.vision.engines.published.parts.patterns import LBP, LGS, SLGS, OpenCVHistograms, PatternHistograms
from tui_attend.vision.engines.published.parts.skin import SkinFiltered

SIDE, OPENCV_SIDE = 48, 66  # pixels; neighbours in a finer crop differ mostly by the camera's noise
NEAREST = CalibratedMatcher("chi-square")


def lbp(models: Path) -> Engine:
    return assemble("lbp", lbph.load(models), Cropper(SIDE), PatternHistograms(LBP), NEAREST)


def lgs(models: Path) -> Engine:
    return assemble("lgs", lbph.load(models), Cropper(SIDE), PatternHistograms(LGS), NEAREST)


def slgs(models: Path) -> Engine:
    return assemble("slgs", lbph.load(models), Cropper(SIDE), PatternHistograms(SLGS), NEAREST)


def opencv_lbph(models: Path) -> Engine:
    return assemble("opencv-lbph", lbph.load(models), Cropper(OPENCV_SIDE), OpenCVHistograms(), NEAREST)


def skin_haar_lbph(models: Path) -> Engine:
    plain = opencv_lbph(models)
    return replace(plain, name="skin-haar-lbph", detector=SkinFiltered(plain.detector), aligner=EyeAligner(OPENCV_SIDE))


def padl_lbph(models: Path) -> Engine:
    return replace(opencv_lbph(models), name="padl-lbph", detector=PadlDetector(examples))
