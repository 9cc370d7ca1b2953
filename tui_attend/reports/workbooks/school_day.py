"""The office's workbook of one day: by student, by lesson, and the list for a fire drill."""

from itertools import groupby

from tui_attend.register.events import Status
from tui_attend.reports.whereabouts import ARRIVALS_ONLY, NOT_CONFIRMED, SchoolDay, Whereabouts
from tui_attend.reports.workbooks import pages
from tui_attend.reports.workbooks.pages import CellFormat, SheetWriter, WorkbookWriter, fitting, long_date
from tui_attend.text import format_time, pluralise, some_of

_MOST_REGISTERS_ABOVE = 6
_SMALL: CellFormat = pages.CELL | {"font_size": 10}
_FORMATS: dict[Whereabouts, CellFormat] = {
    Whereabouts.MISSED_LATER: pages.STATUS_FORMATS[Status.ABSENT],
    Whereabouts.NOT_IN: pages.STATUS_FORMATS[Status.ABSENT],
    Whereabouts.MAYBE_MISSED_LATER: pages.UNCONFIRMED_FORMAT,
    Whereabouts.MAYBE_NOT_IN: pages.UNCONFIRMED_FORMAT,
    Whereabouts.LEFT_EARLY: pages.STATUS_FORMATS[Status.LATE],
    Whereabouts.EXCUSED: pages.STATUS_FORMATS[Status.EXCUSED],
    Whereabouts.UNKNOWN: pages.STATUS_FORMATS[Status.UNMARKED],
    Whereabouts.CAME_LATER: pages.STATUS_FORMATS[Status.PRESENT],
    Whereabouts.IN: pages.STATUS_FORMATS[Status.PRESENT],
}


def school_day_workbook(school: SchoolDay) -> bytes:
    writer = WorkbookWriter(f"Whole school · {school.day:%A} {long_date(school.day)}")
    _by_student(writer, school)
    _by_lesson(writer, school)
    _fire_drill(writer, school)
    return writer.finish()


def _by_student(writer: WorkbookWriter, school: SchoolDay) -> None:
    page = SheetWriter(writer, "By student", [*pages.person_widths(school.students), 20, 56, 24])
    page.sheet.set_landscape()
    page.line(writer.title, pages.TITLE)
    page.line(f"{pluralise(len(school.rolls), 'lesson')} · {pages.as_of()}")
    page.line(school.totals() or "No register has been taken.", pages.BOLD)
    if waiting := school.open_registers:
        told = [f"{format_time(r.session.starts)} {r.session.class_name} ({r.outstanding})" for r in waiting]
        listed = some_of(told, _MOST_REGISTERS_ABOVE, "; ")
        page.line(f"{pluralise(len(waiting), 'register')} to finish: {listed}", pages.UNCONFIRMED_FORMAT)
    page.line(
        f"{NOT_CONFIRMED} Correct marks in the class's own workbook: edits here are not taken in.", pages.SMALL_PRINT
    )
    page.gap()
    header = page.row
    page.add_row(("ID", "Name", "Group", "Today", "Lessons", "Note"), [pages.HEADER] * 6)
    for each in school.to_follow_up:
        notes = "; ".join(dict.fromkeys(mark.line.note for mark in each.marks if mark.line.note))
        page.add_row(
            (each.id, each.name, each.tutor_group, each.whereabouts.capitalize(), each.story, notes),
            [*[pages.TEXT] * 3, pages.TEXT | _FORMATS[each.whereabouts], _SMALL, _SMALL],
        )
    page.keep_header(header)


def _by_lesson(writer: WorkbookWriter, school: SchoolDay) -> None:
    rolls = school.rolls
    widths = [
        8,
        fitting((roll.session.class_name for roll in rolls), 12, 26),
        fitting((roll.session.room for roll in rolls), 9, 16),
        fitting(map(school.teacher_of, rolls), 11, 24),
    ]
    page = SheetWriter(writer, "By lesson", [*widths, 10, 21, 54])
    page.sheet.set_landscape()
    page.line(writer.title, pages.TITLE)
    page.line(f"Marks {pages.as_of()}. {NOT_CONFIRMED}", pages.SMALL_PRINT)
    page.add_row(("Time", "Class", "Room", "Teacher", "There", "Register", "Not there"), [pages.HEADER] * 7)
    for roll in rolls:
        session, state = roll.session, pages.TEXT | (pages.UNCONFIRMED_FORMAT if roll.outstanding else {})
        about = format_time(session.starts), session.class_name, session.room, school.teacher_of(roll)
        page.add_row(
            (*about, roll.turnout, roll.progress, "; ".join(roll.absentees)), [*[pages.TEXT] * 5, state, _SMALL]
        )
    page.keep_header(2)


def _fire_drill(writer: WorkbookWriter, school: SchoolDay) -> None:
    page = SheetWriter(writer, "Fire drill", [*pages.person_widths(school.students), 20, 34, 8])
    page.line(writer.title, pages.TITLE)
    page.line(
        f"Marks {pages.as_of()}. {ARRIVALS_ONLY} Someone who was not seen may be in. Call every name.", pages.BOLD
    )
    page.add_row(("ID", "Name", "Group", "Today", "Last seen", "Here"), [pages.HEADER] * 6)
    box, starts = pages.CELL | {"border": 1, "bottom_color": pages.NAVY}, []
    for _, group in groupby(school.students, lambda student: student.tutor_group):
        starts.append(page.row)
        for each in group:
            page.add_row(
                (each.id, each.name, each.tutor_group, each.whereabouts.capitalize(), each.sighting, ""),
                [*[pages.TEXT] * 3, pages.TEXT | _FORMATS[each.whereabouts], _SMALL, box],
            )
    page.keep_header(2)
    page.sheet.repeat_rows(0, 2)  # each tutor gets a page, with the caveat on it
    page.sheet.set_h_pagebreaks(starts[1:])
