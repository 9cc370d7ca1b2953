import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tui_attend.tui.views.live import late_text
from tui_attend.tui.widgets.columns import GAP, Column, fit, segments
from tui_attend.tui.widgets.outlines import stamps
from tui_attend.tui.widgets.quadrants import Quadrants
from tui_attend.tui.widgets.shading import Ascii
from tui_attend.vision.preview import Outline


@given(st.text(st.sampled_from("aÉ 王\x1b\n[/]م\u0301"), max_size=20), st.integers(1, 20))
def test_a_cell_is_exactly_as_wide_as_its_column_and_holds_no_control(text, width):
    drawn = "".join(segment.text for segment in segments(text, width))
    assert cell_len(drawn) == width
    assert drawn.isprintable()


@given(st.integers(24, 200))
def test_columns_fit_and_only_optional_ones_go(width):
    columns = [Column("a", str, 14, 28), Column("b", str, 8), Column("c", str, 16, 60, optional=True)]
    fitted = fit(columns, width)
    assert [column.title for column, _ in fitted] == list("abc" if width >= 42 else "ab")
    assert sum(size + GAP for _, size in fitted) - GAP <= width


def test_a_cameras_noise_changes_no_cell_but_a_person_does():
    noise = np.random.default_rng(1)
    scene = np.linspace(20, 220, 40)[None, :, None].repeat(32, 0).repeat(3, 2)
    shading = Ascii(16, 40)
    assert shading.update(scene).all()
    assert not any(shading.update(scene + noise.normal(0, 2, scene.shape)).any() for _ in range(30))
    scene[8:16, :10] = 200
    assert shading.update(scene).sum() == 4 * 10


@pytest.mark.parametrize("colour_system", ["standard", "256"])
def test_without_true_colour_a_dim_photo_is_drawn_from_black_to_white_in_greys(colour_system):
    skin = np.linspace(0.1, 0.7, 40)[None, :, None].repeat(4, 0) * [224, 172, 140]
    shading = Quadrants(colour_system)
    shading.update(skin)
    papers = [style.bgcolor.get_truecolor() for _, style in shading.row(0)]
    assert all(red == green == blue for red, green, blue in papers)
    assert papers == sorted(papers)
    assert papers[0].red < 20 < 190 < papers[-1].red


def test_the_countdown_runs_from_the_bell_to_the_late_limit():
    assert [late_text(elapsed, 600) for elapsed in (-5, 0, 535, 601)] == [
        "",
        "late in 10:00",
        "late in 1:05",
        "now late",
    ]


def test_in_a_crowd_no_name_covers_another_or_leaves_the_picture():
    seats = list(itertools.product(range(6), range(5)))
    outlines = [Outline(x / 6 + 0.05, y / 5, x / 6 + 0.09, y / 5 + 0.07, "recognised", f"{x}{y}") for x, y in seats]
    names = {outline.person: f"Ann{outline.person} Longsurname" for outline in outlines}
    labels = [stamp for stamp in stamps(outlines, names, 42, 16) if stamp.style.reverse]
    cells = [(stamp.y, stamp.x + offset) for stamp in labels for offset in range(cell_len(stamp.text))]
    assert len(labels) == 30
    assert len(cells) == len(set(cells))
    assert all(0 <= y < 16 and 0 <= x < 42 for y, x in cells)
