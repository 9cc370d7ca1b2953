"""The `rosters/` folder: one file for each class, which the admin may edit or replace at any time."""

from collections.abc import Sequence
from pathlib import Path

from tui_attend.people.names import Student
from tui_attend.people.rosters.folder import RosterFolder
from tui_attend.workspace import Workspace


def sync_rosters(workspace: Workspace) -> None:
    """Import the files that were edited by hand. If there are none, it parses nothing."""
    with workspace.register() as register:
        folder = RosterFolder(workspace, register.roster_versions())
    if folder.to_read() or folder.gone():
        from tui_attend.people.rosters.editor import edit_rosters

        with edit_rosters(workspace):
            pass


def save_roster(workspace: Workspace, class_name: str, students: Sequence[Student]) -> Path:
    """Create or replace a class's roster."""
    from tui_attend.people.rosters.editor import edit_rosters

    with edit_rosters(workspace) as editor:
        return editor.write(editor.check(editor.name_for(class_name), students))
