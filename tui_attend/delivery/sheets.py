"""Each lesson's sheet for its teacher, and each day for the office. Neither holds a photo."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import partial

from tui_attend.delivery.smtp import compose
from tui_attend.errors import AttendError
from tui_attend.outbox import Audience, Outbox
from tui_attend.register.events import Status
from tui_attend.register.roll import Roll, State
from tui_attend.register.store import Register
from tui_attend.reports.disputes import open_disputes
from tui_attend.reports.owners import Owner
from tui_attend.reports.whereabouts import ARRIVALS_ONLY, SchoolDay, read_school_day
from tui_attend.text import format_time, pluralise, short_digest
from tui_attend.timetable.calendar import Timetable
from tui_attend.timetable.file import load_timetable
from tui_attend.workspace import Workspace

QUIET = 600.0
"""Seconds for which `serve` waits after a change, so that a run of corrections makes one message."""
END_OF_DAY = time(16)
"""When the office gets a day that has no timetabled lesson."""


def queue_sheets(workspace: Workspace, outbox: Outbox, register: Register, rolls: Sequence[Roll], now: float) -> None:
    classes = register.class_records()
    for roll in rolls:
        session, record = roll.session, classes[roll.session.class_name]
        topic = f"sheet {record.identity} {session.number} {session.starts}"
        was_sent = outbox.sent_version(topic) is not None
        is_blank_roll_call = roll.state is State.ENDED and not session.source and not _marks(roll)
        is_void = (roll.state is State.CANCELLED or is_blank_roll_call) and not was_sent
        if not record.email or roll.state is State.RUNNING or is_void:
            outbox.withdraw(topic)
            continue
        # One that was stopped before its bell, or interrupted, may well go on.
        is_over = roll.state is State.ENDED and bool(session.source) and (roll.ended or 0) >= session.starts
        is_final = not was_sent and (is_over or roll.state is State.NOT_TAKEN)
        write = partial(_sheet, workspace, register, roll, is_correction=was_sent)
        outbox.offer(topic, _version([roll]), Audience.TEACHER, write, 0 if is_final else now + QUIET, record.identity)


def queue_days(workspace: Workspace, outbox: Outbox, days: Iterable[date], now: float) -> None:
    timetable = Timetable()
    with suppress(AttendError):  # `serve` and `doctor` tell of it, and it must hold up no mail
        timetable = load_timetable(workspace)
    for day in sorted(days):
        no_lessons = datetime.combine(day, END_OF_DAY).timestamp()
        if now < max((slot.closes for slot in timetable.slots(day, day)), default=no_lessons):
            continue
        topic, school_day = f"day {day}", read_school_day(workspace, day)
        was_sent = outbox.sent_version(topic) is not None
        is_over = day < date.fromtimestamp(now) or all(roll.state is not State.RUNNING for roll in school_day.rolls)
        if is_over and (school_day.rolls or was_sent):
            write = partial(_day, school_day, is_correction=was_sent)
            outbox.offer(topic, _version(school_day.rolls), Audience.OFFICE, write, now + QUIET)
        else:
            outbox.withdraw(topic)


def _marks(roll: Roll) -> list[tuple[str, str]]:
    return sorted((line.id, line.status.value) for line in roll.lines if line.status is not Status.UNMARKED)


def _version(rolls: Iterable[Roll]) -> str:
    """Return a text that changes only with a material change: a status, or whether a lesson counts."""
    return short_digest(repr([(r.session.starts, _marks(r)) for r in rolls if r.state is not State.CANCELLED]))


def _sheet(workspace: Workspace, register: Register, roll: Roll, *, is_correction: bool) -> bytes:
    from tui_attend.reports.workbooks.day import day_workbook

    session, edition = roll.session, register.revision().events
    roll = register.roll(session)  # after the edition, so that a correction that it lacks counts as newer
    lesson = f"{session.class_name}, {format_time(session.starts, day=True)}"
    headline, lines = f"{roll.attended} of {len(roll.lines)} came", [lesson, roll.totals(), ""]
    if roll.state is State.CANCELLED:
        headline, lines = "cancelled", [lesson, "", *roll.warnings()]
    elif roll.counts[Status.UNMARKED] and (roll.camera_failed or roll.state is not State.ENDED):
        why = "The camera failed." if roll.camera_failed else "Attendance was not taken for the whole lesson."
        headline = "please take the register"
        lines += [f"{why} Nobody is marked absent because of it. Please take the register in the attached sheet."]
    else:
        for status in (Status.ABSENT, Status.LATE, Status.EXCUSED, Status.UNMARKED):
            theirs = (line for line in roll.lines if line.status is status)
            names = [line.name + ("" if line.confirmed else " (not confirmed)") for line in theirs]
            lines += [f"{status.title()}:", *(f"  {name}" for name in names), ""] if names else []
        lines += ["To correct a mark, change its status in the attached sheet."]
    if roll.state is not State.CANCELLED:
        lines += ["Save it in the class's reports folder, or give it to whoever looks after attendance."]
    disputes = [dispute for dispute in open_disputes(workspace, session.class_name) if dispute.session == session]
    workbook = day_workbook([roll], disputes, edition, Owner.of(workspace))
    subject = f"{'Corrected attendance' if is_correction else 'Attendance'}: {lesson}: {headline}"
    return compose(subject, lines, {f"{session.class_name} {session.day}.xlsx": workbook})


def _day(school_day: SchoolDay, *, is_correction: bool) -> bytes:
    from tui_attend.reports.workbooks.school_day import school_day_workbook

    day, unfinished = school_day.day, len(school_day.open_registers)
    lines = [
        f"{pluralise(len(school_day.rolls), 'lesson')}, {unfinished} with a register to finish.",
        f"Students: {school_day.totals()}",
        "",
        "The attached workbook says who.",
        ARRIVALS_ONLY,
    ]
    subject = f"{'Corrected attendance' if is_correction else 'Attendance'}: the whole school, {day:%a %d %b}"
    return compose(subject, lines, {f"School day {day}.xlsx": school_day_workbook(school_day)})
