"""An evaluation as a workbook: the results, an error curve for each row, and the confused pairs."""

from pathlib import Path

from tui_attend.evaluation.results import LEGEND, Evaluation, Row
from tui_attend.files import write_atomically
from tui_attend.reports.workbooks import pages
from tui_attend.reports.workbooks.pages import SheetWriter, WorkbookWriter

NUMBER = pages.CELL | {"align": "right", "text_wrap": False}
SHARE, TIME, SCORE = (NUMBER | {"num_format": spelling} for spelling in ("0.0%", "0.0", "0.000"))
NUMBER_HEADER = pages.HEADER | {"align": "right"}
MOST_CHARTS = 30
CHART_ROWS = 15


def write_workbook(evaluation: Evaluation, path: Path) -> None:
    """For its owner alone, since it names people."""
    writer = WorkbookWriter("Recognition methods compared")
    width = pages.fitting(map(evaluation.label, evaluation.rows), 14, 50)
    _results(SheetWriter(writer, "Results", [width, *[10.5] * 6, *[9] * 7]), evaluation)
    _confusions(SheetWriter(writer, "Confused pairs", [width, 30, 30, 10, 10, 10]), evaluation)
    if any(row.curve for row in evaluation.rows):
        _curves(writer, evaluation, width)
    write_atomically(path, writer.finish())


def _results(page: SheetWriter, evaluation: Evaluation) -> None:
    page.sheet.set_landscape()
    page.line("Recognition methods compared", pages.TITLE)
    page.line(evaluation.summary)
    page.line(evaluation.advice.reason, pages.BOLD)
    page.gap()
    rates = ["First", "Accuracy", "FAR", "FRR", "EER", "ms"]
    counts = [
        "Enrolled photos",
        "Ranked first",
        "Named right",
        "Swaps",
        "Stranger photos",
        "Strangers named",
        "No face",
    ]
    page.add_row(["Method", *rates, *counts], [pages.HEADER, *[NUMBER_HEADER] * 13])
    for row in evaluation.rows:
        shares = [row.recognition_rate, row.accuracy, row.far, row.frr, row.eer]
        page.add_row(
            [evaluation.label(row), *shares, 1000 * row.seconds_a_face, *vars(row.counts).values()],
            [pages.TEXT, *[SHARE] * 5, TIME, *[NUMBER] * 7],
        )
    page.gap()
    for text in (LEGEND, *evaluation.remarks):
        page.line(text, pages.ASIDE)


def _confusions(page: SheetWriter, evaluation: Evaluation) -> None:
    headings = ["Method", "Person", "Taken for", "Stranger", "Ranked first", "Named"]
    page.add_row(headings, [*[pages.HEADER] * 4, *[NUMBER_HEADER] * 2])
    for row in evaluation.rows:
        for each in row.confusions:
            page.add_row(
                [evaluation.label(row), each.person, each.taken_for, "yes" * each.stranger, each.ranked, each.named],
                [*[pages.TEXT] * 4, *[NUMBER] * 2],
            )
    page.keep_header(0)


def _curves(writer: WorkbookWriter, evaluation: Evaluation, width: float) -> None:
    charts, points = SheetWriter(writer, "Error curves", []), SheetWriter(writer, "Curve points", [width, 12, 10, 10])
    points.add_row(["Method", "Threshold", "FAR", "FRR"], [pages.HEADER, *[NUMBER_HEADER] * 3])
    for number, row in enumerate(row for row in evaluation.rows if row.curve):
        first, label = points.row, evaluation.label(row)
        for point in row.curve:
            points.add_row([label, *point], [pages.TEXT, SCORE, SHARE, SHARE])
        if number < MOST_CHARTS:
            charts.sheet.insert_chart(number // 2 * CHART_ROWS, number % 2 * 8, _chart(writer, row, label, first))
    charts.sheet.set_h_pagebreaks(list(range(4 * CHART_ROWS, MOST_CHARTS // 2 * CHART_ROWS, 4 * CHART_ROWS)))
    points.keep_header(0)


def _chart(writer: WorkbookWriter, row: Row, label: str, first: int) -> object:
    chart = writer.workbook.add_chart({"type": "scatter", "subtype": "straight"})
    last = first + len(row.curve) - 1
    for column, name, colour in ((2, "FAR", "#C0392B"), (3, "FRR", "#1F4E79")):
        chart.add_series(
            {
                "name": name,
                "categories": ["Curve points", first, 1, last, 1],
                "values": ["Curve points", first, column, last, column],
                "line": {"color": colour, "width": 1.5},
            }
        )
    chart.set_title({"name": label, "name_font": {"size": 11}})
    chart.set_x_axis({"name": f"Threshold (working: {row.threshold:.2f})", "num_format": "0.0"})
    chart.set_y_axis({"min": 0, "max": 1, "major_unit": 0.25, "num_format": "0%", "label_position": "low"})
    return chart
