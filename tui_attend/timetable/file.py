"""The workspace's `timetable.txt`. Changing an entry keeps every other line as the admin wrote it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache

from tui_attend.errors import AttendError
from tui_attend.files import locked, write_atomically
from tui_attend.people.directory import read_directory
from tui_attend.tabular.spreadsheets import decoded
from tui_attend.timetable.calendar import Timetable
from tui_attend.timetable.entries import Entry, Lesson, Period
from tui_attend.timetable.lines import comment_of, parse_line
from tui_attend.workspace import Workspace

LARGEST_FILE, MOST_LINES = 200_000, 2_000
_ARCHIVED = "# archived: "
_EXAMPLES = """\
# One lesson, term or holiday on each line. `tui-attend timetable` checks this file.
#   Biology 7: Mon, Wed 09:00-09:50, late after 5
#   Term: 4 Jan 2027 to 26 Mar 2027 (spring)
#   Holiday: 15-19 Feb 2027 (half term)"""


def load_timetable(workspace: Workspace) -> Timetable:
    timetable = read_timetable(timetable_text(workspace), read_directory(workspace).rosters.class_named)
    return replace(timetable, late_after_minutes=workspace.settings().late_after_minutes)


def timetable_text(workspace: Workspace) -> str:
    path = workspace.timetable_file
    if not path.exists():
        return _EXAMPLES
    if path.stat().st_size > LARGEST_FILE or len((text := _text_of(path.read_bytes())).splitlines()) > MOST_LINES:
        raise AttendError(f"{path} is over {MOST_LINES:,} lines or {LARGEST_FILE // 1000} kB.", "Remove old entries.")
    return text


def read_timetable(text: str, class_named: Callable[[str], str] = str) -> Timetable:
    """Of two lessons that overlap, the one further down is refused."""
    lessons: list[Lesson] = []
    periods, problems = [], []
    for number, line in enumerate(text.splitlines(), 1):
        try:
            entry = parse_line(line)
            if isinstance(entry, Lesson):
                lessons.append(_fitted(entry, lessons, class_named))
            elif entry:
                periods.append(entry)
        except AttendError as error:
            problems.append(AttendError(f"timetable.txt, line {number}: {error.cause}", error.remedy))
    return Timetable(tuple(lessons), tuple(periods), tuple(problems))


def add_entry(workspace: Workspace, entry: Entry) -> Entry:
    """Return it as stored, with the class's own spelling of its name."""
    with _editing(workspace) as lines:
        entry = _checked(workspace, entry, lines)
        lines.append(str(entry))
    return entry


def change_entry(workspace: Workspace, old: Entry, new: Entry) -> Entry:
    with _editing(workspace) as lines:
        index = _index_of(old, lines)
        new = _checked(workspace, new, lines[:index] + lines[index + 1 :])
        lines[index] = f"{new}{comment_of(lines[index])}"
    return new


def remove_entry(workspace: Workspace, entry: Entry) -> None:
    with _editing(workspace) as lines:
        del lines[_index_of(entry, lines)]


def rename_lessons(workspace: Workspace, old: str, new: str) -> None:
    with _editing(workspace) as lines:
        for index, lesson in _lessons_of(old, lines):
            lines[index] = f"{replace(lesson, class_name=new)}{comment_of(lines[index])}"


def rename_archived_lessons(workspace: Workspace, old: str, new: str) -> None:
    with _editing(workspace) as lines:
        for index, lesson in _lessons_of(old, archived := _archived(lines)):
            lines[index] = f"{_ARCHIVED}{replace(lesson, class_name=new)}{comment_of(archived[index])}"


def archive_lessons(workspace: Workspace, class_name: str) -> None:
    """Turn them into comments, which frees their times."""
    with _editing(workspace) as lines:
        for index, _ in _lessons_of(class_name, lines):
            lines[index] = _ARCHIVED + lines[index]


def unarchive_lessons(workspace: Workspace, class_name: str) -> None:
    with _editing(workspace) as lines:
        for index, lesson in _lessons_of(class_name, archived := _archived(lines)):
            try:
                _checked(workspace, lesson, lines)
            except AttendError as error:
                raise AttendError(error.cause, f"Change or delete line {index + 1} of timetable.txt.") from None
            lines[index] = archived[index]


def _archived(lines: list[str]) -> list[str]:
    """The archived lessons as they were written, each at its line's index."""
    return [line.removeprefix(_ARCHIVED) if line.startswith(_ARCHIVED) else "" for line in lines]


@lru_cache(1)
def _text_of(content: bytes) -> str:
    """Remembered, as `serve` reads the file every few seconds."""
    return decoded(content)


@contextmanager
def _editing(workspace: Workspace) -> Iterator[list[str]]:
    with locked(workspace.state / "timetable.lock"):
        before = timetable_text(workspace).splitlines()
        yield (lines := list(before))
        if lines != before:
            # The byte-order mark leaves no doubt about the encoding of a file with one accent in it.
            write_atomically(workspace.timetable_file, "".join(f"{line}\n" for line in lines).encode("utf-8-sig"))


def _checked(workspace: Workspace, entry: Entry, others: list[str]) -> Entry:
    class_named = read_directory(workspace).rosters.class_named
    timetable = read_timetable("\n".join(others), class_named)
    if isinstance(entry, Lesson):
        entry = _fitted(entry, list(timetable.lessons), class_named)
    elif entry in timetable.periods:
        raise AttendError(f"The timetable already has “{entry}”.", "Nothing needs adding.")
    if isinstance(entry, Period) and _entry_on(str(entry)) != entry:
        raise AttendError(f"“{entry.name[:60]}” cannot name a {entry.kind}.", "Use a few words, with no date or #.")
    return entry


def _fitted(lesson: Lesson, others: list[Lesson], class_named: Callable[[str], str]) -> Lesson:
    lesson = replace(lesson, class_name=class_named(lesson.class_name))
    for other in others:
        if lesson.overlaps(other):
            same_room = lesson.room.casefold() == other.room.casefold()
            rule = "One camera takes one class at a time." if same_room else "A class is in one room at a time."
            raise AttendError(f"“{lesson}” overlaps “{other}”.", rule)
    return lesson


def _entry_on(line: str) -> Entry | None:
    with suppress(AttendError):
        return parse_line(line)
    return None


def _index_of(entry: Entry, lines: list[str]) -> int:
    for index, line in enumerate(lines):
        if (found := _entry_on(line)) and str(found).casefold() == str(entry).casefold():
            return index
    raise AttendError(f"The timetable no longer has “{entry}”.", "Look at it again: someone has changed it.")


def _lessons_of(class_name: str, lines: list[str]) -> list[tuple[int, Lesson]]:
    entries = enumerate(map(_entry_on, lines))
    return [(i, e) for i, e in entries if isinstance(e, Lesson) and e.class_name.casefold() == class_name.casefold()]
