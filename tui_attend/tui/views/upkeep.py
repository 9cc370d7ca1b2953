"""The tools that keep the PC right, and the settings."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from tui_attend.settings import FIELDS
from tui_attend.tui.commands import Command, command, declared
from tui_attend.tui.flows.camera import choose_camera
from tui_attend.tui.styles import DIM, KEY, styled
from tui_attend.tui.views.view import View
from tui_attend.tui.widgets.columns import Column
from tui_attend.tui.widgets.table import Table
from tui_attend.vision.sources.address import without_secrets


def _in_the_list(_: object) -> bool:
    """The list of tools shows these keys, so the key bar need not."""
    return False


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
                Column("", str, 24),
                Column("", self._value, 20, 40, hug=self._value),
                Column("", lambda name: (FIELDS[name].metadata["help"], DIM), 40, 90, optional=True),
            ],
            key=str,
            words=str,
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
            return styled(FIELDS[self.settings.current].metadata["help"])
        return styled(f"{self.tools.current.about}.") if self.tools.current else Text()

    @command("enter", "run", "Run this tool", lambda self: self.tools.has_focus, on_row=True)
    async def run_tool(self) -> None:
        assert self.tools.current
        await self.tools.current.action(self)

    @command("enter", "change", "Change this setting", lambda self: self.settings.has_focus, on_row=True)
    async def change(self) -> None:
        from tui_attend.tui.flows.settings import change_setting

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

    @command("d", "Doctor", "Check the camera, the PC and the data", featured=_in_the_list)
    async def doctor(self) -> None:
        from tui_attend.tui.screens.doctor import Doctor

        await self.app.ask(Doctor())

    @command("v", "Camera", "Choose and aim the camera", featured=_in_the_list)
    async def camera(self) -> None:
        await choose_camera(self.app)

    @command("m", "Face models", "Get the face models, and use sface", featured=_in_the_list)
    async def models(self) -> None:
        from tui_attend.tui.flows.settings import get_models

        await get_models(self.app)

    @command("e", "Compare methods", "Evaluate the recognisers on your own faces", featured=_in_the_list)
    async def evaluate(self) -> None:
        from tui_attend.tui.flows.comparing import compare_methods

        await compare_methods(self.app)

    @command("b", "Back up", "Copy everything to a zip", featured=_in_the_list)
    async def backup(self) -> None:
        from tui_attend.tui.flows.backups import back_up

        await back_up(self.app)

    @command("y", "Backup key", "Show the key to backups outside the workspace", featured=_in_the_list)
    async def backup_key(self) -> None:
        from tui_attend.tui.flows.backups import show_key

        await show_key(self.app)

    @command("r", "Restore", "Go back to a backup", featured=_in_the_list)
    async def restore(self) -> None:
        from tui_attend.tui.flows.backups import go_back

        await go_back(self.app)

    @command("l", "Leavers", "List who has left every class, and erase their faces", featured=_in_the_list)
    async def leavers(self) -> None:
        from tui_attend.tui.flows.privacy import erase_leavers

        await erase_leavers(self.app)

    def _value(self, name: str) -> str:
        value = getattr(self.app.state.settings, name)
        return (
            without_secrets(value)
            if name == "source"
            else str(value).lower()
            if isinstance(value, bool)
            else str(value)
        )
