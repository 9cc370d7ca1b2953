"""The engines. Each is listed in `vision/engine_specs.py`, and imported only when it is loaded."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from tui_attend.vision.engine_specs import ENGINES, MINIFASNET, require_engine

if TYPE_CHECKING:
    from tui_attend.vision.engine import Engine


def load_engine(name: str, models: Path) -> "Engine":
    from tui_attend.vision.liveness import MiniFASNet

    require_engine(name)
    engine: Engine = resolve_name(f"{__name__}.{ENGINES[name].loader}")(models)
    return replace(engine, liveness=MiniFASNet(models / MINIFASNET.name))
