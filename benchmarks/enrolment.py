"""How guided enrolment fares with people who cooperate, who hold still, and who step in for someone else.

    python -m benchmarks.enrolment DATA [--people 8 15] [--engines sface lbph]

The faces are Pointing'04's stills, and the motion between them is simulated. Times are on the video's clock.
"""

import argparse
import itertools
import random
import statistics
from collections import Counter
from pathlib import Path

from tui_attend.native import configure_native_libraries

configure_native_libraries()

from tests.enrolment.filming import CIRCLE, MOVES, RATE, Actor, Pose  # noqa: E402
from tui_attend.enrolment.poses import PROMPTS  # noqa: E402
from tui_attend.enrolment.video_enroller import VideoEnroller  # noqa: E402
from tui_attend.vision.engines import load_engine  # noqa: E402
from tui_attend.vision.models import models_folder  # noqa: E402
from tui_attend.vision.sources.frame import Frame  # noqa: E402

REACTION = 0.7  # seconds to read a prompt
WANTED, LONGEST = 15, 40  # photos, seconds


def prompted(actor, watch, _other):
    """Does what the prompt says, and straightens up if that is not enough."""
    moves = {prompt: [*MOVES[pose], Pose()] for pose, prompt in PROMPTS.items()}
    while True:
        prompt = watch.collector.prompt
        yield from actor.hold(REACTION)
        for frame in itertools.chain.from_iterable(map(actor.move, itertools.cycle(moves.get(prompt, CIRCLE)))):
            yield frame
            if watch.collector.prompt != prompt:
                break


def another_order(actor, _watch, _other):
    return actor.perform(["straight", *random.sample(list(MOVES)[1:], len(MOVES) - 1)])


def slide_show(actor, _watch, _other):
    """The stills themselves, row by row, from the chin down and turned far."""
    for tilt, pan in itertools.product(range(-30, 31, 15), range(-60, 61, 15)):
        actor.pose = Pose(pan, tilt)
        yield from actor.hold(0.4)


def holding_still(actor, _watch, _other):
    return actor.hold(22)


def waving_a_portrait(actor, _watch, _other):
    for roll, zoom in [(25, 1), (-25, 1.4), (25, 1.4), (-25, 0.7), (25, 0.7), (0, 1.4), (0, 0.7)] * 2:
        yield from actor.move(Pose(roll=roll, zoom=zoom))


def someone_steps_in(actor, watch, other):
    """In the same spot from one frame to the next, which is harder to notice than walking in."""
    yield from itertools.islice(actor.perform(), 4 * RATE)
    first, before = watch.collector, watch.collector.taken
    yield from itertools.islice(other.perform(), 8 * RATE)
    other.photos = first.taken - before


SCENES = {
    s.__name__: s for s in (prompted, another_order, slide_show, holding_still, waving_a_portrait, someone_steps_in)
}


def sit(engine, scene, actor, other):
    """How many photos were taken, in how many seconds, and why frames were passed over."""
    watch, hints, seconds = VideoEnroller(engine, WANTED, (1, 1)), Counter(), 0
    for frame in itertools.islice(scene(actor, watch, other), 0, LONGEST * RATE, 2):
        seconds += 2 / RATE
        hints[watch.see(Frame(seconds, frame)).hint.partition(":")[0] or "usable"] += 1
        if all(watch.collector.shots) and scene is not someone_steps_in:
            break
    return len(watch.finish()), seconds, hints


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--people", type=int, nargs=2, default=(8, 15), metavar=("FIRST", "LAST"))
    parser.add_argument("--series", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--engines", nargs="+", default=["sface", "lbph"])
    parser.add_argument("--scenes", nargs="+", default=list(SCENES), choices=SCENES)
    options = parser.parse_args()
    people = range(options.people[0], options.people[1] + 1)
    for scene, name in itertools.product(options.scenes, options.engines):
        random.seed(0)
        engine, times, photos, intruded, hints = load_engine(name, models_folder()), [], [], 0, Counter()
        for person, series in itertools.product(people, options.series):
            other = Actor(options.data, random.choice([p for p in people if p != person]), series)
            other.photos = 0
            taken, seconds, said = sit(engine, SCENES[scene], Actor(options.data, person, series), other)
            times += [seconds] if taken == WANTED else []
            photos.append(taken)
            intruded += bool(other.photos)
            hints += said
        line = f"{name:6}{scene:18}complete {len(times)}/{len(photos)}, {min(photos)}-{max(photos)} photos"
        line += f", median {statistics.median(times):.1f} s, longest {max(times):.1f} s" if times else ""
        line += f", second person kept in {intruded}" if scene == "someone_steps_in" else ""
        print(line, dict(hints), flush=True)


if __name__ == "__main__":
    main()
