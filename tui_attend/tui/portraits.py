"""Photos made small for the terminal. They are cropped to the face, which could not be made out otherwise."""

from contextlib import suppress
from pathlib import Path

from tui_attend.errors import AttendError, UnusablePhoto
from tui_attend.vision.preview import Preview
from tui_attend.workspace import Workspace

LONGEST_SIDE = 320  # pixels, about what a real image has at 80x24
MARGIN = 1.12  # brow to chin: a cell spent on the background is lost to the eyes and mouth


def portrait(workspace: Workspace, path: Path, *, whole: bool = False) -> Preview:
    """Preview a photo's main face, or all of it if it has none. Raises UnusablePhoto if it cannot be read."""
    from tui_attend.vision.engines import load_engine
    from tui_attend.vision.image_files import read_photo
    from tui_attend.vision.models import models_folder
    from tui_attend.vision.stills import upright_portrait

    image = read_photo(path)
    if not whole:
        with suppress(AttendError):
            image, face = upright_portrait(load_engine(workspace.settings().engine, models_folder()), image)
            image = image[face.box.grown(MARGIN).slices()]
    side = min(LONGEST_SIDE, max(image.shape[:2]))  # enlarging is left to whatever draws it
    return Preview.of(image, (), (side, side))


def first_portrait(workspace: Workspace, paths: list[Path]) -> Preview | None:
    """Preview the first of these photos that can be read."""
    for path in paths:
        with suppress(UnusablePhoto):
            return portrait(workspace, path)
    return None
