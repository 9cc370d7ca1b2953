"""Which sessions may have something new to tell. What came before delivery was set up is never among them."""

from datetime import date, timedelta

from tui_attend.outbox import RESTORED, Outbox
from tui_attend.register.events import Session
from tui_attend.register.store import Register
from tui_attend.reports.index import fingerprint

LOOK_BACK = timedelta(14)
"""The days that are looked over again after a restore, or after a time with no sending."""


def begin_watching(outbox: Outbox, register: Register, today: date) -> None:
    """Note where the register stands, unless that is known. Today's lessons are the first to be told of."""
    is_stale = False
    if outbox.fact(RESTORED) and outbox.fact("began"):
        is_stale = date.fromisoformat(outbox.fact("seen")[0]) < today - LOOK_BACK
    outbox.set_fact(RESTORED, None)
    if is_stale or not outbox.fact("began"):
        outbox.set_fact("began", [today.isoformat(), register.newest_session()])
        outbox.set_fact("seen", [today.isoformat(), _place(register, register.revision().events)])


def stop_watching(outbox: Outbox) -> None:
    """A new PC has not switched delivery off: it only waits for its settings, which no restore brings."""
    if not outbox.fact(RESTORED):
        outbox.set_fact("began", None)


def take_changes(outbox: Outbox, register: Register, today: date) -> list[Session]:
    """Return the sessions that have changed since the last call, and all those of the days since then."""
    begin_watching(outbox, register, today)
    (began, last_before), (seen_day, seen) = outbox.fact("began"), outbox.fact("seen")
    newest, first = _place(register, register.revision().events), today - LOOK_BACK
    if _place(register, seen[0]) == seen:
        first = max(first, min(date.fromisoformat(seen_day), today))
        sessions = set(map(register.session, register.sessions_changed_since(seen[0])))
    else:  # another register was restored
        sessions, last_before = set(), max(last_before, register.newest_session())
    for step in range((today - first).days + 1):
        sessions.update(register.sessions_on(first + timedelta(step)))
    outbox.set_fact("began", [began, last_before])
    outbox.set_fact("seen", [today.isoformat(), newest])
    later = (s for s in sessions if s.number > last_before or s.day >= date.fromisoformat(began))
    return sorted(later, key=lambda session: (session.starts, session.number))


def _place(register: Register, event: int) -> list[object]:
    """Identify a point in one register's history."""
    return [*fingerprint(register, event), register.workspace_id()]
