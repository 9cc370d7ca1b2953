"""Writing the workbooks that span all classes into the office's folder."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import locked, replacing, stamp_of
from tui_attend.reports.class_folders import (
    EDITED,
    OFFICE,
    Postponed,
    claim_folder,
    file_mode,
    make_folder,
    office_folder,
    refuse_if_open,
)
from tui_attend.reports.index import IndexEntry, WorkbookIndex, digest
from tui_attend.tabular import spreadsheets
from tui_attend.workspace import Workspace


@contextmanager
def office_index(workspace: Workspace) -> Iterator[WorkbookIndex]:
    """Lock the reports, and yield what is known of the office's workbooks."""
    with locked(workspace.reports_lock):
        index = WorkbookIndex(workspace, OFFICE)
        try:
            yield index
        finally:
            with suppress(AttendError, OSError):  # it is a cache
                index.save()


def write_for_office(workspace: Workspace, index: WorkbookIndex, name: str, content: Callable[[], bytes]) -> Path:
    """Replace a workbook unless it is open, keeping whatever someone else saved there. Raises Postponed."""
    path = office_folder(workspace) / name
    try:
        workspace.root.stat()  # if it was just moved, no folder may be made in its place
        refuse_if_open(path)
        with replacing(path, file_mode(claim_folder(workspace, OFFICE, path.parent))) as file:
            if (before := stamp_of(path)) and digest(path.read_bytes()) != index.record(name).written:
                edited = make_folder(path.parent / EDITED)
                spreadsheets.keep_copy(path, edited, file_mode(edited))
            file.write(written := content())
            if stamp_of(path) != before:
                raise BlockingIOError(errno.EAGAIN, "Someone saved it just now")
    except OSError as error:
        raise Postponed.by(error, path, "Try again once it is closed and can be written.") from None
    index.records[name] = IndexEntry(written=digest(written))
    return path
