"""PCA or LDA, with an SVM or an MLP (Damale and Pathak, 2018). YuNet stands in for their ResNet detector."""

from functools import partial
from pathlib import Path

from tui_attend.vision.engine import Engine
from tui_attend.vision.engines import sface
from tui_attend.vision.engines.published.assembly import assemble
from tui_attend.vision.engines.published.parts.classifiers import Classifier, Perceptron, SupportVectors
from tui_attend.vision.engines.published.parts.cropping import Cropper
from tui_attend.vision.engines.published.parts.matching import CalibratedMatcher
from tui_attend.vision.engines.published.parts.pixels import Pixels
from tui_attend.vision.engines.published.parts.subspaces import Reduction, SubspaceLearner, lda, pca


def _engine(name: str, reduce: Reduction, classifier: type[Classifier], models: Path) -> Engine:
    matcher = CalibratedMatcher("euclidean", SubspaceLearner(reduce, classifier()))
    return assemble(name, sface.load(models), Cropper(128, 0.9), Pixels(), matcher)


pca_svm = partial(_engine, "pca-svm", pca, SupportVectors)
lda_svm = partial(_engine, "lda-svm", lda, SupportVectors)
pca_mlp = partial(_engine, "pca-mlp", pca, Perceptron)
lda_mlp = partial(_engine, "lda-mlp", lda, Perceptron)
