"""Keeping each class's term workbooks and the office's day current, with nobody asking for them."""

from contextlib import suppress
from datetime import date

from tui_attend.json_cache import JsonCache
from tui_attend.reports.class_folders import Postponed, class_folder, office_folder
from tui_attend.reports.index import WorkbookIndex, fingerprint
from tui_attend.reports.publishing import day_name, term_range, write_term
from tui_attend.reports.school_day import write_school_day
from tui_attend.workspace import Workspace


def refresh_summaries(workspace: Workspace, today: date) -> None:
    """Write those that the changes since the last call touch. A class that is in session waits for its end."""
    cache = JsonCache(workspace.cache / "summaries.json")
    with workspace.register() as register, register.snapshot():
        seen, newest = cache.held.get("newest"), fingerprint(register, register.revision().events)
        if seen == newest:
            return
        is_known = seen and fingerprint(register, seen[0]) == seen
        changed = [*map(register.session, register.sessions_changed_since(seen[0] if seen and is_known else 0))]
        running = register.heartbeats()
        current = {name for name, roster in register.roster_versions().items() if roster}
    # With nothing remembered, a year of days is not written.
    for day in sorted({session.day for session in changed if is_known or session.day == today}):
        if not (office_folder(workspace) / day_name(day)).exists():  # once written, it follows the register
            write_school_day(workspace, day)
    for name in sorted({session.class_name for session in changed if session.number not in running} & current):
        days = {session.day for session in changed if session.class_name == name}
        for first, last in sorted({(date.min, date.max), *_ranges_written(workspace, name)}):
            if any(first <= day <= last for day in days):
                with suppress(Postponed):  # it stays due, and `catch_up` writes it
                    write_term(workspace, name, first, last)
    cache.save({"newest": newest})


def _ranges_written(workspace: Workspace, class_name: str) -> list[tuple[date, date]]:
    """Return the ranges of the term workbooks that someone asked for, and has not deleted."""
    folder, names = class_folder(workspace, class_name), WorkbookIndex(workspace, class_name).records
    return [days for name in names if (days := term_range(name)) and (folder / name).exists()]
