"""Any past session, to read and to correct."""

from datetime import date, datetime
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from tui_attend.actions import corrections
from tui_attend.actions.lookups import all_sessions, rolls_of
from tui_attend.actions.reports import publish
from tui_attend.actions.sessions import begin_roll_call
from tui_attend.dates import parse_date
from tui_attend.errors import AttendError
from tui_attend.register.events import Session
from tui_attend.register.roll import Roll, State
from tui_attend.text import format_time
from tui_attend.timetable.spelling import parse_time
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.choose import Choose
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.sessions import class_options
from tui_attend.tui.loader import Loader
from tui_attend.tui.styles import DIM, GOOD, WARNING, Piece, joined, key_hint, paragraphs, totals
from tui_attend.tui.views.marking import RollView
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table


def _on_sessions(view: "RegisterView") -> bool:
    return view.sessions.has_focus


def _here(roll: Roll | None) -> str:
    return f"{roll.attended}/{len(roll.lines)}" if roll and roll.turnout else ""


def _state(roll: Roll | None) -> Piece:
    if roll is None:
        return ""
    if roll.state in (State.RUNNING, State.CANCELLED):
        return roll.state, GOOD if roll.state is State.RUNNING else DIM
    if not roll.outstanding:
        return "complete", DIM
    return "to check" if roll.turnout else "not taken", WARNING


def roll_call_time(typed_date: str, typed_time: str) -> datetime:
    """When a roll call's lesson began: now, unless a date or a time is typed."""
    now = datetime.now()
    day = parse_date(typed_date, date.today()) if typed_date else now.date()
    if not typed_time and day != now.date():
        raise AttendError("That is not today.", "Give the time at which the lesson began, as in 9:00.")
    if day > now.date():
        raise AttendError(f"{day} is still to come.", "To excuse someone ahead of time, grant leave in People.")
    return datetime.combine(day, parse_time(typed_time)) if typed_time else now


class RegisterView(RollView):
    NAME = "Register"
    HELP = (
        "Every session, newest first. Corrections are kept with their author, and the workbook follows them. "
        "To mark all the rest absent: filter on “unmarked”, then * and a. A status with ? is not confirmed."
    )

    def __init__(self) -> None:
        super().__init__(may_be_narrow=True)
        self.sessions = Table[Session](
            [
                Column("Date", lambda session: f"{session.day:%a %d %b}", 10),
                Column("Time", lambda session: (format_time(session.starts), DIM), 5),
                Column("Class", lambda session: session.class_name, 13, 40, hug=lambda session: session.class_name),
                Column("Here", lambda session: _here(self._rolls.get(session.number)), 5, 7, optional=True, right=True),
                Column("State", lambda session: _state(self._rolls.get(session.number)), 9, optional=True),
                Column("Year", lambda session: (str(session.day.year), DIM), 4, optional=True),
            ],
            key=lambda session: session.number,
            words=lambda session: f"{session.class_name} {session.day:%a %d %b %Y-%m-%d}",
            title="Sessions",
            id="sessions",
        )
        self.sessions.moved = self._session_chosen
        self._totals = TextLine()
        self._rolls: dict[int, Roll] = {}
        """Of the sessions in sight only, since a school has thousands."""
        self._summing = Loader[list[Roll]](self, self._show_summaries)
        self._listing = Loader[list[Session]](self, self._show_sessions)
        self._reading = Loader[Roll | None](self, self._show_roll)

    def compose(self) -> ComposeResult:
        yield Horizontal(self.sessions, self.lines)
        yield self._totals

    def show(self) -> None:
        state = self.app.state
        self._listing.want((state.revision.seats, id(state.rosters)), lambda: all_sessions(self.app.workspace))
        self._want_roll()
        self.lines.refresh()

    def tick(self) -> None:
        self._want_summaries()  # a filter or a resize may have brought others into sight

    async def loaded(self) -> None:
        await self._listing.wait()
        await self._reading.wait()

    async def open(self, session: Session, only: str = "") -> None:
        """Go to a session's roll. `only` is a filter for it, such as a status."""
        await self.loaded()
        self.sessions.select(session.number)
        self._want_roll()
        await self.loaded()
        self.lines.search(only)
        self.screen.set_focus(self.lines)

    def detail(self) -> Text:
        if self.roll and self.sessions.has_focus:
            warnings = " ".join(self.roll.warnings())
            cover = self.roll.covered_by and f"covered by {self.roll.covered_by}"
            return joined(cover, (warnings, WARNING) if warnings else (self.roll.session.source or "roll call", DIM))
        return super().detail()

    @command("enter right", "open", "Go to this session's roll", lambda self: self.sessions.has_focus and self.roll)
    async def to_roll(self) -> None:
        await self.loaded()
        self.screen.set_focus(self.lines)

    @command(
        "escape left", "", "Go back to the sessions", lambda self: self.lines.has_focus and not self.lines.clearable
    )
    async def to_sessions(self) -> None:
        self.screen.set_focus(self.sessions)

    @command("n", "roll call", "Take a roll call, with no camera", featured=_on_sessions)
    async def roll_call(self) -> None:
        start = self.roll and self.roll.session.class_name
        name = await self.app.ask(Choose("Roll call", class_options(self.app), start=start))
        fields = [Field("Date", hint="today, or a date such as 27 Jan"), Field("Time", hint="now, or such as 9:00")]
        if name and (at := await self.app.ask(Form(f"Roll call of {name}", fields, roll_call_time))):
            begin = partial(begin_roll_call, self.app.workspace, name, at.timestamp())
            session = await self.app.work("Writing the workbook", lambda _: begin())
            await self.open(session)
            self.lines.step(-len(self.lines.rows))
            self.app.say("Mark each student in turn. The cursor moves on by itself.")

    @command("w", "workbook", "Write this day's workbook, and show where it is", lambda self: self.roll, _on_sessions)
    async def workbook(self) -> None:
        assert self.roll
        roll = self.roll
        path = await self.app.work("Writing the workbook", lambda _: publish(self.app.workspace, roll.session))
        await self.app.ask(Message("The workbook", str(path), *((warning, WARNING) for warning in roll.warnings())))

    @command(
        "x",
        "cancel session",
        "Cancel a session that was started by mistake",
        lambda self: self.roll and self.roll.state is not State.CANCELLED,
        _on_sessions,
    )
    async def cancel(self) -> None:
        assert self.roll
        session, workspace = self.roll.session, self.app.workspace
        question = (
            f"{session.class_name}, {format_time(session.starts, day=True)}, will count for nobody. z brings it back."
        )
        if await self.app.ask(Confirm("Cancel this session?", question, yes="Cancel the session", no="Keep it")):
            await self.app.work("Stopping the session", lambda _: corrections.cancel(workspace, session))
            await self.decided("The session is cancelled.")

    def _show_sessions(self, sessions: list[Session]) -> None:
        empty = paragraphs(
            "No session yet.", "", key_hint("1", "then s starts one"), key_hint("n", "takes a roll call")
        )
        self.sessions.set_rows(sessions, empty)
        self._want_roll()

    def _session_chosen(self) -> None:
        self.app.home.forget_message()
        self._want_roll()
        self.app.launch(self.loaded())  # so that the next key finds the roll that is on screen

    def _want_summaries(self) -> None:
        sessions = self.sessions.in_sight
        self._summing.want((sessions, self.app.state.revision), partial(rolls_of, self.app.workspace, sessions))

    def _show_summaries(self, rolls: list[Roll]) -> None:
        self._rolls = {roll.session.number: roll for roll in rolls}
        self.sessions.refresh()

    def _want_roll(self) -> None:
        self._want_summaries()
        session = self.sessions.current
        self._reading.want(
            (session, self.app.state.revision),
            lambda: corrections.read_roll(self.app.workspace, session) if session else None,
        )

    def _show_roll(self, roll: Roll | None) -> None:
        self.show_roll(roll, Text())
        state = f" ({roll.state})" if roll and roll.state is not State.ENDED else ""
        self.lines.name_panel(
            f"{roll.session.class_name}, {format_time(roll.session.starts, day=True)}{state}" if roll else "Roll"
        )
        self._totals.set(totals(roll) if roll else Text())
        self.app.home.show_keys()
