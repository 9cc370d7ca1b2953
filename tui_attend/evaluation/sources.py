"""Whose photos an evaluation may use."""

from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.people.folders import list_files
from tui_attend.workspace import Workspace

People = dict[str, list[Path]]
"""Each person's files, by the name under which they are reported."""


def people_in_folder(folder: Path) -> People:
    """Reads `<person>/<image>`. A workspace's own `faces/` is read as that, so that opt-outs hold."""
    if not folder.is_dir():
        raise AttendError(f"{folder} is not a folder.", "Name one that holds a folder of photos for each person.")
    owner = Workspace(folder.resolve().parent)
    if owner.exists() and folder.resolve() == owner.faces:
        return people_in_workspace(owner)
    visible = (each for each in sorted(folder.iterdir()) if each.is_dir() and not each.name.startswith("."))
    return {each.name: _files(each) for each in visible}


def people_in_workspace(workspace: Workspace, class_name: str | None = None) -> People:
    """Everyone on a roster, or in one class, whose face may be matched."""
    directory = read_directory(workspace)
    students = directory.rosters.students(class_name) if class_name else directory.current.values()
    return {
        f"{student.id} {student.name}": list(filter(Path.is_file, directory.photos(student.id)))
        for student in students
        if directory.folders(student.id) and directory.may_match(student.id)
    }


def _files(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(list_files(folder)) if (folder / name).is_file()]
