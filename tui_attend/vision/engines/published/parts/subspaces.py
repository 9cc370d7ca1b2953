"""Eigenfaces (PCA) and Fisherfaces (LDA), each feeding a classifier. Learning needs scikit-learn; using does not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_attend.progress import Progress
from tui_attend.vision.engine import Model
from tui_attend.vision.engines.published.parts.classifiers import Classifier
from tui_attend.vision.engines.published.parts.matching import Labels
from tui_attend.vision.engines.published.parts.pixels import standardised
from tui_attend.vision.faces import Sample, Vector

COMPONENTS = 80
SHRINKAGE = 0.2

Reduction = Callable[[Vector, Labels], Vector]
"""From centred rows to the axes on which they are projected, one in each column."""


def pca(rows: Vector, labels: Labels) -> Vector:
    from sklearn.utils.extmath import randomized_svd

    _, _, axes = randomized_svd(rows, min(COMPONENTS, len(rows) - 1), n_iter=2, random_state=0)
    return np.asarray(axes.T, np.float32)


def lda(rows: Vector, labels: Labels) -> Vector:
    """After PCA, and shrunk: with more pixels than photos, the scatter within people cannot be inverted."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    eigenfaces = pca(rows, labels)
    reduced = (rows @ eigenfaces).astype(np.float64)
    # A trace of noise keeps the scatter invertible even if each person's photos are all the same.
    reduced += np.random.default_rng(0).normal(0, 1e-3, reduced.shape)
    analysis = LinearDiscriminantAnalysis(solver="eigen", shrinkage=SHRINKAGE).fit(reduced, labels)
    return np.asarray(eigenfaces @ analysis.scalings_[:, : labels.max()], np.float32)


@dataclass(frozen=True)
class SubspaceLearner:
    reduce: Reduction
    classifier: Classifier
    rehearsals: int = 2

    def learn(self, rows: Sample, labels: Labels, progress: Progress, *, rehearsal: bool) -> Model:
        centred = standardised(rows)
        mean = centred.mean(axis=0)
        centred -= mean
        axes = self.reduce(centred, labels)
        features = centred @ axes
        scale = max(float(features.std()), 1e-6)
        model: Model = {"mean": mean, "axes": axes / scale}
        progress(1, 2)
        return model if rehearsal else model | self.classifier.learn(features / scale, labels)

    def project(self, model: Model, rows: Sample) -> Vector:
        return np.asarray((standardised(rows) - model["mean"]) @ model["axes"], np.float32)

    def choose(self, model: Model, features: Vector) -> int:
        return int(self.classifier.decide(model, features).argmax())
