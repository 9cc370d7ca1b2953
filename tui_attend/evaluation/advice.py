"""Which engine to use."""

from tui_attend.evaluation.plan import DISTANCES
from tui_attend.evaluation.results import Advice, Row
from tui_attend.text import pluralise
from tui_attend.vision.engine_specs import NO_DOWNLOAD, RECOMMENDED

WRONG_NAME = 10  # misses that are as bad
TIE = 0.01  # of the photos; a smaller difference is chance
FEW_MISSES = 4  # so is this many, however few the photos: a coin falls one way four times running once in eight
POOR = 0.25  # of the photos named
DEFAULTS = (RECOMMENDED, NO_DOWNLOAD)


def advise(rows: list[Row]) -> Advice:
    """Judges each method as a session would run it, with its most training photos, over all conditions.

    Those that may mark come before those that only propose, and a tie goes to a default engine.
    """
    most = max(row.training for row in rows)
    own_distance = next((name for name in DISTANCES if any(row.distance == name for row in rows)), None)
    tried: dict[str, list[Row]] = {}
    for row in rows:
        if row.training == most and row.distance in (None, own_distance):
            tried.setdefault(row.method, []).append(row)
    marking = [method for method, own in tried.items() if not own[0].proposes_only]
    costs = {method: _cost(tried[method]) for method in marking or tried}
    tie = max(TIE, (FEW_MISSES + 0.5) / sum(row.counts.enrolled for row in next(iter(tried.values()))))
    level = [method for method, cost in costs.items() if cost <= min(costs.values()) + tie]
    best = next((method for method in DEFAULTS if method in level), min(costs, key=costs.__getitem__))

    own = tried[best]
    named = sum(row.counts.named_right for row in own) / sum(row.counts.enrolled for row in own)
    wrong = sum(row.wrong_names for row in own)
    photos = sum(row.counts.enrolled + row.counts.strangers for row in own)
    record = (
        f"named {named:.0%} of the enrolled people's photos, with {pluralise(wrong, 'wrong name')} in {photos} tries"
    )
    record += " under all conditions" if len(own) > 1 else ""
    reason = f"Use {best}: it {record}." if len(tried) > 1 else f"Only {best} was tried. It {record}."
    if named < POOR:
        reason += " That is too few to take a register by: try more, closer or better-lit photos."
    if not marking:
        reason += " In a session it only proposes matches for review; sface and lbph can mark."
    elif better := [method for method in tried if method not in marking and _cost(tried[method]) < costs[best] - tie]:
        reason += f" Better here, but in a session only proposing matches for review: {', '.join(better)}."
    return Advice(best, reason)


def _cost(rows: list[Row]) -> float:
    misses = sum(row.counts.enrolled - row.counts.named_right for row in rows)
    return (misses + WRONG_NAME * sum(row.wrong_names for row in rows)) / sum(row.counts.enrolled for row in rows)
