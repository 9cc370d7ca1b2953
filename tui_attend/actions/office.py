"""What the office asks across classes: one day, one student, and a term's totals."""

import re
import time
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from tui_attend.errors import AttendError
from tui_attend.reports.office_folder import office_index, write_for_office
from tui_attend.reports.publishing import term_stem
from tui_attend.reports.school_day import write_school_day
from tui_attend.reports.school_totals import SchoolTotals, read_school_totals, tutor_groups
from tui_attend.reports.student import StudentReport, read_student
from tui_attend.reports.whereabouts import read_school_day
from tui_attend.text import find_caseless, short_digest
from tui_attend.workspace import Workspace

if TYPE_CHECKING:
    from tui_attend.timetable.calendar import Slot

__all__ = ["read_school_day", "read_school_totals", "tutor_groups", "write_school_day"]


def lessons_not_started(workspace: Workspace, day: date) -> "list[Slot]":
    """Today's lessons whose bell has gone with no session, as when `serve` is not running. It records them later."""
    from tui_attend.timetable.file import load_timetable  # `student` need not wait for it

    now, slots = time.time(), []
    if day == date.fromtimestamp(now):
        with suppress(AttendError):  # the Timetable view and `doctor` tell of it
            slots = [slot for slot in load_timetable(workspace).slots(day, day) if slot.starts <= now]
    with workspace.register() as register:
        return [
            slot
            for slot in slots
            if not any(slot.opens <= held.starts < slot.ends for held in register.sessions(slot.class_name, day, day))
        ]


def student_report(workspace: Workspace, typed: str) -> StudentReport:
    """Read a current or former student's marks, by their ID in any letter case."""
    with workspace.register() as register:
        people = register.person_records()
    if not (person := find_caseless(typed, people)):
        raise AttendError(
            f"Nobody has, or had, the ID {typed}.", "`tui-attend people` and `tui-attend leavers` list the IDs."
        )
    return read_student(workspace, people[person])


def write_student(workspace: Workspace, report: StudentReport) -> Path:
    from tui_attend.reports.workbooks.student import student_workbook

    content = student_workbook(report, workspace.settings().low_attendance_percent)
    return _write(workspace, f"student_{_for_file_name(report.person.id)}", content)


def write_school_totals(workspace: Workspace, totals: SchoolTotals, first: date, last: date) -> Path:
    """`first` and `last` are the days that were asked for, which name the file."""
    from tui_attend.reports.workbooks.school_totals import school_totals_workbook

    content = school_totals_workbook(totals, workspace.settings().low_attendance_percent)
    whose = f"group_{_for_file_name(totals.group)}" if totals.group else "school"
    return _write(workspace, f"{whose}_{term_stem(first, last)}", content)


def _write(workspace: Workspace, stem: str, content: bytes) -> Path:
    with office_index(workspace) as index:
        return write_for_office(workspace, index, f"{stem}.xlsx", lambda: content)


def _for_file_name(text: str) -> str:
    """Make an ID or a group's name safe on any share. If that changes it, a digest keeps it apart from others."""
    safe = re.sub(r"[^\w .@-]", "-", text)[:40]
    return safe if safe == text else f"{safe}_{short_digest(text)[:6]}"
