"""What the register keeps of each camera: which way up it is, and the view that is expected of it."""

from dataclasses import asdict

import numpy as np

from tui_attend.register.roll import Roll
from tui_attend.vision.sources.address import Address
from tui_attend.vision.sources.health import HealthMonitor
from tui_attend.vision.sources.view import ExpectedView
from tui_attend.workspace import Workspace

MOST_OF_A_CLASS = 0.75
SESSIONS_TO_SETTLE = 3
"""A new view becomes the expected one once most of a class is recognised in it, or somebody in this many sessions."""


class CameraMemory:
    def __init__(self, workspace: Workspace, address: Address) -> None:
        self._workspace, self._live = workspace, address.live
        self._rotation, self._view = (f"camera {address.key} {what}" for what in ("rotation", "view"))

    def rotation(self) -> int:
        """Degrees clockwise by which its pictures are turned."""
        with self._workspace.register() as register:
            return int(register.fact(self._rotation) or 0)

    def aim(self, rotation: int) -> None:
        """The camera was set up afresh, so whatever it shows next is the expected view."""
        with self._workspace.register() as register, register.transaction():
            register.set_fact(self._rotation, rotation)
            register.set_fact(self._view, None)

    def view(self) -> ExpectedView | None:
        with self._workspace.register() as register:
            kept = register.fact(self._view)
        return ExpectedView(**{name: np.array(grid) for name, grid in kept["grids"].items()}) if kept else None

    def learn(self, health: HealthMonitor, roll: Roll) -> None:
        """Take in how a session ended. A recording is no camera, and nothing is expected of the next one."""
        recognised = sum(line.seconds is not None for line in roll.lines)
        if not self._live or not recognised or health.view.known.mean() < 0.5:
            return
        with self._workspace.register() as register:
            kept = register.fact(self._view)
            if health.only_unexpected and kept and recognised < MOST_OF_A_CLASS * len(roll.lines):
                kept["disagreed"] += 1
                if kept["disagreed"] < SESSIONS_TO_SETTLE:
                    register.set_fact(self._view, kept)
                    return
            if health.only_unexpected or not health.trouble:
                grids = {n: (g if g.dtype == bool else g.round(3)).tolist() for n, g in asdict(health.view).items()}
                register.set_fact(self._view, {"grids": grids, "disagreed": 0})
