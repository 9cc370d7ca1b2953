"""The workbook of a term's totals for the whole school or a tutor group."""

from collections.abc import Mapping, Sequence

from tui_attend.reports.attendance import Tally
from tui_attend.reports.school_totals import SchoolTotals, StudentTotal
from tui_attend.reports.workbooks import pages, tallies
from tui_attend.reports.workbooks.pages import SheetWriter, WorkbookWriter, fitting, long_date
from tui_attend.text import pluralise


def school_totals_workbook(totals: SchoolTotals, low_percent: float) -> bytes:
    writer = WorkbookWriter(f"{totals.title} · {long_date(totals.first)} to {long_date(totals.last)}")
    low = [each for each in totals.students if each.tally.is_below(low_percent)]
    low.sort(key=lambda each: each.tally.rate or 0)
    summary = _students_sheet(writer, "Summary", low)
    summary.line(f"{pluralise(len(totals.students), 'student')} · {pages.as_of()}")
    summary.line(tallies.in_words(totals.total), pages.BOLD)
    summary.line(tallies.RULE, pages.ASIDE)
    summary.line(f"{pluralise(len(low), 'student') if low else 'Nobody'} under {low_percent:g}%", pages.SUBTITLE)
    if low:
        summary.sheet.repeat_rows(_list_students(summary, low, low_percent))
    everyone = _students_sheet(writer, "Students", totals.students)
    everyone.keep_header(_list_students(everyone, totals.students, low_percent))
    if not totals.group and any(totals.by_group):
        _breakdown(writer, "Tutor groups", "Group", totals.by_group, low_percent)
    _breakdown(writer, "Classes", "Class", totals.by_class, low_percent)
    return writer.finish()


def _students_sheet(writer: WorkbookWriter, title: str, students: Sequence[StudentTotal]) -> SheetWriter:
    page = SheetWriter(writer, title, [*pages.person_widths([each.person for each in students]), *tallies.WIDTHS])
    page.line(writer.title, pages.TITLE)
    return page


def _list_students(page: SheetWriter, students: Sequence[StudentTotal], low_percent: float) -> int:
    rows = (((each.person.id, each.person.name, each.person.tutor_group), each.tally) for each in students)
    return tallies.add_table(page, ("ID", "Name", "Group"), rows, low_percent)


def _breakdown(writer: WorkbookWriter, title: str, label: str, parts: Mapping[str, Tally], low_percent: float) -> None:
    page = SheetWriter(writer, title, [fitting(parts, 16, 32), *tallies.WIDTHS])
    page.line(writer.title, pages.TITLE)
    rows = (([name or "None"], tally) for name, tally in parts.items())
    page.keep_header(tallies.add_table(page, [label], rows, low_percent))
