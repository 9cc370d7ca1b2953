"""Making classes, from a file or by name."""

from tui_attend.classes import free_class_name
from tui_attend.people.names import checked_new_class_name
from tui_attend.people.rosters import editing
from tui_attend.people.rosters.importing import ImportPreview, apply_import
from tui_attend.people.rosters.school import SchoolPreview, apply_school
from tui_attend.progress import Progress
from tui_attend.workspace import Workspace


def import_roster(workspace: Workspace, preview: ImportPreview) -> ImportPreview:
    """Do what `preview_import` showed, and return what was done."""
    free_class_name(workspace, preview.class_name)
    return apply_import(workspace, preview)


def import_school(workspace: Workspace, preview: SchoolPreview, progress: Progress) -> SchoolPreview:
    """Do what `preview_school` showed, and return what was done."""
    for name in preview.new_classes:
        free_class_name(workspace, name)
    return apply_school(workspace, preview.export, progress)


def create_class(workspace: Workspace, name: str) -> str:
    free_class_name(workspace, checked_new_class_name(name))
    return editing.create_class(workspace, name)
