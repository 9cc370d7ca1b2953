"""The running session: the camera's picture beside the roll."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from tui_attend.actions import sessions
from tui_attend.errors import AttendError
from tui_attend.register.roll import Decider, Roll, State
from tui_attend.session.plan import PAUSED
from tui_attend.settings import save_settings
from tui_attend.text import duration, format_time
from tui_attend.timetable.calendar import Slot
from tui_attend.timetable.file import load_timetable
from tui_attend.tui.commands import command
from tui_attend.tui.flows.camera import choose_camera
from tui_attend.tui.flows.enrolling import enrol_people
from tui_attend.tui.flows.sessions import start_session, stop_session
from tui_attend.tui.loader import Loader
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, WARNING, Piece, joined, key_hint, paragraphs, styled, totals
from tui_attend.tui.views.marking import RollView
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.picture import Picture
from tui_attend.vision.preview import Preview

ASCII_INTERVAL, COLOUR_INTERVAL = 0.15, 0.3
LOOK_AHEAD_EVERY = 20
_NO_ROLL = styled(("The roll fills in here as students arrive.", DIM))


def _running(view: "LiveView") -> object:
    return view.app.live and view.app.live.session


def _idle(view: "LiveView") -> bool:
    return view.app.state.ready and not view.app.live


class LiveView(RollView):
    NAME = "Live"
    HELP = (
        "The camera marks each student once. Your own marks outrank it. A session goes on when you quit or your link "
        "drops. A name with ! needs attention: the line below the totals says why."
    )

    def __init__(self) -> None:
        super().__init__()
        self.picture, self._heading, self._totals = Picture(), TextLine(), TextLine()
        self._panel = Container(self.picture, id="camera", classes="panel")
        self._source: str | None = None
        self._next: Slot | None = None
        self._looking_ahead = Loader[list[Slot]](self, self._show_next)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Horizontal(self._panel, self.lines)
        yield self._totals

    def on_mount(self) -> None:
        self.run_worker(self._watch(), group="preview")

    def show(self) -> None:
        self._draw_roll()
        self.tick()

    def tick(self) -> None:
        if self._roll_to_show() is not self.roll:
            self._draw_roll()
        live, roll = self.app.live, self.roll
        if (source := live.source if live else "") != self._source:
            self._source, self._panel.border_title = source, styled(source or "Camera")
            self._panel.border_subtitle = key_hint("v", "colour") if source and self.picture.can_colour else ""
        if live and not live.session:
            self._heading.set(joined((live.class_name, BOLD), "starting"), styled((f"training {live.training}", DIM)))
        elif live:
            camera = (live.trouble, WARNING if live.trouble == PAUSED else BAD) if live.trouble else ("camera ok", GOOD)
            elapsed = duration(live.elapsed) if live.elapsed >= 0 else f"bell in {duration(-live.elapsed)}"
            figures = joined((live.class_name, BOLD), elapsed, camera, f"{live.frame_rate:.0f} fps")
            self._heading.set(figures, joined((f"training {live.training}", DIM), (live.engine, DIM)))
        elif self.app.state.ready:
            last = (
                f"{roll.session.class_name}, {format_time(roll.session.starts, day=True)}, {roll.state}" if roll else ""
            )
            self._heading.set(joined(("No session is running", BOLD), (last and f"last: {last}", DIM)))
            self.picture.say(self._what_next())
            self._looking_ahead.want(time.time() // LOOK_AHEAD_EVERY, self._upcoming)

    @command("s", "start", "Start a session", _idle)
    async def start(self) -> None:
        due = self._next and self._next.opens <= time.time()
        await start_session(self.app, self._next.class_name if self._next and due else None)

    @command("x", "stop", "Stop the session and write its workbook", _running)
    async def stop(self) -> None:
        await stop_session(self.app)

    @command("w", "pause", "Pause recognising", lambda self: self.app.live and self.app.live.trouble != PAUSED)
    async def pause(self) -> None:
        await self.app.do(sessions.pause, self.app.workspace, True)

    @command("w", "go on", "Go on after a pause", lambda self: self.app.live and self.app.live.trouble == PAUSED)
    async def go_on(self) -> None:
        await self.app.do(sessions.pause, self.app.workspace, False)

    @command("v", "", "Switch the preview between ASCII and colour", lambda s: s.app.live and s.picture.can_colour)
    async def colour(self) -> None:
        self.picture.toggle_colour()

    @command("v", "camera", "Choose and aim the camera", _idle)
    async def camera(self) -> None:
        await choose_camera(self.app)

    @command(
        "f", "", "Enrol this student's face, also during the session", lambda self: self.lines.current, on_row=True
    )
    async def enrol(self) -> None:
        assert self.lines.current
        await enrol_people(self.app, self.app.state.rosters.person(self.lines.current.id), [])

    @command("b", "", "Turn the bell at each mark on or off", lambda self: self.app.state.ready)
    async def bell(self) -> None:
        rings = not self.app.state.settings.bell
        await self.app.do(save_settings, self.app.workspace.settings_file, bell=rings)
        self.app.say("The bell rings at each mark." if rings else "The bell is off.")

    def _upcoming(self) -> list[Slot]:
        with suppress(AttendError):  # the Timetable view tells of it
            return load_timetable(self.app.workspace).upcoming(time.time())
        return []

    def _show_next(self, slots: list[Slot]) -> None:
        self._next = next(iter(slots), None)

    def _roll_to_show(self) -> Roll | None:
        """None while a session is starting: a mark must not go to the last one."""
        live, roll = self.app.live, self.app.state.roll
        return None if live and roll and roll.session.number != live.session else roll

    def _draw_roll(self) -> None:
        roll = self._roll_to_show()
        self.show_roll(roll, _NO_ROLL)
        self._totals.set(totals(roll) if roll else Text())

    def _what_next(self) -> Text:
        state, roll = self.app.state, self.roll
        if not (state.rosters.people or state.rosters.broken):
            return paragraphs(("There is no class yet.", BOLD), "", key_hint("2", "then i imports a roster"))
        steps = [key_hint("s", "starts a session")]
        if state.training and not any(state.training.poses.values()):
            steps.insert(0, key_hint("2", "then f enrols a face"))
        if roll and roll.state is State.INTERRUPTED:
            steps = [key_hint("s", "resumes it, or starts another")]
        if roll and roll.unconfirmed:
            steps.append(key_hint("c", "confirms the absences"))
        if state.queue:
            steps.append(key_hint("4", "reviews unsure matches"))
        if self._next:
            how = ("It starts by itself.", GOOD) if state.serving else ("It will not start by itself.", WARNING)
            steps += [
                Text(),
                styled(f"Next: {self._next.class_name}, {format_time(self._next.starts, day=True)}"),
                styled(how),
            ]
        warnings = [(warning, WARNING) for warning in roll.warnings()] if roll else []
        workbook = roll and Path(state.settings.reports_folder, roll.session.class_name, f"{roll.session.day}.xlsx")
        told: list[Piece] = [*warnings, "", ("Workbook", DIM), str(workbook), ""] if roll else []
        return paragraphs(*told, *steps)

    async def _watch(self) -> None:
        """The runner makes preview frames only while this asks for them."""
        while True:
            await asyncio.sleep(COLOUR_INTERVAL if self.picture.colour else ASCII_INTERVAL)
            if not (self.app.live and self.display and self.screen.is_active):
                continue
            with suppress(AttendError):  # the banner tells of a runner that does not answer
                live, preview = await asyncio.to_thread(sessions.watch, self.app.workspace, self.picture.pixels)
                if live and preview:
                    await self._name_and_show(preview)
                elif live:
                    self.picture.say(styled(("Waiting for the camera…", DIM)))

    async def _name_and_show(self, preview: Preview) -> None:
        """A name appears in the picture and in the roll together."""
        named = {outline.person for outline in preview.outlines if outline.person}
        if self.roll and any(line.id in named and line.decided_by is Decider.NOBODY for line in self.roll.lines):
            await self.app.reread()
        if self.app.live:
            self.picture.show_frame(preview, self.roll.names if self.roll else {})
