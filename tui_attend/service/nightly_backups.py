"""The backup that `serve` makes once a day, and the removal of its older ones."""

from datetime import date
from pathlib import Path

from tui_attend.backup.catalogue import known_copies
from tui_attend.backup.writing import Backup, make_backup
from tui_attend.errors import AttendError
from tui_attend.failures import Job, noting_failure
from tui_attend.files import private_folder
from tui_attend.workspace import Workspace


def back_up_nightly(workspace: Workspace, today: date) -> Backup | None:
    """Make today's backup, unless it is there or they are switched off."""
    settings = workspace.settings()
    if not (settings.backup_folder and settings.backups_kept):  # they would keep erased faces, so never unasked
        return None
    with workspace.register() as register:
        prefix = f"nightly_{register.workspace_id()[:6]}_"  # several workspaces may share a folder
    with noting_failure(workspace, Job.BACKUP):
        folder = workspace.nightly_backups
        if (path := folder / f"{prefix}{today}.zip").exists():
            return None
        if folder == workspace.backups:
            private_folder(folder)
        elif not folder.is_dir():
            raise AttendError(f"There is no folder {folder}.", "Connect its disk, or change `backup_folder`.")
        made = make_backup(workspace, path)
        _remove_older(workspace, path, prefix, settings.backups_kept)
    return made


def _remove_older(workspace: Workspace, newest: Path, prefix: str, kept: int) -> None:
    """Delete only files that the catalogue lists under our names. Those without photos push out none that has them."""
    copies = known_copies(workspace)
    own = sorted(path for path in newest.parent.glob(f"{prefix}????-??-??.zip") if path in copies and path != newest)
    whole = [path for path in (*own, newest) if copies[path].is_whole]
    for path in set(own) - set(whole[-kept:]):
        path.unlink(missing_ok=True)
