"""When classes meet, and whether they start by themselves."""

import re
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from tui_attend.actions import timetable as actions
from tui_attend.errors import AttendError
from tui_attend.rooms import read_rooms
from tui_attend.service import systemd
from tui_attend.text import format_time, some_of
from tui_attend.timetable.calendar import Slot, Timetable
from tui_attend.timetable.entries import Cancellation, Entry, Lesson, NamedWeek, Period, PeriodKind
from tui_attend.timetable.lines import on_day, parse_change, parse_lesson, parse_named_week, parse_period
from tui_attend.tui.commands import command
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.confirm import Confirm
from tui_attend.tui.dialogs.form import Field, Form
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.timetable_import import import_timetable
from tui_attend.tui.loader import Loader
from tui_attend.tui.styles import BAD, DIM, GOOD, KEY, WARNING, Piece, key_hint, paragraphs, styled
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.line import TextLine
from tui_attend.tui.widgets.table import Table

REREAD_EVERY = 2
_DATES_HINT = {"term": "4 Jan to 26 Mar 2027", "holiday": "15-19 Feb 2027, or 26 Mar 2027 from 12:30"}
DAYS_OFFERED = 90
"""How far ahead a lesson can be picked to cancel or move."""


def _what(entry: Entry) -> Piece:
    if isinstance(entry, Period):
        return f"{entry.kind.title()} {entry.name}", DIM
    return (f"Week {entry.name}", DIM) if isinstance(entry, NamedWeek) else entry.class_name


def _when(entry: Entry) -> str:
    if not isinstance(entry, Lesson):
        return entry.when
    return " ".join(filter(None, (entry.times, entry.weekdays.replace(", ", " "), entry.room, entry.which_weeks)))


def _which(lesson: Lesson) -> str:
    """Name a one-off lesson by its date and start."""
    return f"{lesson.dates} {lesson.starts:%H:%M}"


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
                Column("", lambda slot: slot.class_name, 8, 40, hug=lambda slot: slot.class_name),
                Column("", lambda slot: (slot.room, DIM), 8, 30, optional=True),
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

    @command("a", "add", "Add a lesson", lambda self: self.app.state.rosters.classes)
    async def add_lesson(self) -> None:
        if name := await self._choose_class("A lesson of"):
            await self._edit_lesson(name, None)

    @command("i", "import", "Import a calendar or a table of lessons", lambda self: self.app.state.rosters.classes)
    async def import_file(self) -> None:
        if await import_timetable(self.app):
            self.undoable.clear()
            await self._reload()

    @command("e enter", "edit", "Change this entry", lambda self: self.entries.current, on_row=True)
    async def edit(self) -> None:
        if isinstance(entry := self.entries.current, Lesson):
            await self._edit_lesson(entry.class_name, entry)
        elif isinstance(entry, Period):
            await self._edit_period(entry.kind, entry)
        elif entry:
            await self._edit_when(entry)

    @command("d", "delete", "Delete this entry", lambda self: self.entries.current, on_row=True)
    async def delete(self) -> None:
        entry = self.entries.current
        assert entry
        await self.app.do(actions.remove_entry, self.app.workspace, entry)
        await self._changed(f"Deleted {entry}.", partial(actions.add_entry, self.app.workspace, entry))

    @command("c", "cancel", "Cancel one lesson of a class", lambda self: self.timetable.lessons)
    async def cancel(self) -> None:
        if lesson := await self._choose_lesson("Cancel"):
            save = partial(actions.cancel_lesson, self.app.workspace, lesson.class_name, _which(lesson))
            form = Form("Cancel this lesson", [Field("Reason", hint="optional")], save, about=str(lesson))
            await self._stored(None, await self.app.ask(form))

    @command("m", "move", "Move one lesson to another day, time or room", lambda self: self.timetable.lessons)
    async def move(self) -> None:
        if not (lesson := await self._choose_lesson("Move")):
            return
        fields = [Field("Date", str(lesson.dates)), Field("Times", lesson.times), *await self._room_field(lesson)]

        def save(day: str, times: str, room: str = "") -> tuple[Entry | None, Entry]:
            to = f"{day} {times}" + (room and f' in "{room}"')
            return actions.move_lesson(self.app.workspace, lesson.class_name, _which(lesson), to)

        if moved := await self.app.ask(Form("Move this lesson", fields, save, about=str(lesson))):
            await self._stored(*moved)

    @command("t", "term", "Add a term's dates")
    async def add_term(self) -> None:
        await self._edit_period("term", None)

    @command("h", "holiday", "Add a holiday")
    async def add_holiday(self) -> None:
        await self._edit_period("holiday", None)

    @command("z", "undo", "Undo the last change made here", lambda self: self.undoable, on_row=True)
    async def undo(self) -> None:
        await self.app.do(self.undoable.pop())
        await self._reload()
        self.app.say("Undone.")

    @command("p", "problems", "List the lines that are wrong", lambda self: self.timetable.problems)
    async def problems(self) -> None:
        await self.app.ask(Message("Problems", *map(str, self.timetable.problems), classes="wide"))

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

    @command("w", "week", "Say which week is A or B, or give it its number")
    async def add_week(self) -> None:
        fields = [Field("Week", "A", "A, B or a number", needed=True), Field("A day in it", str(date.today()))]

        def save(name: str, day: str) -> Entry:
            return self._store(None, parse_named_week(name, day))

        about = "The other weeks are counted from it. A and B skip weeks with no school, and numbers do not."
        await self._stored(None, await self.app.ask(Form("Name a week", fields, save, about=about)))

    async def _choose_class(self, title: str, names: Collection[str] = ()) -> str | None:
        """Offer the classes, starting at that of the selected entry."""
        options = [Option(name, name) for name in names or self.app.state.rosters.classes]
        return await self.app.ask(Choose(title, options, start=getattr(self.entries.current, "class_name", None)))

    async def _choose_lesson(self, verb: str) -> Lesson | None:
        """Offer one class's lessons from today on, each as a one-off."""
        names = sorted({lesson.class_name for lesson in self.timetable.lessons})
        if not (name := names[0] if len(names) == 1 else await self._choose_class(f"{verb} a lesson of", names)):
            return None
        own = replace(self.timetable, lessons=tuple(each for each in self.timetable.lessons if each.class_name == name))
        days = (date.today() + timedelta(ahead) for ahead in range(DAYS_OFFERED))
        lessons = [on_day(lesson, day) for day in days for lesson in own.lessons_on(day) if lesson.class_name == name]
        if not lessons:
            raise AttendError(f"{name} has no lesson in the next {DAYS_OFFERED} days.")
        options = [
            Option(lesson, f"{lesson.first_day:%a %d %b} {lesson.times}", lesson.room)
            for lesson in sorted(lessons, key=_which)
        ]
        return await self.app.ask(Choose(f"{verb} which lesson of {name}?", options))

    async def _room_field(self, old: Lesson | None) -> list[Field]:
        """Return a box for the room, or none in a workspace that has no rooms."""
        rooms, room = await self.app.do(read_rooms, self.app.workspace), old.room if old else ""
        return [Field("Room", room, some_of(list(rooms), 3))] if rooms or room else []

    async def _edit_lesson(self, class_name: str, old: Lesson | None) -> None:
        # A one-off's date stands in the first box, so that changing it needs no change of weekday.
        days, weeks = ("", "") if not old else (str(old.dates), "") if old.one_off else (old.weekdays, old.which_weeks)
        fields = [
            Field("Days", days, "Mon, Wed, or one date", needed=True),
            Field("Times", old.times if old else "", "9:00-9:50", needed=True),
            Field("Late after", _late(old) if old else "", f"{self.app.state.settings.late_after_minutes:g} minutes"),
            Field("Weeks", weeks, "all, or A, 1-6, 4 Jan to 26 Mar 2027"),
            *await self._room_field(old),
        ]

        def save(days: str, times: str, late: str, weeks: str, room: str = "") -> Entry:
            weeks = re.sub(
                r"^(?=(?:[ab]|\d\d?(?:[, -]+\d\d?)*)$)", "weeks ", "" if weeks.lower() == "all" else weeks, flags=re.I
            )
            when = f"{days} {times}" + (room and f' in "{room}"') + (late and f", late after {late}")
            return self._store(old, parse_lesson(class_name, f"{when}, {weeks}"))

        await self._stored(old, await self.app.ask(Form(class_name, fields, save)))

    async def _edit_when(self, old: Cancellation | NamedWeek) -> None:
        moved_to = old.moved_to if isinstance(old, Cancellation) else None
        field = Field("To", moved_to.when) if moved_to else Field("When", old.when.removeprefix("cancelled "))
        form = Form("Change", [field], lambda typed: self._store(old, parse_change(old, typed)), about=str(old))
        await self._stored(old, await self.app.ask(form))

    async def _edit_period(self, kind: PeriodKind, old: Period | None) -> None:
        fields = [
            Field("Dates", old.when if old else "", _DATES_HINT[kind], needed=True),
            Field("Name", old.name if old else "", "optional"),
        ]

        def save(dates: str, name: str) -> Entry:
            period = parse_period(kind, dates)
            return self._store(old, replace(period, name=name or period.name))

        await self._stored(old, await self.app.ask(Form(kind.title(), fields, save)))

    def _store(self, old: Entry | None, new: Entry) -> Entry:
        workspace = self.app.workspace
        return actions.change_entry(workspace, old, new) if old else actions.add_entry(workspace, new)

    async def _stored(self, old: Entry | None, new: Entry | None) -> None:
        if new:
            undo = partial(self._store, new, old) if old else partial(actions.remove_entry, self.app.workspace, new)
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
        timetable = actions.load_timetable(self.app.workspace)
        return timetable, timetable.upcoming(time.time(), 50)

    def _show_timetable(self, read: tuple[Timetable, list[Slot]]) -> None:
        before, (self.timetable, coming) = self.timetable, read
        first = (
            key_hint("a", "adds a lesson, ") + key_hint("i", "imports a file")
            if self.app.state.rosters.classes
            else key_hint("2", "then i imports a class")
        )
        if self.timetable is not before:  # laying out a large school's rows is costly
            self.entries.set_rows(self.timetable.entries, paragraphs("The timetable is empty.", "", first))
        self.coming.set_rows(coming, styled(("No lesson is to come.", DIM)))
