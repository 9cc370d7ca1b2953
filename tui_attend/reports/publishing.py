"""Keeping `reports/<class>/` and the register in step. No workbook is replaced before its edits are taken in."""

import errno
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from tui_attend.errors import AttendError, explain
from tui_attend.files import locked, replacing, stamp_of
from tui_attend.register.events import Event, Session
from tui_attend.register.roll import State
from tui_attend.register.store import Register
from tui_attend.reports.attendance import attendance_of, held_rolls
from tui_attend.reports.class_folders import (
    EDITED,
    claim_folder,
    class_folder,
    file_mode,
    is_foreign,
    is_private,
    make_folder,
    refuse_if_open,
    workbooks_in,
)
from tui_attend.reports.class_folders import Postponed as Postponed
from tui_attend.reports.disputes import open_disputes
from tui_attend.reports.edits import SyncResult, sessions_in, take_edits
from tui_attend.reports.holds import hold_event
from tui_attend.reports.index import IndexEntry, WorkbookIndex, digest, known_workbooks
from tui_attend.reports.owners import Owner
from tui_attend.reports.school_day import refresh_school_days
from tui_attend.reports.workbooks.reading import EditedWorkbook, cells_by_session, read_back
from tui_attend.tabular import spreadsheets
from tui_attend.workspace import Workspace

log = logging.getLogger(__name__)

_DAY = r"\d{4}-\d\d-\d\d"
_TERM_NAME = re.compile(rf"term(?:_from_({_DAY}))?(?:_to_({_DAY}))?\.xlsx")


def day_name(day: date) -> str:
    return f"{day}.xlsx"


def day_path(workspace: Workspace, class_name: str, day: date) -> Path:
    return class_folder(workspace, class_name) / day_name(day)


def term_stem(first: date, last: date) -> str:
    return "term" + (f"_from_{first}" if first > date.min else "") + (f"_to_{last}" if last < date.max else "")


def term_range(name: str) -> tuple[date, date] | None:
    """Return the first and last day of the term workbook that has this name, if it is one's."""
    if not (term := _TERM_NAME.fullmatch(name)):
        return None
    return date.fromisoformat(term[1] or str(date.min)), date.fromisoformat(term[2] or str(date.max))


def write_day(workspace: Workspace, class_name: str, day: date) -> Path:
    return _write(workspace, class_name, day_name(day))


def write_term(workspace: Workspace, class_name: str, first: date = date.min, last: date = date.max) -> Path:
    return _write(workspace, class_name, f"{term_stem(first, last)}.xlsx")


def catch_up(workspace: Workspace, class_name: str | None = None) -> SyncResult:
    """Take in the edits saved in a class's folder, or in every class's, and write what is due."""
    result = SyncResult()
    with workspace.register() as register:
        names = [name for name in register.class_names() if class_name in (None, name)]
    for name in names:
        with _publisher(workspace, name, result):
            pass
    result.problems += refresh_school_days(workspace)
    return result


def may_have_edits(workspace: Workspace, class_name: str, day: date | None = None) -> bool:
    """Whether someone has saved a workbook in the class's folder, or that of one day, since it was last read.

    It is much quicker than `catch_up`, for commands that span many classes.
    """
    try:
        folder = class_folder(workspace, class_name)
        paths = [path for path in [folder / day_name(day)] if path.exists()] if day else workbooks_in(folder)
        known = known_workbooks(workspace, class_name) if paths else {}
        return any(
            stamp_of(path) != (record := known.get(path.name, IndexEntry())).stamp
            and digest(spreadsheets.read_limited(path)) != (record.read or record.written)
            for path in paths
        )
    except (AttendError, OSError):
        return True  # `catch_up` says what is wrong


def take_returned(workspace: Workspace, path: Path) -> SyncResult:
    """Take in the edits in a copy of a daily or a term workbook, under any name."""
    with spreadsheets.reading(path):
        if not (book := read_back(spreadsheets.read_limited(path))):
            raise _not_ours()
    owner, writer = Owner.of(workspace), book.baseline.owner
    with spreadsheets.naming(path), workspace.register() as register:
        if is_foreign(register, owner, book.baseline, private=is_private(workspace, path)):
            raise _foreign()
        class_name = _sessions_of(register, book)[0].class_name
    # From here, this workspace before a move cannot be told from a copy of it.
    doubt = "it was written on another PC" if writer and writer.machine != owner.machine else ""
    result = SyncResult()
    with _publisher(workspace, class_name, result) as publisher:
        result.held.clear()  # only this file's is wanted
        with spreadsheets.naming(path):
            publisher.take(book, path, f"{path.name} (returned)", doubt=doubt)
    result.problems += refresh_school_days(workspace)
    return result


def _sessions_of(register: Register, book: EditedWorkbook) -> list[Session]:
    """Find a workbook's sessions in the register. Any that a restore took back must be unedited."""
    sessions = sessions_in(register, book.baseline)
    edited = {section.session for section in book.sections if section.edited and not section.stray}
    if not sessions or edited - {session.number for session in sessions}:
        raise AttendError("It holds a session that is not in this register.", "Enter its marks with `tui-attend mark`.")
    return sessions


def _foreign() -> AttendError:
    return AttendError(
        "Its sessions are not in this register: another workspace wrote it.",
        "Take it in there, with `tui-attend edits take FILE`.",
    )


def _not_ours() -> AttendError:
    return AttendError(
        "It is not a workbook that tui-attend wrote, or has lost its hidden sheet, so no edit in it can be read.",
        "Ask for the whole workbook, or enter the edits with `tui-attend mark`.",
    )


def _write(workspace: Workspace, class_name: str, name: str) -> Path:
    result = SyncResult()
    try:
        workspace.settings()
    except AttendError as error:  # they say where workbooks go
        raise Postponed(f"The marks are saved, but no workbook can be written. {error.cause}", error.remedy) from None
    try:
        with _publisher(workspace, class_name, result) as publisher:
            return publisher.write(name)
    finally:  # the office's workbook follows even while the class's is open
        for problem in [*result.problems, *refresh_school_days(workspace)]:
            log.warning("%s", problem)


@contextmanager
def _publisher(workspace: Workspace, class_name: str, result: SyncResult) -> Iterator["_Publisher"]:
    """Lock the class's folder and take in its edits. When the block ends, write the workbooks that are due."""
    # The register is read under the lock, so that of two writers the later one has the later marks.
    with locked(workspace.reports_lock):
        index = WorkbookIndex(workspace, class_name)
        try:
            publisher = _Publisher(workspace, class_name, index, result)
            publisher.read_changed()
            yield publisher
            publisher.write_due()
        finally:
            try:
                index.save()
            except (AttendError, OSError) as error:
                log.warning("%s", explain(error))


class _Publisher:
    def __init__(self, workspace: Workspace, class_name: str, index: WorkbookIndex, result: SyncResult) -> None:
        self._workspace, self._class_name, self._index, self._result = workspace, class_name, index, result
        self._owner, self._folder = Owner.of(workspace), class_folder(workspace, class_name)
        self._own_suffix = f"_{self._owner.identity[:6]}.xlsx"
        """Ends a workbook's name if another workspace's file has the usual one."""

    def read_changed(self) -> None:
        if paths := workbooks_in(self._folder):
            with suppress(OSError):  # a folder that cannot be written can still be read
                claim_folder(self._workspace, self._class_name, self._folder)
        for path in paths:
            try:
                if stamp_of(path) != self._index.record(path.name).stamp:
                    self._read(path)
            except OSError as error:
                self._result.problems.append(explain(error))

    def take(self, book: EditedWorkbook, path: Path, source: str, *, again: bool = False, doubt: str = "") -> bool:
        """Take in a workbook's edits, or hold it if it contradicts itself. Return whether there was anything new."""
        with self._workspace.register() as register:
            sessions = _sessions_of(register, book)
            session = sessions[-1]
            is_misfiled = session.class_name != self._class_name
            folder = self._class_name if is_misfiled else ""
            if event := hold_event(register, book, session, path.name, other_folder=folder, doubt=doubt):
                taken = self._hold(register, session, event, path, source)
            else:
                numbers = {each.number for each in sessions}
                own = [section for section in book.sections if section.session in numbers and not section.stray]
                again = again and not is_misfiled  # that class has its own file of this name
                taken = take_edits(register, cells_by_session(own), book.baseline.edition, source, again=again)
        self._result.add(taken)
        if not is_misfiled:
            self._index.due |= {day_name(session.day) for session in taken.sessions}
        return bool(taken.sessions)

    def write_due(self) -> None:
        self._mark_outdated_as_due()
        for name in sorted(self._index.due):
            try:
                self.write(name)
            except AttendError as error:
                self._result.problems.append(error)

    def write(self, name: str) -> Path:
        index, path = self._index, self._path(name)
        index.due.discard(name)
        try:
            self._workspace.root.stat()  # if it was just moved, no folder may be made in its place
            refuse_if_open(path)
            with replacing(path, file_mode(claim_folder(self._workspace, self._class_name, self._folder))) as file:
                before = self._set_aside(path)
                with self._workspace.register() as register:
                    edition = register.revision().events  # first, so that a correction that it lacks counts as newer
                content = self._content(name, edition)
                file.write(content)
                if stamp_of(path) != before:
                    raise BlockingIOError(errno.EAGAIN, "Someone saved it just now")
        except OSError as error:
            index.due.add(name)
            raise Postponed.by(error, path, "It will be written later, or by `tui-attend report`.") from None
        # With no stamp, the next look compares the content: someone may have saved over it already.
        index.records[path.name] = IndexEntry(written=digest(content), written_edition=edition)
        index.due.discard(name)
        self._result.written.append(str(path))
        return path

    def _path(self, name: str) -> Path:
        path = self._folder / name
        is_taken = self._index.record(name).foreign and os.path.lexists(path)
        return path.with_name(path.stem + self._own_suffix) if is_taken else path

    def _hold(self, register: Register, session: Session, event: Event, path: Path, source: str) -> SyncResult:
        """Record a held workbook once, however often and under whatever name it comes back."""
        for earlier in register.events(session.number):
            if earlier.detail.get("digest") == event.detail["digest"]:
                return SyncResult(held=[earlier.number])
        kept = path
        with suppress(OSError):  # the event has its edits, and no file is replaced until it has been kept
            claim_folder(self._workspace, self._class_name, self._folder)
            kept = self._keep(path)
        event = replace(event, detail={**event.detail, "source": source, "kept": str(kept)})
        return SyncResult(disputed=[session], held=register.append(session.number, event))

    def _mark_outdated_as_due(self) -> None:
        """Queue the workbooks that are behind the register, as after a kill between a mark and its workbook."""
        index = self._index
        with self._workspace.register() as register:
            changed = register.days_changed_since(self._class_name, index.edition or 0)
        newest = max(changed.values(), default=index.edition or 0)
        for day, event in changed.items():
            written = index.record(self._path(day_name(day)).name).written_edition
            # With nothing remembered, as after a restore, a year of missing workbooks is not written again.
            if event > (written or 0) and (index.edition is not None or written is not None or event == newest):
                index.due.add(day_name(day))
        index.edition = newest

    def _read(self, path: Path) -> None:
        record, seen = self._index.record(path.name), stamp_of(path)
        try:
            with spreadsheets.reading(path):
                content = spreadsheets.read_limited(path)
                found = digest(content)
                is_new = found != (record.read or record.written)
                book = read_back(content) if is_new else None
                if is_new and record.written and not book:
                    raise _not_ours()
            if book:
                with spreadsheets.naming(path):
                    self._take_in_place(book, path, record)
                record.read, record.read_edition = found, book.baseline.edition
        except AttendError as error:
            self._result.problems.append(error)
        record.stamp = seen

    def _take_in_place(self, book: EditedWorkbook, path: Path, record: IndexEntry) -> None:
        edition, name = book.baseline.edition, path.name.replace(self._own_suffix, ".xlsx")
        with self._workspace.register() as register:
            private = is_private(self._workspace, self._folder)
            record.foreign = is_foreign(register, self._owner, book.baseline, private=private)
        if record.foreign:
            if record.written:
                self._index.due.add(name)
            record.written = record.read = ""
            if any(section.edited for section in book.sections):
                raise _foreign()
            return
        # If the index was lost, the register still knows what this file has said before.
        is_unknown = not (record.written or record.read)
        has_changes = self.take(book, path, path.name, again=is_unknown or record.read_edition == edition)
        is_stale = bool(record.written) and edition != record.written_edition  # an older copy has taken its place
        if is_stale or (has_changes and self._is_published(name)):
            self._index.due.add(name)
        elif is_unknown:
            record.written_edition = edition

    def _is_published(self, name: str) -> bool:
        """Whether tui-attend writes a workbook of this name, and so replaces a teacher's file that has it."""
        with self._workspace.register() as register:
            days = {day_name(session.day) for session in register.sessions(self._class_name)}
        return name in {*days, "term.xlsx"} or bool(self._index.record(name).written)

    def _set_aside(self, path: Path) -> str:
        """Take in and keep whatever someone else saved here. Return the stamp of what that was."""
        if before := stamp_of(path):
            record = self._index.record(path.name)
            if before != record.stamp:
                self._read(path)
            if record.foreign:
                raise BlockingIOError(errno.EAGAIN, "Another workspace's workbook is there")
            if digest(path.read_bytes()) != record.written:
                self._keep(path)
        return before

    def _keep(self, path: Path) -> Path:
        folder = make_folder(self._folder / EDITED)
        return spreadsheets.keep_copy(path, folder, file_mode(folder))

    def _content(self, name: str, edition: int) -> bytes:
        from tui_attend.reports.workbooks.day import day_workbook
        from tui_attend.reports.workbooks.term import term_workbook

        workspace, class_name = self._workspace, self._class_name
        if term := term_range(name):
            first, last = term
        else:
            first = last = date.fromisoformat(Path(name).stem)
        rolls = held_rolls(workspace, class_name, first, last)
        disputes = [dispute for dispute in open_disputes(workspace, class_name) if first <= dispute.session.day <= last]
        if term:
            return term_workbook(
                attendance_of(workspace, class_name, rolls),
                workspace.settings().low_attendance_percent,
                disputes,
                edition,
                self._owner,
            )
        held = [roll for roll in rolls if roll.state is not State.CANCELLED]
        return day_workbook(held or rolls[-1:], disputes, edition, self._owner)
