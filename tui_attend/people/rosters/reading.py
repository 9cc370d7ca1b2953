"""Reading a roster in any of the layouts that schools have."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.people.names import plain_id, tidy
from tui_attend.people.rosters.cells import Reply, is_past, reply_in
from tui_attend.people.rosters.choices import NO_COLUMN, Ambiguous, Answer, Choices, quoted
from tui_attend.people.rosters.class_column import ClassRows, rows_of_class, school_classes
from tui_attend.people.rosters.columns import Columns, find_header
from tui_attend.people.rosters.consent_column import ConsentColumns
from tui_attend.people.rosters.details import DetailColumns
from tui_attend.people.rosters.headings import Role, may_be_about_consent
from tui_attend.people.rosters.oneroster import linked_classes
from tui_attend.people.rosters.rows import RosterRow, Teacher
from tui_attend.people.rosters.text_tables import split_list, text_rows
from tui_attend.people.rosters.vocabulary import key, kinds_of
from tui_attend.people.same_name import name_key
from tui_attend.tabular import spreadsheets
from tui_attend.tabular.spreadsheets import Rows, cell
from tui_attend.text import pluralise, some_of

_REMARK = re.compile(
    r"(totals?|printed|generated|exported)\b|(count|average)\W*\d*$|.*: |.*:$|\d+ (students|pupils)|sep=|#", re.I
)
_TITLE = re.compile(
    r".*\b(class|list|roster|register|term|semester|year|grade|room|group|course|report|20\d\d)\b", re.I
)
_NO_NAME = re.compile(r"[=\[\]{}\\$]|://|( \S+){9}")
_USES = {
    "consent": (Role.CONSENT, Role.CONSENT_DATE, Role.CONSENT_REFERENCE),
    "opt-out": (Role.OPT_OUT,),
    "role": (Role.POSITION,),
    "status": (Role.STANDING, Role.ACTIVE, Role.DEPARTED),
}


@dataclass(frozen=True)
class RosterFile:
    entries: list[RosterRow]
    remarks: list[str] = field(default_factory=list)
    roll_numbers: bool = False
    """Whether the IDs are roll, seat or list numbers, which may count only within this class."""
    column_notes: list[str] = field(default_factory=list)
    """Sentences that say which columns were used, and which ignored."""
    other_refusals: list[RosterRow] = field(default_factory=list)
    """On rows that were left out, such as those of leavers and of other classes."""
    path: Path | None = None
    answers: Choices = field(default_factory=Choices)
    """What the admin said of its columns, by heading."""
    teacher: Teacher = field(default_factory=Teacher)
    usernames: bool | None = None
    """Whether the IDs are usernames. None if the file does not say."""


class OneClass(AttendError):
    """A file was read as a school's export, but is one class's list."""


def read_roster(path: Path, choices: Choices, class_name: str = "") -> RosterFile:
    """Read one class from a file. Raises Ambiguous for what the admin must decide."""
    # Whoever is in a class's own file is in that class, and a Class column there is where they come from.
    is_class_file = path.parent.name == "rosters" and tidy(path.stem).casefold() == class_name.casefold()
    with spreadsheets.reading(path):
        tables = _tables(path, choices)
        title, part = _chosen_table(tables, choices, class_name)
        if not any(tables.get(title, [])):
            return RosterFile([])
        table = _Table(tables[title], choices, is_class_file=is_class_file)
        if not part and (is_class_file or (title and key(title) == key(class_name))):
            return replace(table.listing(), path=path)
        try:
            rows = rows_of_class(table.columns, class_name, part, title if len(tables) > 1 else "")
        except Ambiguous as question:
            raise table.with_refusals(question) from None
        return replace(table.listing(rows), path=path)


def read_class_file(path: Path, class_name: str, imported: RosterFile | None) -> RosterFile:
    """A class's file in `rosters/` that is about to be replaced, read with the answers given for its replacement."""
    if imported and imported.path and imported.path.resolve() == path.resolve():
        return imported
    return read_roster(path, imported.answers if imported else Choices(), class_name)


def read_classes(path: Path, choices: Choices) -> dict[str, RosterFile]:
    """Read every class of a school's export, by the name that it has there. Raises OneClass if it names none."""
    with spreadsheets.reading(path):
        if (linked := linked_classes(path)) is not None:
            return {title: _Table(rows, choices, sheet=title).listing() for title, rows in linked.items()}
        sheets = _sheets(path, choices)
        several = len(sheets) > 1
        wanted = {title: rows for title, rows in sheets.items() if not several or _is_class_sheet(title)}
        wanted = _class_tables(wanted, choices)
        tables = {title: _Table(rows, choices, sheet=title if several else "") for title, rows in wanted.items()}
        if not any(table.columns.rows for table in tables.values()):
            return {}
        classes = _classes_of(tables, choices)
    if passed_over := [title for title in sheets if title not in tables]:
        next(iter(classes.values())).remarks.append(f"Sheets that were not read as classes: {quoted(passed_over)}.")
    return classes


def _classes_of(tables: Mapping[str, "_Table"], choices: Choices) -> dict[str, RosterFile]:
    parts = {
        title: school_classes(table.columns, choices.class_column, is_only_table=len(tables) == 1)
        for title, table in tables.items()
    }
    if len(tables) <= 1 and not any(parts.values()):
        raise OneClass("It names no class.", "Pass --class NAME, or --class-column if a column names them.")
    uses = Counter(name.casefold() for title, found in parts.items() for name in found or [title])
    # The sheets Grade 6 and Grade 7 may each have an A and a B, or the sheets Art and Music each draw on 7A and 7B.
    has_repeats = max(uses.values()) > 1
    if has_repeats and not choices.class_column:
        title, part = next((title, part) for title, found in parts.items() for part in found.values())
        label = "+".join(map(tables[title].columns.label, part.columns))
        raise Ambiguous(
            f"Is each sheet one class, or does “{label}” divide it into several?",
            "class_column",
            [NO_COLUMN, label],
            answers=[
                Answer("Each sheet is one class", "class_column", NO_COLUMN),
                Answer(f"It divides them, as in {title} {part.name}", "class_column", label),
            ],
        )
    return {
        f"{title} {name}" if has_repeats and parts[title] else name: listing
        for title, table in tables.items()
        for name, listing in table.listings(parts[title]).items()
    }


def _is_class_sheet(title: str) -> bool:
    if may_be_about_consent(title):
        raise AttendError(
            f"The sheet “{title}” may hold refusals, and is no class.",
            "Put them in a Consent column of the class lists, or rename the sheet if it is a class.",
        )
    return kinds_of(title).isdisjoint({"staff", "teacher"})


def _tables(path: Path, choices: Choices) -> dict[str, Rows]:
    linked = linked_classes(path)
    return _sheets(path, choices) if linked is None else linked


def _sheets(path: Path, choices: Choices) -> dict[str, Rows]:
    """Read a file's non-empty tables, by title. A text file is one table with an empty title."""
    content = spreadsheets.read_limited(path)
    tables = spreadsheets.workbook_sheets(content)
    if tables is None:
        tables = {"": text_rows(spreadsheets.decoded(content, choices.encoding), choices)}
    return {title: rows for title, rows in tables.items() if any(rows)}


def _class_tables(tables: dict[str, Rows], choices: Choices) -> dict[str, Rows]:
    return {title: rows for title, rows in tables.items() if find_header(rows, choices)[1]} or tables


def _chosen_table(tables: dict[str, Rows], choices: Choices, class_name: str) -> tuple[str, str]:
    """Choose the class's table. Returns its title, and any rest of `choices.part` that names a class in it."""
    headed = _class_tables(tables, choices)
    if choices.part and choices.part in tables:
        return choices.part, ""
    sheet, _, within = choices.part.partition(": ")
    if sheet and sheet in tables:
        return sheet, within
    named = [title for title in (tables if choices.part else headed) if key(title) == key(choices.part or class_name)]
    if len(named) == 1:
        return named[0], ""
    if len(headed) <= 1:
        return next(iter(headed), ""), choices.part
    cause = f"It has no list called “{choices.part}”." if choices.part else "Which of its lists is this class?"
    question = Ambiguous(cause, "part", list(headed))
    for rows in headed.values():
        with suppress(AttendError):
            table = _Table(rows, choices)
            # With no ID that holds across classes, another list's "Ann Lee" or number 7 may be someone else.
            question.entries += [e for e in table.refusals if e.ids and not table.columns.has_roll_numbers]
    raise question


class _Table:
    """The people of one sheet or text file, of whatever class."""

    def __init__(self, rows: Rows, choices: Choices, *, is_class_file: bool = False, sheet: str = "") -> None:
        columns = self.columns = Columns(split_list(rows, choices), choices, is_class_file=is_class_file)
        self._consent, self._details, self._sheet = ConsentColumns(columns), DetailColumns(columns), sheet
        self._people: list[RosterRow] = []
        self._left_out: dict[int, str] = {}
        self._unreadable: dict[int, AttendError] = {}
        self._read_rows()
        names = [entry.name for entry in self._people if entry.row not in self._left_out]
        if not columns.header and 3 * sum(bool(_NO_NAME.search(name)) for name in names) > len(names):
            raise AttendError(
                "It has no header, and its lines do not look like names.", "Start it with the line id,name."
            )
        if not columns.is_own and 2 * sum("," in name for name in names) > len(names):
            self._people = [replace(entry, name=_first_name_first(entry.name)) for entry in self._people]
        self.refusals = [entry for entry in self._people if entry.refuses]
        self._by_row = {entry.row: entry for entry in self._people}
        self._question, self._roll_numbers = self._consent.question(), columns.has_roll_numbers
        self._filled = [column for column in range(len(columns.labels)) if columns.values(column)]

    def listings(self, parts: Mapping[str, ClassRows]) -> dict[str, RosterFile]:
        """Build a roster for each of `parts`, or one for the sheet. The first has the rows that are in no class."""
        if not parts:
            return {self._sheet: self.listing()}
        found = {name: self._listing(part.numbers, part) for name, part in parts.items()}
        spare = self._listing(self.columns.rows.keys() - set().union(*(part.numbers for part in parts.values())), None)
        first = next(iter(found.values()))
        if not self._roll_numbers:
            first.other_refusals.extend(entry for entry in (*spare.entries, *spare.other_refusals) if entry.refuses)
        if spare.entries:
            first.remarks.append(f"In no class, and so left out: {some_of([entry.name for entry in spare.entries])}.")
        return found

    def listing(self, part: ClassRows | None = None) -> RosterFile:
        """Build the roster from the rows in `part`, or from all rows."""
        if not part:
            return self._listing(self.columns.rows.keys(), None)
        listing = self._listing(part.numbers, part)
        others = [entry for entry in self._people if entry.row not in part.numbers]
        if others:
            listing.remarks.append(f"Left out {pluralise(len(others), 'row')} whose class is not {part.name}.")
        if not self._roll_numbers:  # a roll number on another class's row is not that of this class's student
            listing.other_refusals.extend(entry for entry in others if entry.refuses)
        return replace(listing, entries=_once_each(listing.entries, [] if self._roll_numbers else self.refusals))

    def _listing(self, numbers: Collection[int], part: ClassRows | None) -> RosterFile:
        columns, numbers = self.columns, sorted(numbers)
        if self._question:
            raise self.with_refusals(self._question)
        for number in numbers:
            if (error := self._unreadable.get(number)) and number not in self._left_out:
                cause = f"{self._sheet}: {error.cause}" if self._sheet else error.cause
                raise self.with_refusals(Ambiguous(cause, "consent_column", [], error.remedy))
        rows = [self._by_row[number] for number in numbers if number in self._by_row]
        remarks = [
            f"The column “{columns.labels[column]}” was not read as consent to face recognition."
            for column in self._consent.for_other_things
        ]
        where = f" of {self._sheet}" if self._sheet else ""
        remarks += [
            f"Row {number}{where} was left out, as it is no current student: {self._left_out[number]}"
            for number in numbers
            if number in self._left_out
        ]
        return RosterFile(
            [entry for entry in rows if entry.row not in self._left_out],
            remarks,
            self._roll_numbers,
            self._column_notes(part),
            [entry for entry in rows if entry.row in self._left_out and entry.refuses],
            answers=columns.answers,
            teacher=self._details.teacher(columns.rows[number] for number in numbers),
            usernames=columns.roles[columns.ids[0]] is Role.USERNAME if columns.ids and not columns.is_own else None,
        )

    def with_refusals(self, question: Ambiguous) -> Ambiguous:
        question.entries = self.refusals
        return question

    def _read_rows(self) -> None:
        columns = self.columns
        not_kept = {*columns.names, *columns.ids[:1], *columns.having(Role.SECRET)}
        extras = {columns.tagged_label(c): c for c in range(len(columns.labels)) if c not in not_kept}
        for number, row in columns.rows.items():
            name = tidy(" ".join(cell(row, column) for column in columns.names))
            ids = tuple(found for column in columns.ids if (found := plain_id(cell(row, column))))
            is_nobody = _is_not_a_student(row, name, columns, first=not self._people)
            if is_nobody or _is_staff_or_gone(row, columns):
                self._left_out[number] = name or row[-1]
            if (name or ids) and not is_nobody:
                claim = None
                try:
                    claim = self._consent.claim(number, row)
                except AttendError as error:
                    self._unreadable[number] = error
                others = {heading: cell(row, column) for heading, column in extras.items()}
                group, email = self._details.tutor_group(row), self._details.email(row)
                self._people.append(RosterRow(number, ids, name, claim, others, group, email, self._sheet))

    def _column_notes(self, part: ClassRows | None) -> list[str]:
        columns = self.columns
        uses = {"ID": columns.ids, "name": columns.names, "class": part.columns if part else []}
        uses |= {use: [column for role in roles for column in columns.having(role)] for use, roles in _USES.items()}
        uses |= self._details.uses
        used = [f"{quoted([columns.labels[c] for c in found])} for {use}" for use, found in uses.items() if found]
        taken = {column for found in uses.values() for column in found}
        ignored = [columns.labels[column] for column in self._filled if column not in taken]
        return [f"Columns used: {'; '.join(used)}.", *([f"Columns ignored: {quoted(ignored)}."] if ignored else [])]


def _once_each(entries: Sequence[RosterRow], refusals: Sequence[RosterRow]) -> list[RosterRow]:
    """Merge the rows of a student who is listed once for each class. A refusal on any of them holds."""
    refused = {(entry.ids, entry.name): entry.consent for entry in refusals if entry.ids}
    people: dict[object, RosterRow] = {}
    for entry in entries:
        person = (entry.ids, entry.name) if entry.ids else (entry.row, "")
        if person not in people or entry.refuses:
            people[person] = replace(entry, consent=refused.get((entry.ids, entry.name), entry.consent))
    return list(people.values())


def _is_staff_or_gone(row: list[str], columns: Columns) -> bool:
    for role, text in zip(columns.roles, row, strict=False):
        if role in (Role.POSITION, Role.STANDING, Role.ACTIVE):
            # Moodle lists all of a person's roles, and a remark may follow, as in "Left (moved away)".
            kinds = [kinds_of(part) for part in re.split(r"[,;]", re.sub(r"\(.*\)", "", text))]
            if all(each & {"staff", "gone"} for each in kinds):
                return True
        if role is Role.ACTIVE and reply_in(text) in (Reply.NO, Reply.CROSS):
            return True
        if role is Role.DEPARTED and (reply_in(text) in (Reply.YES, Reply.MARK) or is_past(text)):
            return True
    return False


def _is_not_a_student(row: list[str], name: str, columns: Columns, first: bool) -> bool:
    """Whether the row is a remark, a total or a learning platform's test account."""
    best_id = cell(row, columns.ids[0]) if columns.ids else ""
    if any(cell(row, column).endswith("_previewuser") for column in columns.having(Role.USERNAME)):
        return True
    if name_key(name) == ("points", "possible") or (columns.is_canvas and name_key(name) == ("student", "test")):
        return not best_id or not cell(row, [*map(key, columns.header), "sisuserid"].index("sisuserid"))
    opening = next(filter(None, row))
    if best_id and name:
        return bool(re.fullmatch(r"totals?:?", opening, re.I)) and (name.isdigit() or not columns.is_own)
    return bool(_REMARK.match(opening) or (first and not columns.header and (columns.ids or _TITLE.match(opening))))


def _first_name_first(name: str) -> str:
    if name.count(",") != 1:
        return name
    last, first = (part.strip() for part in name.split(","))
    return name if re.fullmatch(r"[JS]r\.?|I+|IV", first) else f"{first} {last}".strip()
