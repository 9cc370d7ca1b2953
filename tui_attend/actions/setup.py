"""Creating a workspace and changing its settings. The engine never changes without being asked for."""

import time
from dataclasses import dataclass
from pathlib import Path

from tui_attend.backup.redaction import redact_setting
from tui_attend.errors import AttendError
from tui_attend.progress import Progress
from tui_attend.settings import DESTINATIONS, Settings, parse_setting, save_settings
from tui_attend.vision.engine_specs import ENGINES, require_engine
from tui_attend.vision.models import download_models, install_models, lacks_needed_models, require_models
from tui_attend.vision.sources.address import without_secrets
from tui_attend.workspace import Workspace


@dataclass(frozen=True)
class EngineChoice:
    engine: str
    why_not_sface: AttendError | None = None
    why_no_liveness: AttendError | None = None


def set_up(workspace: Workspace, engine: str | None, progress: Progress) -> EngineChoice:
    """With no `engine`, an existing workspace keeps its own, and a new one gets `sface` if the models can be had."""
    choice = EngineChoice(engine or (workspace.settings().engine if workspace.exists() else "sface"))
    require_engine(choice.engine)
    if ENGINES[choice.engine].models:
        try:
            choice = EngineChoice(choice.engine, why_no_liveness=_get_models(None, progress))
        except AttendError as error:
            if engine or workspace.exists():
                raise
            choice = EngineChoice("lbph", error)
    workspace.create(choice.engine)
    return choice


def switch_to_sface(workspace: Workspace, source: Path | None, progress: Progress) -> EngineChoice:
    """Get the models, from a folder or the hub. Where there is no workspace yet, they wait for one."""
    choice = EngineChoice("sface", why_no_liveness=_get_models(source, progress))
    if workspace.exists():
        save_settings(workspace.settings_file, engine="sface")
    return choice


def change_setting(workspace: Workspace, name: str, typed: str) -> Settings:
    """Check and save one setting, and return them all. An engine whose models are missing is refused."""
    if name == "engine":
        require_models(typed)
    save_settings(workspace.settings_file, **{name: parse_setting(name, typed)})
    if name in DESTINATIONS:
        from tui_attend.delivery.sending import follow_settings

        follow_settings(workspace, time.time())
    return workspace.settings()


def shown_setting(settings: Settings, name: str) -> str:
    """A setting's value as it is typed, without any password."""
    value = without_secrets(settings.source) if name == "source" else redact_setting(name, getattr(settings, name))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _get_models(source: Path | None, progress: Progress) -> AttendError | None:
    """Return why the liveness model could not be had. Raises AttendError if one that `sface` needs could not."""
    try:
        if source:
            install_models(source)
        else:
            download_models(progress)
    except AttendError as error:
        if lacks_needed_models():
            raise
        return error
    return None
