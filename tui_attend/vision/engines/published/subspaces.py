"""PCA or LDA, with an SVM or an MLP (Damale and Pathak, 2018). YuNet stands in for their ResNet detector."""

from pathlib import Path

from tui_attend.vision.engine import Engine
from tui_attend.vision.engines.published.assembly import assemble
from tui_attend.vision.engines.published.parts.classifiers import Classifier, Perceptron, SupportVectors
from tui_attend.vision.engines.published.parts.cropping import Cropper
from tui_attend.vision.engines.published.parts.matching import CalibratedMatcher
from tui_attend.vision.engines.published.parts.pixels import Pixels
from tui_attend.vision.engines.published.parts.subspaces import Reduction, SubspaceLearner, lda, pca


def pca_svm(models: Path) -> Engine:
    return _engine("pca-svm", models, pca, SupportVectors())


def lda_svm(models: Path) -> Engine:
    return _engine("lda-svm", models, lda, SupportVectors())


def pca_mlp(models: Path) -> Engine:
    return _engine("pca-mlp", models, pca, Perceptron())


def lda_mlp(models: Path) -> Engine:
    return _engine("lda-mlp", models, lda, Perceptron())


def _engine(name: str, models: Path, reduce: Reduction, classifier: Classifier) -> Engine:
    matcher = CalibratedMatcher("euclidean", SubspaceLearner(reduce, classifier))
    return assemble(name, "sface", models, Cropper(128, 0.9), Pixels(), matcher)
