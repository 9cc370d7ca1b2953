"""The workspace's `timetable.txt`. Changing an entry keeps every other line as the admin wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache

from tui_attend.errors import AttendError
from tui_attend.files import locked, write_atomically
from tui_attend.people.directory import read_directory
from tui_attend.rooms import read_rooms
from tui_attend.tabular.spreadsheets import decoded
from tui_attend.timetable.calendar import Timetable
from tui_attend.timetable.checking import CheckedLines, check_lines, lesson_of, with_class
from tui_attend.timetable.entries import Cancellation, ClassEntry, Entry, Lesson, Period
from tui_attend.timetable.lines import MOST_LINES, comment_of, parse_line
from tui_attend.workspace import Workspace

LARGEST_FILE = 3_000_000
_ARCHIVED = "# archived: "
_EXAMPLES = """\
# One lesson, term or holiday on each line. `tui-attend timetable` checks this file.
#   Biology 7: Mon, Wed 09:00-09:50, late after 5
#   Term: 4 Jan 2027 to 26 Mar 2027 (spring)
#   Holiday: 15-19 Feb 2027 (half term)"""

_last_read: dict[object, Timetable] = {}
"""The timetable by all that it was read from, as `serve` and the app ask for it every few seconds."""


def load_timetable(workspace: Workspace) -> Timetable:
    text, rosters, rooms = timetable_text(workspace), read_directory(workspace).rosters, read_rooms(workspace)
    late_after, today = workspace.settings().late_after_minutes, date.today()
    key = (text, (*rosters.classes, *rosters.broken), tuple(rooms), late_after, today)
    if (timetable := _last_read.get(key)) is None:
        checked = check_lines(text.splitlines(), rosters.class_named, rooms)
        problems = (*checked.timetable.problems, *_idle_cancellations(checked, today))
        timetable = replace(checked.timetable, late_after_minutes=late_after, problems=problems)
        _last_read.clear()
        _last_read[key] = timetable
    return timetable


def timetable_text(workspace: Workspace) -> str:
    path = workspace.timetable_file
    if not path.exists():
        return _EXAMPLES
    _refuse_past_limits(path.stat().st_size, 0)
    text = _text_of(path.read_bytes())
    _refuse_past_limits(0, len(text.splitlines()))
    return text


@lru_cache(1)
def read_timetable(text: str) -> Timetable:
    """Read a timetable as it is written, whatever classes and rooms there are."""
    return check_lines(text.splitlines()).timetable


def add_entry(workspace: Workspace, entry: Entry) -> Entry:
    """Return it as stored, with the workspace's own spelling of its class and room."""
    with editing(workspace) as lines:
        entry = _checked(workspace, entry, lines)
        lines.append(str(entry))
    return entry


def change_entry(workspace: Workspace, old: Entry, new: Entry) -> Entry:
    with editing(workspace) as lines:
        index = _index_of(workspace, old, lines)
        new = _checked(workspace, new, lines[:index] + lines[index + 1 :])
        lines[index] = f"{new}{comment_of(lines[index])}"
    return new


def remove_entry(workspace: Workspace, entry: Entry) -> None:
    with editing(workspace) as lines:
        del lines[_index_of(workspace, entry, lines)]


def rename_lessons(workspace: Workspace, old: str, new: str) -> None:
    with editing(workspace) as lines:
        for index, entry in _entries_of(old, lines):
            lines[index] = f"{with_class(entry, new)}{comment_of(lines[index])}"


def rename_archived_lessons(workspace: Workspace, old: str, new: str) -> None:
    with editing(workspace) as lines:
        for index, entry in _entries_of(old, archived := _archived(lines)):
            lines[index] = f"{_ARCHIVED}{with_class(entry, new)}{comment_of(archived[index])}"


def rename_room_in_lessons(workspace: Workspace, old: str, new: str) -> None:
    """Follow a room's new name in every line, also the archived ones."""

    def renamed(lesson: Lesson) -> Lesson:
        return replace(lesson, room=new) if lesson.room.casefold() == old.casefold() else lesson

    with editing(workspace) as lines:
        for index, line in enumerate(lines):
            text = line.removeprefix(_ARCHIVED)
            if (entry := entry_on(text)) and (lesson := lesson_of(entry)) and renamed(lesson) != lesson:
                entry = replace(entry, moved_to=renamed(lesson)) if isinstance(entry, Cancellation) else renamed(lesson)
                if entry_on(str(entry)) != entry:
                    raise AttendError(f"The timetable cannot name a room “{new}”.", "Leave out quotation marks and #.")
                lines[index] = f"{line.removesuffix(text)}{entry}{comment_of(text)}"


def archive_lessons(workspace: Workspace, class_name: str) -> None:
    """Turn a class's lines into comments, which frees their times."""
    with editing(workspace) as lines:
        for index, _ in _entries_of(class_name, lines):
            lines[index] = _ARCHIVED + lines[index]


def unarchive_lessons(workspace: Workspace, class_name: str) -> None:
    with editing(workspace) as lines:
        before = _check(workspace, lines)
        for index, _ in _entries_of(class_name, archived := _archived(lines)):
            lines[index] = archived[index]
        for index, error in _check(workspace, lines).problems.items():
            if index not in before.problems:
                raise AttendError(error.cause, f"Change or delete line {index + 1} of timetable.txt.")


@contextmanager
def editing(workspace: Workspace) -> Iterator[list[str]]:
    """Yield the file's lines, and save them if they were changed."""
    with locked(workspace.state / "timetable.lock"):
        before = timetable_text(workspace).splitlines()
        yield (lines := list(before))
        if lines != before:
            write_atomically(workspace.timetable_file, encoded(lines))


def encoded(lines: list[str]) -> bytes:
    """Return the file's content, refusing one that is too large to be read again."""
    # The byte-order mark leaves no doubt about the encoding of a file with one accent in it.
    content = "".join(f"{line}\n" for line in lines).encode("utf-8-sig")
    _refuse_past_limits(len(content), len(lines))
    return content


def entry_on(line: str) -> Entry | None:
    with suppress(AttendError):
        return parse_line(line)
    return None


def _refuse_past_limits(size: int, lines: int) -> None:
    if size > LARGEST_FILE or lines > MOST_LINES:
        raise AttendError(
            f"timetable.txt may not be over {MOST_LINES:,} lines or {LARGEST_FILE // 1_000_000} MB.",
            "Remove old entries.",
        )


def _archived(lines: list[str]) -> list[str]:
    """The archived lessons as they were written, each at its line's index."""
    return [line.removeprefix(_ARCHIVED) if line.startswith(_ARCHIVED) else "" for line in lines]


@lru_cache(1)
def _text_of(content: bytes) -> str:
    """Remembered, as `serve` reads the file every few seconds."""
    return decoded(content)


def _check(workspace: Workspace, lines: list[str]) -> CheckedLines:
    return check_lines(lines, read_directory(workspace).rosters.class_named, read_rooms(workspace))


def _checked(workspace: Workspace, entry: Entry, others: list[str]) -> Entry:
    """Return the entry as it would be read, or raise the problem that it would bring to any line."""
    if isinstance(entry, Period) and parse_line(str(entry)) != entry:
        raise AttendError(f"“{entry.name[:60]}” cannot name a {entry.kind}.", "Use a few words, with no date or #.")
    before, after = _check(workspace, others), _check(workspace, [*others, str(entry)])
    for index, error in sorted(after.problems.items(), reverse=True):
        if index not in before.problems:
            raise error
    entry = after.entries[len(others)]
    if entry in before.entries.values():
        raise AttendError(f"The timetable already has “{entry}”.", "Nothing needs adding.")
    if (lesson := lesson_of(entry)) and lesson.one_off and not after.timetable.meets(lesson, lesson.first_day):
        raise AttendError(f"“{lesson}” falls in a holiday, or is cancelled.", "Change that entry first.")
    if isinstance(entry, Cancellation):
        _require_a_lesson(after.timetable, entry)
    return entry


def _require_a_lesson(timetable: Timetable, cancellation: Cancellation) -> None:
    if not timetable.has_lesson_for(cancellation):
        at = "" if cancellation.starts is None else f" at {cancellation.starts:%H:%M}"
        raise AttendError(
            f"{cancellation.class_name} has no lesson{at} on {cancellation.dates}.",
            "`tui-attend timetable next` lists the lessons to come.",
        )


def _idle_cancellations(checked: CheckedLines, today: date) -> Iterator[AttendError]:
    """Yield a problem for each cancellation to come that fits no lesson: the one that was meant would still run."""
    for index, entry in checked.entries.items():
        if isinstance(entry, Cancellation) and entry.dates.last >= today:
            try:
                _require_a_lesson(checked.timetable, entry)
            except AttendError as error:
                yield AttendError(f"timetable.txt, line {index + 1}: {error.cause}", error.remedy)


def _index_of(workspace: Workspace, entry: Entry, lines: list[str]) -> int:
    for index, found in _check(workspace, lines).entries.items():
        if found == entry:
            return index
    raise AttendError(f"The timetable no longer has “{entry}”.", "Look at it again: someone has changed it.")


def _entries_of(class_name: str, lines: list[str]) -> list[tuple[int, ClassEntry]]:
    entries, name = enumerate(map(entry_on, lines)), class_name.casefold()
    return [(index, e) for index, e in entries if isinstance(e, ClassEntry) and e.class_name.casefold() == name]
