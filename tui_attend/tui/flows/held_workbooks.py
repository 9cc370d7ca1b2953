"""Taking or dismissing a teacher's workbook that was held because it contradicts itself."""

from tui_attend.actions.lookups import all_sessions
from tui_attend.actions.reports import accept_held
from tui_attend.register.events import Session
from tui_attend.reports.disputes import Dispute, settle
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
        await dismiss_edit(app, dispute)
        return
    target = await _choose_session(app, dispute.session) if choice == _ELSEWHERE else None
    if target or choice == _AS_WRITTEN:
        result = await app.do(accept_held, app.workspace, dispute, target, app.publisher.follow)
        left = f" {pluralise(len(result.disputed), 'edit')} left to settle in Review." if result.disputed else ""
        app.say(f"Took in {pluralise(len(result.corrections), 'edit')}.{left}")


async def dismiss_edit(app: BaseApp, dispute: Dispute) -> None:
    await app.do(settle, app.workspace, dispute, accept=False)
    app.publisher.follow(dispute.session)
    app.say("The register stands.")


async def _choose_session(app: BaseApp, near: Session) -> Session | None:
    sessions = sorted(await app.do(all_sessions, app.workspace), key=lambda each: each.class_name != near.class_name)
    options = [Option(s, format_time(s.starts, day=True), s.class_name) for s in sessions]
    return await app.ask(Choose("Which session is it for?", options))
