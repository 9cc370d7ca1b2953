"""The office's workbook of each day. Once it has been written, it follows corrections and finished sessions."""

from datetime import date
from pathlib import Path

from tui_attend.errors import AttendError, explain
from tui_attend.register.events import DECISIONS, Kind
from tui_attend.reports.class_folders import office_folder
from tui_attend.reports.index import WorkbookIndex
from tui_attend.reports.office_folder import office_index, write_for_office
from tui_attend.reports.whereabouts import read_school_day
from tui_attend.workspace import Workspace

_FOLLOWED = DECISIONS | {Kind.UNDONE, Kind.LEAVE, Kind.ENDED, Kind.INTERRUPTED, Kind.MISSED}
"""Not each arrival: at the bell the cameras need the CPU."""


def write_school_day(workspace: Workspace, day: date) -> Path:
    """Write the day's workbook. Raises Postponed if it is open or its folder cannot be written."""
    with office_index(workspace) as index:
        _mark_outdated_as_due(workspace, index)
        return _write(workspace, index, day)


def refresh_school_days(workspace: Workspace) -> list[AttendError]:
    """Rewrite those that exist and are behind the register. Return what hindered that; they then stay due."""
    problems = []
    try:
        if not office_folder(workspace).is_dir():
            return []
        with office_index(workspace) as index:
            _mark_outdated_as_due(workspace, index)
            for name in sorted(index.due):
                try:
                    _write(workspace, index, date.fromisoformat(Path(name).stem))
                except AttendError as error:
                    problems.append(error)
    except (AttendError, OSError) as error:
        problems.append(explain(error))
    return problems


def _mark_outdated_as_due(workspace: Workspace, index: WorkbookIndex) -> None:
    with workspace.register() as register, register.snapshot():
        newest = register.revision().events
        # With nothing remembered, as after a restore, only the latest change counts: a year is not written again.
        names = map(_name, register.days_with(_FOLLOWED, newest - 1 if index.edition is None else index.edition))
    folder = office_folder(workspace)
    index.due |= {name for name in names if (folder / name).exists()}
    index.edition = newest


def _write(workspace: Workspace, index: WorkbookIndex, day: date) -> Path:
    from tui_attend.reports.workbooks.school_day import school_day_workbook

    path = write_for_office(workspace, index, _name(day), lambda: school_day_workbook(read_school_day(workspace, day)))
    index.due.discard(path.name)
    return path


def _name(day: date) -> str:
    return f"{day}.xlsx"
