"""Adding, changing, renaming and removing rooms, and how each one stands."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from tui_attend.errors import AttendError
from tui_attend.failures import Job, failures
from tui_attend.files import is_locked, locked
from tui_attend.register.events import Status
from tui_attend.register.roll import Roll
from tui_attend.register.store import Register
from tui_attend.rooms import (
    OWN_CAMERA,
    add_room,
    checked_room_name,
    checked_source,
    find_room,
    list_cameras,
    read_rooms,
    save_rooms,
)
from tui_attend.session import client
from tui_attend.session.plan import RunnerStatus
from tui_attend.text import find_caseless, natural_order, pluralise
from tui_attend.timetable.file import load_timetable, rename_room_in_lessons
from tui_attend.workspace import Workspace

__all__ = ["add_room", "read_rooms"]

OVERVIEW_HEADINGS = ("Room", "Class", "Here", "Late", "Camera")


@dataclass(frozen=True)
class RoomState:
    name: str
    """Empty for the workspace's own camera."""
    has_camera: bool
    live: RunnerStatus | None = None
    roll: Roll | None = None
    """Of the session that is running."""

    @property
    def label(self) -> str:
        return self.name or OWN_CAMERA

    def overview(self) -> tuple[str, str, str, str, str]:
        """Return the cells under OVERVIEW_HEADINGS."""
        live, roll = self.live, self.roll
        if not live:
            return self.label, "", "", "", "idle" if self.has_camera else "no camera"
        if not roll:
            return self.label, live.class_name, "", "", "starting"
        here, late = f"{roll.attended}/{len(roll.lines)}", str(roll.counts[Status.LATE] or "")
        return self.label, live.class_name, here, late, live.camera


def room_states(workspace: Workspace, remark: Callable[[str], None]) -> list[RoomState]:
    """Return how each room stands. `remark` is told if the rooms cannot be read; those in session are still listed."""
    try:
        cameras = list_cameras(workspace)
    except AttendError as error:
        remark(str(error))
        cameras = {"": ""}
    running = client.running(workspace)
    with workspace.register() as register:
        return states_of(cameras, running, register)


def states_of(cameras: Mapping[str, str], running: Sequence[RunnerStatus], register: Register) -> list[RoomState]:
    """Return a state for each camera, and for each session in a room that is not among them."""
    states = {name.casefold(): RoomState(name, bool(source)) for name, source in cameras.items()}
    for live in running:
        roll = register.roll(register.session(live.session)) if live.session else None
        states[live.room.casefold()] = RoomState(live.room, True, live, roll)
    return sorted(states.values(), key=lambda state: natural_order(state.name))


def change_room(workspace: Workspace, name: str, source: str) -> list[str]:
    """Give a room another camera, or with an empty source none. Return what to tell the admin."""
    with locked(workspace.rooms_lock):
        rooms = read_rooms(workspace)
        name = find_room(rooms, name)
        save_rooms(workspace, rooms | {name: checked_source(source, rooms | {name: ""})})
    in_session = is_locked(workspace.room_lock(name))
    return [f"Changed the camera of {name}.", *["The session that is running keeps the old one."] * in_session]


def rename_room(workspace: Workspace, name: str, new: str) -> list[str]:
    """Rename a room and its lessons. Past sessions keep the name that it had. Return what to tell the admin."""
    new = checked_room_name(new)
    with locked(workspace.rooms_lock), ExitStack() as undo:
        rooms = read_rooms(workspace)
        name = _idle_room(workspace, rooms, name)
        if taken := find_caseless(new, rooms.keys() - {name}):
            raise AttendError(f"There is a room called {taken} already.", "Choose another name.")
        rename_room_in_lessons(workspace, name, new)
        undo.callback(rename_room_in_lessons, workspace, new, name)
        save_rooms(workspace, {new if each == name else each: source for each, source in rooms.items()})
        undo.pop_all()
    _forget_faults(workspace, name)
    return [f"{name} is now {new}."]


def remove_room(workspace: Workspace, name: str) -> list[str]:
    """Take a room off the list. Its past sessions stay. Return what to tell the admin."""
    with locked(workspace.rooms_lock):
        rooms = read_rooms(workspace)
        name = _idle_room(workspace, rooms, name)
        lessons = sum(lesson.room.casefold() == name.casefold() for lesson in load_timetable(workspace).lessons)
        del rooms[name]
        save_rooms(workspace, rooms)
    _forget_faults(workspace, name)
    warning = f"The timetable still has {pluralise(lessons, 'lesson')} there, which will not be taken."
    return [f"Removed {name}.", *[warning] * bool(lessons)]


def _forget_faults(workspace: Workspace, room: str) -> None:
    if failures(workspace, Job.CAMERA_CHECK):
        from tui_attend.delivery.sending import forget_room  # `status` need not wait for it

        forget_room(workspace, room)


def _idle_room(workspace: Workspace, rooms: Mapping[str, str], typed: str) -> str:
    name = find_room(rooms, typed)
    if is_locked(workspace.room_lock(name)):
        raise AttendError(f"A session is running in {name}.", "Try again once it has ended.")
    return name
