"""The workspace's TOML settings. Each field below is one setting, with its help and its rule."""

import difflib
import tomllib
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from tui_attend.errors import AttendError
from tui_attend.files import locked, private_folder, write_atomically
from tui_attend.vision.engine_specs import ENGINES
from tui_attend.vision.sources.address import without_secrets


def _setting(default: object, help: str, expects: str = "true or false", allows: Any = lambda _: True) -> Any:
    return field(default=default, metadata={"help": help, "expects": expects, "allows": allows})


def _number(default: int, help: str, least: int, most: int, kind: str = "a number") -> Any:
    return _setting(default, help, f"{kind} from {least} to {most}", lambda number: least <= number <= most)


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


FIELDS: dict[str, Field[Any]] = {setting.name: setting for setting in fields(Settings)}


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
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
        close = difflib.get_close_matches(name.lower(), FIELDS, n=1)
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
        raise AttendError(f"{name} cannot be {shown}.", f"Make it {setting.metadata['expects']}.")
    return value
