"""Classifiers that scikit-learn trains. Only their weights are kept, as an estimator can be stored only by pickling."""

import warnings
from typing import Protocol

import numpy as np

from tui_attend.vision.engine import Model
from tui_attend.vision.engines.published.parts.matching import Labels
from tui_attend.vision.faces import Vector


class Classifier(Protocol):
    def learn(self, features: Vector, labels: Labels) -> Model: ...

    def decide(self, model: Model, features: Vector) -> Vector:
        """A number for each person. The highest wins."""


class SupportVectors:
    """An SVM with a radial kernel for each person, against all the others."""

    PENALTY = 10.0

    def learn(self, features: Vector, labels: Labels) -> Model:
        from sklearn.metrics.pairwise import rbf_kernel
        from sklearn.svm import SVC

        gamma = 0.5 / features.shape[1]  # the features have a variance of 1
        kernel = rbf_kernel(features.astype(np.float64), gamma=gamma)
        weights, offsets = np.zeros((labels.max() + 1, len(features)), np.float32), []
        for person, own in enumerate(weights):
            machine = SVC(kernel="precomputed", C=self.PENALTY).fit(kernel, labels == person)
            own[machine.support_] = machine.dual_coef_[0]
            offsets.append(machine.intercept_[0])
        return {"vectors": features, "weights": weights, "offsets": np.array(offsets), "gamma": np.array(gamma)}

    def decide(self, model: Model, features: Vector) -> Vector:
        kernel = np.exp(-model["gamma"] * np.square(model["vectors"] - features).sum(axis=1))
        return np.asarray(model["weights"] @ kernel + model["offsets"], np.float32)


class Perceptron:
    """An MLP with one hidden layer of rectified units."""

    HIDDEN = 256

    def learn(self, features: Vector, labels: Labels) -> Model:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network = MLPClassifier((self.HIDDEN,), alpha=0.1, learning_rate_init=0.003, random_state=0)
            network.fit(features, labels)
        (inner, outer), (inner_bias, outer_bias) = network.coefs_, network.intercepts_
        if len(outer_bias) == 1:  # for two people it has one output, the odds of the second
            outer, outer_bias = outer * [-1, 1], outer_bias * [-1, 1]
        return {"inner": inner, "inner_bias": inner_bias, "outer": outer, "outer_bias": outer_bias}

    def decide(self, model: Model, features: Vector) -> Vector:
        hidden = np.maximum(features @ model["inner"] + model["inner_bias"], 0)
        return np.asarray(hidden @ model["outer"] + model["outer_bias"], np.float32)
