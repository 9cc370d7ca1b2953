"""A backup may come from anywhere, so it never changes where data is sent or which program is run."""

from contextlib import suppress

from tui_attend.backup.redaction import redact_setting
from tui_attend.errors import AttendError
from tui_attend.settings import DESTINATIONS, Settings, save_settings
from tui_attend.workspace import Workspace


def keep_destinations(current: Workspace, staged: Workspace, *, sound: bool) -> list[str]:
    """Give the unpacked backup this workspace's destinations, and return a line for each that it had differently."""
    ours, theirs, lines = Settings(), staged.settings(), []
    with suppress(AttendError, FileNotFoundError):
        ours = current.settings()
    for name in DESTINATIONS:
        kept, offered = getattr(ours, name), getattr(theirs, name)
        if kept != offered:
            save_settings(staged.settings_file, **{name: kept})
            if offered:
                shown = redact_setting(name, offered)
                lines.append(f"The backup's `{name}` setting, {shown}, was not restored. Set it again if you want it.")
    if ours.mail_is_on:
        known = _teachers(current) if sound else {}
        moved = {name: email for name, email in _teachers(staged).items() if email and email != known.get(name)}
        lines += [f"The sheets of {name} now go to {email}." for name, email in moved.items()]
    return lines


def _teachers(workspace: Workspace) -> dict[str, str]:
    with workspace.register() as register:
        return {name: record.email for name, record in register.class_records().items()}
