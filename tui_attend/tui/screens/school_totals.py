"""Each student's attendance over all classes, for the whole school or a tutor group."""

from datetime import date

from textual.app import ComposeResult

from tui_attend.actions import office
from tui_attend.reports.school_totals import SchoolTotals, StudentTotal
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.screens.cover import Cover
from tui_attend.tui.screens.student import Listed, student_command
from tui_attend.tui.styles import BOLD, DIM, joined, rate
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table


class SchoolTotalsPage(Cover[None]):
    NAME = "Totals"
    HELP = "The lowest rate first. Absences that are not confirmed are under ?, and count against nobody."

    def __init__(self, totals: SchoolTotals, dates: tuple[date, date]) -> None:
        super().__init__()
        self._totals, self._dates, self._heading = totals, dates, TextLine()
        self.students = Table[StudentTotal](
            [
                Column("Name", lambda each: each.person.name, 20, 40, hug=lambda each: each.person.name),
                Column("ID", lambda each: (each.person.id, DIM), 8, 24, hug=lambda each: each.person.id),
                Column("Group", lambda each: each.person.tutor_group, 6, 16, hug=lambda each: each.person.tutor_group),
                Column("Rate", lambda e: rate(e.tally, self.app.state.settings.low_attendance_percent), 4, right=True),
                Column("Abs", lambda each: str(each.tally.missed), 4, right=True),
                Column("?", lambda each: str(each.tally.unconfirmed), 3, right=True),
                Column("Late", lambda each: str(each.tally.late), 4, right=True),
                Column("Exc", lambda each: str(each.tally.excused), 4, right=True),
            ],
            key=lambda each: each.person.id,
            words=lambda each: f"{each.person.id} {each.person.name} {each.person.tutor_group}",
            title=f"{totals.first} to {totals.last}",
        )

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self.students
        yield KeyBar()

    def on_mount(self) -> None:
        self._heading.set(joined((self._totals.title, BOLD), str(self._totals.total)))
        self.students.set_rows(sorted(self._totals.students, key=lambda each: each.tally.rank))

    def _listed(self) -> Listed | None:
        return Listed([each.person.id]) if (each := self.students.current) else None

    student = student_command(_listed)

    @command("w", "workbook", "Write these totals as a workbook")
    async def workbook(self) -> None:
        workspace = self.app.workspace
        path = await self.app.work(
            "Writing", lambda _: office.write_school_totals(workspace, self._totals, *self._dates)
        )
        await self.app.ask(Message("The workbook of totals", str(path)))
