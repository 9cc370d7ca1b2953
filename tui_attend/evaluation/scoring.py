"""From what a method said of each test photo to counts, a curve and confusions."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from tui_attend.evaluation.results import Confusion, Counts, Point

MOST_CONFUSIONS = 10


class Prediction(NamedTuple):
    person: str
    stranger: bool
    first: str | None = None
    """Who was ranked first. None if no face was found."""
    score: float = -math.inf
    named: bool = False


def count(predictions: list[Prediction]) -> Counts:
    own = [prediction for prediction in predictions if not prediction.stranger]
    return Counts(
        enrolled=len(own),
        ranked_first=sum(v.first == v.person for v in own),
        named_right=sum(v.named and v.first == v.person for v in own),
        named_wrong=sum(v.named and v.first != v.person for v in own),
        strangers=len(predictions) - len(own),
        strangers_named=sum(v.named and v.stranger for v in predictions),
        no_face=sum(v.first is None for v in predictions),
    )


def curve(predictions: list[Prediction]) -> list[Point]:
    """FAR and FRR at each score. Naming also needs a lead over the runner-up, so the working point may lie off it."""
    strangers = np.sort([v.score for v in predictions if v.stranger])
    right = np.sort([v.score for v in predictions if v.first == v.person])
    scores = np.concatenate([strangers, right])
    thresholds = np.unique(scores[np.isfinite(scores)])
    if not len(strangers) or not len(thresholds):
        return []
    # Each rate ends just past its last score. A line drawn to a later point would show errors where there are none.
    ends = [each[-1] + 1e-3 for each in (strangers, right) if len(each) and np.isfinite(each[-1])]
    thresholds = np.union1d(thresholds, ends)
    far = 1 - np.searchsorted(strangers, thresholds) / len(strangers)
    frr = 1 - (len(right) - np.searchsorted(right, thresholds)) / (len(predictions) - len(strangers))
    return [Point(*point) for point in np.column_stack([thresholds, far, frr]).tolist()]


def confusions(predictions: list[Prediction]) -> list[Confusion]:
    """List who was taken for whom. Somebody always ranks first for a stranger, so that counts only if named."""
    wrong = [((v.person, v.first, v.stranger), v.named) for v in predictions if v.first and v.first != v.person]
    ranked, named = Counter(pair for pair, _ in wrong), Counter(pair for pair, was_named in wrong if was_named)
    pairs = [
        Confusion(person, other, times, named[person, other, stranger], stranger)
        for (person, other, stranger), times in sorted(ranked.items())
        if named[person, other, stranger] or not stranger
    ]
    return sorted(pairs, key=lambda pair: (-pair.named, -pair.ranked))[:MOST_CONFUSIONS]
