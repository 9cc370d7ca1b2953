"""What every screen shares: its keys are declared as commands, and its key bar shows those that work."""

from typing import TypeVar

from textual import events
from textual.screen import Screen
from textual.widgets import Input

from tui_attend.tui.commands import Offer, offers
from tui_attend.tui.key_queue import KeyQueueApp
from tui_attend.tui.widgets.key_bar import KeyBar
from tui_attend.tui.widgets.table import Table

T = TypeVar("T")


class Page(Screen[T]):
    app: KeyQueueApp

    def owners(self) -> list[object]:
        """Return the objects whose commands work on this screen."""
        return [self]

    def offers(self) -> list[Offer]:
        focused = self.focused
        if isinstance(focused, Table) and focused.typing:
            return offers(focused)
        own, *rest = self.owners()
        found = offers(own, *([focused] if isinstance(focused, Table) else []), *rest)
        if isinstance(focused, Input):
            return [offer for offer in found if len(offer.command.keys[0]) > 1]
        return found

    def show_keys(self) -> None:
        shown: dict[str, str] = {}
        for each, owner in self.offers():
            if each.label and each.featured(owner):
                shown.setdefault(each.key, each.label)
        for bar in self.query_children(KeyBar):
            bar.show(shown)

    def on_descendant_focus(self) -> None:
        self.show_keys()

    def on_screen_resume(self) -> None:
        self.show_keys()

    def on_key(self, event: events.Key) -> None:
        names = {event.key, event.character if event.is_printable else None}
        for offer in self.offers():
            if names.intersection(offer.command.keys):
                event.stop()
                self.app.launch(offer.run())
                return
