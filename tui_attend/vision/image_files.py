"""Reading photographs as phones, cameras and scanners save them."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np

from tui_attend.errors import UnusablePhoto
from tui_attend.vision.faces import Image

_SUFFIXES = ".jpg .jpeg .jfif .png .pgm .ppm .gif .bmp .tif .tiff .webp .avif .heic .heif"
PHOTO_SUFFIXES = frozenset(_SUFFIXES.split())
LARGEST_PHOTO_FILE = 100_000_000
MOST_MEGAPIXELS = 120
MOST_PORTRAIT_MEGAPIXELS = 50
"""Of a portrait that must be decoded whole, as all but JPEGs must. Several are read at once, even during a session."""
PORTRAIT_SIDE = 1000
# Named, because some of Pillow's other readers run outside programs.
_FORMATS = ["JPEG", "PNG", "PPM", "GIF", "BMP", "TIFF", "WEBP", "AVIF"]
_UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError)


def read_photo(path: Path, *, portrait: bool = False) -> Image:
    """Read a photo as BGR, turned as its EXIF data says. The content decides the format, whatever the suffix.

    A `portrait` is shrunk for as long as its shorter side keeps `PORTRAIT_SIDE` pixels.
    """
    import PIL.Image  # Here, so that a session on a camera never pays for it.
    import PIL.ImageOps

    too_large = UnusablePhoto(f"over {MOST_MEGAPIXELS} megapixels", "Save a smaller copy.")
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            photo: PIL.Image.Image = PIL.Image.open(file, formats=_formats(file.read(12)))
            if photo.width * photo.height > MOST_MEGAPIXELS * 1e6:
                raise too_large
            if portrait:
                photo.draft(None, (PORTRAIT_SIDE, PORTRAIT_SIDE))
                if photo.width * photo.height > MOST_PORTRAIT_MEGAPIXELS * 1e6:
                    raise UnusablePhoto(
                        f"over {MOST_PORTRAIT_MEGAPIXELS} megapixels", "Save a smaller copy, or a JPEG."
                    )
            PIL.ImageOps.exif_transpose(photo, in_place=True)
            if photo.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white
                photo = PIL.Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
            photo = photo if photo.mode == "RGB" else photo.convert("RGB")
            if portrait and (factor := min(photo.size) // PORTRAIT_SIDE) > 1:
                photo = photo.reduce(factor)
            return cv2.cvtColor(np.asarray(photo), cv2.COLOR_RGB2BGR)
    except MemoryError as error:
        raise UnusablePhoto("too large for the free memory", "Save a smaller copy.") from error
    except PIL.Image.DecompressionBombError as error:
        raise too_large from error
    except _UNREADABLE as error:
        reason = error.strerror if isinstance(error, OSError) and error.strerror else "damaged, cut off or not a photo"
        raise UnusablePhoto(f"unreadable ({reason.lower()})", "Copy it again, or save it as a JPEG.") from error


def is_photo(content: bytes) -> bool:
    """Whether a file begins as a photo does. Nothing is decoded."""
    import PIL.Image

    try:
        with warnings.catch_warnings(action="ignore"):
            PIL.Image.open(io.BytesIO(content), formats=_formats(content))
    except (*_UNREADABLE, PIL.Image.DecompressionBombError):
        return False
    return True


def _formats(start: bytes) -> list[str]:
    """The formats that a file with these first bytes may have."""
    if start[4:8] != b"ftyp":
        return _FORMATS
    import pillow_heif

    pillow_heif.register_heif_opener()
    return ["AVIF", "HEIF"]
