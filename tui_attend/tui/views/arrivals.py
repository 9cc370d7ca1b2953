"""Telling of each mark that the camera makes, whichever view is open."""

from tui_attend.register.roll import Decider, Roll
from tui_attend.text import format_time
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.styles import BOLD, STATUS


def announce_arrivals(app: BaseApp, before: Roll | None) -> None:
    roll = app.state.roll
    if not (roll and before and before.session.number == roll.session.number):
        return
    known = {line.id for line in before.lines if line.arrived is not None or line.decided_by is Decider.HAND}
    if new := [line for line in roll.lines if line.seconds is not None and line.id not in known]:
        last = max(new, key=lambda line: line.seconds or 0)
        others = f", with {len(new) - 1} more" if len(new) > 1 else ""
        app.say(
            (last.name, BOLD),
            " is ",
            (last.status, STATUS[last.status]),
            f" at {format_time(last.arrived or 0)}{others}",
        )
        if app.state.settings.bell:
            app.bell()
