"""The help, made from the declared commands."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.commands import Offer, declared
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.styles import DIM, KEY, styled

_MOVING = [
    ("j k", "Move down and up, as do the arrows; g and G go to the ends"),
    ("Tab", "Go to the other list"),
    ("1-8", "Go to a view"),
]


class HelpSubject(Protocol):
    NAME: ClassVar[str]
    HELP: ClassVar[str]


async def show_help(app: BaseApp, subject: HelpSubject, offers: Sequence[Offer]) -> None:
    """Show the subject's help and keys. Those that do not work just now are dim."""
    working = [offer.command for offer in offers]
    kind: type = type(subject)
    commands = [each for each in dict.fromkeys([*declared(kind), *working]) if each.about]
    lines = [
        styled((f"{each.key:>5}", KEY), f"  {each.about}")
        if each in working
        else styled((f"{each.key:>5}  {each.about}", DIM))
        for each in commands
    ]
    moving = [styled((f"{keys:>5}", KEY), f"  {what}") for keys, what in _MOVING] if len(app.screen_stack) == 1 else []
    await app.ask(Message(f"Help: {subject.NAME}", subject.HELP, "", *lines, *moving, classes="wide"))
