"""A class's attendance over time and by student, and the files for its teachers."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from tui_attend.actions import office, reports
from tui_attend.actions.lookups import classes_with_sessions
from tui_attend.errors import AttendError
from tui_attend.register.roll import State
from tui_attend.reports import exports
from tui_attend.reports.attendance import Attendance, StudentRecord, class_attendance, mark_of
from tui_attend.reports.class_folders import class_folder
from tui_attend.reports.disputes import Dispute, open_disputes
from tui_attend.text import format_time, pluralise
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.form import Field, Form, existing_file, typed_date
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.held_workbooks import settle_workbook
from tui_attend.tui.loader import Loader
from tui_attend.tui.screens.school_totals import SchoolTotalsPage
from tui_attend.tui.screens.student import Listed, student_command
from tui_attend.tui.styles import (
    BAD,
    BOLD,
    DIM,
    GOOD,
    PLAIN,
    STATUS,
    WARNING,
    Piece,
    joined,
    key_hint,
    paragraphs,
    rate,
    styled,
    told_apart,
)
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.chart import Bar, Chart, gauge
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table


def _held(view: "ReportsView") -> bool:
    return bool(view.attendance and view.attendance.rolls)


class ReportsView(View):
    NAME = "Reports"
    HELP = (
        "A rate is present and late over present, late and confirmed absent. Nothing else counts against anyone. "
        "The letters are the latest sessions: P, L, A, E, U, and ? for an absence not confirmed."
    )

    def __init__(self) -> None:
        super().__init__()
        self.class_list = Table[str]([Column("", str, 10, 40)], key=str, words=str, title="Classes", id="classes")
        self.students = Table[StudentRecord](
            self._columns(10), lambda s: s.id, lambda s: f"{s.id} {s.name}", title="By student"
        )
        self.class_list.moved = self._class_chosen
        self.students.moved = lambda: self.app.home.forget_message()
        self.chart, self._totals = Chart(id="chart", classes="panel"), TextLine()
        self._held_notice = Static()
        self._folder = Path()
        self.attendance: Attendance | None = None
        self._names: dict[str, str] = {}
        self._dates, self._lowest_first = (date.min, date.max), False
        self._naming = Loader[list[str]](self, self._show_classes)
        self._reading = Loader[Attendance | None](self, self._show_attendance)
        self._locating = Loader[Path](self, self._show_folder)

    def compose(self) -> ComposeResult:
        self.chart.border_title = styled("By session")
        yield self._held_notice
        yield Horizontal(self.class_list, Vertical(self.chart, self.students))
        yield self._totals

    @property
    def held_workbooks(self) -> list[Dispute]:
        return [dispute for dispute in self.app.state.disputes if dispute.held]

    def show(self) -> None:
        self._held_notice.display = bool(held := self.held_workbooks)
        if held:
            first = f"{held[0].session.class_name}, {held[0].source}: {held[0].problem}"
            keys = key_hint("w", f"settles it{f', and {len(held) - 1} more' if held[1:] else ''}.")
            self._held_notice.update(styled((first, WARNING), " ") + keys)
        state = self.app.state
        self._naming.want((state.revision.seats, id(state.rosters)), lambda: classes_with_sessions(self.app.workspace))
        self._want_attendance()

    async def loaded(self) -> None:
        await self._naming.wait()
        await self._reading.wait()
        await self._locating.wait()

    def detail(self) -> Text:
        if (student := self.students.current) and self.students.has_focus:
            return joined((student.name, BOLD), student.id, str(student.tally), ("has left" * student.left, DIM))
        folder = Path(self.app.state.settings.reports_folder, self._folder.name)
        return styled((f"Files go to {folder}/", DIM)) if self.attendance else Text()

    def on_resize(self) -> None:
        self.students.set_columns(self._columns(max(min(self.size.width * 3 // 4 - 66, 60), 10)))

    @command("enter right", "", "Go to the students", lambda self: self.class_list.has_focus and self.students.rows)
    async def to_students(self) -> None:
        self.screen.set_focus(self.students)

    @command("escape left", "", "Go back to the classes", lambda s: s.students.has_focus and not s.students.clearable)
    async def to_classes(self) -> None:
        self.screen.set_focus(self.class_list)

    def _listed(self) -> Listed | None:
        return Listed([student.id]) if self.students.has_focus and (student := self.students.current) else None

    student = student_command(_listed)

    @command("w", "held workbook", "Take or dismiss a workbook that was held", lambda self: self.held_workbooks)
    async def settle_held(self) -> None:
        await settle_workbook(self.app, self.held_workbooks[0])

    @command("t", "term workbook", "Write the term workbook for these dates", _held)
    async def term(self) -> None:
        await self._write("The term workbook", reports.write_term)

    @command("a", "school", "Total all classes, for the whole school or a tutor group", lambda s: s.class_list.rows)
    async def school_totals(self) -> None:
        workspace, dates = self.app.workspace, self._dates
        options = [Option(name, name) for name in await self.app.do(office.tutor_groups, workspace)]
        group = await self.app.ask(Choose("Totals for", [Option("", "Whole school"), *options])) if options else ""
        if group is not None:
            totals = await self.app.work("Adding up", lambda _: office.read_school_totals(workspace, *dates, group))
            await self.app.ask(SchoolTotalsPage(totals, dates))

    @command("c", "CSV", "Write a CSV file for these dates", _held)
    async def csv(self) -> None:
        await self._write("The CSV file", exports.write_csv)

    @command("m", "Moodle", "Write one session for Moodle's attendance plugin", _held)
    async def moodle(self) -> None:
        assert self.attendance
        rolls = [roll for roll in reversed(self.attendance.rolls) if roll.state is not State.CANCELLED]
        options = [
            Option(r.session, format_time(r.session.starts, day=True), f"{r.attended} of {len(r.lines)} came")
            for r in rolls
        ]
        if options and (session := await self.app.ask(Choose("Which session?", options))):
            path, remarks = await self.app.work("Writing", lambda _: exports.write_moodle(self.app.workspace, session))
            await self.app.ask(Message("The file for Moodle", str(path), *((remark, WARNING) for remark in remarks)))

    @command("d", "dates", "Choose the first and the last day", lambda self: self.class_list.rows)
    async def dates(self) -> None:
        def checked(first: str, last: str) -> tuple[date, date]:
            dates = typed_date(first) or date.min, typed_date(last) or date.max
            if dates[0] > dates[1]:
                raise AttendError("The first day is after the last.", "Swap them.")
            return dates

        first, last = ("" if day in (date.min, date.max) else str(day) for day in self._dates)
        fields = [Field("From", first, "the first session"), Field("To", last, "the latest")]
        if dates := await self.app.ask(Form("Dates", fields, checked)):
            self._dates = dates
            self._class_chosen()

    @command("i", "take edits", "Take in the edits in a workbook that a teacher sent back", lambda s: s.class_list.rows)
    async def take_returned(self) -> None:
        about = "A copy that a teacher corrected. Edits saved in the reports folder come in by themselves."
        if path := await self.app.ask(
            Form("Take in edits", [Field("Workbook", path=True, needed=True)], existing_file, about=about)
        ):
            taken = await self.app.work(
                "Reading the workbook", lambda _: reports.take_returned(self.app.workspace, path)
            )
            lines = [
                styled((f"{c.session.day}  ", DIM), (c.name, BOLD), f": {c.value}") for c in taken.corrections[:200]
            ]
            clashes = [key_hint("4", f"shows {pluralise(len(taken.disputed), 'edit')} to settle.")] * bool(
                taken.disputed
            )
            problems = [(str(problem), WARNING) for problem in taken.problems]
            for dispute in await self.app.do(open_disputes, self.app.workspace):
                if dispute.number in taken.held:
                    await settle_workbook(self.app, dispute)
                    return
            await self.app.ask(Message("Edits", *(lines or [styled("No new correction.")]), *clashes, *problems))

    @command("s", "sort", "Sort by rate, or as on the roster", _held)
    async def sort(self) -> None:
        self._lowest_first = not self._lowest_first
        self._show_attendance(self.attendance)
        self.students.step(-len(self.students.rows))

    async def _write(self, title: str, write: Callable[..., Path]) -> None:
        assert self.attendance
        name = self.attendance.class_name
        path = await self.app.work("Writing", lambda _: write(self.app.workspace, name, *self._dates))
        await self.app.ask(Message(title, str(path)))

    def _show_classes(self, names: list[str]) -> None:
        self.class_list.set_rows(names)
        self._want_attendance()

    def _class_chosen(self) -> None:
        self._want_attendance()
        self.app.launch(self.loaded())  # so that the next key finds the class that is on screen

    def _want_attendance(self) -> None:
        name, dates, workspace = self.class_list.current, self._dates, self.app.workspace
        wish = name, dates, self.app.state.revision
        self._reading.want(wish, lambda: class_attendance(workspace, name, *dates) if name else None)
        self._locating.want((name, self.app.state.settings), lambda: class_folder(workspace, name) if name else Path())

    def _show_folder(self, folder: Path) -> None:
        self._folder = folder
        self.app.home.show_keys()

    def _show_attendance(self, attendance: Attendance | None) -> None:
        self.attendance = attendance
        students = list(attendance.students) if attendance else []
        self._names = told_apart({student.id: student.name for student in students})
        if self._lowest_first:
            students.sort(key=lambda student: student.tally.rank)
        nothing = ("No session on these dates.", "", key_hint("d", "chooses others"))
        first = ("No session yet.", "", key_hint("1", "then s starts one"))
        self.students.set_rows(students, paragraphs(*(nothing if attendance else first)))
        low = self.app.state.settings.low_attendance_percent
        sessions = list(zip(attendance.rolls, attendance.by_session, strict=True)) if attendance else []
        held = [(roll, tally) for roll, tally in sessions if roll.state is not State.CANCELLED]
        self.chart.show(
            [Bar(f"{roll.session.day:%d %b}", t.rate, BAD if t.is_below(low) else GOOD) for roll, t in held]
        )
        if attendance and held:
            under = f"{len(below)} under {low:g}%" if (below := attendance.below(low)) else ""
            self._totals.set(joined(pluralise(len(held), "session"), (str(attendance.total), BOLD), (under, BAD)))
        else:
            self._totals.set(Text())
        first_day, last_day = ("…" if day in (date.min, date.max) else day for day in self._dates)
        self.chart.border_subtitle = "" if first_day == last_day == "…" else f"{first_day} to {last_day}"
        self.app.home.show_keys()

    def _columns(self, latest: int) -> list[Column[StudentRecord]]:
        def low(student: StudentRecord) -> bool:
            return student.tally.is_below(self.app.state.settings.low_attendance_percent)

        def letters(student: StudentRecord) -> list[Piece]:
            return [(mark_of(line)[-1], STATUS[line.status]) if line else " " for line in student.lines[-latest:]]

        return [
            Column("Name", lambda student: (self._names[student.id], DIM if student.left else PLAIN), 16, 30),
            Column("Rate", lambda s: rate(s.tally, self.app.state.settings.low_attendance_percent), 4, right=True),
            Column("", lambda s: "" if s.tally.rate is None else gauge(s.tally.rate, 10, BAD if low(s) else GOOD), 10),
            Column("Latest", letters, latest),
            Column("Abs", lambda student: str(student.tally.missed), 3, right=True, optional=True),
            Column("Late", lambda student: str(student.tally.late), 4, right=True, optional=True),
            Column("Exc", lambda student: str(student.tally.excused), 3, right=True, optional=True),
        ]
