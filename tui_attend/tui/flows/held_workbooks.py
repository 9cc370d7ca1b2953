"""Taking or dismissing a teacher's workbook that was held because it contradicts itself."""

from tui_attend.register.events import Session
from tui_attend.reports.disputes import Dispute, accept_workbook, settle
from tui_attend.text import format_time, pluralise
from tui_attend.tui.base_app import BaseApp
from tui_attend.tui.dialogs.choose import Choose, Option

_DISMISS, _AS_WRITTEN, _ELSEWHERE = "dismiss", "as written", "elsewhere"


async def settle_workbook(app: BaseApp, dispute: Dispute) -> None:
    held = dispute.held
    assert held
    options = [Option(_DISMISS, "Dismiss it", "the register stands")]
    if held.can_stay:
        options.append(Option(_AS_WRITTEN, "Take it as it is", "by ID, for its own session"))
    if held.can_move:
        options.append(Option(_ELSEWHERE, "Take it for another session", "choose which"))
    about = f"{dispute.session.class_name}: {dispute.problem} The teacher's file is {held.kept}"
    if not (choice := await app.ask(Choose(dispute.source, options, about=about))):
        return
    if choice == _DISMISS:
        await app.do(settle, app.workspace, dispute, accept=False)
        app.publisher.follow(dispute.session)
        app.say("The register stands.")
        return
    target = await _choose_session(app, dispute.session) if choice == _ELSEWHERE else None
    if target or choice == _AS_WRITTEN:
        result = await app.do(accept_workbook, app.workspace, dispute, target)
        for session in (dispute.session, *result.sessions):
            app.publisher.follow(session)
        left = f" {pluralise(len(result.disputed), 'edit')} left to settle in Review." if result.disputed else ""
        app.say(f"Took in {pluralise(len(result.corrections), 'edit')}.{left}")


async def _choose_session(app: BaseApp, near: Session) -> Session | None:
    def sessions() -> list[Session]:
        with app.workspace.register() as register:
            found = [session for name in register.class_names() for session in register.sessions(name)]
        return sorted(found, key=lambda session: (session.class_name != near.class_name, -session.starts))

    options = [Option(s, format_time(s.starts, day=True), s.class_name) for s in await app.do(sessions)]
    return await app.ask(Choose("Which session is it for?", options))
