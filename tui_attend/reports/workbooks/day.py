"""The daily workbook: each session as a sheet that a teacher can print as it is."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from tui_attend.register.events import Session, Status
from tui_attend.register.roll import Line, Roll, State
from tui_attend.reports.disputes import Dispute
from tui_attend.reports.owners import Owner
from tui_attend.reports.workbooks import layout, pages
from tui_attend.reports.workbooks.baseline import NO_MARK, Baseline, Place
from tui_attend.reports.workbooks.pages import CellFormat, SheetWriter, WorkbookWriter, fitting, isolated
from tui_attend.text import format_time, pluralise, some_of

_HEADINGS = (layout.ID, layout.NAME, layout.STATUS, layout.ARRIVED, layout.HOW, layout.NOTE)
_WORDS = {status: status.capitalize() for status in Status}
_UNCONFIRMED = "Absent?"
_LISTED_ABOVE = {"Absent": "Absent", _UNCONFIRMED: "Absent, not confirmed", "Unmarked": "Unmarked"}
_HOW_TO_EDIT = "You may change any Status or Note, and save: the register takes it in."
_HOW_TO_CONFIRM = f" “{_UNCONFIRMED}” counts against nobody until you pick Absent from the cell's list."
_MOST_NAMES_ABOVE, _MOST_DISPUTES_ABOVE = 12, 3
"""The lines above the header are frozen with it, so they must leave room for the rows."""


def day_workbook(rolls: Sequence[Roll], disputes: Sequence[Dispute], edition: int, owner: Owner) -> bytes:
    first = rolls[0].session
    writer = WorkbookWriter(f"{first.class_name} · {first.day:%A} {pages.long_date(first.day)}")
    written = Baseline(edition, is_term=False, title=writer.title, owner=owner)
    for index, roll in enumerate(rolls):
        title = f"Session {index + 1} at {format_time(roll.session.starts).replace(':', '.')}"
        page = SheetWriter(writer, title, _column_widths(roll))
        page.line(writer.title, pages.TITLE)
        others = [other.session for other in rolls if other is not roll]
        _summarise(page, roll, others, [dispute for dispute in disputes if dispute.session == roll.session])
        _list_students(page, roll)
        page.sheet.activate()
        written.places.append(Place.of(roll.session, title))
        for line in roll.lines:
            written.names[line.id] = line.name
            written.marks.setdefault(line.id, [NO_MARK] * len(rolls))[index] = _word(line)
            arrived = "" if line.arrived is None else format_time(line.arrived, seconds=True)
            written.details[roll.session.number, line.id] = arrived, line.how
            if line.note:
                written.notes[roll.session.number, line.id] = line.note
    return writer.finish(written)


def _word(line: Line) -> str:
    return line.word.capitalize()


def _summarise(page: SheetWriter, roll: Roll, others: Sequence[Session], disputes: Sequence[Dispute]) -> None:
    session = roll.session
    if roll.state is State.NOT_TAKEN:
        times = f"Due at {format_time(session.starts)}"
    elif not session.source:
        times = f"Roll call at {format_time(session.starts)}"
    else:
        ends = f"to {format_time(roll.ended)}" if roll.ended else "and still running"
        times = f"From {format_time(session.starts)} {ends} · late after {format_time(session.late_limit)}"
    also = f" · also met at {', '.join(format_time(other.starts) for other in others)}" if others else ""
    room = session.room and f" · room {isolated(session.room)}"
    page.line(f"{times}{room} · {len(roll.lines)} on the roll{also} · {layout.session_tag(session.number)}")
    page.line(roll.totals(), pages.BOLD)
    if roll.covered_by:
        page.line(f"Covered by {roll.covered_by}")
    bearers = Counter(line.name for line in roll.lines)
    for word, label in _LISTED_ABOVE.items() if roll.state in (State.ENDED, State.INTERRUPTED) and roll.turnout else ():
        lines = [line for line in roll.lines if _word(line) == word]
        if names := [isolated(line.name) + (f" ({line.id})" if bearers[line.name] > 1 else "") for line in lines]:
            more = len(names) - _MOST_NAMES_ABOVE
            rest = f"; and {more} more below" if more > 0 else ""
            cell_format = pages.status_format(lines[0]) | {"bg_color": "#FFFFFF"}
            page.line(f"{label}: {'; '.join(names[:_MOST_NAMES_ABOVE])}{rest}", cell_format)
    if left := [f"{isolated(line.name)} at {format_time(line.left)}" for line in roll.lines if line.left]:
        page.line(f"Left early: {some_of(left, _MOST_NAMES_ABOVE, '; ')}")
    if warnings := roll.warnings(with_names=False):  # they are named above
        must_be_taken = roll.camera_failed and roll.counts[Status.UNMARKED]
        page.line(" ".join(warnings), pages.STATUS_FORMATS[Status.LATE] | pages.BOLD if must_be_taken else pages.ASIDE)
    if disputes:
        told = " ".join(f"{isolated(d.name)}: {d.problem}" for d in disputes[:_MOST_DISPUTES_ABOVE])
        page.line(f"{pluralise(len(disputes), 'edit')} not applied, for the admin to settle. {told}", pages.ASIDE)
    if roll.state is not State.CANCELLED:
        page.line(_HOW_TO_EDIT + _HOW_TO_CONFIRM * bool(roll.unconfirmed), pages.SMALL_PRINT)
    page.gap()


def _list_students(page: SheetWriter, roll: Roll) -> None:
    header = page.row
    page.add_row(_HEADINGS, [pages.HEADER | {"indent": int(heading == layout.ARRIVED)} for heading in _HEADINGS])
    for line in roll.lines:
        values = (line.id, line.name, _word(line), _time_of_day(line.arrived), line.how, line.note)
        page.add_row(values, _row_formats(line))
    page.keep_header(header)
    status = _HEADINGS.index(layout.STATUS)
    page.take_statuses((header + 1, status, page.row - 1, status), _WORDS, _UNCONFIRMED)


def _row_formats(line: Line) -> list[CellFormat]:
    name = pages.TEXT | {"bold": line.status is Status.ABSENT and line.confirmed}  # also stands out in black and white
    status = pages.TEXT | pages.status_format(line)
    # Excel shows a long note as #### in a cell that is formatted as text.
    note = pages.TEXT if len(line.note) < 256 else pages.CELL
    return [pages.TEXT, name, status, pages.CELL | {"num_format": "hh:mm:ss", "indent": 1}, pages.TEXT, note]


def _time_of_day(moment: float | None) -> float | None:
    """Convert a time to a fraction of the day, which is how spreadsheets hold it."""
    if moment is None:
        return None
    local = datetime.fromtimestamp(moment)
    return (3600 * local.hour + 60 * local.minute + local.second) / 86_400


def _column_widths(roll: Roll) -> list[float]:
    return [
        fitting((line.id for line in roll.lines), 8, 30),
        fitting((line.name for line in roll.lines), 22, 32),
        11,
        11.5,
        fitting((line.how for line in roll.lines), 16, 37),
        fitting((line.note for line in roll.lines), 16, 28),
    ]
