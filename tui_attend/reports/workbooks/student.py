"""One student's workbook: their totals, and every mark. It holds no photo, and nothing of any other student."""

from tui_attend.reports.student import StudentReport
from tui_attend.reports.workbooks import layout, pages, tallies
from tui_attend.reports.workbooks.pages import SheetWriter, WorkbookWriter, fitting, isolated
from tui_attend.text import format_time, pluralise


def student_workbook(report: StudentReport, low_percent: float) -> bytes:
    writer = WorkbookWriter(f"{isolated(report.person.name)} ({report.person.id})")
    _summary(writer, report, low_percent)
    _marks(writer, report)
    return writer.finish()


def _summary(writer: WorkbookWriter, report: StudentReport, low_percent: float) -> None:
    page = SheetWriter(writer, layout.SUMMARY, [fitting(report.by_class, 20, 32), *tallies.WIDTHS])
    page.line(writer.title, pages.TITLE)
    group = report.person.tutor_group and f"Tutor group {report.person.tutor_group} · "
    page.line(f"{group}{pluralise(len(report.marks), 'lesson')} · {pages.as_of()}")
    page.line(tallies.in_words(report.total), pages.BOLD)
    page.line(report.lateness)
    page.line(tallies.RULE, pages.ASIDE)
    page.gap()
    tallies.add_table(page, ["Class"], (([name], tally) for name, tally in report.by_class.items()), low_percent)
    page.gap()
    page.line("Runs of absence" if report.runs else "No run of absence", pages.SUBTITLE)
    for run in report.runs:
        page.line(str(run))


def _marks(writer: WorkbookWriter, report: StudentReport) -> None:
    lines = [mark.line for mark in report.marks]
    words = fitting((line.how for line in lines), 16, 32), fitting((line.note for line in lines), 14, 26)
    page = SheetWriter(writer, "Marks", [17, 8, fitting(report.by_class, 10, 26), 11, 10, *words])
    page.line(writer.title, pages.TITLE)
    page.add_row(("Date", "Time", "Class", layout.STATUS, layout.ARRIVED, layout.HOW, layout.NOTE), [pages.HEADER] * 7)
    day = pages.CELL | {"num_format": "ddd d mmm yyyy"}
    for mark in report.marks:
        session, line = mark.session, mark.line
        about = session.day, format_time(session.starts), session.class_name
        page.add_row(
            (*about, line.word.capitalize(), line.arrived and format_time(line.arrived), line.how, line.note),
            [day, pages.TEXT, pages.TEXT, pages.TEXT | pages.status_format(line), pages.TEXT, pages.CELL, pages.CELL],
        )
    page.keep_header(1)
