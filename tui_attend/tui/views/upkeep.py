"""The tools that keep the PC right, and the settings."""

from collections.abc import Awaitable, Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from tui_attend.actions.setup import shown_setting
from tui_attend.settings import FIELDS
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.commands import Action, Command, command, declared
from tui_attend.tui.flows.backups import back_up, go_back, show_key
from tui_attend.tui.flows.camera import choose_camera
from tui_attend.tui.flows.comparing import compare_methods
from tui_attend.tui.flows.mail import send_mail, send_test
from tui_attend.tui.flows.privacy import erase_leavers
from tui_attend.tui.flows.settings import YES_OR_NO, change_setting, get_models, setting_label
from tui_attend.tui.screens.doctor import Doctor
from tui_attend.tui.styles import DIM, KEY, joined, styled
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.table import Table


def _in_the_list(_: object) -> bool:
    """The list of tools shows these keys, so the key bar need not."""
    return False


def _tool(key: str, label: str, about: str, flow: Callable[[BaseApp], Awaitable[object]]) -> Action:
    async def run(view: View) -> None:
        await flow(view.app)

    return command(key, label, about, featured=_in_the_list)(run)


class UpkeepView(View):
    NAME = "Upkeep"
    HELP = "The settings are in the workspace's tui-attend.toml, which can also be edited by hand."

    def __init__(self) -> None:
        super().__init__()
        self.tools = Table[Command](
            [
                Column("", lambda tool: (tool.key, KEY), 1),
                Column("", lambda tool: tool.label, 15),
            ],
            key=id,
            title="Tools",
            id="tools",
        )
        self.settings = Table[str](
            [
                Column("", setting_label, 22),
                Column("", self._value, 20, 40, hug=self._value),
                Column("", lambda name: (FIELDS[name].metadata["help"], DIM), 40, 90, optional=True),
            ],
            key=str,
            words=lambda name: f"{setting_label(name)} {name}",
            title="Settings",
        )
        self.tools.set_rows([each for each in declared(UpkeepView) if each.featured is _in_the_list])
        self.tools.moved = self.settings.moved = lambda: self.app.home.forget_message()

    def compose(self) -> ComposeResult:
        yield Horizontal(self.tools, self.settings)

    def show(self) -> None:
        self.settings.set_rows(list(FIELDS))

    def detail(self) -> Text:
        if self.settings.has_focus and self.settings.current:
            return joined(FIELDS[self.settings.current].metadata["help"], (self.settings.current, DIM))
        return styled(f"{self.tools.current.about}.") if self.tools.current else Text()

    @command("enter", "run", "Run this tool", lambda self: self.tools.has_focus, on_row=True)
    async def run_tool(self) -> None:
        assert self.tools.current
        await self.tools.current.action(self)

    @command("enter", "change", "Change this setting", lambda self: self.settings.has_focus, on_row=True)
    async def change(self) -> None:
        assert self.settings.current
        await change_setting(self.app, self.settings.current)

    @command("s right", "settings", "Go to the settings", lambda self: self.tools.has_focus)
    async def to_settings(self) -> None:
        self.screen.set_focus(self.settings)

    @command(
        "escape left", "tools", "Go back to the tools", lambda s: s.settings.has_focus and not s.settings.clearable
    )
    async def to_tools(self) -> None:
        self.screen.set_focus(self.tools)

    doctor = _tool("d", "Doctor", "Check the camera, the PC and the data", lambda app: app.ask(Doctor()))
    camera = _tool("v", "Camera", "Choose and aim the camera", choose_camera)
    models = _tool("m", "Face models", "Get the face models, and use sface", get_models)
    evaluate = _tool("e", "Compare methods", "Evaluate the recognisers on your own faces", compare_methods)
    backup = _tool("b", "Back up", "Copy everything to a zip", back_up)
    backup_key = _tool("y", "Backup key", "Show the key to backups outside the workspace", show_key)
    restore = _tool("r", "Restore", "Go back to a backup", go_back)
    mail = _tool("n", "Send mail", "Send the sheets and alerts that are due", send_mail)
    mail_test = _tool("t", "Test mail", "Send a test to the admin and the alert command", send_test)
    leavers = _tool("l", "Leavers", "List who has left every class, and erase their faces", erase_leavers)

    def _value(self, name: str) -> str:
        shown = shown_setting(self.app.state.settings, name)
        return YES_OR_NO[shown] if FIELDS[name].type is bool else shown
