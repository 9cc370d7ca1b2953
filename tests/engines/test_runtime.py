"""The rewritten networks, against OpenCV running the published files."""

import cv2
import numpy as np
import pytest

from tests.support import MODELS, STUDENTS, camera_photos, needs_models
from tui_attend.errors import AttendError
from tui_attend.vision.engine_specs import MINIFASNET, SFACE, YUNET
from tui_attend.vision.engines import load_engine, rewriting, runtime
from tui_attend.vision.engines.runtime import Network, cache_folder
from tui_attend.vision.engines.yunet import PROPOSED, YuNet
from tui_attend.vision.faces import unit
from tui_attend.vision.image_files import read_photo

pytestmark = needs_models


def head(number, size):
    photo = cv2.resize(read_photo(camera_photos(STUDENTS[number].id)[0]), size)
    return cv2.convertScaleAbs(photo * np.array([0.7, 0.85, 1.1]))


def test_yunet_finds_what_opencv_finds_at_each_of_its_strides():
    picture = np.full((352, 480, 3), 120, np.uint8)
    for number, (x, y, width) in enumerate([(10, 20, 25), (60, 200, 90), (200, 10, 270)]):
        height = round(1.2 * width)
        picture[y : y + height, x : x + width] = head(number, (width, height))
    _, expected = cv2.FaceDetectorYN.create(str(MODELS / YUNET.name), "", (480, 352), PROPOSED).detect(picture)

    faces = YuNet(MODELS / YUNET.name)._find(picture, (240, 176), 1, 0, (480, 352))

    assert len(faces) >= 3
    np.testing.assert_allclose([[*f.box, *f.landmarks.ravel(), f.confidence] for f in faces], expected, atol=0.01)


def test_descriptions_agree_with_the_published_network_so_stored_samples_stay_valid():
    published, rewritten = cv2.dnn.readNetFromONNX(str(MODELS / SFACE.name)), Network(MODELS / SFACE.name)
    noise = np.random.default_rng(0).normal(0, 12, (112, 112, 3))
    engine, photos = load_engine("sface", MODELS), [head(number, (250, 300)) for number in range(8)]
    crops = [engine.aligner.align(photo, engine.detector.detect(photo, 60, 300)[0]) for photo in photos]
    crops += [crops[0] // 4, cv2.convertScaleAbs(crops[1] * 1.8), cv2.convertScaleAbs(crops[2] + noise)]
    cosines = []
    for crop in crops:
        published.setInput(cv2.dnn.blobFromImage(crop, swapRB=True), "data")
        expected, actual = published.forward()[0], rewritten.run(crop)[0][0]
        cosines.append(unit(actual) @ unit(expected))
        assert np.linalg.norm(actual) == pytest.approx(np.linalg.norm(expected), rel=0.03)
    assert np.mean(cosines) > 0.995
    assert min(cosines) > 0.99


def test_the_liveness_network_answers_as_the_published_one():
    published, rewritten = cv2.dnn.readNetFromONNX(str(MODELS / MINIFASNET.name)), Network(MODELS / MINIFASNET.name)
    for number in range(4):
        published.setInput(cv2.dnn.blobFromImage(crop := head(number, (80, 80))))
        np.testing.assert_allclose(rewritten.run(crop)[0], published.forward(), atol=0.001)


def test_the_brightest_input_overflows_no_integer_layer_on_this_processor(monkeypatch):
    kernel = np.random.default_rng(0).uniform(0.5, 1, (16, 64, 1, 1)).astype(np.float32) / 64
    graph = rewriting.GraphBuilder()
    bright = graph.add("Tile", graph.add("Gather", "image", np.array([0]), axis=3), np.array([1, 1, 1, 64]))
    output = rewriting._integer_convolution(graph, bright, kernel, np.zeros(16), {})
    network = graph.finish((8, 8), graph.add("DequantizeLinear", output, *rewriting.AS_BYTES))
    monkeypatch.setattr(runtime, "_rewritten", lambda _: network)

    (actual,) = Network(MODELS).run(np.full((8, 8, 3), 255, np.uint8))

    np.testing.assert_allclose(actual[0, 0, 0], (255 - rewriting.ZERO) * kernel.sum(axis=(1, 2, 3)), atol=1)


@pytest.fixture
def answer(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: Network(MODELS / YUNET.name).run(head(0, (96, 96)))[1].tolist()


def test_the_networks_are_rewritten_once_and_together(answer, monkeypatch):
    first = answer()
    monkeypatch.delattr(rewriting, "rewrite")
    assert answer() == first
    Network(MODELS / MINIFASNET.name)


def test_a_cache_does_not_stand_in_for_a_missing_model(answer, tmp_path):
    answer()
    with pytest.raises(AttendError, match="missing"):
        Network(tmp_path / YUNET.name)


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-5000] + bytes(100) + old[-4900:]])
def test_a_damaged_cache_is_made_again(answer, damage):
    first = answer()
    (cached,) = cache_folder().glob("*yunet*")
    whole = cached.read_bytes()
    cached.write_bytes(damage(whole))
    assert answer() == first
    assert cached.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(answer, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    assert answer()
