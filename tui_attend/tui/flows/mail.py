"""Sending what is due, and a test."""

from tui_attend.delivery import sending
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.message import Message
from tui_attend.tui.styles import WARNING


async def send_mail(app: BaseApp) -> None:
    result = await app.work("Sending", lambda _: sending.send_now(app.workspace))
    if result.failures:
        failures = [(str(failure), WARNING) for failure in result.failures]
        await app.ask(Message("Not everything was sent", str(result), "", *failures, "", "7 then s changes settings."))
    else:
        app.say(str(result))


async def send_test(app: BaseApp) -> None:
    await app.ask(Message("Test", *await app.work("Sending", lambda _: sending.send_test(app.workspace))))
