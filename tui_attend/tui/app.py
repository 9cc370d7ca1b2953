"""The whole app: `BaseApp` with its home screen, and what happens at start-up."""

from functools import partial

from tui_attend.errors import AttendError, explain
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.flows.first_run import first_run
from tui_attend.tui.home import Home
from tui_attend.tui.real_images import RealImages
from tui_attend.tui.textual_patches import write_to_terminal
from tui_attend.tui.widgets.picture import Picture
from tui_attend.workspace import Workspace

IMAGES_AFTER = 0.1
"""Seconds after a repaint. One change is often painted in several steps, and its images should be sent once."""


class AttendApp(BaseApp):
    CSS_PATH = "app.tcss"
    TITLE = "tui-attend"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    home: Home

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.home = Home()
        self._images = RealImages(partial(write_to_terminal, self))
        self._images_are_due = False

    def get_default_screen(self) -> Home:
        return self.home

    def on_mount(self) -> None:
        self.launch(self._begin())

    def on_resize(self) -> None:
        self._images.ask()

    def terminal_answered(self, answer: str) -> None:
        self._images.take_answer(answer)
        self.post_display_hook()

    def post_display_hook(self) -> None:
        if self._images.possible and not self._images_are_due and self.is_running:
            self._images_are_due = True
            self.set_timer(IMAGES_AFTER, self._draw_images)

    def _draw_images(self) -> None:
        self._images_are_due = False
        if self.screen_stack:
            self._images.draw(self.screen.query(Picture))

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
