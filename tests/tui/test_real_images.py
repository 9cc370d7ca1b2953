"""Photos as real images, on pseudo-terminals that answer as xterm, Kitty and tmux do."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

from tests.session.test_review import session_with, unsure
from tests.support import COMMAND, statuses
from tests.terminal import IMAGE, Terminal
from tui_attend.tui.image_protocols import kitty, sixel
from tui_attend.vision.preview import Preview

CELL_SIZE = "\x1b[6;20;10t"
XTERM, KITTY, TMUX = "\x1b[?64;1;2;4;6;9;15;16;17;18;21;22;28c", "\x1b[?62;c", "\x1b[?1;2;4c"
DELETE = b"\x1b_Ga=d"


def from_sixel(sequence):
    width, height, body = re.fullmatch(r'\x1bP0;1q"1;1;(\d+);(\d+)(.*)\x1b\\', sequence).groups()
    pixels, palette, x, y = np.full((int(height), int(width), 3), -999), {}, 0, 0
    for colour, rgb, move, count, character in re.findall(r"#(\d+)(?:;2;([\d;]+))?|([$-])|(?:!(\d+))?([?-~])", body):
        if rgb:
            palette[colour] = [int(percent) * 2.55 for percent in rgb.split(";")]
        elif colour:
            ink = palette[colour]
        elif move:
            x, y = 0, y + 6 * (move == "-")
        else:
            rows = [y + bit for bit in range(6) if ord(character) - 63 >> bit & 1]
            pixels[rows, x : (x := x + int(count or 1))] = ink
    return pixels


def from_kitty(sequence):
    chunks = re.findall(r"\x1b_G[^;]*m=([01]);(.*?)\x1b\\", sequence)
    assert "".join(more for more, _ in chunks) == "1" * (len(chunks) - 1) + "0"
    assert max(len(data) for _, data in chunks) <= 4096
    return np.asarray(Image.open(io.BytesIO(base64.b64decode("".join(data for _, data in chunks))))).astype(int)


@pytest.mark.parametrize(("width", "height"), [(1, 2), (50, 61), (200, 180)])
def test_both_protocols_carry_the_picture(width, height):
    colours = np.array([[0, 0, 0], [255, 255, 255], [200, 120, 90], [30, 60, 160]], np.uint8)
    choices = np.arange(height)[:, None] * 4 // height + np.zeros(width, int)  # four stripes, and specks on them
    choices = np.where(np.random.default_rng(0).random(choices.shape) < 0.01, 3 - choices, choices)
    choices[:2, 0] = 0, 1
    preview = Preview(width, height, (pixels := colours[choices]).tobytes())
    assert np.abs(from_sixel(sixel(preview, width, height)) - pixels).max() <= 16
    assert (from_kitty(kitty(preview, width, height, 5, 3)) == pixels).all()


@pytest.fixture
def review(lab):
    """Opens Review. The terminal answers late, once the faces are drawn in blocks."""
    session_with(lab, unsure("006", 20))
    opened = []

    def open_on(answer, **environment):
        opened.append(terminal := Terminal(COMMAND, "-w", lab.root, COLORTERM="", **environment))
        terminal.sees("Review(1)")
        terminal.type("4")
        terminal.until(lambda: "─ Amir Haddad ─" in terminal.text and "▀" in terminal.text)
        assert b"\x1b[16t\x1b[c" in terminal.received
        assert not IMAGE.search(terminal.received)
        terminal.type(CELL_SIZE + answer)
        return terminal

    yield open_on
    for terminal in opened:
        terminal.process.close(force=True)


def images_after(terminal, keys, count, opening):
    """Type the keys, and wait for so many more sequences that begin with `opening`."""

    def found():
        return [image for image in IMAGE.findall(terminal.received, start) if image.startswith(opening)]

    start = len(terminal.received)
    terminal.type(keys)
    terminal.until(lambda: len(found()) >= count and found()[count - 1].endswith(b"\x1b\\"))
    return found()


def test_sixel_images_fill_the_blocks_cells_and_come_back_after_a_dialog(review):
    terminal = review(XTERM)
    seen, known = (from_sixel(image.decode()) for image in images_after(terminal, "", 2, b"\x1bP")[:2])
    assert seen.shape[0] == known.shape[0] == 15 * 20
    assert seen.min() >= 0  # no pixel of the blocks shows through
    assert seen.std() > 20
    terminal.type("?")
    terminal.sees("Help: Review")
    images_after(terminal, "\x1b", 2, b"\x1bP")
    terminal.type(" ")
    terminal.sees("mark them")
    terminal.until(lambda: re.search(rb'\x1bP0;1q"1;1;\d+;400#', terminal.received))


def test_kitty_images_go_when_their_faces_do(review):
    terminal = review(KITTY, TERM="xterm-kitty")
    images_after(terminal, "", 2, b"\x1b_Ga=T")
    images_after(terminal, "d", 1, DELETE)
    terminal.sees("Nothing waits")
    terminal.until(lambda: IMAGE.findall(terminal.received)[-1].startswith(DELETE))


def test_tmux_gets_blocks_and_its_answers_are_not_keys(review, lab):
    terminal = review(TMUX, TERM="tmux-256color")
    terminal.type("a")  # which a stray ? or digit would have taken elsewhere
    terminal.sees("Marked Amir Haddad")
    assert statuses(lab)["006"] == "present"
    assert not IMAGE.search(terminal.received)
