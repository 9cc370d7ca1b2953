"""The workspace's rooms and their cameras, which `rooms.toml` lists as `"name" = "source"` lines."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.files import locked, write_atomically
from tui_attend.people.names import tidy
from tui_attend.text import find_caseless, some_of
from tui_attend.vision.sources.address import Address, without_secrets
from tui_attend.workspace import Workspace

LONGEST_ROOM_NAME = 60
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
    if room := room_with_camera(others, address):
        raise AttendError(f"{address.label} is the camera of {room}.", "Give each room a camera of its own.")
    return source.strip() if address.live else address.target


def room_with_camera(rooms: Mapping[str, str], address: Address) -> str | None:
    """Return the room whose camera this is. A recording belongs to no room."""
    for name, source in rooms.items() if address.live else ():
        try:
            if Address.parse(source).identity == address.identity:
                return name
        except AttendError:
            continue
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
