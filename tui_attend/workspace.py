"""The folder that holds one classroom PC's data, and where each thing lives in it."""

import logging
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import PRIVATE_FOLDER, private_folder
from tui_attend.register.store import Register
from tui_attend.register.tables.database import HOW_TO_RESTORE
from tui_attend.settings import Settings, load_settings, save_settings
from tui_attend.text import short_digest

LARGEST_LOG = 1_000_000


class _LogFile(logging.FileHandler):
    """A log handler that ignores its own errors, which would hide the failure being logged."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        pass  # the default puts a traceback on the screen


@dataclass(frozen=True)
class _Path:
    """An attribute that gives a fixed path below a workspace's root."""

    relative: str

    def __get__(self, workspace: "Workspace", owner: type) -> Path:
        return workspace.root / self.relative


@dataclass(frozen=True)
class Workspace:
    root: Path

    settings_file = _Path("tui-attend.toml")
    register_file = _Path("register.sqlite3")
    faces = _Path("faces")
    rosters = _Path("rosters")
    archive = _Path("rosters/archive")
    """The rosters of classes that were put away."""
    timetable_file = _Path("timetable.txt")
    rooms_file = _Path("rooms.toml")
    rooms_lock = _Path(".tui-attend/rooms.lock")
    backups = _Path("backups")
    state = _Path(".tui-attend")
    """Locks, the log, caches and other files that the admin never edits."""
    cache = _Path(".tui-attend/cache")
    """Derived from `faces/`, and safe to delete."""
    review_crops = _Path(".tui-attend/review")
    trash = _Path(".tui-attend/trash")
    """Deleted photos, kept for undo."""
    privacy_log = _Path(".tui-attend/privacy.log")
    """The privacy log: opt-outs, erasures, and where backups and exports went."""
    spare_privacy_log = _Path("privacy-log.spare")
    """Outside the hidden folder, which a copy by hand may leave behind."""
    privacy_lock = _Path(".tui-attend/withdrawals.lock")
    backup_key_file = _Path(".tui-attend/backup.key")
    staging = _Path(".tui-attend/restoring")
    """Where a restore unpacks."""
    faces_lock = _Path(".tui-attend/faces.lock")
    """Shared by whatever copies or learns from faces. An erasure takes it alone, and so comes after them."""
    session_lock = _Path(".tui-attend/session.lock")
    """Shared by every runner. A restore takes it alone."""
    launcher_lock = _Path(".tui-attend/launcher.lock")
    retraining_lock = _Path(".tui-attend/retraining.lock")
    """Runners take turns at it, so that one studies a new photo and the rest find it in the cache."""
    log_file = _Path(".tui-attend/log")
    rosters_lock = _Path(".tui-attend/rosters.lock")
    reports_lock = _Path(".tui-attend/reports.lock")
    erasing_lock = _Path(".tui-attend/erasing.lock")
    outbox_file = _Path(".tui-attend/outbox.sqlite3")
    """Mail and alerts that wait, and what was sent. A restore never takes anything out of it."""
    outbox_lock = _Path(".tui-attend/outbox.lock")
    workbook_state = _Path(".tui-attend/workbooks")

    @property
    def reports(self) -> Path:
        return self.root / Path(self.settings().reports_folder).expanduser()

    @property
    def nightly_backups(self) -> Path:
        return self.root / Path(self.settings().backup_folder).expanduser()

    def failures_file(self, job: str) -> Path:
        return self.state / f"failed-{job}.json"

    def room_lock(self, room: str) -> Path:
        """Held by the room's runner."""
        return self.state / f"room-{short_digest(room.casefold())}.lock"

    def class_lock(self, class_name: str) -> Path:
        """Held by the class's runner, and while the class is renamed or archived."""
        return self.state / f"class-{short_digest(class_name.casefold())}.lock"

    def session_socket(self, room: str) -> Path:
        return self.state / (f"session-{short_digest(room.casefold())}.socket" if room else "session.socket")

    def session_sockets(self) -> list[Path]:
        return list(self.state.glob("session*.socket"))

    def launcher_socket(self, key: str) -> Path:
        return self.state / f"launcher-{key}.socket"

    def exists(self) -> bool:
        return self.settings_file.is_file()

    def create(self, engine: str) -> None:
        """Make what is missing, and keep what is there."""
        (self.root / "reports").mkdir(parents=True, exist_ok=True)
        self._protect()
        Register(self.register_file).close()
        save_settings(self.settings_file, engine=engine)

    def open(self) -> "Workspace":
        self.require_folder()
        self._require_register()
        self._protect()
        self._start_log()
        return self

    def require_folder(self) -> None:
        """Check that this is a workspace, without needing its register, which may be damaged or gone."""
        if not self.exists():
            raise AttendError(
                f"{self.root} is not a workspace.", "Create one with `tui-attend init`, or name another with -w DIR."
            )
        private_folder(self.state)

    def refuse_root(self) -> None:
        """Refuse to run as root in another user's workspace, where it would leave files that they cannot open."""
        if os.geteuid() == 0 and self.state.is_dir() and (owner := self.state.stat().st_uid):
            raise AttendError(
                f"{self.root} belongs to another user.",
                f"Run tui-attend as them, with `sudo -u '#{owner}'`, or take the workspace over with `chown -R`.",
            )

    def settings(self) -> Settings:
        """Read the settings afresh, since the admin may edit the file at any time."""
        return load_settings(self.settings_file)

    def register(self) -> Register:
        """A connection for the calling thread. Use it in a `with` block."""
        self._require_register()
        return Register(self.register_file)

    def faces_out_of_reach(self) -> bool:
        """Whether `faces/` is on a share or disk that has gone, so that finding no photos there proves nothing."""
        try:
            with os.scandir(self.faces) as entries:
                if any(entries) or not self.faces.is_symlink():
                    return False
        except FileNotFoundError:
            return self.faces.is_symlink()
        except OSError:
            return True
        # A bare mount point. A folder that was ever learnt from keeps its index, even with everyone erased.
        with suppress(AttendError), self.register() as register:
            return bool(register.labels())
        return False

    def _require_register(self) -> None:
        # SQLite would take either for a new register, in which nobody has opted out.
        if not (self.register_file.exists() and self.register_file.stat().st_size):
            raise AttendError(
                f"{self.register_file} is missing or empty.",
                f"{HOW_TO_RESTORE} Failing that, `tui-attend init` starts an empty one, with no opt-outs in it.",
            )

    def _protect(self) -> None:
        # Copying photos in with `cp -a` or rsync brings the other folder's permissions along.
        for folder in (self.faces, self.rosters, self.state):
            if not folder.is_symlink():
                private_folder(folder)
            with suppress(OSError):  # a share may be gone, read-only or without permissions, which `doctor` reports
                if stat.S_IMODE(folder.stat().st_mode) & ~PRIVATE_FOLDER & 0o777:
                    folder.chmod(PRIVATE_FOLDER)

    def _start_log(self) -> None:
        if self.log_file.exists() and self.log_file.stat().st_size > LARGEST_LOG:
            self.log_file.replace(self.log_file.with_suffix(".old"))
        self.log_file.touch(0o600)
        handler = _LogFile(self.log_file, encoding="utf-8", errors="replace", delay=True)
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s: %(message)s", force=True)
