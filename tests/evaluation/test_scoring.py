"""The figures and the advice, from verdicts that are given."""

from dataclasses import replace

import pytest

from tui_attend.evaluation import scoring
from tui_attend.evaluation.advice import advise
from tui_attend.evaluation.chart import error_curve
from tui_attend.evaluation.plan import AS_TAKEN, Condition
from tui_attend.evaluation.results import Confusion, Counts, Row
from tui_attend.evaluation.scoring import Prediction

VERDICTS = [
    Prediction("ann", False, "ann", 0.9, True),
    Prediction("ann", False, "ann", 0.7, True),
    Prediction("ann", False, "ann", 0.3, False),
    Prediction("bob", False, "ann", 0.6, True),
    Prediction("bob", False),
    Prediction("eve", True, "bob", 0.8, True),
    Prediction("eve", True, "bob", 0.4, False),
    Prediction("eve", True, "ann", 0.2, False),
    Prediction("eve", True),
]


def row_of(verdicts, method="lbph"):
    counts, curve, confusions = (how(verdicts) for how in (scoring.count, scoring.curve, scoring.confusions))
    return Row(method, 5, None, AS_TAKEN, counts, 0.5, curve, confusions, 0.001, 0.001, 1, False)


def row_with(method, right, strangers_named=0, **changes):
    return replace(row_of(VERDICTS, method), counts=Counts(200, 200, right, 0, 100, strangers_named, 0), **changes)


def test_the_rates():
    row = row_of(VERDICTS)
    assert row.counts == Counts(5, 3, 2, 1, 4, 1, 2)
    assert (row.recognition_rate, row.accuracy, row.far, row.frr) == pytest.approx((3 / 5, 5 / 9, 1 / 4, 3 / 5))
    assert [point.far for point in row.curve] == [0.75, 0.5, 0.5, 0.25, 0.25, 0, 0, 0]
    assert [point.frr for point in row.curve] == pytest.approx([0.4, 0.4, 0.6, 0.6, 0.8, 0.8, 0.8, 1])
    assert row.curve[5].threshold == pytest.approx(0.801)  # FAR ends at the best stranger, not at the next score
    assert row.eer == pytest.approx(0.5)
    assert row.confusions == [Confusion("eve", "bob", 2, 1, True), Confusion("bob", "ann", 1, 1, False)]


def test_the_equal_error_rate_at_its_ends():
    assert row_of([VERDICTS[0], VERDICTS[6]]).eer == 0
    assert row_of([VERDICTS[2], VERDICTS[5]]).eer == 1
    assert row_of([VERDICTS[0], VERDICTS[8]]).eer == 0


def test_without_strangers_there_is_no_far():
    row = row_of(VERDICTS[:5])
    assert (row.far, row.eer, error_curve(row)) == (None, None, [])


def test_the_chart_fits_its_room():
    lines = error_curve(row_of(VERDICTS), 50, 5)
    assert (len(lines), max(map(len, lines))) == (6, 50)
    assert (lines[0][-1], lines[1][6], lines[4][-1]) == ("o", "x", "x")


@pytest.mark.parametrize(
    ("rows", "engine"),
    [
        ([row_with("lbph", 150), row_with("dlib", 190)], "dlib"),
        ([row_with("lbph", 150), row_with("dlib", 190, strangers_named=5)], "lbph"),
        ([row_with("dlib", 199), row_with("sface", 195)], "sface"),
        ([row_with("dlib", 199), row_with("sface", 194)], "dlib"),
        ([row_with("dlib", 199), row_with("sface", 199, strangers_named=1)], "dlib"),
        ([row_with("lbph", 100), row_with("cnn", 200, proposes_only=True)], "lbph"),
        ([row_with("lbph", 150), row_with("dlib", 140), row_with("lbph", 9, training=1)], "lbph"),
        (
            [
                *(row_with("lbph", 190), row_with("lbph", 20, condition=Condition("light", 30))),
                *(row_with("dlib", 180), row_with("dlib", 170, condition=Condition("light", 30))),
            ],
            "dlib",
        ),
    ],
)
def test_the_advice(rows, engine):
    assert advise(rows).engine == engine
