"""Reading a workbook back: what each status and note says now, beside what it said when it was written."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum

from tui_attend.errors import AttendError
from tui_attend.people.names import tidy
from tui_attend.people.same_name import name_key
from tui_attend.reports.typed_status import parse_status
from tui_attend.reports.workbooks import alignment, labels, layout
from tui_attend.reports.workbooks.baseline import TITLE, Baseline
from tui_attend.tabular.spreadsheets import Rows, cell, unpacked, workbook_sheets

_TIME = re.compile(r"\d\d?:\d\d:\d\d")
_BY_A_PERSON = re.compile(r"(by hand|review) \(")
"""How format 1 began a How decided cell that may be the only one of its kind."""


class EditableField(StrEnum):
    STATUS = "status"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class EditableCell:
    person: str
    field: EditableField
    written: str
    typed: str
    doubt: str = ""
    """Why it may not be meant for this person."""


@dataclass
class Section:
    """One session's cells: a sheet of a daily workbook, or a column of a term's grid."""

    label: str
    session: int | None
    cells: list[EditableCell]
    title: str = ""
    stray: bool = False
    """It was not written into this workbook, so what it first said is unknown."""
    relabelled: bool = False
    """It may be meant for another session than its own."""

    @property
    def edited(self) -> bool:
        return any(each.typed != each.written for each in self.cells)


@dataclass
class EditedWorkbook:
    baseline: Baseline
    sections: list[Section] = field(default_factory=list)
    contradictions: list[str] = field(default_factory=list)
    """Each way in which its titles, sheets or rows no longer agree with what was written."""


def read_baseline(content: bytes) -> Baseline | None:
    """Read a workbook's hidden baseline sheet. None if tui-attend did not write it."""
    return Baseline.parse((workbook_sheets(content, hidden=True) or {}).get(TITLE, []))


def read_back(content: bytes) -> EditedWorkbook | None:
    """Read a workbook whose rows, columns and sheets may have been rearranged. None if tui-attend did not write it."""
    sheets = workbook_sheets(content, hidden=True) or {}
    if not (baseline := Baseline.parse(sheets.pop(TITLE, []))):
        return None
    book = EditedWorkbook(baseline if baseline.title else replace(baseline, title=_title_property(content)))
    tables = [_SheetTable(book, tab, rows) for tab, rows in sheets.items() if any(layout.ID in row for row in rows)]
    for table in tables:
        table.read(alone=len(tables) == 1)
    if baseline.marks and not book.sections:
        raise AttendError("Its statuses cannot be found.", "Put the headings back as they were written.")
    if baseline.is_term and (top := next(filter(None, sheets.get(layout.SUMMARY, [])), None)):
        book.contradictions += _retitling(book.baseline, layout.SUMMARY, tidy(" ".join(top)))
    copies = Counter(section.session for section in book.sections if not section.stray)
    if repeated := [f"“{section.label}”" for section in book.sections if copies[section.session] > 1]:
        book.contradictions.append(f"it holds the same session twice, in {' and '.join(repeated[:2])}")
    return book


def cells_by_session(sections: Sequence[Section]) -> dict[int, list[EditableCell]]:
    """One cell for each student and field. Where two of their rows were edited differently, it is in doubt."""
    found: dict[int, dict[tuple[str, EditableField], EditableCell]] = defaultdict(dict)
    for section in sections:
        cells = found[section.session] if section.session else {}
        for new in section.cells:
            old = cells.setdefault((new.person, new.field), new)
            if new.typed not in (new.written, old.typed):
                twice = replace(new, doubt=f"another of their rows says “{old.typed}”")
                cells[new.person, new.field] = new if old.typed == old.written else twice
    return {session: list(cells.values()) for session, cells in found.items()}


def _title_property(content: bytes) -> str:
    """The title in the file's properties, for a workbook whose hidden sheet is from before that held one."""
    parts = unpacked(content) or {}
    properties = (parts.get("docProps/core.xml") or parts.get("meta.xml", b"")).decode(errors="replace")
    found = re.search(r"<dc:title[^>]*>([^<]*)<", properties)
    return html.unescape(found[1]) if found else ""


def _days(baseline: Baseline) -> set[date]:
    return {date.fromtimestamp(place.starts) for place in baseline.places}


def _retitling(baseline: Baseline, tab: str, title: str) -> list[str]:
    written, days = tidy(baseline.title), _days(baseline)
    if labels.is_retitled(written, title, days) if written else not all(labels.fits_days(title, days)):
        return [f"the sheet “{tab}” is titled “{title}”" + (f" in place of “{written}”" if written else "")]
    return []


def _percentage(text: str) -> str:
    """A rate cell, which reads as 0.75 or as 75.0% according to the file's format."""
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*(%?)", text)
    return f"{float(found[1].replace(',', '.')) * (1 if found[2] else 100):.1f}" if found else text


class _SheetTable:
    """A sheet with an ID column. It adds its sections, and what contradicts the baseline, to the workbook."""

    def __init__(self, book: EditedWorkbook, tab: str, rows: Rows) -> None:
        self._book, self._baseline, self._tab = book, book.baseline, tab
        header = next(index for index, row in enumerate(rows) if layout.ID in row)
        self._above = [tidy(text) for row in rows[:header] for text in row if text]
        self._headings, self._rows = rows[header], rows[header + 1 :]
        self._ids = [tidy(text) for text in self._column(layout.ID)]
        self._names = [tidy(text) for text in self._column(layout.NAME)]
        names = self._baseline.names
        owners = {name_key(name): person for person, name in names.items()}
        self._doubts = [
            f"the row has the name {name} beside the ID “{person}”"
            if name != names.get(person) and owners.get(name_key(name), person) != person
            else ""
            for person, name in zip(self._ids, self._names, strict=True)
        ]
        subtitle = next((i for i, line in enumerate(self._above) if layout.is_subtitle(line)), 1)
        self._title = " ".join(self._above[:subtitle])

    def read(self, *, alone: bool) -> None:
        known = {place.heading for place in self._baseline.places if self._baseline.is_term}
        if known.intersection(self._headings) or layout.STATUS not in self._headings:
            self._read_grid()
        else:
            self._read_day(alone)

    def _read_day(self, alone: bool) -> None:
        places = [] if self._baseline.is_term else self._baseline.places
        subtitle, number = next(((t, n) for t in self._above if (n := layout.tagged_session(t))), ("", None))
        if number:
            found = [i for i, place in enumerate(places) if place.session == number]
        else:
            found = [i for i, place in enumerate(places) if place.heading == self._tab or (alone and len(places) == 1)]
        statuses, notes = self._column(layout.STATUS), [tidy(text) for text in self._column(layout.NOTE)]
        if not found:
            if number or self._holds_statuses(statuses):
                cells = [*self._cells(EditableField.STATUS, {}, statuses), *self._cells(EditableField.NOTE, {}, notes)]
                self._book.sections.append(Section(self._tab, number, cells, self._title, stray=True))
            return
        place, marks = places[found[0]], self._baseline.marks_at(found[0])
        written_notes = {person: tidy(self._baseline.notes.get((place.session, person), "")) for person in marks}
        cells = list(self._cells(EditableField.STATUS, marks, statuses))
        slipped = self._slipped(marks, statuses) or self._details_moved(place.session, marks)
        if layout.NOTE in self._headings:
            cells += self._cells(EditableField.NOTE, written_notes, notes)
            slipped = slipped or self._slipped(written_notes, notes)
        relabellings = self._relabellings()
        if (time := re.search(r"\d\d:\d\d", subtitle)) and time[0].replace(":", ".") not in place.heading:
            relabellings.append(f"the sheet “{self._tab}” says that it began at {time[0]}")
        self._book.sections.append(Section(self._tab, place.session, cells, relabelled=bool(relabellings)))
        self._report(relabellings, slipped)

    def _read_grid(self) -> None:
        places = self._baseline.places if self._baseline.is_term else []
        indexes = {place.heading: index for index, place in enumerate(places)}
        known = {column: indexes[heading] for column, heading in enumerate(self._headings) if heading in indexes}
        lost_a_heading = bool(known) and len(set(known.values())) < len(places)
        relabellings, slipped = self._relabellings() if known else [], False
        for column in range(max(map(len, (self._headings, *self._rows)))):
            heading, typed = cell(self._headings, column), [cell(row, column) for row in self._rows]
            if column in known:
                marks = self._baseline.marks_at(known[column])
                cells = list(self._cells(EditableField.STATUS, marks, typed))
                section = Section(heading, places[known[column]].session, cells, relabelled=bool(relabellings))
                slipped = slipped or self._slipped(marks, typed)
            elif (lost_a_heading or labels.is_date(heading)) and self._holds_statuses(typed):
                section = Section(
                    heading or self._tab, None, list(self._cells(EditableField.STATUS, {}, typed)), stray=True
                )
            else:
                continue
            self._book.sections.append(section)
        if known:
            self._report(relabellings, slipped or self._slipped_sideways(known) or self._rates_moved())

    def _relabellings(self) -> list[str]:
        found = _retitling(self._baseline, self._tab, self._title)
        if not self._baseline.is_term and labels.names_another_day(self._tab, _days(self._baseline)):
            found.append(f"the sheet “{self._tab}” is named after another day")
        return found

    def _report(self, relabellings: list[str], slipped: bool) -> None:
        self._book.contradictions += relabellings
        names = self._baseline.names
        strangers = [pair for pair in zip(self._ids, self._names, strict=True) if pair[0] not in names]
        changed_column = any(name in names or person in names.values() for person, name in strangers)
        if slipped or changed_column or sum(map(bool, self._doubts)) >= 2:
            self._book.contradictions.append(f"cells in “{self._tab}” were sorted or shifted apart from their rows")

    def _column(self, heading: str) -> list[str]:
        if heading not in self._headings:
            return [""] * len(self._rows)
        column = self._headings.index(heading)
        return [cell(row, column) for row in self._rows]

    def _cells(self, what: EditableField, written: dict[str, str], typed: list[str]) -> Iterator[EditableCell]:
        for person, name, doubt, text in zip(self._ids, self._names, self._doubts, typed, strict=True):
            if person or name:
                yield EditableCell(person or name, what, written.get(person, ""), text, doubt)

    def _holds_statuses(self, typed: list[str]) -> bool:
        """Whether a column holds statuses in words or initials. Yes, no and ticks may be about anything."""
        texts = {text for person, text in zip(self._ids, typed, strict=True) if person}
        return any(parse_status(text) and text[:1].casefold() in "plae" for text in texts)

    def _slipped(self, written: dict[str, str], typed: list[str]) -> bool:
        """Whether a column has moved against the IDs. `written` is by ID, in the order in which it was written."""
        expected = [written.get(person, "") for person in self._ids]
        if expected == typed:
            return False
        if alignment.is_explained_by(list(written.values()), expected, typed) or alignment.was_shifted(expected, typed):
            return True
        # Edits that are followed by a sort of whole rows also leave a sorted column.
        rows = [row for row, person in enumerate(self._ids) if person in written]
        listed = set(self._ids)
        in_order = [self._ids[row] for row in rows] == [person for person in written if person in listed]
        return in_order and alignment.was_sorted([expected[row] for row in rows], [typed[row] for row in rows])

    def _details_moved(self, session: int, marks: dict[str, str]) -> bool:
        """Whether the cells that nobody edits, Arrived and How decided, have left their rows or their columns."""
        arrivals, hows = self._column(layout.ARRIVED), [tidy(text) for text in self._column(layout.HOW)]
        details = self._baseline.details
        rows = [(row, person) for row, person in enumerate(self._ids) if person in marks]
        written = [(row, details[session, person]) for row, person in rows if (session, person) in details]
        times = [found[0].zfill(8) if (found := _TIME.search(text)) else text for text in arrivals]
        if alignment.were_exchanged((arrived, times[row]) for row, (arrived, _) in written):
            return True
        if alignment.were_exchanged((tidy(how), hows[row]) for row, (_, how) in written):
            return True
        # A workbook of format 1 has no details in its baseline, but still shows who the camera saw.
        came = {(hows[row].partition(",")[0], marks[person] in ("Present", "Late")) for row, person in rows}
        if {("camera", False), ("not seen", True)} <= came:
            return True
        beside = [self._column(heading) for heading in (layout.STATUS, layout.ARRIVED, layout.NOTE)]
        for row, person in rows if layout.HOW in self._headings else ():
            texts = [tidy(column[row]) for column in beside]
            if (session, person) in details:
                if (how := tidy(details[session, person][1])) != hows[row] and how in texts:
                    return True
            elif any(text and text != hows[row] and (text in hows or _BY_A_PERSON.match(text)) for text in texts):
                return True
        return False

    def _slipped_sideways(self, known: dict[int, int]) -> bool:
        """Whether a student's marks have moved along their row, or the headings have moved above them."""
        columns, by_heading, by_position, typed = range(min(known), max(known) + 2), [], [], []
        for person, row in zip(self._ids, self._rows, strict=True):
            if marks := self._baseline.marks_of(person):
                expected = [marks[known[column]] if column in known else "" for column in columns]
                if alignment.was_shifted(expected, [cell(row, column) for column in columns]):
                    return True
                by_heading += [marks[index] for index in known.values()]
                by_position += [marks[index] for index in sorted(known.values())]
                typed += [cell(row, column) for column in known]
        return by_heading != by_position and alignment.is_explained_by(by_position, by_heading, typed)

    def _rates_moved(self) -> bool:
        rates = zip(self._ids, self._column(layout.RATE), strict=True)
        return alignment.were_exchanged((self._baseline.rate_of(person), _percentage(rate)) for person, rate in rates)
