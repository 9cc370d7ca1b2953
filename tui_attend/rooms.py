"""The workspace's rooms and their cameras, which `rooms.toml` lists as `"name" = "source"` lines."""

import shlex
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.files import locked, write_atomically
from tui_attend.people.names import tidy
from tui_attend.settings import Settings
from tui_attend.text import find_caseless, some_of
from tui_attend.vision.sources.address import Address, without_secrets
from tui_attend.workspace import Workspace

LONGEST_ROOM_NAME = 60
OWN_CAMERA = "This PC"
"""How the workspace's own camera, which is the room "", is shown among the rooms."""
_HEADING = '# One line for each room: "its name" = "its camera". A room with no camera yet has "".\n'
_HOW_TO_WRITE = 'Write each room once, as "Lab 1" = "rtsp://camera/stream", with both in quotes.'


def read_rooms(workspace: Workspace) -> dict[str, str]:
    """Return each room's source by its name. A room with no camera yet has an empty source."""
    rooms: dict[str, str] = {}
    path = workspace.rooms_file
    try:
        for name, source in _flatten(tomllib.loads(_read_text(workspace))):
            if type(source) not in (str, int):
                raise AttendError(f"The camera of {name} is not text.", _HOW_TO_WRITE)
            if find_caseless(name := checked_room_name(name), rooms):
                raise AttendError(f"{name} is there twice.", _HOW_TO_WRITE)
            rooms[name] = str(source).strip()
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise AttendError(f"{path} is not valid TOML: {error}.", _HOW_TO_WRITE) from None
    except AttendError as error:
        raise AttendError(f"{path}: {error.cause}", error.remedy) from None
    return rooms


def find_room(rooms: Mapping[str, str], typed: str) -> str:
    """Return the name of the room that someone means, whatever letter case they typed."""
    if name := find_caseless(tidy(typed), rooms):
        return name
    known = f"The rooms are {some_of(list(rooms), 12)}. " if rooms else ""
    raise AttendError(
        f"There is no room called {without_secrets(tidy(typed))}.",
        f"{known}Add one with `tui-attend room add NAME --source SOURCE`.",
    )


def list_cameras(workspace: Workspace) -> dict[str, str]:
    """Return the sources by room, with the workspace's own camera first, as the room "", if it is one to offer.

    Once rooms are named, it is left out if it is one of theirs, or is only the default setting with nothing plugged in.
    """
    rooms, own = read_rooms(workspace), workspace.settings().source
    is_missing = own == Settings.source and not Path(Address.parse(own).target).exists()
    return rooms if rooms and (is_missing or room_with_camera(rooms, own)) else {"": own} | rooms


def resolve_camera(workspace: Workspace, room: str | None, source: str | None) -> tuple[str, str]:
    """Return the room and the source that someone means. With neither given, that is the workspace's only camera."""
    if room is None and source is None:
        cameras = [name for name, camera in list_cameras(workspace).items() if camera]
        own = room_with_camera(read_rooms(workspace), workspace.settings().source)
        if len(cameras) > 1 and "" not in cameras and not own:
            raise AttendError(f"There are several rooms: {some_of(cameras, 12)}.", "Choose one with --room NAME.")
        room = own or next(iter(cameras), "")
    return locate(read_rooms(workspace), room or "", source, workspace.settings().source)


def locate(rooms: Mapping[str, str], room: str, source: str | None, own: str) -> tuple[str, str]:
    """Return the room and the source of a session, given either, both or neither. `own` is the `source` setting."""
    if not room:
        source = own if source is None else source
        return room_with_camera(rooms, source), source
    room = find_room(rooms, room)
    if source is None and not rooms[room]:
        raise AttendError(
            f"{room} has no camera.", f"Give it one with `tui-attend room change {shlex.quote(room)} --source SOURCE`."
        )
    return room, rooms[room] if source is None else source


def add_room(workspace: Workspace, name: str, source: str = "") -> str:
    """Add a room, or give a camera to one that has none. Return its name as it is stored."""
    name = checked_room_name(name)
    with locked(workspace.rooms_lock):
        rooms = read_rooms(workspace)
        name = find_caseless(name, rooms) or name
        if rooms.get(name):
            raise AttendError(
                f"There is a room called {name} already.",
                "Give it another camera with `tui-attend room change NAME --source SOURCE`.",
            )
        save_rooms(workspace, rooms | {name: checked_source(source, rooms)})
    return name


def checked_room_name(name: str) -> str:
    name = tidy(name)
    if not 0 < len(name) <= LONGEST_ROOM_NAME or "\ufffd" in name or "://" in name:
        raise AttendError(
            f"“{without_secrets(name)[:LONGEST_ROOM_NAME]}” cannot be a room's name.",
            f"Use 1 to {LONGEST_ROOM_NAME} characters, such as Lab 1.",
        )
    return name


def checked_source(source: str, others: Mapping[str, str]) -> str:
    """Return the source to store, with a file's path made absolute. Refuse a camera that one of `others` has."""
    if not source.strip():
        return ""
    address = Address.parse(source)
    if room := room_with_camera(others, source):
        raise AttendError(f"{address.label} is the camera of {room}.", "Give each room a camera of its own.")
    return source.strip() if address.live else address.target


def room_with_camera(rooms: Mapping[str, str], source: str) -> str:
    """Return the room whose camera this is, or "". A recording belongs to no room."""
    camera = _camera_identity(source)
    return next((name for name, other in rooms.items() if camera and _camera_identity(other) == camera), "")


def _camera_identity(source: str) -> str | None:
    with suppress(AttendError):  # opening it will say what is wrong
        address = Address.parse(source)
        return address.identity if address.live else None
    return None


def save_rooms(workspace: Workspace, rooms: Mapping[str, str]) -> None:
    """Write the file, keeping the admin's comments and the lines that have not changed. Hold `rooms_lock` first."""
    import tomlkit

    document = tomlkit.parse(_read_text(workspace) or _HEADING)
    for name, source in document.unwrap().items():
        if isinstance(source, dict) or name not in rooms:
            del document[name]
    for name, source in rooms.items():
        if document.get(name) != source:
            document[tomlkit.items.SingleKey(name, tomlkit.items.KeyType.Basic)] = source
    write_atomically(workspace.rooms_file, tomlkit.dumps(document).encode())


def _read_text(workspace: Workspace) -> str:
    try:
        return workspace.rooms_file.read_text("utf-8-sig")
    except FileNotFoundError:
        return ""


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each name and value. TOML reads a name such as B1.04, if it has no quotes, as a table."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
