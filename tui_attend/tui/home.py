"""The frame around the views: their tabs, the banner, the status line and the keys that work everywhere."""

import time
from collections.abc import Iterator

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.widgets import Static

from tui_attend.actions.app_state import AppState
from tui_attend.register.events import Session
from tui_attend.session.plan import NOT_ANSWERING, PAUSED
from tui_attend.text import some_of
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.commands import command
from tui_attend.tui.help import show_help
from tui_attend.tui.page import Page
from tui_attend.tui.palette import open_palette
from tui_attend.tui.remedies import in_keys
from tui_attend.tui.styles import BOLD, CURSOR, DIM, GOOD, KEY, WARNING, styled
from tui_attend.tui.views.arrivals import announce_arrivals
from tui_attend.tui.views.day import DayView
from tui_attend.tui.views.live import LiveView
from tui_attend.tui.views.people import PeopleView
from tui_attend.tui.views.register import RegisterView
from tui_attend.tui.views.reports import ReportsView
from tui_attend.tui.views.review import ReviewView
from tui_attend.tui.views.timetable import TimetableView
from tui_attend.tui.views.upkeep import UpkeepView
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.line import TextLine

VIEWS: list[type[View]] = [
    LiveView,
    PeopleView,
    RegisterView,
    ReviewView,
    ReportsView,
    TimetableView,
    UpkeepView,
    DayView,
]
MESSAGE_SECONDS = 5
_PADDED_TABS_NEED = 88
"""Columns, with every badge. In fewer the tabs are one space apart, and then fit 80."""
_BY_DIGIT = {str(number): kind for number, kind in enumerate(VIEWS, 1)}


class Home(Page[None]):
    AUTO_FOCUS = ""
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self.views: dict[type[View], View] = {LiveView: LiveView()}
        self.view = self.views[LiveView]
        self._tabs, self._status = TextLine(id="tabs"), TextLine(id="status")
        self._banner, self._warning = Static(id="banner"), ""
        self._message, self._message_until = Text(), 0.0

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._banner
        yield Container(self.view, id="views")
        yield self._status
        yield KeyBar()

    def on_mount(self) -> None:
        self.set_focus(self.view.first_focus())
        self._draw_tabs()

    def owners(self) -> list[object]:
        return [self.view, self]

    async def switch_to(self, kind: type[View]) -> View:
        if kind not in self.views:
            self.views[kind] = kind()
            await self.query_one("#views").mount(self.views[kind])
        self.view.left_at, self.view = self.focused, self.views[kind]
        for view in self.views.values():
            view.display = view is self.view
        self.set_focus(self.view.left_at or self.view.first_focus())
        self._message_until = 0
        self.view.show()
        self._draw_tabs()
        await self.view.loaded()
        return self.view

    async def open_session(self, session: Session) -> None:
        view = await self.switch_to(RegisterView)
        assert isinstance(view, RegisterView)
        await view.open(session)

    def follow(self, before: AppState) -> None:
        """Bring the screen up to date after each reading of the workspace."""
        if self.app.state is not before:
            announce_arrivals(self.app, before.roll)
            self.view.show()
        self.view.tick()
        self._draw_tabs()
        self._draw_banner()
        self.show_keys()

    def say(self, message: Text) -> None:
        self._message, self._message_until = message, time.monotonic() + MESSAGE_SECONDS
        self.show_keys()

    def show_keys(self) -> None:
        super().show_keys()
        training = self.app.retraining
        busy = styled((f"training {training.status}", DIM)) if training and training.busy else None
        self._status.set(self._message if time.monotonic() < self._message_until else self.view.detail(), busy)

    def forget_message(self) -> None:
        self._message_until = 0

    def on_key(self, event: events.Key) -> None:
        if event.key in _BY_DIGIT and self.app.state.ready:
            self.app.launch(self.switch_to(_BY_DIGIT[event.key]))

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._tabs and self.app.state.ready:
            edge = 0
            for kind, tab in zip(VIEWS, self._tab_texts(), strict=True):
                if edge <= event.x < (edge := edge + tab.cell_len):
                    self.app.launch(self.switch_to(kind))

    @command("?", "help", "Show the keys for this view")
    async def help(self) -> None:
        await show_help(self.app, self.view, self.offers())

    @command("ctrl+p :", "", "Search all commands")
    async def palette(self) -> None:
        await open_palette(self.view, VIEWS, self.switch_to)

    @command("q ctrl+c", "quit", "Quit. A running session goes on")
    async def leave(self) -> None:
        self.app.exit()

    def _tab_texts(self) -> Iterator[Text]:
        waiting = len(self.app.state.queue) + len(self.app.state.disputes)
        badges: dict[type[View], tuple[str, Style]] = {}
        if running := [room.live for room in self.app.rooms if room.live]:
            badges[LiveView] = " ●", WARNING if any(live.trouble for live in running) else GOOD
        if waiting:
            badges[ReviewView] = f"({waiting if waiting < 100 else '99+'})", WARNING
        pad = " " * (self.size.width >= _PADDED_TABS_NEED)
        for number, kind in enumerate(VIEWS, 1):
            tab = styled(pad, (str(number), KEY), f" {kind.NAME}", badges.get(kind, ""), pad)
            yield styled("" if pad else " ") + (styled((tab.plain, CURSOR + BOLD)) if kind is type(self.view) else tab)

    def _draw_tabs(self) -> None:
        tabs = Text().join(self._tab_texts())
        tabs.rstrip_end(self.size.width)
        self._tabs.set(tabs, styled(("tui-attend ", BOLD), (f"{self.app.workspace.root.name} ", DIM)))

    def _draw_banner(self) -> None:
        live, warning = self.app.live, ""
        if live and live.trouble == PAUSED:
            warning = "PAUSED: nobody is being marked. In the Live view, w goes on."
        elif live and live.trouble == NOT_ANSWERING:
            warning = "The session does not answer. Its marks so far are saved."
        elif live and live.trouble:
            warning = f"CAMERA: {live.trouble}. It keeps trying. Mark arrivals by hand meanwhile."
        others = [(room.label, room.live) for room in self.app.rooms if room.live and room.live is not live]
        if troubles := [f"{name}: {each.trouble}" for name, each in others if each.trouble not in (None, PAUSED)]:
            warning = f"{warning} {some_of(troubles, 3)}.".lstrip()
        failures = [
            live.failure if live else None,
            *(each.failure and f"{name}: {each.failure}" for name, each in others),
        ]
        warning = " ".join(filter(None, (warning, next(filter(None, failures), self.app.failure))))
        if warning != self._warning:
            self._warning = warning
            self._banner.update(styled(in_keys(warning)))
            self._banner.set_class(bool(live and live.trouble == PAUSED), "mild")
            self._banner.display = bool(warning)
