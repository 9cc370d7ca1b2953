"""Having systemd start `serve` at boot, as a service of the admin's own account."""

import getpass
import hashlib
import os
import subprocess
import sys
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.files import SHARED_FILE, write_atomically
from tui_attend.workspace import Workspace

# A service inherits nothing from the shell, and these decide where the models and the camera's lock are.
_PASSED_ON = ("TUI_ATTEND_MODELS", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "TZ")


def unit_path(workspace: Workspace) -> Path:
    """Each workspace has a unit of its own."""
    import platformdirs

    digest = hashlib.sha256(os.fsencode(workspace.root.resolve())).hexdigest()[:8]
    return platformdirs.user_config_path() / "systemd" / "user" / f"tui-attend-{digest}.service"


def unit_text(workspace: Workspace) -> str:
    root = _quoted(str(workspace.root.resolve())).replace("$", "$$")
    settings = {name: value for name in _PASSED_ON if (value := os.environ.get(name))}
    if "TUI_ATTEND_MODELS" in settings:
        settings["TUI_ATTEND_MODELS"] = str(Path(settings["TUI_ATTEND_MODELS"]).expanduser().absolute())
    lines = [
        "[Unit]",
        "Description=tui-attend: attendance by the timetable",
        "StartLimitIntervalSec=0",
        "",
        "[Service]",
        f"ExecStart={_quoted(sys.executable)} -P -m tui_attend -w {root} serve",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in settings.items()),
        "Restart=always",
        "RestartSec=10",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join([*lines, ""])


def install_service(workspace: Workspace) -> Path:
    """Write the unit, enable it and start it. Doing it again is harmless."""
    path = unit_path(workspace)
    path.parent.mkdir(parents=True, exist_ok=True)
    _systemctl("show-environment")  # first, so that a PC on which it does not answer is left with no unit
    write_atomically(path, unit_text(workspace).encode(), SHARED_FILE)
    _systemctl("daemon-reload")
    _systemctl("enable", "--now", path.name)
    if not lingers():
        try:
            ask("loginctl", "--no-ask-password", "enable-linger", getpass.getuser())
        except AttendError as error:
            raise AttendError(
                f"The service runs, but only while you are logged in. {error.cause}", how_to_linger()
            ) from None
    return path


def remove_service(workspace: Workspace) -> None:
    path = unit_path(workspace)
    if not path.exists():
        raise AttendError("No service is installed for this workspace.", "`tui-attend service install` makes one.")
    _systemctl("disable", "--now", path.name)
    path.unlink()
    _systemctl("daemon-reload")


def lingers() -> bool:
    """Whether this account's services run from boot, and on after logging out."""
    try:
        return ask("loginctl", "show-user", getpass.getuser(), "--property=Linger", "--value") == "yes"
    except AttendError:
        return False


def how_to_linger() -> str:
    return f"Run `sudo loginctl enable-linger {getpass.getuser()}`."


def ask(*command: str) -> str:
    """What one of systemd's tools prints."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    except FileNotFoundError:
        raise AttendError(f"This PC has no {command[0]}.") from None
    except subprocess.TimeoutExpired:
        raise AttendError(f"{command[0]} does not answer.") from None
    if done.returncode:
        raise AttendError(f"`{' '.join(command)}` failed: {done.stderr.strip().rstrip('.')}.")
    return done.stdout.strip()


def _systemctl(*words: str) -> None:
    try:
        ask("systemctl", "--user", *words)
    except AttendError as error:
        raise AttendError(
            error.cause,
            "Log in as the workspace's owner, not through su or sudo. "
            "Without systemd, have the PC run `tui-attend -w DIR serve` at boot.",
        ) from None


def _quoted(word: str) -> str:
    """As systemd.syntax(7) reads it. A percent sign would start a specifier."""
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}" for byte in os.fsencode(word))
    return f'"{"".join(escaped).replace("%", "%%")}"'
