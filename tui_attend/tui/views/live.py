"""The running session: the camera's picture beside the roll. With several rooms, it opens on their overview."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.widget import Widget

from tui_attend.actions import sessions
from tui_attend.actions.rooms import RoomState
from tui_attend.errors import AttendError
from tui_attend.register.roll import Decider, Roll, State
from tui_attend.session.plan import PAUSED, RunnerStatus
from tui_attend.settings import save_settings
from tui_attend.text import duration, format_time
from tui_attend.timetable.calendar import Slot
from tui_attend.timetable.file import load_timetable
from tui_attend.tui.commands import command
from tui_attend.tui.flows.camera import choose_camera
from tui_attend.tui.flows.enrolling import enrol_people
from tui_attend.tui.flows.rooms import add_room, remove_room, rename_room
from tui_attend.tui.flows.sessions import start_session, stop_session
from tui_attend.tui.loader import Loader
from tui_attend.tui.styles import BAD, BOLD, DIM, GOOD, WARNING, Piece, joined, key_hint, paragraphs, styled, totals
from tui_attend.tui.views.room_overview import RoomOverview, elapsed_text, room_detail
from tui_attend.tui.views.todo import TodoView
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.picture import Picture
from tui_attend.vision.preview import Preview

ASCII_INTERVAL, COLOUR_INTERVAL = 0.15, 0.3
LOOK_AHEAD_EVERY = 20
LESSONS_AHEAD = 10
"""For each room, so that a quiet room's next lesson is among them."""
_NO_ROLL = styled(("The roll fills in here as students arrive.", DIM))


def late_text(elapsed: float, late_after: float) -> str:
    """Count down from the bell to the late limit."""
    if elapsed < 0:
        return ""
    return f"late in {duration(late_after - elapsed)}" if elapsed < late_after else "now late"


def _running(view: "LiveView") -> object:
    return view.live and view.live.session


def _idle(view: "LiveView") -> bool:
    return view.app.state.ready and not view.live


def _in_overview(view: "LiveView") -> bool:
    return view.app.room is None and bool(view.app.rooms)


def _closable(view: "LiveView") -> object:
    return view.app.room and len(view.app.rooms) > 1 and not view.lines.clearable


def _removable(view: "LiveView") -> object:
    return _in_overview(view) and view.room and view.room.name and not view.live


class LiveView(TodoView):
    NAME = "Live"
    HELP = (
        "The camera marks each student once. Your own marks outrank it. A session goes on when you quit or your link "
        "drops. A name with ! needs attention: the line below the totals says why."
    )

    def __init__(self) -> None:
        super().__init__()
        self.picture, self._heading, self._totals = Picture(), TextLine(), TextLine()
        self._panel = Container(self.picture, id="camera", classes="panel")
        self._session, self.overview = Horizontal(self._panel, self.lines), RoomOverview()
        self.overview.display, self.overview.moved = False, self.lines.moved
        self._source: tuple[str, str] | None = None
        self._slots: list[Slot] = []
        self._looking_ahead = Loader[list[Slot]](self, self._show_next)

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self.todo
        yield self._session
        yield self.overview
        yield self._totals

    def on_mount(self) -> None:
        self.run_worker(self._watch(), group="preview")

    @property
    def room(self) -> RoomState | None:
        """The room that keys act on: the one that is open, or else the one under the overview's cursor."""
        current = self.overview.current
        return self.app.room or next((room for room in self.app.rooms if current and room.name == current.name), None)

    @property
    def live(self) -> RunnerStatus | None:
        return self.room.live if self.room else None

    @property
    def _next(self) -> Slot | None:
        """The next lesson, which with several rooms is this room's."""
        room = self.room.name.casefold() if self.room and len(self.app.rooms) > 1 else None
        return next((slot for slot in self._slots if room in (None, slot.room.casefold())), None)

    def first_focus(self) -> Widget:
        return self.overview if _in_overview(self) else self.lines

    def detail(self) -> Text:
        return room_detail(self.room) if _in_overview(self) and self.room else super().detail()

    def show(self) -> None:
        self._draw_roll()
        self.tick()

    def tick(self) -> None:
        self.follow_tasks()
        if self._roll_to_show() is not self.roll:
            self._draw_roll()
        live, roll, overview = self.app.live, self.roll, _in_overview(self)
        if overview != self.overview.display:
            self.overview.display, self._session.display = overview, not overview
            self.screen.set_focus(self.first_focus())
        named = self.app.room and (self.app.room.name or len(self.app.rooms) > 1)
        room, source = self.app.room.label if self.app.room and named else "", live.source if live else ""
        if (room, source) != self._source:
            self._source, self._panel.border_title = (room, source), joined(room, source or "Camera")
            self._panel.border_subtitle = key_hint("v", "colour") if source and self.picture.can_colour else ""
            self.picture.say(Text())  # or another room's picture would linger
        if self.app.state.ready and not live:
            self._looking_ahead.want(time.time() // LOOK_AHEAD_EVERY, self._upcoming)
        if overview:
            self.overview.show(self.app.rooms)
            running = sum(bool(each.live) for each in self.app.rooms)
            self._heading.set(styled((f"{running} of {len(self.app.rooms)} rooms in session", BOLD)))
        elif live and not live.session:
            self._heading.set(joined((live.class_name, BOLD), "starting"), styled((f"training {live.training}", DIM)))
        elif live:
            colour = BAD if live.trouble and live.trouble != PAUSED else WARNING
            camera = ("camera ok", GOOD) if live.camera == "ok" else (live.camera, colour)
            clock = elapsed_text(live.elapsed), late_text(live.elapsed, roll.session.late_after) if roll else ""
            figures = joined((live.class_name, BOLD), *clock, camera, f"{live.frame_rate:.0f} fps")
            self._heading.set(figures, joined((f"training {live.training}", DIM), (live.engine, DIM)))
        elif self.app.state.ready:
            last = (
                f"{roll.session.class_name}, {format_time(roll.session.starts, day=True)}, {roll.state}" if roll else ""
            )
            self._heading.set(joined(("No session is running", BOLD), (last and f"last: {last}", DIM)))
            self.picture.say(self._what_next())

    @command("s", "start", "Start a session", _idle)
    async def start(self) -> None:
        due = self._next and self._next.opens <= time.time()
        await start_session(
            self.app, self._next.class_name if self._next and due else None, self.room.name if self.room else None
        )

    @command("x", "stop", "Stop the session and write its workbook", _running)
    async def stop(self) -> None:
        assert self.live
        await stop_session(self.app, self.live)

    @command("w", "pause", "Pause recognising", lambda self: self.live and self.live.trouble != PAUSED)
    async def pause(self) -> None:
        assert self.live
        await self.app.do(sessions.pause, self.app.workspace, True, self.live.room)

    @command("w", "go on", "Go on after a pause", lambda self: self.live and self.live.trouble == PAUSED)
    async def go_on(self) -> None:
        assert self.live
        await self.app.do(sessions.pause, self.app.workspace, False, self.live.room)

    @command("v", "", "Switch the preview between ASCII and colour", lambda s: s.app.live and s.picture.can_colour)
    async def colour(self) -> None:
        self.picture.toggle_colour()

    @command("v", "camera", "Choose and aim the camera", _idle)
    async def camera(self) -> None:
        await choose_camera(self.app, self.room.name if self.room else "")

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

    @command("n", "new room", "Add a room with its own camera", lambda self: self.app.rooms, featured=_in_overview)
    async def new_room(self) -> None:
        if name := await add_room(self.app):
            self.overview.select(name)

    @command("m", "rename", "Rename this room", _removable, on_row=True)
    async def name_room(self) -> None:
        assert self.room
        await rename_room(self.app, self.room.name)

    @command("d", "remove", "Remove this room", _removable, on_row=True)
    async def delete_room(self) -> None:
        assert self.room
        await remove_room(self.app, self.room.name)

    @command("enter", "open", "Open this room's preview and roll", lambda self: _in_overview(self) and self.room)
    async def open_room(self) -> None:
        assert self.room
        await self.app.open_room(self.room.name)

    @command("escape", "rooms", "Go back to the list of rooms", _closable)
    async def close_room(self) -> None:
        await self.app.open_room(None)

    def _upcoming(self) -> list[Slot]:
        with suppress(AttendError):  # the Timetable view tells of it
            return load_timetable(self.app.workspace).upcoming(time.time(), LESSONS_AHEAD * len(self.app.rooms))
        return []

    def _show_next(self, slots: list[Slot]) -> None:
        self._slots = slots

    def _roll_to_show(self) -> Roll | None:
        """None in the overview, and while a session is starting: a mark must not go to the last one."""
        live, roll = self.app.live, None if _in_overview(self) else self.app.state.roll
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
                room = self.app.live.room
                live, preview = await asyncio.to_thread(sessions.watch, self.app.workspace, self.picture.pixels, room)
                if not self.app.live or self.app.live.room != room:  # another was opened meanwhile
                    continue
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
