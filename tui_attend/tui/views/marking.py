"""A roll that can be corrected by key. The Live and Register views are both built on it."""

from rich.text import Text

from tui_attend.actions import corrections
from tui_attend.register.events import Status
from tui_attend.register.roll import Line, Roll, State
from tui_attend.text import format_time, pluralise
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.form import Field, Form
from tui_attend.tui.screens.student import Listed, student_command
from tui_attend.tui.styles import BOLD, DIM, KEY, STATUS, WARNING, Piece, joined, status_word, told_apart
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.table import Table


def _status(line: Line) -> Piece:
    return status_word(line) if line.left is None else ("left", WARNING)


def _markable(view: "RollView") -> bool:
    return bool(view.roll and view.roll.state is not State.CANCELLED and view.lines.current and view.lines.has_focus)


class RollView(View):
    def __init__(self, *, may_be_narrow: bool = False) -> None:
        super().__init__()
        self.roll: Roll | None = None
        self.names: dict[str, str] = {}
        self.lines = Table[Line](
            [
                Column("Name", self._label, 22, 40, hug=self._label),
                Column("Status", _status, 8),
                Column(
                    "In at", lambda line: format_time(line.arrived) if line.arrived else "", 5, optional=may_be_narrow
                ),
                Column("ID", lambda line: (line.id, DIM), 8, 24, optional=True, hug=lambda line: line.id),
                Column("How", lambda line: (line.note or line.how, DIM), 16, 60, optional=True),
            ],
            key=lambda line: line.id,
            words=lambda line: f"{line.id} {line.name} {line.outcome}",
            title="Roll",
        )
        self.lines.needs_action = lambda line: self.app.state.flag(line.id)
        self.lines.moved = lambda: self.app.home.forget_message()

    def show_roll(self, roll: Roll | None, empty: Text) -> None:
        if (roll and roll.session.number) != (self.roll and self.roll.session.number):
            self.lines.untick()
        self.roll, self.names = roll, told_apart(roll.names if roll else {})
        self.lines.set_rows(roll.lines if roll else (), empty)

    def detail(self) -> Text:
        if not (line := self.lines.current):
            return Text()
        flag = self.app.state.flag(line.id)
        how = "" if line.how == flag else line.how
        return joined((f"{line.id} {line.name}", BOLD), (flag, WARNING), line.note, (how, DIM))

    @command("p", "present", "Mark present", _markable, on_row=True)
    async def present(self) -> None:
        await self._mark(Status.PRESENT)

    @command("l", "late", "Mark late", _markable, on_row=True)
    async def late(self) -> None:
        await self._mark(Status.LATE)

    @command("a", "absent", "Mark absent", _markable, on_row=True)
    async def absent(self) -> None:
        await self._mark(Status.ABSENT)

    @command("e", "excused", "Mark excused", _markable, on_row=True)
    async def excused(self) -> None:
        await self._mark(Status.EXCUSED)

    @command("z", "undo", "Undo the last correction in this session", lambda self: self.roll, on_row=True)
    async def undo(self) -> None:
        assert self.roll
        undone = await self.app.do(corrections.undo, self.app.workspace, self.roll.session)
        await self.decided(f"Undid {undone}.")

    @command("r", "reason", "Give a reason, which the workbook shows", _markable, on_row=True)
    async def reason(self) -> None:
        assert self.roll
        session, lines = self.roll.session, self.lines.chosen

        def note(reason: str) -> bool:
            corrections.note(self.app.workspace, session, [line.id for line in lines], reason)
            return True

        field = Field("Reason", lines[0].note if len(lines) == 1 else "", "doctor's note")
        if await self.app.ask(Form(self._who(lines), [field], note)):
            await self.app.reread()
            await self.decided("Noted.")

    @command("u", "unmark", "Mark unmarked: it counts neither for nor against", _markable, on_row=True)
    async def unmarked(self) -> None:
        await self._mark(Status.UNMARKED)

    @command("space", "tick", "Tick this row, to mark several at once", _markable, on_row=True)
    async def tick_one(self) -> None:
        self.lines.tick([line] if (line := self.lines.current) else [])
        self.lines.step(1)

    @command("*", "all", "Tick every row that the filter shows", _markable, on_row=True)
    async def tick_all(self) -> None:
        self.lines.tick(self.lines.rows)

    def _listed(self) -> Listed | None:
        line = self.lines.current
        return Listed([line.id], self.roll.session) if self.roll and line and self.lines.has_focus else None

    student = student_command(_listed)

    @command("c", "confirm", "Confirm the absences", lambda self: self.roll and self.roll.unconfirmed, on_row=True)
    async def confirm(self) -> None:
        assert self.roll
        await self.app.do(corrections.confirm, self.app.workspace, self.roll.session)
        await self.decided("The absences are confirmed.")

    @command("o", "left early", "Record that this student left early", _markable, on_row=True)
    async def left_early(self) -> None:
        assert self.roll
        session, lines = self.roll.session, self.lines.chosen

        def record(typed_time: str, reason: str) -> bool:
            corrections.left_early(self.app.workspace, session, [line.id for line in lines], typed_time, reason)
            return True

        fields = [Field("Left at", hint="now, or a time such as 10:20"), Field("Reason", hint="dentist")]
        if await self.app.ask(Form(f"{self._who(lines)} left early", fields, record)):
            await self.app.reread()
            self.lines.untick()
            await self.decided((self._who(lines), BOLD), " left early. ", ("z", KEY), " undoes.")

    @command(
        "t",
        "cover",
        "Record who covered this lesson",
        lambda self: self.roll and self.roll.state is not State.CANCELLED,
        on_row=True,
    )
    async def cover(self) -> None:
        assert self.roll
        session = self.roll.session

        def record(teacher: str) -> bool:
            corrections.cover(self.app.workspace, session, teacher)
            return True

        field = Field("Covered by", self.roll.covered_by, needed=True)
        if await self.app.ask(Form(f"Who covered {session.class_name}?", [field], record)):
            await self.app.reread()
            await self.decided("The cover is recorded. ", ("z", KEY), " undoes.")

    async def decided(self, *words: Piece) -> None:
        """Follow every decision with this."""
        assert self.roll
        self.app.publisher.follow(self.roll.session)
        await self.loaded()
        self.app.say(*words)

    async def _mark(self, status: Status) -> None:
        assert self.roll
        session, lines = self.roll.session, self.lines.chosen
        calling = not session.source and not self.lines.ticked
        await self.app.do(corrections.mark, self.app.workspace, session, [line.id for line in lines], status)
        await self.loaded()
        self.lines.untick()
        if calling and self.lines.current and self.lines.current.id == lines[0].id:  # a roll call goes down the list
            self.lines.step(1)
        await self.decided((self._who(lines), BOLD), ": ", (status, STATUS[status]), ". ", ("z", KEY), " undoes.")

    def _label(self, line: Line) -> str:
        return self.names[line.id]

    def _who(self, lines: list[Line]) -> str:
        return self.names.get(lines[0].id, lines[0].name) if len(lines) == 1 else pluralise(len(lines), "student")
