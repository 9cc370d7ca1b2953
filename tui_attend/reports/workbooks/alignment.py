"""Telling cells that were sorted or shifted apart from their rows from cells that were edited.

Each test asks whether a slip of the hand explains the changes much better than typing does.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

_FEWEST_SORTED = 5
"""In a shorter column, ordinary edits often leave the cells in order."""
_MOST_STARTS_TRIED = 12


def differences(written: Sequence[str], now: Sequence[str]) -> int:
    return sum(old != new for old, new in zip_longest(written, now, fillvalue=""))


def were_exchanged(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether rows hold each other's values. Each pair is a row's value as written, and as it is now."""
    changed = [(old, new) for old, new in pairs if old != new]
    return (Counter(old for old, _ in changed) & Counter(new for _, new in changed)).total() >= 2


def is_explained_by(slip: Sequence[str], written: Sequence[str], now: Sequence[str]) -> bool:
    """Whether `now` is `slip`, the cells after some accident, with at most half as many edits on top."""
    changes, left = differences(written, now), differences(slip, now)
    triples = list(zip_longest(slip, written, now, fillvalue=""))
    moved = any(new and new == slipped != old for slipped, old, new in triples)
    left_a_gap = any(old and not new and not slipped for slipped, old, new in triples)
    return moved and changes - left >= 2 and (2 * left <= changes or left_a_gap)


def was_sorted(written: Sequence[str], now: Sequence[str]) -> bool:
    """Whether a column was sorted by itself."""
    if len(written) < _FEWEST_SORTED or differences(written, now) < 2:
        return False
    filled = sorted(filter(None, written), key=str.casefold)
    blanks = [""] * (len(written) - len(filled))
    slips = (filled + blanks, filled[::-1] + blanks, blanks + filled)
    # A quarter, because a teacher who marks many students alike also leaves long runs.
    return any(
        is_explained_by(slip, written, now) and 4 * differences(slip, now) <= differences(written, now)
        for slip in slips
    )


def was_shifted(written: Sequence[str], now: Sequence[str]) -> bool:
    """Whether cells were inserted into a row or a column, or deleted from it, so that the rest moved along."""
    changed = [i for i, (old, new) in enumerate(zip_longest(written, now, fillvalue="")) if old != new]
    return len(changed) >= 2 and any(is_explained_by(slip, written, now) for slip in _shifts([*written], now, changed))


def _shifts(written: list[str], now: Sequence[str], changed: list[int]) -> Iterator[list[str]]:
    emptied = [i for i in changed if i >= len(now) or not now[i]]
    for start in {*changed[:_MOST_STARTS_TRIED], *emptied[:1]}:
        for count in {1, 2, 3, len(emptied)} - {0}:
            yield written[:start] + [""] * count + written[start:]
            yield written[:start] + written[start + count :]
