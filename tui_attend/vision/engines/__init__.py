"""The engines by name. Nothing heavy is imported until one is loaded."""

import shlex
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from tui_attend.errors import AttendError, how_to_install

if TYPE_CHECKING:
    from tui_attend.vision.engine import Engine


class EngineSpec(NamedTuple):
    loader: str
    """A function from the models' folder to an Engine, which reads its model files only when they are first needed."""
    about: str
    extra: str = ""
    """The optional dependencies that it needs."""
    models: bool = False
    """Whether it needs the downloaded face models."""


_MORE = f"{__name__}.published"
ENGINES = {
    "sface": EngineSpec("tui_attend.vision.engines.sface:load", "YuNet and the SFace network", models=True),
    "lbph": EngineSpec("tui_attend.vision.engines.lbph:load", "Haar and whitened local binary patterns"),
    "opencv-lbph": EngineSpec(f"{_MORE}.histograms:opencv_lbph", "Haar and OpenCV's own LBPH"),
    "skin-haar-lbph": EngineSpec(f"{_MORE}.histograms:skin_haar_lbph", "Skin filter, Haar, eyes and mouth, LBPH"),
    "padl-lbph": EngineSpec(f"{_MORE}.histograms:padl_lbph", "K-means and PADL detection, LBPH", "demo"),
    "lbp": EngineSpec(f"{_MORE}.histograms:lbp", "Haar and local binary patterns"),
    "lgs": EngineSpec(f"{_MORE}.histograms:lgs", "Haar and local graph structure"),
    "slgs": EngineSpec(f"{_MORE}.histograms:slgs", "Haar and symmetric local graph structure"),
    "pca-svm": EngineSpec(f"{_MORE}.subspaces:pca_svm", "YuNet, eigenfaces and an SVM", "learn", models=True),
    "lda-svm": EngineSpec(f"{_MORE}.subspaces:lda_svm", "YuNet, Fisherfaces and an SVM", "learn", models=True),
    "pca-mlp": EngineSpec(f"{_MORE}.subspaces:pca_mlp", "YuNet, eigenfaces and an MLP", "learn", models=True),
    "lda-mlp": EngineSpec(f"{_MORE}.subspaces:lda_mlp", "YuNet, Fisherfaces and an MLP", "learn", models=True),
    "cnn": EngineSpec(f"{_MORE}.cnn:load", "YuNet and a CNN trained on your faces", "cnn", models=True),
    "dlib": EngineSpec(f"{_MORE}.dlib:load", "HOG, 68 landmarks and 128 measurements", "dlib"),
}
_EXTRAS = {"learn": ["sklearn"], "cnn": ["jax"], "dlib": ["dlib", "face_recognition_models"], "demo": ["nimfa"]}


def require_engine(name: str) -> None:
    """Raises AttendError unless the engine exists and its packages are installed."""
    if name not in ENGINES:
        raise AttendError(f"There is no engine called {name!r}.", f"Choose one of: {', '.join(ENGINES)}.")
    extra = ENGINES[name].extra
    if not all(find_spec(module) for module in _EXTRAS.get(extra, [])):
        from importlib.metadata import requires

        # The packages are named, because an install from a wheel has no project folder in which to ask for ".[extra]".
        lines = (line.partition(";") for line in requires("tui-attend") or [])
        packages = [package.strip() for package, _, marker in lines if extra in shlex.split(marker)]
        raise AttendError(
            f"The {name} method needs the optional {extra!r} packages, which are not installed.",
            how_to_install(*packages),
        )


def load_engine(name: str, models: Path) -> "Engine":
    from tui_attend.vision.liveness import MiniFASNet
    from tui_attend.vision.models import MINIFASNET

    require_engine(name)
    engine: Engine = resolve_name(ENGINES[name].loader)(models)
    return replace(engine, liveness=MiniFASNet(models / MINIFASNET.name))
