"""The base class of the views."""

from typing import ClassVar

from rich.text import Text
from textual.containers import Vertical
from textual.widget import Widget

from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.widgets.table import Table


class View(Vertical):
    NAME: ClassVar[str]
    HELP: ClassVar[str]
    app: BaseApp
    left_at: Widget | None = None
    """What had the focus when another view was chosen."""

    def show(self) -> None:
        """Draw `app.state`. Called when it has changed, and on coming to this view."""

    def tick(self) -> None:
        """Called a few times a second."""

    def detail(self) -> Text:
        """Return the status line's text about the row under the cursor."""
        return Text()

    def first_focus(self) -> Widget:
        return self.query(Table).first()

    async def loaded(self) -> None:
        """Return once all that the next key may act on is on screen."""
