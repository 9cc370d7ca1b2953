"""Renaming a class, and putting one away at the end of its year."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from itertools import count

from tui_attend.errors import AttendError
from tui_attend.files import locked, locked_or, move_undoably, private_folder
from tui_attend.people.directory import read_directory
from tui_attend.people.names import LONGEST_CLASS_NAME, checked_new_class_name
from tui_attend.people.rosters.folder import archived_rosters, class_names
from tui_attend.people.rosters.sync import sync_rosters
from tui_attend.progress import Progress
from tui_attend.reports.class_folders import move_reports
from tui_attend.text import find_caseless
from tui_attend.timetable.file import archive_lessons, rename_archived_lessons, rename_lessons, unarchive_lessons
from tui_attend.workspace import Workspace


def rename_class(workspace: Workspace, old: str, new: str) -> str:
    """Its roster, sessions, reports and lessons follow, or nothing changes. Returns the new name as it is stored."""
    from tui_attend.people.rosters.editing import move_roster  # every command loads this module, and few need that

    new, rosters = checked_new_class_name(new), read_directory(workspace).rosters
    old = rosters.class_named(old)
    rosters.students(old)  # a roster that cannot be read is put right first
    if new == old:
        return new
    with _idle(workspace, old), workspace.register() as register, ExitStack() as undo:
        taken = {*rosters.classes, *rosters.broken, *archived_rosters(workspace), *register.class_names()} - {old}
        if new.casefold() in map(str.casefold, taken):
            raise AttendError(f"There is, or was, a class called {new}.", "Choose another name.")
        move_reports(workspace, old, new, undo)
        rename_lessons(workspace, old, new)
        undo.callback(rename_lessons, workspace, new, old)
        move_roster(workspace, old, new)
        undo.pop_all()
    return new


def archive_class(workspace: Workspace, name: str) -> str:
    """Take it off the lists and out of the timetable's sessions. Its attendance and reports stay."""
    name = read_directory(workspace).rosters.class_named(name)
    archive_classes(workspace, [name])
    return name


def archive_classes(workspace: Workspace, names: Sequence[str], progress: Progress = lambda *_: None) -> None:
    rosters, archived = read_directory(workspace).rosters, archived_rosters(workspace)
    for name in names:
        rosters.students(name)  # a roster that cannot be read is put right first
        if find_caseless(name, archived):
            raise AttendError(f"The archive already has a class called {name}.", "Rename this one first.")
    for done, name in enumerate(names, 1):
        with _idle(workspace, name), ExitStack() as undo:
            archive_lessons(workspace, name)  # first, so that a kill leaves a class that can be archived again
            undo.callback(unarchive_lessons, workspace, name)
            path = rosters.files[name]
            move_undoably(path, private_folder(workspace.archive) / f"{name}{path.suffix}", undo)
            undo.pop_all()
        progress(done, len(names))
    sync_rosters(workspace)


def free_class_name(workspace: Workspace, name: str) -> None:
    """Let a new class take an archived one's name. That keeps its history, under the name with its date."""
    archived = archived_rosters(workspace)
    with workspace.register() as register, ExitStack() as undo:
        versions = register.roster_versions()
        if not (old := find_caseless(name, archived)) or versions.get(find_caseless(old, versions) or old):
            return
        undo.enter_context(locked(workspace.reports_lock))
        day, taken = date.fromtimestamp(archived[old].stat().st_ctime), {*archived, *versions, *class_names(workspace)}
        endings = (f" (archived {day}{f', {number}' if number > 1 else ''})" for number in count(1))
        names = (old[: LONGEST_CLASS_NAME - len(ending)] + ending for ending in endings)
        new = next(each for each in names if not find_caseless(each, taken))
        with ExitStack() as moved:
            move_reports(workspace, old, new, moved)
            rename_archived_lessons(workspace, old, new)
            moved.callback(rename_archived_lessons, workspace, new, old)
            register.rename_class(old, new)  # before the file, whose name is what keeps the new class out
            moved.callback(register.rename_class, new, old)
            move_undoably(archived[old], archived[old].with_stem(new), moved)
            moved.pop_all()


def sync_classes(workspace: Workspace) -> None:
    """Take in the rosters that were edited by hand. One saved under an archived class's name is a new class."""
    if archived := archived_rosters(workspace):
        for name in class_names(workspace):
            if find_caseless(name, archived):
                free_class_name(workspace, name)
    sync_rosters(workspace)


def unarchive_class(workspace: Workspace, name: str) -> str:
    archived, rosters = archived_rosters(workspace), read_directory(workspace).rosters
    found = find_caseless(name, archived)
    if found is None:
        raise AttendError(f"No class called {name} is archived.", "`tui-attend class list` shows those that are.")
    if found.casefold() in map(str.casefold, rosters.classes | rosters.broken):
        raise AttendError(f"There is a new class called {found}.", "Rename that one first.")
    with ExitStack() as undo:
        move_undoably(archived[found], workspace.rosters / archived[found].name, undo)
        sync_rosters(workspace)
        read_directory(workspace).rosters.students(found)  # refuses an ID that has since gone to someone else
        unarchive_lessons(workspace, found)
        undo.pop_all()
    return found


def refuse_in_session(workspace: Workspace, names: Iterable[str]) -> None:
    for name in names:
        with _idle(workspace, name):
            pass


@contextmanager
def _idle(workspace: Workspace, name: str) -> Iterator[None]:
    in_session = AttendError(f"{name} is in session.", "Try again once the session has ended.")
    with locked_or(in_session, workspace.class_lock(name), timeout=0.2), locked(workspace.reports_lock):
        yield
