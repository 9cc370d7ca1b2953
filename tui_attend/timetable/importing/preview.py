"""Working out what an import would write. It replaces the last import's lines and no others."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.directory import read_directory
from tui_attend.progress import Progress
from tui_attend.rooms import LONGEST_ROOM_NAME, checked_room_name, read_rooms
from tui_attend.tabular import spreadsheets
from tui_attend.text import pluralise, some_of
from tui_attend.timetable.checking import CheckedLines, check_lines, lesson_of, match_room, room_key
from tui_attend.timetable.entries import Entry, Lesson, NamedWeek, Period
from tui_attend.timetable.file import encoded, entry_on, timetable_text
from tui_attend.timetable.importing.listing import ClassFinder, LessonListing
from tui_attend.timetable.importing.table import read_table, text_sheets
from tui_attend.timetable.lines import IMPORTED, MOST_LINES, is_imported
from tui_attend.workspace import Workspace

MOST_NEW_ROOMS = 200


class WeekNeeded(AttendError):
    """The file has weeks A and B or numbered weeks, and nothing says when they fall."""

    def __init__(self, names: list[str]) -> None:
        self.week = " and ".join(f"week {name}" for name in names)
        super().__init__(f"Nothing says when {self.week} is.", "Give a day in that week with --first-week DATE.")


@dataclass(frozen=True)
class TimetablePreview:
    before: list[str]
    after: list[str]
    """The file's lines."""
    lessons: list[Lesson]
    added: list[Entry]
    removed: list[Entry]
    emptied: list[str]
    """The classes that would be left with no lesson."""
    new_rooms: list[str]
    notes: list[str]
    left_out: list[str]

    @property
    def summary(self) -> str:
        classes = pluralise(len({lesson.class_name for lesson in self.lessons}), "class", "classes")
        changes = f"{pluralise(len(self.added), 'line')} added, {len(self.removed)} removed"
        return f"{pluralise(len(self.lessons), 'lesson')} of {classes}: {changes if self.changes else 'no change'}."

    @property
    def changes(self) -> bool:
        return self.before != self.after or bool(self.new_rooms)

    @property
    def warnings(self) -> list[str]:
        rooms = (
            f"New, with no camera yet: {some_of(self.new_rooms, 20)}. Their lessons cannot start until they have one."
        )
        emptied = f"Left with no lesson: {some_of(self.emptied, 20)}."
        return [*[rooms] * bool(self.new_rooms), *[emptied] * bool(self.emptied)]

    @property
    def drastic(self) -> bool:
        """Whether more classes lose all their lessons than the file has, as when it is the wrong file."""
        return len(self.emptied) > len({lesson.class_name for lesson in self.lessons})


def read_lessons(workspace: Workspace, path: Path, progress: Progress) -> LessonListing:
    """Read an iCalendar file or a table, whatever its name."""
    rosters = read_directory(workspace).rosters
    if not (names := [*rosters.classes, *rosters.broken]):
        raise AttendError("There are no classes yet.", "Import the rosters first, so that the lessons can find them.")
    classes, today = ClassFinder(names), date.today()
    with spreadsheets.reading(path):
        content = spreadsheets.read_limited(path)
        sheets = spreadsheets.workbook_sheets(content)
        if sheets is None and b"BEGIN:VCALENDAR" in content[:200].replace(b"\0", b"").upper():
            from tui_attend.timetable.importing.ical import read_calendar

            # Its long lines are folded by bytes, even within a letter.
            text = spreadsheets.decoded(re.sub(rb"\r?\n[ \t](?!\0)", b"", content))
            listing = read_calendar(text, classes, today, progress)
        else:
            listing = read_table(sheets or text_sheets(spreadsheets.decoded(content)), classes, today)
        if not any(isinstance(entry, Lesson) for entry in listing.entries):
            why = " ".join(listing.left_out[:5])
            remedy = f"Name the classes as the workspace does: {some_of(names)}." if why else "Export this term's."
            raise AttendError(f"It has no lesson to come of any class. {why}".strip(), remedy)
        if len(listing.entries) > MOST_LINES:
            raise AttendError(f"It has over {MOST_LINES:,} different lessons.", "Export one term.")
    return listing


def preview_import(workspace: Workspace, listing: LessonListing, first_week: date | None = None) -> TimetablePreview:
    """Work out the new file. `first_week` is a day in week A or week 1, for a timetable that does not yet say."""
    rosters, rooms = read_directory(workspace).rosters, [*read_rooms(workspace)]
    before, notes, left_out = timetable_text(workspace).splitlines(), [*listing.notes], [*listing.left_out]
    own = [line for line in before if not is_imported(line)]
    own_entries = check_lines(own, rosters.class_named, rooms).entries.values()
    own_rooms = [lesson.room for entry in own_entries if (lesson := lesson_of(entry)) and lesson.room]
    listed = [*_spelt(listing.entries, rooms, own_rooms)]
    named_weeks = _named_weeks(listed, own, first_week)
    written = set(own_entries)
    lines = [f"{entry}{IMPORTED}" for entry in dict.fromkeys(listed) if entry not in written]

    named = dict.fromkeys([*(entry.room for entry in listed if isinstance(entry, Lesson) and entry.room), *own_rooms])
    new_rooms = sorted({room_key(room): room for room in named if not match_room(room, rooms)}.values(), key=room_key)
    if not rooms and len(new_rooms) == 1:
        notes.append(f"{new_rooms.pop()} is the only room, so its lessons use the workspace's camera.")
    if len(new_rooms) > MOST_NEW_ROOMS:
        raise AttendError(f"It names over {MOST_NEW_ROOMS} new rooms.", "Check which column holds the rooms.")

    def check(lines: list[str]) -> CheckedLines:
        return check_lines(lines, rosters.class_named, [*rooms, *new_rooms])

    # The lines go where the last import's were, so that the file keeps the order that the admin knows.
    at = next((index for index, line in enumerate(before) if is_imported(line)), len(own))
    after = [*own[:at], *map(str, named_weeks), *lines, *own[at:]]
    refused = {index: error for index, error in check(after).problems.items() if is_imported(after[index])}
    left_out += [error.cause for error in refused.values()]
    after = [line for index, line in enumerate(after) if index not in refused]
    encoded(after)  # refuses a file that is too large

    old, new = check(before), check(after)
    known = {error.cause for error in old.problems.values()}
    left_out += [f"Your own line: {error.cause}" for error in new.problems.values() if error.cause not in known]
    was, now, wanted = dict.fromkeys(old.entries.values()), dict.fromkeys(new.entries.values()), set(listed)
    with_lessons = [{lesson.class_name for lesson in each.timetable.lessons} for each in (old, new)]
    return TimetablePreview(
        before,
        after,
        [lesson for lesson in new.timetable.lessons if lesson in wanted],
        [entry for entry in now if entry not in was],
        [entry for entry in was if entry not in now],
        sorted(with_lessons[0] - with_lessons[1]),
        new_rooms,
        notes,
        left_out,
    )


def _spelt(entries: Iterable[Lesson | Period], rooms: list[str], own_rooms: list[str]) -> Iterable[Lesson | Period]:
    """Yield the entries with one spelling for each room, and with only such names as a line can hold."""
    spellings = {room_key(room): room for room in own_rooms}
    found: dict[str, str] = {"": ""}
    for entry in entries:
        if isinstance(entry, Period):
            named = replace(entry, name=entry.name[:80].strip())
            yield named if entry_on(str(named)) == named else replace(entry, name="")
            continue
        if entry.room not in found:
            room = match_room(entry.room, rooms) or _room_name(entry.room)
            found[entry.room] = room if room in rooms else spellings.setdefault(room_key(room), room)
        yield replace(entry, room=found[entry.room])


def _room_name(location: str) -> str:
    """Return a location as a room's name. A calendar may add a web or a postal address, and an export control codes."""
    name = re.sub(r'\S*://\S*|["“”]|(?<= )#|\ufffd(?:\[[\d;]*m)?', "", location).strip(" ,;")
    return checked_room_name(name[:LONGEST_ROOM_NAME]) if name else "Online"


def _named_weeks(listed: list[Lesson | Period], own: list[str], first_week: date | None) -> list[NamedWeek]:
    """Return the lines that must be added to say when the weeks fall. They become the admin's own."""
    lessons = [entry for entry in listed if isinstance(entry, Lesson)]
    used = {"A": any(lesson.week for lesson in lessons), "1": any(lesson.week_numbers for lesson in lessons)}
    said = {"1" if entry.name.isdigit() else "A" for entry in map(entry_on, own) if isinstance(entry, NamedWeek)}
    needed = [name for name in used if used[name]]
    if first_week:
        return [week for name in needed if (week := NamedWeek(name, first_week)) not in map(entry_on, own)]
    if missing := [name for name in needed if name not in said]:
        raise WeekNeeded(missing)
    return []
