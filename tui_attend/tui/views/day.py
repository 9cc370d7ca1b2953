"""One day across all classes, as the office needs it."""

import time
from datetime import date, timedelta

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from tui_attend.actions import office
from tui_attend.register.roll import Roll
from tui_attend.reports.whereabouts import ARRIVALS_ONLY, NOT_CONFIRMED, SchoolDay, StudentDay, Whereabouts
from tui_attend.text import format_time, pluralise, some_of
from tui_attend.timetable.calendar import Slot
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.form import Field, Form, typed_date
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.loader import Loader
from tui_attend.tui.screens.student import Listed, student_command
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, WARNING, joined, key_hint, paragraphs, styled, told_apart
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table

_LOOK_AGAIN_EVERY = 60
"""Seconds. A bell can go, or a day end, with no change to the register."""
_STYLES: dict[Whereabouts, Style] = {
    **dict.fromkeys([Whereabouts.MISSED_LATER, Whereabouts.NOT_IN], BAD),
    **dict.fromkeys([Whereabouts.MAYBE_MISSED_LATER, Whereabouts.MAYBE_NOT_IN, Whereabouts.LEFT_EARLY], WARNING),
    **dict.fromkeys([Whereabouts.EXCUSED, Whereabouts.UNKNOWN], DIM),
    **dict.fromkeys([Whereabouts.CAME_LATER, Whereabouts.IN], GOOD),
}


class DayView(View):
    NAME = "Day"
    HELP = f"Who is not in, the most urgent first, and each lesson's register. {NOT_CONFIRMED} {ARRIVALS_ONLY}"

    def __init__(self) -> None:
        super().__init__()
        self.school: SchoolDay | None = None
        self._chosen: date | None = None
        """None follows today."""
        self._fire_drill, self._names, self._not_started = False, dict[str, str](), list[Slot]()
        self.students = Table[StudentDay](
            self._student_columns(), lambda s: s.id, lambda s: f"{s.id} {s.name} {s.tutor_group} {s.whereabouts}"
        )
        self.lessons = Table[Roll](
            [
                Column("Time", lambda roll: (format_time(roll.session.starts), DIM), 5),
                Column("Class", lambda roll: roll.session.class_name, 14, 30, hug=lambda roll: roll.session.class_name),
                Column("There", lambda roll: roll.turnout, 8, 12, hug=lambda roll: roll.turnout),
                Column("Register", lambda r: (r.progress, WARNING if r.outstanding else DIM), 16, 32, hug=_progress),
                Column("Not there", lambda roll: "; ".join(roll.absentees), 16, 200),
            ],
            key=lambda roll: roll.session.number,
            words=lambda roll: f"{roll.session.class_name} {roll.session.room} {roll.progress}",
            id="lessons",
        )
        self.students.moved = self.lessons.moved = lambda: self.app.home.forget_message()
        self._heading, self._notice = Static(id="day"), TextLine()
        self._reading = Loader[tuple[SchoolDay, list[Slot]]](self, self._show_day)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self.students
        yield self.lessons
        yield self._notice

    @property
    def day(self) -> date:
        return self._chosen or date.today()

    def show(self) -> None:
        workspace, day, state = self.app.workspace, self.day, self.app.state
        self._reading.want(
            (day, state.revision, id(state.rosters), time.time() // _LOOK_AGAIN_EVERY),
            lambda: (office.read_school_day(workspace, day), office.lessons_not_started(workspace, day)),
        )

    def tick(self) -> None:
        self.show()

    async def loaded(self) -> None:
        await self._reading.wait()

    def detail(self) -> Text:
        if self.school and self.lessons.has_focus and (roll := self.lessons.current):
            return joined(roll.session.room, self.school.teacher_of(roll), (" ".join(roll.warnings()), WARNING))
        return joined((student.id, BOLD), student.story) if (student := self.students.current) else Text()

    def _listed(self) -> Listed | None:
        if self.students.has_focus and (student := self.students.current):
            return Listed([student.id], student.marks[-1].session if student.marks else None)
        return None

    student = student_command(_listed)

    @command(
        "enter", "register", "Open this register", lambda s: s.lessons.has_focus and s.lessons.current, on_row=True
    )
    async def register(self) -> None:
        assert self.lessons.current
        await self.app.home.open_session(self.lessons.current.session)

    @command("f", "fire drill", "Switch to the list of everyone, for a fire drill, and back")
    async def fire_drill(self) -> None:
        self._fire_drill = not self._fire_drill
        self.lessons.display = not self._fire_drill
        self.students.set_columns(self._student_columns())
        self.students.search("")
        self._show_students()
        self.students.step(-len(self.students.rows))
        self.screen.set_focus(self.students)

    @command("w", "workbook", "Write the office's workbook of this day, which then stays current")
    async def workbook(self) -> None:
        path = await self.app.work("Writing", lambda _: office.write_school_day(self.app.workspace, self.day))
        await self.app.ask(Message("The day's workbook", str(path)))

    @command("d", "date", "Choose the day")
    async def choose_day(self) -> None:
        field = Field("Day", str(self._chosen or ""), "today")
        if day := await self.app.ask(Form("Which day?", [field], lambda typed: typed_date(typed) or date.today())):
            await self._go_to(day)

    @command("[", "earlier", "Go to the day before", lambda self: self.day > date.min)
    async def earlier(self) -> None:
        await self._go_to(self.day - timedelta(1))

    @command("]", "later", "Go to the day after", lambda self: self.day < date.max)
    async def later(self) -> None:
        await self._go_to(self.day + timedelta(1))

    async def _go_to(self, day: date) -> None:
        self._chosen = None if day == date.today() else day
        self.show()
        await self.loaded()
        for table in (self.students, self.lessons):
            table.step(-len(table.rows))

    def _student_columns(self) -> list[Column[StudentDay]]:
        return [
            Column("Name", lambda each: self._names[each.id], 20, 40, hug=lambda each: self._names[each.id]),
            Column("Group", lambda each: each.tutor_group, 6, 16, hug=lambda each: each.tutor_group),
            Column("Today", lambda s: (s.whereabouts, _STYLES[s.whereabouts]), 18, 18, hug=lambda s: s.whereabouts),
            Column("Last seen", lambda each: each.sighting, 16, 80)
            if self._fire_drill
            else Column("Missed", lambda each: each.missed, 16, 200),
        ]

    def _show_day(self, found: tuple[SchoolDay, list[Slot]]) -> None:
        self.school, self._not_started = school, not_started = found
        self._heading.update(joined((f"{school.day:%a %d %b %Y}", BOLD), school.totals()))
        waiting = len(school.open_registers) + len(not_started)
        self.lessons.name_panel("Lessons" + (f": {pluralise(waiting, 'register')} to finish" if waiting else ""))
        unfinished_first = sorted(school.rolls, key=lambda roll: not roll.outstanding)
        self.lessons.set_rows(unfinished_first, styled(("No lesson.", DIM)))
        self._show_students()

    def _show_students(self) -> None:
        if not (school := self.school):
            return
        self._names = told_apart({student.id: student.name for student in school.students})
        self.students.name_panel("Fire drill: call every name" if self._fire_drill else "Not in every lesson")
        nothing = paragraphs("No register was taken on this day.", "", key_hint("d", "chooses another"))
        self.students.set_rows(
            school.students if self._fire_drill else school.to_follow_up,
            styled("Everyone who has had a lesson is in.") if school.rolls else nothing,
        )
        missing = some_of([f"{format_time(slot.starts)} {slot.class_name}" for slot in self._not_started], 3)
        is_warning = missing and not self._fire_drill
        self._notice.set(styled((f"Not started: {missing}", WARNING) if is_warning else (ARRIVALS_ONLY, DIM)))
        self.app.home.show_keys()


def _progress(roll: Roll) -> str:
    return roll.progress
