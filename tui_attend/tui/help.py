"""The help and the palette, both made from the declared commands."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar, Protocol

from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.commands import Command, Offer, declared
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.styles import DIM, KEY, WARNING, styled
from tui_attend.tui.views.view import View

_MOVING = [
    ("j k", "Move down and up, as do the arrows; g and G go to the ends"),
    ("Tab", "Go to the other list"),
    ("1-7", "Go to a view"),
]


class HelpSubject(Protocol):
    NAME: ClassVar[str]
    HELP: ClassVar[str]


async def show_help(app: BaseApp, subject: HelpSubject, offers: Sequence[Offer]) -> None:
    """Show the subject's help and keys. Those that do not work just now are dim."""
    working = [offer.command for offer in offers]
    kind: type = type(subject)
    commands = list(dict.fromkeys([*declared(kind), *working]))
    lines = [
        styled((f"{each.key:>5}", KEY), f"  {each.about}")
        if each in working
        else styled((f"{each.key:>5}  {each.about}", DIM))
        for each in commands
    ]
    moving = [styled((f"{keys:>5}", KEY), f"  {what}") for keys, what in _MOVING] if len(app.screen_stack) == 1 else []
    await app.ask(Message(f"Help: {subject.NAME}", subject.HELP, "", *lines, *moving, classes="wide"))


async def open_palette(
    here: View, views: Sequence[type[View]], switch_to: Callable[[type[View]], Awaitable[View]]
) -> None:
    """Let the user pick a command and run it. Those of the view `here` come first."""
    app = here.app
    options: list[Option[tuple[type[View], Command | None]]] = []
    for kind in sorted(views, key=lambda kind: kind is not type(here)):
        number = views.index(kind) + 1
        if kind is not type(here):
            options.append(Option((kind, None), f"Go to {kind.NAME}", str(number)))
        usable = [each for each in declared(kind) if kind is not type(here) or each.when(here)]
        usable = [each for each in usable if not {"left", "right"}.intersection(each.keys)]  # mere movement
        options += [Option((kind, each), each.about, f"{kind.NAME} {each.key}", each.label) for each in usable]
    if not (chosen := await app.ask(Choose("Commands", options, typing=True))):
        return
    kind, picked = chosen
    view = await switch_to(kind)
    if picked and kind is not type(here) and picked.on_row:
        app.say("Choose the row, then press ", (picked.key, KEY), ".")
    elif picked and picked.when(view):
        await picked.action(view)
    elif picked:
        app.say(("That cannot be done just now.", WARNING))
