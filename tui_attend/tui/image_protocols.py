"""Encodes a photo for the two ways in which terminals show real images: Sixel, and Kitty's graphics protocol."""

import base64
import io
import re

import numpy as np
from PIL import Image, ImageOps

from tui_attend.vision.preview import Preview

SIXEL_COLOURS = 16
"""The most that every Sixel terminal has. They are chosen for each photo, which is enough for a face."""
_SAMPLE = 48
"""Pixels on each side of the copy from which the colours are chosen. The whole photo would take half a second."""
_BAND = 6
"""Pixels that one Sixel character stands for, from top to bottom."""
_REPEATS = re.compile(rb"(.)\1{3,}")
_KITTY_CHUNK = 4096
_KITTY_LEAST_HEIGHT = 128
"""Pixels. Kitty would enlarge a smaller photo into visible squares."""


def sixel(preview: Preview, width: int, height: int) -> str:
    """Return the sequence that draws `preview` at the cursor, in so many pixels."""
    chosen = _fitted(preview, _SAMPLE, _SAMPLE).quantize(SIXEL_COLOURS, kmeans=1)
    image = _fitted(preview, width, height).quantize(palette=chosen, dither=Image.Dither.NONE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))[:SIXEL_COLOURS] * 100 // 255
    colours = "".join(f"#{number};2;{red};{green};{blue}" for number, (red, green, blue) in enumerate(palette))
    pixels, bands = np.asarray(image), []
    for top in range(0, height, _BAND):
        band = pixels[top : top + _BAND]
        layers = (b"#%d%b" % (colour, _layer(band == colour)) for colour in np.unique(band))
        bands.append(b"$".join(layers).decode())
    # The 1 leaves alone what a last, short band would reach below the picture.
    return f'\x1bP0;1q"1;1;{width};{height}{colours}{"-".join(bands)}\x1b\\'


def kitty(preview: Preview, width: int, height: int, columns: int, rows: int) -> str:
    """Return the sequence that draws `preview` at the cursor, over cells that have so many pixels."""
    scale = min(max(preview.height, _KITTY_LEAST_HEIGHT) / height, 1)  # the terminal enlarges it, to spare the link
    _fitted(preview, max(round(width * scale), 1), max(round(height * scale), 1)).save(png := io.BytesIO(), "PNG")
    data = base64.b64encode(png.getvalue()).decode()
    starts = range(0, len(data), _KITTY_CHUNK)
    opening = f"a=T,f=100,c={columns},r={rows},C=1,"
    return "".join(  # q=2 asks for no answer, which would arrive as keys
        f"\x1b_G{opening * (at == 0)}q=2,m={int(at != starts[-1])};{data[at : at + _KITTY_CHUNK]}\x1b\\"
        for at in starts
    )


def _fitted(preview: Preview, width: int, height: int) -> Image.Image:
    photo = Image.frombytes("RGB", (preview.width, preview.height), preview.rgb)
    photo = ImageOps.autocontrast(photo, preserve_tone=True)  # a face in a dim doorway
    return ImageOps.fit(photo, (width, height), Image.Resampling.LANCZOS)


def _layer(is_set: np.typing.NDArray[np.bool_]) -> bytes:
    """Encode the pixels of one colour in one band."""
    characters = (np.packbits(is_set, axis=0, bitorder="little")[0] + ord("?")).tobytes().rstrip(b"?")
    return _REPEATS.sub(lambda run: b"!%d%b" % (len(run[0]), run[1]), characters)
