"""The command palette, made from the views' declared commands."""

from collections.abc import Awaitable, Callable, Sequence

from tui_attend.tui.commands import Command, declared
from tui_attend.tui.dialogs.choose import Choose, Option
from tui_attend.tui.styles import KEY, WARNING
from tui_attend.tui.views.view import View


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
        usable = [each for each in usable if each.about and not {"left", "right"} & {*each.keys}]  # mere movement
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
