"""Small cases worked out on paper, or by an independent implementation."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from tui_attend.evaluation.plan import DISTANCES as DISTANCE_NAMES
from tui_attend.vision.att_faces import photographs
from tui_attend.vision.engines.published.parts import padl
from tui_attend.vision.engines.published.parts.distances import DISTANCES
from tui_attend.vision.engines.published.parts.embedding import lifted, lowered
from tui_attend.vision.engines.published.parts.patterns import LBP, LGS, SLGS, OpenCVHistograms, codes, histograms
from tui_attend.vision.faces import unit
from tui_attend.vision.image_files import read_photo

PATCH = np.array([[10, 20, 30, 40, 50], [90, 60, 55, 70, 15], [80, 25, 65, 35, 45]], np.uint8)


def test_lbp_reads_the_ring_clockwise_from_the_top_left():
    # Around 60: 10 20 30 55 65 25 80 90. Around 55: 20 30 40 70 35 65 25 60. Around 70: nothing is as bright.
    assert codes(PATCH, LBP).tolist() == [[0b00001011, 0b00010101, 0]]


def test_lgs_sets_a_bit_for_each_step_down():
    # From 60: 10 80 60 55 40 35 55 60. From 55: 20 25 55 70 50 45 70 55.
    assert codes(PATCH, LGS).tolist() == [[0b10111100, 0b10001101]]


def test_slgs_walks_left_and_then_right():
    # 55 60 10 80 60, and 55 70 50 45 70.
    assert codes(PATCH, SLGS).tolist() == [[0b0101_0110]]


@given(arrays(np.uint8, (5, 8)))
def test_slgs_of_a_mirror_image_swaps_its_halves(image):
    coded = codes(image, SLGS)
    assert np.array_equal(codes(image[:, ::-1], SLGS)[:, ::-1], coded << 4 | coded >> 4)


@pytest.mark.parametrize("graph", [LBP, LGS, SLGS])
def test_codes_ignore_brightness_and_count_a_tie_as_one(graph):
    assert np.array_equal(codes(PATCH * 2 + 70, graph), codes(PATCH, graph))
    assert (codes(np.full((4, 6), 9, np.uint8), graph) == 255).all()


def test_each_cell_has_its_own_histogram():
    coded = np.array([[1, 1, 2, 3], [1, 1, 3, 3], [0, 0, 255, 255], [0, 0, 255, 255]], np.uint8)
    cells = histograms(coded, 2).reshape(4, 256)
    shares = [{int(code): cell[code] for code in cell.nonzero()[0]} for cell in cells]
    assert shares == [{1: 1}, {2: 0.25, 3: 0.75}, {0: 1}, {255: 1}]


def test_the_three_distances():
    rows, vector = np.array([[1, 2, 3, 0], [3, 2, 1, 0], [6, 4, 2, 0]], "f4"), np.array([3, 2, 1, 0], "f4")
    assert tuple(DISTANCES) == DISTANCE_NAMES
    assert DISTANCES["euclidean"](rows, vector) == pytest.approx([8**0.5, 0, 14**0.5])
    assert DISTANCES["chi-square"](rows, vector) == pytest.approx([4 / 4 + 4 / 4, 0, 9 / 9 + 4 / 6 + 1 / 3])
    assert DISTANCES["correlation"](rows, vector) == pytest.approx([1 - 1 / 5, 0, 0], abs=1e-6)


def test_opencv_lbph_agrees_with_its_own_recogniser():
    probe, *known = (read_photo(photographs(person)[n])[..., 0].copy() for person, n in ((5, 0), (1, 0), (5, 1)))
    recogniser = cv2.face.LBPHFaceRecognizer.create()
    recogniser.train(known, np.arange(2))
    describe = OpenCVHistograms().describe
    distances = DISTANCES["chi-square"](np.stack([describe(face) for face in known]), describe(probe))
    assert (distances.argmin(), 2 * distances.min()) == pytest.approx(recogniser.predict(probe))


def test_amplitude_levels():
    differences = np.array([-0.5, -0.02, -0.01, -0.001, 0.001, 0.002, 0.003, 0.3])
    assert (8 * padl.amplitude_levels(differences)).tolist() == [2, 1, 1, 3, 0, 1]


def test_uniform_histograms_pool_the_busy_codes():
    board = (np.indices((32, 32)).sum(axis=0) % 2 * 255).astype(np.uint8)
    # A dark square gives 11111111, the last uniform code. A bright one gives 10101010.
    assert padl.uniform_histogram(board).tolist() == [0] * 57 + [0.5, 0.5]


def test_a_mean_of_embeddings_stands_for_the_mean_of_their_features():
    centre, one, other = np.array([[1, 1], [4, 5], [-3, 4]], "f4")
    assert lifted(one, centre) @ lifted(other, centre) == pytest.approx(0, abs=1e-6)
    features, note = lowered(unit(lifted(one, centre, 2) + lifted(other, centre, -1)), centre)
    assert [*features, note] == pytest.approx([0.5, 4.5, 0.5], abs=1e-4)
