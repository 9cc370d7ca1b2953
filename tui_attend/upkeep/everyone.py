"""Everyone of whom the workspace holds anything, whether or not they are still in a class."""

from collections.abc import Iterable

from tui_attend.people.directory import read_directory
from tui_attend.people.names import Student
from tui_attend.people.rosters.store import sync_rosters
from tui_attend.workspace import Workspace


def everyone(workspace: Workspace) -> dict[str, Student]:
    sync_rosters(workspace)
    return read_directory(workspace).everyone


def find_people(workspace: Workspace, typed: Iterable[str]) -> list[Student]:
    sync_rosters(workspace)
    return read_directory(workspace).find(typed)
