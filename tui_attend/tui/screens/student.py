"""One student's marks in all their classes."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from tui_attend.actions import office
from tui_attend.actions.lookups import history_of
from tui_attend.register.events import Session
from tui_attend.reports.attendance import Mark, Tally
from tui_attend.reports.student import StudentReport
from tui_attend.text import format_time
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.commands import Action, command
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.screens.cover import Cover
from tui_attend.tui.styles import BAD, BOLD, DIM, PLAIN, joined, paragraphs, rate, status_word, styled
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table

ShowPhotos = Callable[[], Awaitable[object]]


class Listed(NamedTuple):
    """Whom a list's row is about."""

    people: Sequence[str]
    """Several for an unsure match."""
    at: Session | None = None
    """The session to put the cursor on."""
    photos: ShowPhotos | None = None


def student_command(listed: Callable[[Any], Listed | None]) -> Action:
    """Declare that Enter opens the student. `listed` gives a view's row under the cursor, or None if it has none."""

    @command("enter", "student", "Show this student's marks in all classes", listed, on_row=True)
    async def student(owner: Any) -> None:
        app: BaseApp = owner.app
        row = listed(owner)
        assert row
        for person in cycle(row.people):
            if not await app.ask(StudentPage(await app.do(office.student_report, app.workspace, person), row)):
                return

    return student


class StudentPage(Cover[bool]):
    """Its answer is whether to go on to the next student of the row."""

    NAME = "Student"
    HELP = (
        "A rate is present and late over present, late and confirmed absent. A run is confirmed absences, in any "
        "class, with no attendance between them. A status with ? is not confirmed, and counts against nobody."
    )

    def __init__(self, report: StudentReport, row: Listed) -> None:
        super().__init__()
        self._report, self._row = report, row
        self.marks = Table[Mark](
            [
                Column("Date", lambda mark: f"{mark.session.day:%a %d %b}", 10),
                Column("Time", lambda mark: (format_time(mark.session.starts), DIM), 5),
                Column("Class", lambda mark: mark.session.class_name, 14, 30, hug=lambda m: m.session.class_name),
                Column("Status", lambda mark: status_word(mark.line), 8),
                Column("How", lambda mark: (mark.line.note or mark.line.how, DIM), 16, 80, optional=True),
            ],
            key=lambda mark: mark.session.number,
            words=lambda mark: f"{mark.session.day:%a %d %b %Y-%m-%d} {mark.session.class_name} {mark.line.outcome}",
            title="Marks",
        )
        self.by_class = Table[tuple[str, Tally]](
            [
                Column("Class", lambda row: row[0], 10, 30),
                Column("Rate", lambda row: rate(row[1], self.app.state.settings.low_attendance_percent), 4, right=True),
                Column("Abs", lambda row: str(row[1].missed), 3, right=True),
                Column("Late", lambda row: str(row[1].late), 4, right=True),
            ],
            key=lambda row: row[0],
            title="By class",
            id="by-class",
        )
        self._heading, self._status = TextLine(), TextLine()
        self.marks.moved = self._explain

    def compose(self) -> ComposeResult:
        report = self._report
        runs = [(str(run), BAD if run.is_current else PLAIN) for run in report.runs] or [("None.", DIM)]
        patterns = Static(paragraphs(report.lateness, ("Runs of absence", BOLD), *runs), classes="panel")
        yield self._heading
        yield Horizontal(self.by_class, patterns, id="summary")
        yield self.marks
        yield self._status
        yield KeyBar()

    def on_mount(self) -> None:
        report, person = self._report, self._report.person
        self._heading.set(joined((person.name, BOLD), person.id, person.tutor_group, (str(report.total), BOLD)))
        self.by_class.set_rows(list(report.by_class.items()))
        self.marks.set_rows(report.marks[::-1], styled("They have had no lesson yet."))
        self.marks.select(self._row.at and self._row.at.number)
        self.set_focus(self.marks)
        self._explain()

    @command("enter", "history", "Show who changed this mark", lambda s: s.marks.has_focus and s.marks.current)
    async def history(self) -> None:
        assert self.marks.current
        session, line = self.marks.current
        entries = await self.app.do(history_of, self.app.workspace, session, line.id)
        told = [styled((f"{format_time(e.at, day=True)}  ", DIM), (e.author, BOLD), f" {e.what}") for e in entries]
        now = styled(status_word(line), (f" · {line.how}", DIM))
        await self.app.ask(
            Message(f"{line.id} {line.name}", now, "", *(told or [styled("Nothing is recorded of them.")]))
        )

    @command("n", "next", "Go to the next student whom this face could be", lambda self: self._row.people[1:])
    async def next_student(self) -> None:
        self.dismiss(True)

    @command("p", "photos", "Look through this person's photos", lambda self: self._row.photos)
    async def photos(self) -> None:
        assert self._row.photos
        await self._row.photos()

    @command("w", "workbook", "Write these marks as a workbook, with no photos")
    async def workbook(self) -> None:
        path = await self.app.work("Writing", lambda _: office.write_student(self.app.workspace, self._report))
        await self.app.ask(Message("The student's workbook", str(path)))

    def _explain(self) -> None:
        if mark := self.marks.current:
            came = f"came at {format_time(mark.line.arrived)}" if mark.line.arrived else ""
            self._status.set(joined(str(mark.session.day), came, mark.line.note, (mark.line.how, DIM)))
