"""The term workbook: a summary with a chart, each student's totals, students by sessions, and the sessions."""

import math
from collections import Counter
from collections.abc import Sequence

from tui_attend.register.roll import State
from tui_attend.reports.attendance import INITIALS, UNCONFIRMED, Attendance, StudentRecord, mark_of
from tui_attend.reports.disputes import Dispute
from tui_attend.reports.owners import Owner
from tui_attend.reports.workbooks import layout, pages, tallies
from tui_attend.reports.workbooks.baseline import NO_MARK, Baseline, Place
from tui_attend.reports.workbooks.pages import CellFormat, SheetWriter, WorkbookWriter, fitting, isolated, long_date
from tui_attend.text import format_time, pluralise

_KEY = (
    "P\xa0present, L\xa0late, A\xa0absent, A?\xa0absent but not confirmed, "
    "E\xa0excused, U\xa0unmarked, blank:\xa0not on the roll. You may change a letter, and save."
)
_MOST_SESSIONS_CHARTED, _MOST_LABELS, _CHART_ROWS, _SESSIONS_ON_A_PAGE = 30, 20, 14, 38
_LANDSCAPE_WIDTH, _LANDSCAPE_HEIGHT = 134, 485
"""In column widths, and in points. Both fit Letter paper as well as A4."""
_SMALLEST_SCALE = 0.62
"""A class that would print smaller than this on one page gets several."""


def term_workbook(
    attendance: Attendance, low_percent: float, disputes: Sequence[Dispute], edition: int, owner: Owner
) -> bytes:
    first, last = attendance.rolls[0].session.day, attendance.rolls[-1].session.day
    writer = WorkbookWriter(f"{attendance.class_name} · {long_date(first)} to {long_date(last)}")
    _summary(writer, attendance, low_percent, disputes)
    students = SheetWriter(writer, "Students", _student_widths(attendance.students))
    students.line(writer.title, pages.TITLE)
    students.line(tallies.RULE, pages.ASIDE)
    students.keep_header(_list_students(students, attendance.students, low_percent))
    written = _register(writer, attendance, low_percent, edition)
    written.title, written.owner = writer.title, owner
    _sessions(writer, attendance)
    _weeks(writer, attendance)
    return writer.finish(written)


def _summary(writer: WorkbookWriter, attendance: Attendance, low_percent: float, disputes: Sequence[Dispute]) -> None:
    low, total = attendance.below(low_percent), attendance.total
    widths = _student_widths(low)
    page = SheetWriter(writer, layout.SUMMARY, widths)
    page.line(writer.title, pages.TITLE)
    states = Counter(roll.state for roll in attendance.rolls)
    unusual = [f"{states[state]} {state}" for state in State if states[state] and state is not State.ENDED]
    sessions = pluralise(len(attendance.rolls), "session") + (f" ({', '.join(unusual)})" if unusual else "")
    page.line(f"{pluralise(len(attendance.students), 'student')} · {sessions} · {pages.as_of()}")
    page.line(tallies.in_words(total), pages.BOLD)
    page.line(tallies.RULE, pages.ASIDE)
    page.gap()
    _chart(writer, page, attendance, sum(widths))
    page.line(f"{pluralise(len(low), 'student') if low else 'Nobody'} under {low_percent:g}%", pages.SUBTITLE)
    if low:
        header = _list_students(page, low, low_percent)
        page.sheet.repeat_rows(header)
    if disputes:
        page.gap()
        page.line(f"{pluralise(len(disputes), 'edit')} not applied, for the admin to settle", pages.BOLD)
        for dispute in disputes:
            page.line(f"{long_date(dispute.session.day)}, {isolated(dispute.name)}: {dispute.problem}")


def _chart(writer: WorkbookWriter, page: SheetWriter, attendance: Attendance, width: float) -> None:
    """Chart the rate by session, or by week when there are too many sessions to tell apart."""
    by_week = len(attendance.rolls) > _MOST_SESSIONS_CHARTED
    bars = attendance.by_week() if by_week else attendance.by_session
    source, labels, rates = ("Weeks", 0, 1) if by_week else ("Sessions", 0, 2)
    chart = writer.workbook.add_chart({"type": "column"})
    chart.add_series(
        {
            "name": "Rate",
            "categories": [source, 2, labels, len(bars) + 1, labels],
            "values": [source, 2, rates, len(bars) + 1, rates],
            "fill": {"color": "#9DB7D5"},
            "gap": 40,
            "data_labels": {
                "value": len(bars) <= _MOST_LABELS,
                "num_format": "0%",
                "font": {"size": 9},
                "position": "inside_end",
            },
        }
    )
    chart.set_title({"name": f"Attendance by {'week' if by_week else 'session'}", "name_font": {"size": 12}})
    chart.set_x_axis({"text_axis": True, "num_format": "d mmm", "num_font": {"size": 9, "rotation": -45}})
    grid = {"visible": True, "line": {"color": "#D0D0D0"}}
    chart.set_y_axis({"min": 0, "max": 1, "major_unit": 0.2, "num_format": "0%", "major_gridlines": grid})
    chart.set_legend({"none": True})
    chart.set_chartarea({"border": {"none": True}})
    chart.set_size({"width": 7 * width, "height": 20 * _CHART_ROWS - 10})
    page.sheet.insert_chart(page.row, 0, chart, {"description": f"The rates in the sheet {source}"})
    page.row += _CHART_ROWS


def _student_widths(students: Sequence[StudentRecord]) -> list[float]:
    return [fitting((s.id for s in students), 8, 30), fitting(map(_name, students), 22, 32), *tallies.WIDTHS]


def _name(student: StudentRecord) -> str:
    return f"{isolated(student.name)} (left)" if student.left else student.name


def _list_students(page: SheetWriter, students: Sequence[StudentRecord], low_percent: float) -> int:
    """Write the table of students, and return its header's row."""
    rows = (((student.id, _name(student)), student.tally) for student in students)
    return tallies.add_table(page, (layout.ID, layout.NAME), rows, low_percent)


def _register(writer: WorkbookWriter, attendance: Attendance, low_percent: float, edition: int) -> Baseline:
    written = Baseline(edition, is_term=True, places=_places(attendance))
    fixed, count = [*_student_widths(attendance.students)[:2], 8.5], len(written.places)
    page = SheetWriter(writer, "Register", fixed + [2.6] * count)
    page.line(writer.title, pages.BOLD, len(fixed))
    page.line(_KEY, pages.ASIDE | {"font_size": 9}, len(fixed))
    header, headings = page.row, [place.heading for place in written.places]
    page.set_height(4.5 * max(map(len, headings)) + 8)
    bottom: CellFormat = pages.HEADER | {"valign": "bottom"}
    upright = bottom | {"rotation": 90, "align": "center", "text_wrap": False, "font_size": 9, "bold": False}
    page.add_row(
        (layout.ID, layout.NAME, layout.RATE, *headings),
        [bottom, bottom, bottom | {"align": "center"}] + [upright] * count,
    )

    box: CellFormat = tallies.NUMBER | {"text_wrap": False, "font_size": 10, "left": 1, "left_color": "#D0D0D0"}
    styles = {mark: writer.format(box | pages.STATUS_FORMATS[status]) for status, mark in INITIALS.items()}
    styles |= {UNCONFIRMED: writer.format(box | pages.UNCONFIRMED_FORMAT), NO_MARK: writer.format(box)}
    for student in attendance.students:
        marks = written.marks[student.id] = [mark_of(line) if line else NO_MARK for line in student.lines]
        written.names[student.id] = _name(student)
        for column, mark in enumerate(marks, len(fixed)):
            if mark == NO_MARK:
                page.sheet.write_blank(page.row, column, None, styles[mark])
            else:
                page.sheet.write_string(page.row, column, mark, styles[mark])
        rate = tallies.formats(student.tally.is_below(low_percent))[0]
        page.add_row((student.id, _name(student), student.tally.rate), [pages.TEXT, pages.TEXT, rate])

    page.take_statuses((header + 1, len(fixed), page.row - 1, len(fixed) + count - 1), INITIALS, UNCONFIRMED)
    page.sheet.freeze_panes(header + 1, len(fixed))
    page.sheet.set_landscape()
    # A set scale, since fitting to pages would override the breaks and leave the last page nearly empty.
    each = math.ceil(count / math.ceil(count / _SESSIONS_ON_A_PAGE))
    across, down = _LANDSCAPE_WIDTH / (sum(fixed) + 2 + 3.3 * each), _LANDSCAPE_HEIGHT / page.height
    page.sheet.set_print_scale(int(100 * min(across, down if down >= _SMALLEST_SCALE else 1, 1)))
    page.sheet.set_v_pagebreaks(list(range(len(fixed) + each, len(fixed) + count, each)))
    page.sheet.repeat_rows(0, header)
    page.sheet.repeat_columns(0, len(fixed) - 1)
    return written


def _places(attendance: Attendance) -> list[Place]:
    """Give each session a column heading that is short and unique."""
    days = Counter(roll.session.day for roll in attendance.rolls)
    with_year = (max(days) - min(days)).days >= 365
    places, uses = [], Counter[str]()
    for roll in attendance.rolls:
        day = roll.session.day
        heading = f"{day.day} {day:%b}" + (f" {day:%y}" if with_year else "")
        heading += f" {format_time(roll.session.starts)}" if days[day] > 1 else ""
        uses[heading] += 1
        heading += f" ({uses[heading]})" if uses[heading] > 1 else ""
        heading = (
            f"{heading} {roll.state}" if roll.state in (State.CANCELLED, State.NOT_TAKEN) else f"{day:%a} {heading}"
        )
        places.append(Place.of(roll.session, heading))
    return places


def _sessions(writer: WorkbookWriter, attendance: Attendance) -> None:
    page = SheetWriter(writer, "Sessions", [16, 7.5, *tallies.WIDTHS, 30])
    page.line(writer.title, pages.TITLE)
    page.add_row(
        ("Date", "Time", *tallies.HEADINGS, "Remarks"),
        [pages.HEADER, *[tallies.CENTRED_HEADER] * (len(tallies.HEADINGS) + 1), pages.HEADER],
    )
    formats = [
        pages.CELL | {"num_format": "ddd d mmm yyyy"},
        tallies.NUMBER,
        *tallies.formats(),
        pages.CELL | {"font_size": 9},
    ]
    for roll, tally in zip(attendance.rolls, attendance.by_session, strict=True):
        room = [f"Room {isolated(roll.session.room)}."] if roll.session.room else []
        remarks = " ".join([*room, *roll.warnings()])
        page.add_row((roll.session.day, format_time(roll.session.starts), *tallies.values(tally), remarks), formats)
    page.keep_header(1)


def _weeks(writer: WorkbookWriter, attendance: Attendance) -> None:
    page = SheetWriter(writer, "Weeks", [17, *tallies.WIDTHS])
    page.line(writer.title, pages.TITLE)
    page.add_row(("Week of", *tallies.HEADINGS), [pages.HEADER, *[tallies.CENTRED_HEADER] * len(tallies.HEADINGS)])
    for monday, tally in attendance.by_week().items():
        page.add_row((monday, *tallies.values(tally)), [pages.CELL | {"num_format": "d mmm yyyy"}, *tallies.formats()])
    page.keep_header(1)
