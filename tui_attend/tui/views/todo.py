"""What needs doing, at the top of the Live view. It never takes the focus, so every other key works as usual."""

import time

from rich.text import Text
from textual.containers import Vertical

from tui_attend.service.todo import NOTHING_TO_DO, Task, TaskKind, list_tasks
from tui_attend.tui.commands import Action, command
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.flows.backups import back_up
from tui_attend.tui.flows.enrolling import enrol_people
from tui_attend.tui.flows.mail import send_mail
from tui_attend.tui.loader import Loader
from tui_attend.tui.screens.doctor import Doctor
from tui_attend.tui.styles import DIM, KEY, key_hint, styled
from tui_attend.tui.views.marking import RollView
from tui_attend.tui.views.people import PeopleView
from tui_attend.tui.views.register import RegisterView
from tui_attend.tui.views.review import ReviewView
from tui_attend.tui.widgets.line import TextLine

KEYS = "ABCD"
READ_EVERY = 10
"""Seconds. Failures of `serve` change nothing else that the app follows."""
_SHOW_ALL = key_hint("Esc", "shows everyone.")
_VERBS = {
    TaskKind.BROKEN_ROSTER: "see why",
    TaskKind.DEAD_CAMERA: "check it",
    TaskKind.BACKUP_FAILED: "back up",
    TaskKind.MAIL_FAILED: "try again",
    TaskKind.HOOK_FAILED: "try again",
    TaskKind.REVIEW: "review",
    TaskKind.HELD_WORKBOOK: "settle",
    TaskKind.DISPUTED_EDIT: "settle",
    TaskKind.UNCONFIRMED: "confirm",
    TaskKind.NO_PHOTOS: "enrol",
}


def _verb(task: Task) -> str:
    return _VERBS.get(task.kind, "mark")


def _shortcut(place: int) -> Action:
    async def run(view: "TodoView") -> None:
        await view.remedy(view.tasks[place])

    about = "" if place else f"Deal with the first thing to do; {KEYS[1]} to {KEYS[-1]} take the others"
    return command(KEYS[place], "", about, lambda view: view.todo.display and len(view.tasks) > place, on_row=True)(run)


class TodoView(RollView):
    def __init__(self) -> None:
        super().__init__()
        self.tasks: list[Task] = []
        self._rows = [TextLine() for _ in KEYS]
        self.todo = Vertical(*self._rows, id="todo")
        self.todo.display = self._is_read = False
        self._listing = Loader[list[Task]](self, self._show_tasks)

    def follow_tasks(self) -> None:
        """Show the list, except above a running session's roll. In a school some room is nearly always in session."""
        has_room = self.app.state.ready and not self.app.live
        self.todo.display = has_room and self._is_read
        if has_room:
            self._want_tasks(at_each_change=not any(room.live for room in self.app.rooms))

    @command(
        "T", "to do", "List all that needs doing", lambda s: s.app.state.ready, lambda s: s.todo.display and s.tasks
    )
    async def list_all(self) -> None:
        self._want_tasks()
        await self._listing.wait()
        if not self.tasks:
            self.app.say(NOTHING_TO_DO)
        elif task := await self.app.ask(Choose("To do", [Option(t, t.about, _verb(t)) for t in self.tasks])):
            await self.remedy(task)

    first, second, third, fourth = map(_shortcut, range(len(KEYS)))

    async def remedy(self, task: Task) -> None:
        app = self.app
        match task.kind:
            case TaskKind.REVIEW | TaskKind.HELD_WORKBOOK | TaskKind.DISPUTED_EDIT:
                await app.home.switch_to(ReviewView)
            case TaskKind.NO_PHOTOS:
                people = [app.state.rosters.person(person) for person in task.people]
                await enrol_people(app, people[0], people)
            case TaskKind.BROKEN_ROSTER:
                await app.home.switch_to(PeopleView)
                await app.ask(Message("A roster cannot be used", task.about, "", task.advice))
            case TaskKind.DEAD_CAMERA:
                await app.ask(Doctor())
            case TaskKind.BACKUP_FAILED:
                await back_up(app)
            case TaskKind.MAIL_FAILED | TaskKind.HOOK_FAILED:
                await send_mail(app)
            case TaskKind.UNCONFIRMED:
                await (await app.home.switch_to(RegisterView)).open(task.session, only="absent?")
                app.say(key_hint("p", "marks one present; "), key_hint("c", "confirms the rest. "), _SHOW_ALL)
            case _:
                await (await app.home.switch_to(RegisterView)).open(task.session, only="unmarked")
                app.say(key_hint("p l a e", "mark one. "), key_hint("*", "ticks these, to mark at once. "), _SHOW_ALL)
        self._listing.want(object(), lambda: list_tasks(app.workspace))

    def _want_tasks(self, *, at_each_change: bool = True) -> None:
        """While classes come in, the register changes several times a second, and the cameras need the CPU."""
        state = self.app.state
        revision = at_each_change and state.revision
        version = revision, id(state.rosters), id(state.training), state.settings, time.time() // READ_EVERY
        self._listing.want(version, lambda: list_tasks(self.app.workspace))

    def _show_tasks(self, tasks: list[Task]) -> None:
        self.tasks, self._is_read = tasks, True
        shown = zip(KEYS, tasks, strict=False)
        lines = [styled((key, KEY), (f" {_verb(task):9} ", DIM), task.about) for key, task in shown]
        lines = lines or [styled((NOTHING_TO_DO, DIM))]
        for place, row in enumerate(self._rows):
            row.display = place < len(lines)
            row.set(lines[place] if row.display else Text())
        self.todo.set_class(bool(tasks), "panel")
        self.todo.border_title = "To do"
        self.todo.border_subtitle = key_hint("T", f"lists all {len(tasks)}") if len(tasks) > len(KEYS) else ""
        self.follow_tasks()
        self.app.home.show_keys()
