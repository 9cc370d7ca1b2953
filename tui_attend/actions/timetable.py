"""Changing the timetable: its entries, one lesson of one class, or all that a file lists."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from tui_attend.actions import corrections, reports
from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.register.roll import State
from tui_attend.rooms import add_room
from tui_attend.timetable.entries import Cancellation, Entry, Lesson
from tui_attend.timetable.file import add_entry, change_entry, editing, load_timetable, remove_entry
from tui_attend.timetable.importing.preview import TimetablePreview, preview_import, read_lessons
from tui_attend.timetable.lines import on_day, parse_cancellation, parse_destination
from tui_attend.workspace import Workspace

__all__ = [
    "add_entry",
    "cancel_lesson",
    "change_entry",
    "import_timetable",
    "load_timetable",
    "move_lesson",
    "preview_import",
    "read_lessons",
    "remove_entry",
]


def import_timetable(workspace: Workspace, preview: TimetablePreview) -> None:
    """Write what the preview showed, and add its new rooms."""
    with editing(workspace) as lines:
        if lines != preview.before:
            raise AttendError("The timetable has changed since the preview.", "Import the file again.")
        for room in preview.new_rooms:
            add_room(workspace, room)
        lines[:] = preview.after


def cancel_lesson(workspace: Workspace, class_name: str, which: str, reason: str = "") -> Entry:
    """Cancel a class's lesson, or all its lessons on some days. `which` is the dates, and perhaps a start."""
    cancellation = parse_cancellation(class_name, which)
    stored = add_entry(workspace, replace(cancellation, reason=reason or cancellation.reason))
    assert isinstance(stored, Cancellation)
    _call_off_sessions(workspace, stored)
    return stored


def move_lesson(workspace: Workspace, class_name: str, which: str, to: str) -> tuple[Entry | None, Entry]:
    """Move one lesson to another day, time or room. Return the entry of its earlier move, if any, and the new entry."""
    timetable = load_timetable(workspace)
    source = parse_cancellation(read_directory(workspace).rosters.class_named(class_name), which)
    day = source.dates.first
    own = [lesson for lesson in timetable.lessons_on(day) if lesson.class_name == source.class_name]
    lesson = _only([each for each in own if source.covers(day, each.starts)], source, day)
    source = replace(source, starts=lesson.starts, reason="")
    moved_to = parse_destination(on_day(lesson, day), to)
    if moved_to == on_day(lesson, day):
        raise AttendError(f"That is where “{moved_to}” is already.", "Give another date, time or room.")
    if earlier := next((each for each in timetable.cancellations if each.moved_to is lesson), None):
        stored = change_entry(workspace, earlier, replace(earlier, moved_to=moved_to))
    else:
        stored = add_entry(workspace, replace(source, moved_to=moved_to))
    if (moved_to.first_day, moved_to.starts) != (day, lesson.starts):
        _call_off_sessions(workspace, source)
    return earlier, stored


def _only(lessons: list[Lesson], source: Cancellation, day: date) -> Lesson:
    if source.dates.last != day or len(lessons) > 1:
        raise AttendError(f"{source.dates} could mean more than one lesson.", "Give its day and its start, as 09:00.")
    if not lessons:
        raise AttendError(
            f"{source.class_name} has no such lesson on {day}.", "`tui-attend timetable next` lists them."
        )
    return lessons[0]


def _call_off_sessions(workspace: Workspace, cancellation: Cancellation) -> None:
    """Cancel what the timetable has begun, or recorded as not taken, for these lessons. What was taken stays."""
    with workspace.register() as register:
        sessions = register.sessions(cancellation.class_name, cancellation.dates.first, cancellation.dates.last)
        rolls = [
            register.roll(s) for s in sessions if cancellation.covers(s.day, datetime.fromtimestamp(s.starts).time())
        ]
    for roll in rolls:
        if roll.state is State.NOT_TAKEN or (roll.timetabled and roll.state in (State.RUNNING, State.INTERRUPTED)):
            corrections.cancel(workspace, roll.session, cancellation.reason or "the lesson was cancelled")
            with suppress(reports.Postponed):
                reports.publish(workspace, roll.session)
