"""Reading a model file, with a remedy when it cannot be."""

from contextlib import suppress
from pathlib import Path

from tui_attend.errors import AttendError
from tui_attend.vision.models import FILES, HOW_TO_GET_THEM


def read_model(path: Path) -> bytes:
    """Python reads the file, since OpenCV kills the process on a path that is not UTF-8."""
    with suppress(OSError):
        content = path.read_bytes()
        # A file with damaged weights loads as well as a whole one, and then gives wrong answers.
        if any(file.matches(content) for file in FILES if file.name == path.name):
            return content
    raise AttendError(f"The face model {path} is missing or damaged.", HOW_TO_GET_THEM)
