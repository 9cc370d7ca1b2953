"""The columns of totals that several workbooks share."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple

from tui_attend.register.events import Status
from tui_attend.reports.attendance import Tally
from tui_attend.reports.workbooks import pages
from tui_attend.reports.workbooks.pages import CellFormat, SheetWriter

HEADINGS = ("Rate", "Present", "Late", "Absent", "Excused", "Unmarked", "Not confirmed")
WIDTHS = (8.5, 10, 7, 9.5, 10.5, 12, 10.5)
NUMBER: CellFormat = pages.CELL | {"align": "center"}
CENTRED_HEADER: CellFormat = pages.HEADER | {"align": "center"}
RULE = (
    "The rate is present and late, out of present, late and confirmed absences. “Not confirmed” are those of the "
    "absences that the camera may have got wrong. Like excused, unmarked and cancelled sessions, they count against "
    "nobody."
)
_PERCENT: CellFormat = NUMBER | {"num_format": "0.0%", "bold": True}
_LOW: CellFormat = pages.STATUS_FORMATS[Status.ABSENT]


def values(tally: Tally) -> tuple[float | None, ...]:
    return tally.rate, *astuple(tally)


def formats(is_low: bool = False) -> list[CellFormat]:
    return [_PERCENT | _LOW if is_low else _PERCENT, *[NUMBER] * (len(HEADINGS) - 1)]


def in_words(total: Tally) -> str:
    rate = "No rate yet" if total.rate is None else f"Attendance {total.rate:.1%}"
    caveat = f" ({total.unconfirmed:,} not confirmed)" if total.unconfirmed else ""
    return (
        f"{rate}: {total.present:,} present · {total.late:,} late · {total.absent:,} absent{caveat} · "
        f"{total.excused:,} excused · {total.unmarked:,} unmarked"
    )


def add_table(
    page: SheetWriter, labels: Sequence[str], rows: Iterable[tuple[Sequence[str], Tally]], low_percent: float
) -> int:
    """Write each row's labels and totals under a header, and return the header's row."""
    header = page.row
    page.add_row((*labels, *HEADINGS), [pages.HEADER] * len(labels) + [CENTRED_HEADER] * len(HEADINGS))
    for texts, tally in rows:
        page.add_row((*texts, *values(tally)), [*[pages.TEXT] * len(texts), *formats(tally.is_below(low_percent))])
    return header
