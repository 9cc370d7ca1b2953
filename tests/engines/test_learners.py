"""The stored weights decide as scikit-learn's own estimators do, and the CNN reports as it learns."""

import numpy as np
import pytest

from tests.support import MODELS
from tui_attend.vision.engines import load_engine
from tui_attend.vision.engines.published.parts.classifiers import Perceptron, SupportVectors
from tui_attend.vision.engines.published.parts.subspaces import lda, pca
from tui_attend.vision.faces import unit
from tui_attend.vision.gallery import Gallery

pytestmark = pytest.mark.slow


def clouds(people):
    chance = np.random.default_rng(people)
    labels = np.repeat(np.arange(people), 12)
    features = chance.normal(size=(people, 4))[labels] + chance.normal(size=(len(labels), 4))
    return features.astype("f4"), labels, chance.normal(size=(30, 4)).astype("f4")


def test_the_svm_is_scikit_learns():
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import SVC

    features, labels, probes = clouds(4)
    model = SupportVectors().learn(features, labels)
    theirs = OneVsRestClassifier(SVC(C=10, gamma=0.125)).fit(features, labels).decision_function(probes)
    assert np.stack([SupportVectors().decide(model, probe) for probe in probes]) == pytest.approx(theirs, abs=0.01)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("people", [2, 5])
def test_the_mlp_is_scikit_learns(people):
    from sklearn.neural_network import MLPClassifier

    features, labels, probes = clouds(people)
    model = Perceptron().learn(features, labels)
    theirs = MLPClassifier((256,), alpha=0.1, learning_rate_init=0.003, random_state=0).fit(features, labels)
    assert [Perceptron().decide(model, probe).argmax() for probe in probes] == theirs.predict(probes).tolist()


def test_pca_finds_the_widest_spread_and_lda_the_difference_between_people():
    rows = np.array([[x, y + wobble] for y in (-1, 1) for x in (-9, 9) for wobble in (-0.1, 0.1)], "f4")
    labels = np.repeat([0, 1], 4)
    assert abs(pca(rows, labels)[:, 0]) == pytest.approx([1, 0], abs=1e-3)
    assert abs(unit(lda(rows, labels)[:, 0])) == pytest.approx([0, 1], abs=1e-3)


@pytest.mark.parametrize("name", ["pca-svm", "lda-mlp"])
def test_two_people_with_one_blank_photo_each_can_be_learnt(name):
    engine = load_engine(name, MODELS)
    blank = np.zeros((128, 128), np.uint8)
    gallery = Gallery.fit(engine, {person: [engine.descriptor.sample(blank)] for person in "ab"})
    assert not gallery.match(engine, gallery.embed(engine, engine.descriptor.describe(blank))).clear


def test_the_cnn_reports_progress_and_can_be_stopped():
    engine, shares = load_engine("cnn", MODELS), []
    faces = np.random.default_rng(0).integers(0, 255, (6, 64, 64), np.uint8)

    def progress(done, total):
        shares.append(done / total)
        if len(shares) == 8:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        Gallery.fit(engine, {str(n): [engine.descriptor.sample(face)] for n, face in enumerate(faces)}, (), progress)
    assert shares == sorted(shares)
    assert 0 < shares[-1] < 0.1
