"""Making a class, from a file or by name."""

from tui_attend.classes import free_class_name
from tui_attend.people.names import checked_new_class_name
from tui_attend.people.rosters import editing
from tui_attend.people.rosters.importing import ImportPreview, apply_import
from tui_attend.workspace import Workspace


def import_roster(workspace: Workspace, preview: ImportPreview) -> ImportPreview:
    """Do what `preview_import` showed, and return what was done."""
    free_class_name(workspace, preview.class_name)
    return apply_import(workspace, preview)


def create_class(workspace: Workspace, name: str) -> str:
    free_class_name(workspace, checked_new_class_name(name))
    return editing.create_class(workspace, name)
