"""Commands that look across classes: a day, a student, and the school's totals."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from typing import TYPE_CHECKING

import click

from tui_attend.actions import office, reports
from tui_attend.actions.lookups import classes_with_sessions
from tui_attend.cli import output
from tui_attend.cli.common import date_option, in_workspace, json_option
from tui_attend.cli.reports import date_range, take_in_edits
from tui_attend.reports.attendance import Mark
from tui_attend.reports.whereabouts import ARRIVALS_ONLY, NOT_CONFIRMED, SchoolDay
from tui_attend.text import format_time, pluralise
from tui_attend.workspace import Workspace

if TYPE_CHECKING:
    from tui_attend.timetable.calendar import Slot

workbook_option = click.option("--workbook", is_flag=True, help="Write it as a workbook, and print the path.")


@click.command()
@date_option("--date", "when", help="Default: today.")
@click.option("--fire-drill", is_flag=True, help="List everyone, with where they were last seen.")
@workbook_option
@json_option
@in_workspace
def day(workspace: Workspace, when: date | None, fire_drill: bool, workbook: bool, as_json: bool) -> None:
    """Show who is not in today, and which registers are not finished."""
    _one_form(fire_drill, workbook, as_json)
    when = when or date.today()
    _take_in_edits(workspace, classes_with_sessions(workspace), when)
    if workbook:
        output.echo(office.write_school_day(workspace, when))
        return
    school = office.read_school_day(workspace, when)
    if as_json:
        _print_marks(Mark(roll.session, line) for roll in school.rolls for line in roll.lines)
    elif fire_drill:
        rows = ((each.tutor_group, each.id, each.name, each.whereabouts, each.sighting) for each in school.students)
        output.print_table(("Group", "ID", "Name", "Today", "Last seen"), rows)
        output.echo(ARRIVALS_ONLY)
    else:
        _print_day(school, office.lessons_not_started(workspace, when))


@click.command()
@click.argument("person", metavar="ID")
@workbook_option
@json_option
@in_workspace
def student(workspace: Workspace, person: str, workbook: bool, as_json: bool) -> None:
    """Show one student's marks in all classes."""
    _one_form(workbook, as_json)
    report = office.student_report(workspace, person)
    if _take_in_edits(workspace, report.by_class):
        report = office.student_report(workspace, person)
    if workbook:
        output.echo(office.write_student(workspace, report))
    elif as_json:
        _print_marks(report.marks)
    else:
        rows = (
            (m.session.day, format_time(m.session.starts), m.session.class_name, m.line.word, m.line.how, m.line.note)
            for m in report.marks
        )
        output.print_table(("Date", "Time", "Class", "Status", "How decided", "Note"), rows)
        output.echo("")
        output.print_table(("Class", "Attendance"), report.by_class.items())
        who = ", ".join(filter(None, (report.person.name, report.person.tutor_group)))
        output.echo("", f"{who}: {report.total}. {report.lateness}", *(f"Absent from {run}." for run in report.runs))


@click.command()
@click.option("--group", default="", metavar="NAME", help="One tutor group. Default: the whole school.")
@date_option("--from", "first", help="Default: the first session.")
@date_option("--to", "last", help="Default: the latest session.")
@workbook_option
@json_option
@in_workspace
def school(
    workspace: Workspace, group: str, first: date | None, last: date | None, workbook: bool, as_json: bool
) -> None:
    """Show each student's attendance over all classes."""
    _one_form(workbook, as_json)
    dates = date_range(first, last)
    _take_in_edits(workspace, classes_with_sessions(workspace))
    totals = office.read_school_totals(workspace, *dates, group)
    pairs = [(each.person, each.tally) for each in totals.students]
    if workbook:
        output.echo(office.write_school_totals(workspace, totals, *dates))
    elif as_json:
        output.print_json(
            [{"id": p.id, "name": p.name, "tutor_group": p.tutor_group, "rate": t.rate, **asdict(t)} for p, t in pairs]
        )
    else:
        output.print_table(("Group", "ID", "Name", "Attendance"), ((p.tutor_group, p.id, p.name, t) for p, t in pairs))
        output.echo(f"{totals.title}, {totals.first} to {totals.last}: {totals.total}")


def _one_form(*chosen: bool) -> None:
    if sum(chosen) > 1:
        raise click.UsageError("Ask for one form of output at a time.")


def _take_in_edits(workspace: Workspace, class_names: Iterable[str], when: date | None = None) -> bool:
    """Take in what teachers have saved for these classes, and return whether there was anything."""
    edited = [name for name in class_names if reports.may_have_edits(workspace, name, when)]
    for name in edited:
        take_in_edits(workspace, name)
    return bool(edited)


def _print_marks(marks: Iterable[Mark]) -> None:
    rows = (
        {"class": session.class_name, "date": str(session.day), "session": session.number}
        | {"starts": output.moment(session.starts), **output.line_json(line)}
        for session, line in marks
    )
    click.echo("[" + ",\n ".join(map(json.dumps, rows)) + "]")  # a mark to a line: indenting is several times slower


def _print_day(school: SchoolDay, not_started: "list[Slot]") -> None:
    output.echo(f"{school.day:%A} {school.day}: {school.totals() or 'no register has been taken'}")
    if school.to_follow_up:
        output.echo("")
        rows = ((each.id, each.name, each.tutor_group, each.whereabouts, each.story) for each in school.to_follow_up)
        output.print_table(("ID", "Name", "Group", "Today", "Lessons"), rows)
    lessons = [(format_time(slot.starts), slot.class_name, "", "", "not started", "") for slot in not_started]
    for roll in school.rolls:
        about = format_time(roll.session.starts), roll.session.class_name, school.teacher_of(roll)
        lessons.append((*about, roll.turnout, roll.progress, "; ".join(roll.absentees)))
    if lessons:
        output.echo("")
        output.print_table(("Time", "Class", "Teacher", "There", "Register", "Not there"), sorted(lessons))
        waiting = len(school.open_registers) + len(not_started)
        output.echo("", *[f"{pluralise(waiting, 'register')} to finish."] * bool(waiting), NOT_CONFIRMED, ARRIVALS_ONLY)
