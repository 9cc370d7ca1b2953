"""Trying each room's camera before its first lesson of the day, while there is time to mend it."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

from tui_attend.errors import AttendError, explain
from tui_attend.rooms import locate, read_rooms
from tui_attend.timetable.calendar import Slot, Timetable
from tui_attend.vision.sources.address import Address
from tui_attend.workspace import Workspace

EARLIEST, LATEST = 1800.0, 120.0
"""Seconds before the camera is needed. A later check could still be holding it when the session opens."""
AT_ONCE = 4


class CameraChecks:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._checked: dict[str, Slot] = {}

    def run_due(self, timetable: Timetable, now: float, in_use: Collection[str]) -> dict[str, AttendError | None]:
        """Check the rooms whose time has come, and return each one's fault, or None."""
        rooms, own, sources = read_rooms(self._workspace), self._workspace.settings().source, {}
        found: dict[str, AttendError | None] = {}
        for slot in _first_lessons(timetable, now):
            if slot.opens - EARLIEST <= now < slot.opens - LATEST and self._checked.get(slot.room) != slot:
                self._checked[slot.room] = slot
                try:
                    room, source = locate(rooms, slot.room, None, own)
                    sources[room] = source
                except AttendError as error:
                    found[slot.room] = error
        idle = {room: source for room, source in sources.items() if room not in in_use}
        with ThreadPoolExecutor(AT_ONCE, "camera-check") as pool:
            return found | dict(zip(idle, pool.map(_fault_of, idle.values()), strict=True))


def next_check(timetable: Timetable, now: float) -> float:
    times = (slot.opens - EARLIEST for slot in _first_lessons(timetable, now))
    return min((at for at in times if at > now), default=float("inf"))


def _first_lessons(timetable: Timetable, now: float) -> list[Slot]:
    today = date.fromtimestamp(now)
    slots = reversed(timetable.slots(today, today + timedelta(1)))
    return list({(slot.room.casefold(), slot.day): slot for slot in slots}.values())


def _fault_of(source: str) -> AttendError | None:
    """Only a missing picture is a fault, since the lights may not be on yet."""
    from tui_attend.vision.sources.opening import CameraBusy, open_source

    try:
        with open_source(Address.parse(source), paced=False):
            return None
    except CameraBusy:
        return None
    except (AttendError, OSError) as error:
        return explain(error)
