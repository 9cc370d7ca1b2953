"""The whole app: `BaseApp` with its home screen, and what happens at start-up."""

from tui_attend.errors import AttendError, explain
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.flows.first_run import first_run
from tui_attend.tui.home import Home
from tui_attend.workspace import Workspace


class AttendApp(BaseApp):
    CSS_PATH = "app.tcss"
    TITLE = "tui-attend"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    home: Home

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.home = Home()

    def get_default_screen(self) -> Home:
        return self.home

    def on_mount(self) -> None:
        self.launch(self._begin())

    async def _begin(self) -> None:
        try:
            if self.workspace.exists():
                await self.open_workspace()
            else:
                await first_run(self)
        except (AttendError, OSError) as error:
            if self._opened:
                raise
            self.crash = explain(error)  # without a workspace no view has anything to show
            self.home.call_later(self.exit)  # not while it is still being put together
