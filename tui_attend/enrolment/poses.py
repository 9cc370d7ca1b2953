"""The poses that are asked for, and which of them a head is in."""

import itertools
import math
from dataclasses import dataclass

PROMPTS = {
    "straight": "Look straight at the camera",
    "left": "Turn your head slowly to your left",
    "right": "Turn your head slowly to your right",
    "up": "Lift your chin slowly",
    "down": "Lower your chin slowly",
    "tilted": "Tilt your head towards one shoulder, then the other",
    "nearer": "Come a little nearer",
    "smiling": "Smile",
}
ANY_POSE = "Move your head slowly in a wide circle"
_BY_WORTH = (*PROMPTS, "left", "right", "up", "down", "tilted", "left", "right")

# By how much two photos must differ, in one way at least.
TURN, TILT, NEARER, SMILE = 7.0, 9.0, 1.14, 10  # degrees, degrees, a ratio, and the cascade's windows


def plan(wanted: int) -> list[str]:
    """The pose of each slot, in the order of asking."""
    poses = itertools.chain(_BY_WORTH, itertools.cycle(("left", "right", "up", "down")))
    return sorted(itertools.islice(poses, wanted), key=list(PROMPTS).index)


@dataclass(frozen=True)
class HeadPose:
    """How a head is held, compared with the first photo. See `HeadMovement`."""

    turn: complex = 0j
    roll: float = 0.0
    size: float = 1.0
    smile: int = 0

    def turned_from(self, other: "HeadPose") -> bool:
        return abs(self.turn - other.turn) >= TURN

    def differs_from(self, other: "HeadPose") -> bool:
        return (
            self.turned_from(other)
            or abs(self.roll - other.roll) >= TILT
            or abs(math.log(self.size / other.size)) >= math.log(NEARER)
            or abs(self.smile - other.smile) >= SMILE + min(self.smile, other.smile) / 4
        )

    def poses(self, straight: "HeadPose") -> list[str]:
        """Name the poses shown, the clearest first. A camera sees a person's left on the right of its picture."""
        across, down = self.turn.real / TURN, self.turn.imag / TURN
        strengths = {
            "left": across if across > abs(down) / 2 else 0,
            "right": -across if -across > abs(down) / 2 else 0,
            "up": -down if -down > abs(across) / 2 else 0,
            "down": down if down > abs(across) / 2 else 0,
        }
        # Detectors misjudge the lean, size and mouth of a head that is turned far.
        if abs(self.turn) < 2 * TURN:
            strengths["tilted"] = abs(self.roll) / TILT
            strengths["nearer"] = math.log(self.size, NEARER)
            strengths["smiling"] = (self.smile - straight.smile) / (SMILE + straight.smile / 4)
        shown = [pose for pose, strength in strengths.items() if strength >= 1]
        return sorted(shown, key=lambda pose: -strengths[pose]) or ["straight"]
