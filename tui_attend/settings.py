"""The workspace's TOML settings. Each field below is one setting, with its help and its rule."""

import shlex
import tomllib
from dataclasses import Field, dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.files import locked, private_folder, write_atomically
from tui_attend.mail_server import MailServer
from tui_attend.text import EMAIL_ADDRESS
from tui_attend.vision.engine_specs import ENGINES
from tui_attend.vision.sources.address import without_secrets


def _setting(default: object, help: str, expects: str = "true or false", allows: Any = lambda _: True) -> Any:
    return field(default=default, metadata={"help": help, "expects": expects, "allows": allows})


def _number(default: int, help: str, least: int, most: int, kind: str = "a number") -> Any:
    return _setting(default, help, f"{kind} from {least} to {most}", lambda number: least <= number <= most)


def _address(help: str) -> Any:
    expects = "an e-mail address in quotes, or empty"
    return _setting("", help, expects, lambda typed: not typed or EMAIL_ADDRESS.fullmatch(typed))


def _is_command(typed: str) -> bool:
    try:
        return not typed or (bool(shlex.split(typed)) and "\0" not in typed)
    except ValueError:
        return False


@dataclass(frozen=True)
class Settings:
    engine: str = _setting("lbph", "The recogniser.", f"one of {', '.join(ENGINES)}, in quotes", ENGINES.__contains__)
    source: str = _setting(
        "0", "The camera: its number or device path, or an RTSP or HTTP address.", "text in quotes", bool
    )
    late_after_minutes: float = _number(10, "Arrivals after this many minutes are late.", 0, 1440)
    poses_needed: int = _number(15, "People with fewer usable photos are flagged.", 1, 60, "a whole number")
    require_consent: bool = _setting(False, "Match nobody whose consent is not recorded.")
    erase_leavers_after_days: int = _number(
        0, "Erase the face data of those in no class after this many days. 0 is never.", 0, 3650, "a whole number"
    )
    reports_folder: str = _setting(
        "reports", "Where workbooks go. It may be a shared folder.", "a path in quotes", bool
    )
    low_attendance_percent: float = _number(80, "Term reports list students under this.", 0, 100)
    bell: bool = _setting(False, "Ring the terminal's bell at each mark.")
    mail_server: str = _setting(
        "",
        "Sends sheets and alerts: smtp://user:password@host:587, or smtps://.",
        "smtp://user:password@host:port or smtps://user:password@host:port in quotes, or empty",
        lambda typed: not typed or MailServer.parse(typed),
    )
    mail_from: str = _address("The address that mail comes from.")
    office_email: str = _address("Gets the whole school's day, after the last lesson.")
    admin_email: str = _address("Is told of a dead camera, a lesson not taken, a full disk or a failed backup.")
    alert_command: str = _setting(
        "",
        "A program that is given each alert, as JSON on standard input.",
        "a command in quotes, or empty",
        _is_command,
    )
    backup_folder: str = _setting("", "Where `serve` puts nightly backups. Empty makes none.", "a path in quotes")
    backups_kept: int = _number(7, "How many nightly backups are kept. 0 makes none.", 0, 365, "a whole number")

    @property
    def mail_is_on(self) -> bool:
        return bool(self.mail_server and self.mail_from)

    @property
    def alerts_are_on(self) -> bool:
        return bool(self.alert_command or (self.mail_is_on and self.admin_email))

    @property
    def delivery_is_on(self) -> bool:
        return self.mail_is_on or self.alerts_are_on


DESTINATIONS = ("mail_server", "mail_from", "office_email", "admin_email", "alert_command", "backup_folder")
"""The settings that send data away or run a program. A backup never brings them in."""
FIELDS: dict[str, Field[Any]] = {setting.name: setting for setting in fields(Settings)}


_loads = lru_cache(maxsize=4)(tomllib.loads)
"""The file is read afresh at each use, but parsed only when its text has changed."""


def _parse(path: Path) -> dict[str, Any]:
    try:
        return dict(_loads(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        raise AttendError(f"{path} is gone.", "Put it back, or restore a backup.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise AttendError(
            f"{path} is not valid TOML: {error}.", 'Write each line as name = "text" or name = 10.'
        ) from None


def load_settings(path: Path) -> Settings:
    written = _parse(path)
    try:
        return replace(Settings(), **{name: _checked(name, value) for name, value in written.items()})
    except AttendError as error:
        raise AttendError(f"{path}: {error.cause}", error.remedy) from None


def save_settings(path: Path, **changes: object) -> None:
    """Change some settings, keeping the admin's comments. A new file lists every setting."""
    import tomlkit

    with locked(private_folder(path.parent / ".tui-attend") / "settings.lock"):
        if path.exists():
            _parse(path)
            document = tomlkit.parse(path.read_text("utf-8-sig"))
        else:
            document = tomlkit.document()
            for name, setting in FIELDS.items():
                document.add(tomlkit.comment(setting.metadata["help"])).add(name, tomlkit.item(setting.default))
        for name, value in changes.items():
            document[name] = _checked(name, value)
        write_atomically(path, tomlkit.dumps(document).encode())


def parse_setting(name: str, typed: str) -> object:
    """The value that someone means by typing `typed` for this setting."""
    if _field(name).type is str:
        return _checked(name, typed)
    try:
        return _checked(name, tomllib.loads(f"value = {typed.lower()}")["value"])
    except tomllib.TOMLDecodeError:
        return _checked(name, typed)


def _field(name: str) -> Field[Any]:
    if name not in FIELDS:
        from difflib import get_close_matches

        close = get_close_matches(name.lower(), FIELDS, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(FIELDS)}."
        raise AttendError(f"There is no setting called {name}.", remedy)
    return FIELDS[name]


def _checked(name: str, value: Any) -> Any:
    setting = _field(name)
    if name == "source" and type(value) is int:
        value = str(value)
    right_type = type(value) is setting.type or (setting.type is float and type(value) is int)
    if not (right_type and setting.metadata["allows"](value)):
        shown = without_secrets(repr(value)) if name == "source" else repr(value)
        shown = "that" if name in ("mail_server", "alert_command") else shown  # a slip may hide where its secret ends
        raise AttendError(f"{name} cannot be {shown}.", f"Make it {setting.metadata['expects']}.")
    return value
