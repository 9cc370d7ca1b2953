"""The formats that all workbooks share, and writing text that stays text."""

import io
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from functools import cache
from typing import Any, Protocol

from xlsxwriter import Workbook

from tui_attend.register.events import Status
from tui_attend.register.roll import Line
from tui_attend.reports.workbooks import baseline
from tui_attend.text import printable

CellFormat = dict[str, Any]
"""XlsxWriter's format properties."""

NAVY = "#34495E"
STATUS_FORMATS: dict[Status, CellFormat] = {
    Status.PRESENT: {"font_color": "#1E5C2E", "bg_color": "#D9F0DD"},
    Status.LATE: {"font_color": "#7A5200", "bg_color": "#FFEFC2"},
    Status.ABSENT: {"font_color": "#9C0006", "bg_color": "#FFC7CE", "bold": True},
    Status.EXCUSED: {"font_color": "#1F4E79", "bg_color": "#DDEBF7"},
    Status.UNMARKED: {"font_color": "#404040", "bg_color": "#E7E6E6"},
}
UNCONFIRMED_FORMAT: CellFormat = {"font_color": "#9C4A00", "bg_color": "#FFFFFF", "italic": True}
TITLE: CellFormat = {"font_size": 15, "bold": True}
SUBTITLE: CellFormat = TITLE | {"font_size": 13}
BOLD: CellFormat = {"bold": True}
ASIDE: CellFormat = {"italic": True}
SMALL_PRINT: CellFormat = {"font_size": 9, "font_color": NAVY}
CELL: CellFormat = {"align": "left", "valign": "vcenter", "text_wrap": True, "bottom": 1, "bottom_color": "#D0D0D0"}
TEXT: CellFormat = CELL | {"num_format": "@"}
HEADER: CellFormat = CELL | {"bold": True, "bg_color": "#DFE5EC", "bottom_color": NAVY}
LINE_HEIGHT = 15.0
_A4, _TALLEST_ROW = 9, 405


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def as_of() -> str:
    now = datetime.now()
    return f"as of {long_date(now)}, {now:%H:%M}"


def status_format(line: Line) -> CellFormat:
    return STATUS_FORMATS[line.status] if line.confirmed else UNCONFIRMED_FORMAT


def width_of(text: str) -> float:
    """Measure text in the unit of column widths, which is a digit's."""
    if text.isascii():
        return len(text)
    return sum(2.1 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)


def fitting(texts: Iterable[str], least: int, most: int) -> float:
    return min(max([least, *(width_of(text) + 2.5 for text in texts)]), most)


class Listed(Protocol):
    """Someone in a list that spans classes."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def tutor_group(self) -> str: ...


def person_widths(people: Sequence[Listed]) -> list[float]:
    """The widths of the columns for ID, name and tutor group."""
    return [
        fitting((each.id for each in people), 7, 30),
        fitting((each.name for each in people), 20, 30),
        fitting((each.tutor_group for each in people), 9, 16),
    ]


def height_of(text: str, width: float, style: CellFormat) -> float:
    """Estimate the height of wrapped text in points. Not every program fits a row by itself, and none a merged one."""
    scale: float = style.get("font_size", 11) / 11
    room, lines, used = width / scale, 1.0, 0.0
    for word in map(width_of, text.split()) if width_of(text) > room else ():
        if used and used + word > room:
            lines, used = lines + 1, 0
        more, used = divmod(used + word, room + 0.01)
        lines, used = lines + more, used + 1
    return min(LINE_HEIGHT * scale * lines, _TALLEST_ROW)


def isolated(name: str) -> str:
    """Add a left-to-right mark to a right-to-left name, which would swap places with the words around it."""
    return f"{name}\u200e" if any(unicodedata.bidirectional(c) in ("R", "AL") for c in name) else name


class WorkbookWriter:
    """A workbook being written."""

    def __init__(self, title: str) -> None:
        self._content = io.BytesIO()
        self.workbook = Workbook(self._content, {"in_memory": True})
        self.workbook.set_properties({"title": title})
        self.title = title
        self._format = cache(lambda style: self.workbook.add_format(dict(style)))

    def format(self, style: CellFormat) -> Any:
        return self._format(frozenset(style.items()))

    def finish(self, written: baseline.Baseline | None = None) -> bytes:
        if written is not None:
            page = SheetWriter(self, baseline.TITLE, [])
            for row, texts in enumerate(written.rows()):
                for column, text in enumerate(texts):
                    page.put(row, column, text, {})
            page.sheet.very_hidden()
        self.workbook.close()
        return self._content.getvalue()


class SheetWriter:
    """A sheet that is filled from the top, and prints one page wide."""

    def __init__(self, writer: WorkbookWriter, title: str, widths: Sequence[float]) -> None:
        self._writer, self._widths = writer, widths
        self.row = 0
        """The next free one."""
        self._heights: dict[int, float] = {}
        sheet = self.sheet = writer.workbook.add_worksheet(title)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        sheet.hide_gridlines(2)
        sheet.ignore_errors({"number_stored_as_text": "A1:A1048576"})
        sheet.set_paper(_A4)
        sheet.set_margins(0.5, 0.5, 0.6, 0.75)
        sheet.fit_to_pages(1, 0)
        sheet.set_footer(f"&L&9 {writer.title.replace('&', '&&')}&R&9&A · page &P of &N")

    @property
    def height(self) -> float:
        """Of all rows so far, in points."""
        return sum(self._heights.get(row, LINE_HEIGHT) for row in range(self.row))

    def set_height(self, points: float) -> None:
        """Set the height of the next free row."""
        self._heights[self.row] = points
        self.sheet.set_row(self.row, points)

    def put(self, row: int, column: int, value: str | float | date | None, style: CellFormat) -> None:
        xlsx_style = self._writer.format(style)
        if value is None or value == "":
            self.sheet.write_blank(row, column, None, xlsx_style)
        elif isinstance(value, str):
            self.sheet.write_string(row, column, printable(value), xlsx_style)  # `write` would make a formula of =1+1
        elif isinstance(value, date):
            self.sheet.write_datetime(row, column, value, xlsx_style)
        else:
            self.sheet.write_number(row, column, value, xlsx_style)

    def line(self, text: str, style: CellFormat | None = None, columns: int | None = None) -> None:
        """Text across the page, or across its first `columns`."""
        style, widths = (
            {"text_wrap": True, "valign": "vcenter", "align": "left", **(style or {})},
            self._widths[:columns],
        )
        self.sheet.merge_range(self.row, 0, self.row, len(widths) - 1, "", self._writer.format(style))
        self.put(self.row, 0, text, style)
        self.set_height(height_of(text, sum(widths), style) + 3)
        self.row += 1

    def gap(self) -> None:
        self.set_height(6)
        self.row += 1

    def add_row(self, values: Sequence[str | float | date | None], formats: Sequence[CellFormat]) -> None:
        height = LINE_HEIGHT
        for column, (value, style) in enumerate(zip(values, formats, strict=True)):
            self.put(self.row, column, value, style)
            if isinstance(value, str) and style["text_wrap"]:
                height = max(height, height_of(value, self._widths[column], style))
        if height > LINE_HEIGHT:
            self.set_height(height + 1)
        self.row += 1

    def keep_header(self, header: int, frozen_columns: int = 0) -> None:
        """Make a finished table filter, and keep its header in view on screen and on paper."""
        self.sheet.freeze_panes(header + 1, frozen_columns)
        self.sheet.autofilter(header, 0, self.row - 1, len(self._widths) - 1)
        self.sheet.repeat_rows(header)

    def take_statuses(self, cells: tuple[int, int, int, int], offered: dict[Status, str], unconfirmed: str) -> None:
        """Offer a list without insisting on it, and let the colour follow what a teacher types."""
        if cells[0] > cells[2] or cells[1] > cells[3]:
            return
        self.sheet.data_validation(*cells, {"validate": "list", "source": list(offered.values()), "show_error": False})
        formats = {text: STATUS_FORMATS[status] for status, text in offered.items()} | {unconfirmed: UNCONFIRMED_FORMAT}
        for text, style in formats.items():
            xlsx_style = self._writer.workbook.add_format({"bold": False, "italic": False} | style)
            rule = {"type": "cell", "criteria": "==", "value": f'"{text}"', "format": xlsx_style}
            self.sheet.conditional_format(*cells, rule)
