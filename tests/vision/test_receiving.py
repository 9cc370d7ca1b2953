"""A camera's packets wait in bounded memory, with the times at which they were filmed."""

import pytest

from tui_attend.vision.sources import receiving
from tui_attend.vision.sources.decoding import DecodedPicture
from tui_attend.vision.sources.receiving import Arrival, ArrivalQueue, StreamClock


def queued(frames, longest_wait, key_every=20):
    """What a reader finds who comes after so many frames, at ten a second."""
    queue = ArrivalQueue(longest_wait)
    for number in range(frames):
        queue.put(Arrival(number / 10, DecodedPicture(None), number % key_every == 0, 1000))
    taken = list(iter(lambda: queue.take(0), None))
    assert queue.bytes == 0
    return [round(10 * each.at) for each in taken], [each.after_loss for each in taken]


def test_nothing_is_lost_within_the_limits():
    assert queued(600, 60) == (list(range(600)), [False] * 600)


def test_frames_that_waited_too_long_go_up_to_a_key_frame_and_the_loss_is_told():
    assert queued(110, 5) == (list(range(60, 110)), [True] + [False] * 49)
    assert queued(110, 5, key_every=120)[0] == list(range(110)), "without a later key frame, all are still needed"


def test_memory_is_bounded_even_with_no_key_frame(monkeypatch):
    monkeypatch.setattr(receiving, "MOST_BYTES", 35_000)
    assert queued(110, 60) == (list(range(80, 110)), [True] + [False] * 29)
    assert queued(110, 60, key_every=120) == ([], [])


@pytest.mark.parametrize("hiccup", [0, 0.06, 0.4])
def test_the_frames_of_a_rush_after_a_stall_keep_their_own_times(hiccup):
    clock, stamps = StreamClock(), [number / 10 for number in range(1, 80)]
    arrivals = [100 + (max(stamp, 4 + stamp / 100 + hiccup * (stamp > 2)) if stamp > 1 else stamp) for stamp in stamps]
    assert list(map(clock.filmed, arrivals, stamps)) == pytest.approx([100 + stamp for stamp in stamps], abs=0.03)


def test_a_stream_without_stamps_goes_by_arrival():
    assert list(map(StreamClock().filmed, [5, 5.5, 9], [0, 0, 0])) == [5, 5.5, 9]


def longest_late(arrivals, stamps):
    clock = StreamClock()
    return max((clock.filmed(taken, stamp), clock.late_for)[1] for taken, stamp in zip(arrivals, stamps, strict=True))


def test_a_stream_is_late_only_if_receiving_trails_it_for_good():
    stamps = [number / 10 for number in range(1, 6000)]
    assert longest_late([100 + 1.1 * stamp for stamp in stamps], stamps) > 500
    assert longest_late([100 + 1.001 * stamp for stamp in stamps], stamps) == 0, "clocks drift"
    assert longest_late([100 + stamp for stamp in stamps], [0] * len(stamps)) == 0, "it has no times"
    assert longest_late([100 + stamp for stamp in stamps], [stamp % 50 for stamp in stamps]) == 0, "they start again"
    stalled = [100 + (max(stamp, 12.8 + stamp / 100) if stamp > 10 else stamp) for stamp in stamps]
    assert longest_late(stalled, stamps) < 0.1, "it catches up"
