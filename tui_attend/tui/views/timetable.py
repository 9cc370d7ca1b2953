"""When classes meet, and whether they start by themselves."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from tui_attend.service import systemd
from tui_attend.text import format_time
from tui_attend.timetable.calendar import Slot, Timetable
from tui_attend.timetable.entries import Entry, Lesson, Period, PeriodKind
from tui_attend.timetable.file import add_entry, change_entry, load_timetable, remove_entry
from tui_attend.timetable.lines import parse_lesson, parse_period
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.loader import Loader
from tui_attend.tui.styles import BAD, DIM, GOOD, KEY, WARNING, Piece, key_hint, paragraphs, styled
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table

REREAD_EVERY = 2


def _what(entry: Entry) -> Piece:
    return entry.class_name if isinstance(entry, Lesson) else (f"{entry.kind.title()} {entry.name}", DIM)


def _when(entry: Entry) -> str:
    if isinstance(entry, Period):
        return entry.dates
    return f"{entry.times} {entry.weekdays.replace(', ', ' ')}"


def _late(entry: Entry) -> str:
    return f"{entry.late_after:g}" if isinstance(entry, Lesson) and entry.late_after is not None else ""


class TimetableView(View):
    NAME = "Timetable"
    HELP = (
        "The service starts and stops sessions by this, 10 minutes before each bell. With no term given, every day is "
        "in term. It is the workspace's timetable.txt, which can also be edited by hand."
    )

    def __init__(self) -> None:
        super().__init__()
        self.entries = Table[Entry](
            [
                Column("What", _what, 12, 40, hug=lambda entry: styled(_what(entry)).plain),
                Column("When", _when, 24, 44, hug=_when),
                Column("Late", _late, 4, right=True, optional=True),
            ],
            key=lambda entry: entry,
            words=str,
            title="Lessons, terms and holidays",
        )
        self.coming = Table[Slot](
            [
                Column("", lambda slot: (format_time(slot.starts, day=True), DIM), 16),
                Column("", lambda slot: slot.class_name, 8, 40),
            ],
            key=lambda slot: slot,
            title="Next",
            id="coming",
        )
        self.coming.can_focus = False
        self.timetable, self._service = Timetable(), TextLine()
        self.undoable: list[Callable[[], object]] = []
        self._loader = Loader[tuple[Timetable, list[Slot]]](self, self._show_timetable)

    def compose(self) -> ComposeResult:
        yield Horizontal(self.entries, self.coming)
        yield self._service

    def show(self) -> None:
        self.tick()

    def tick(self) -> None:
        self._loader.want(time.monotonic() // REREAD_EVERY, self._read)
        if self.app.state.serving:
            self._service.set(styled(("The service is running: lessons start by themselves.", GOOD)))
        else:
            self._service.set(
                styled(("No lesson starts by itself. ", WARNING)) + key_hint("s", "installs the service.")
            )

    async def loaded(self) -> None:
        await self._loader.wait()

    def detail(self) -> Text:
        if problems := self.timetable.problems:
            return key_hint("p", "") + styled((problems[0].cause, BAD))
        return styled(str(self.entries.current or ""))

    @command("a", "add lesson", "Add a lesson", lambda self: self.app.state.rosters.classes)
    async def add_lesson(self) -> None:
        if name := await self.app.ask(
            Choose("A lesson of", [Option(name, name) for name in self.app.state.rosters.classes])
        ):
            await self._edit_lesson(name, None)

    @command("t", "term", "Add a term's dates")
    async def add_term(self) -> None:
        await self._edit_period("term", None)

    @command("h", "holiday", "Add a holiday")
    async def add_holiday(self) -> None:
        await self._edit_period("holiday", None)

    @command("e enter", "edit", "Change this entry", lambda self: self.entries.current, on_row=True)
    async def edit(self) -> None:
        if isinstance(entry := self.entries.current, Lesson):
            await self._edit_lesson(entry.class_name, entry)
        elif entry:
            await self._edit_period(entry.kind, entry)

    @command("d", "delete", "Delete this entry", lambda self: self.entries.current, on_row=True)
    async def delete(self) -> None:
        entry = self.entries.current
        assert entry
        await self.app.do(remove_entry, self.app.workspace, entry)
        await self._changed(f"Deleted {entry}.", partial(add_entry, self.app.workspace, entry))

    @command("z", "undo", "Undo the last change made here", lambda self: self.undoable, on_row=True)
    async def undo(self) -> None:
        await self.app.do(self.undoable.pop())
        await self._reload()
        self.app.say("Undone.")

    @command("p", "problems", "List the lines that are passed over", lambda self: self.timetable.problems)
    async def problems(self) -> None:
        await self.app.ask(Message("Passed over", *map(str, self.timetable.problems), classes="wide"))

    @command("s", "service", "Install the service that follows the timetable", lambda s: not s.app.state.serving)
    async def install(self) -> None:
        effect = "A systemd unit runs `tui-attend serve` for this workspace, from boot and after you log out."
        if await self.app.ask(Confirm("Install the service?", effect, yes="Install", safe=True)):
            path = await self.app.work("Installing", lambda _: systemd.install_service(self.app.workspace))
            await self.app.ask(Message("Installed", str(path)))

    @command("s", "service", "Stop and remove the service", lambda self: self.app.state.serving)
    async def uninstall(self) -> None:
        if await self.app.ask(Confirm("Remove the service?", "No lesson will start by itself.", yes="Remove")):
            await self.app.work("Removing", lambda _: systemd.remove_service(self.app.workspace))

    async def _edit_lesson(self, class_name: str, old: Lesson | None) -> None:
        fields = [
            Field("Days", old.weekdays if old else "", "Mon, Wed", needed=True),
            Field("Times", old.times if old else "", "9:00-9:50", needed=True),
            Field("Late after", _late(old) if old else "", f"{self.app.state.settings.late_after_minutes:g} minutes"),
        ]

        def save(days: str, times: str, late: str) -> Entry:
            lesson = parse_lesson(class_name, f"{days} {times}" + (late and f", late after {late}"))
            return self._store(old, replace(lesson, room=lesson.room or (old.room if old else "")))

        await self._stored(old, await self.app.ask(Form(class_name, fields, save)))

    async def _edit_period(self, kind: PeriodKind, old: Period | None) -> None:
        fields = [
            Field("Dates", old.dates if old else "", "15-19 Feb 2027", needed=True),
            Field("Name", old.name if old else "", "optional"),
        ]

        def save(dates: str, name: str) -> Entry:
            period = parse_period(kind, dates)
            return self._store(old, replace(period, name=name or period.name))

        await self._stored(old, await self.app.ask(Form(kind.title(), fields, save)))

    def _store(self, old: Entry | None, new: Entry) -> Entry:
        return change_entry(self.app.workspace, old, new) if old else add_entry(self.app.workspace, new)

    async def _stored(self, old: Entry | None, new: Entry | None) -> None:
        if new:
            undo = partial(self._store, new, old) if old else partial(remove_entry, self.app.workspace, new)
            await self._changed("Saved.", undo)
            self.entries.select(new)

    async def _changed(self, told: str, undo: Callable[[], object]) -> None:
        self.undoable.append(undo)
        await self._reload()
        self.app.say(f"{told} ", ("z", KEY), " undoes.")

    async def _reload(self) -> None:
        self._loader.want(object(), self._read)
        await self.loaded()

    def _read(self) -> tuple[Timetable, list[Slot]]:
        timetable = load_timetable(self.app.workspace)
        return timetable, timetable.upcoming(time.time(), 50)

    def _show_timetable(self, read: tuple[Timetable, list[Slot]]) -> None:
        self.timetable, coming = read
        first = (
            key_hint("a", "adds a lesson")
            if self.app.state.rosters.classes
            else key_hint("2", "then i imports a class")
        )
        self.entries.set_rows(self.timetable.entries, paragraphs("The timetable is empty.", "", first))
        self.coming.set_rows(coming, styled(("No lesson is to come.", DIM)))
