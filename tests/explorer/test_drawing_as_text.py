"""Grids, plots and words, without any colour."""

import numpy as np
import pytest

from pixrex.matching.scans import Pattern
from pixrex_app.explorer.state.appearance import Appearance
from pixrex_app.explorer.widgets.wording import paraphrase
from pixrex_app.render.grids import Look, as_text, gallery, grid, shade_lines
from pixrex_app.render.plots import bars, line_plot
from pixrex_app.views.curves import Series
from pixrex_app.views.matches import mark


def drawn(regex, row, look):
    codes, _ = mark(Pattern(regex, "rows"), np.array([[[pixel == "1" for pixel in row]]]))
    return grid(codes[0], look).plain


def test_neighbouring_matches_and_matched_background_have_their_own_marks():
    assert drawn("10", "1010110", Look()) == "██[]▓▓()▒▒██[]"
    assert drawn("10", "1010110", Look(ascii=True)) == "##[]@@()++##[]"
    assert drawn("10", "1010110", Look("digits")) == "1=0=1~0~1 1=0="
    assert drawn("^", "01", Look()) == "|·▒▒"


def test_half_size_images_mark_matches_by_shape():
    rows = ["1010110", "1010110", "0000000", "1010110"]
    ink = np.array([[[pixel == "1" for pixel in row] for row in rows]])
    (codes,), _ = mark(Pattern("10", "rows"), ink)
    assert grid(codes, Look("compact")).plain.splitlines() == ["▀°▄o⣿▀°", "▄o▖v⣤▄o"]


@pytest.mark.parametrize("shape", [(28, 28), (33, 31), (128, 128), (5, 200)])
@pytest.mark.parametrize("ascii", [False, True])
def test_a_large_image_is_thinned_to_fit_and_its_heat_map_keeps_a_lone_pixel(shape, ascii):
    look, shares = Appearance(ascii=ascii).look(shape), np.zeros(shape)
    shares[-1, -1] = 1
    width, height = look.size(shape)
    assert height <= (32 if ascii else 16)
    for drawn in (grid(shares.astype(int), look), as_text(shade_lines(shares, look))):
        assert [line.cell_len for line in drawn.split()] == [width] * height
    assert drawn.plain[-1] not in "·. "


@pytest.mark.parametrize("pixels", ["blocks", "compact"])
def test_a_gallery_fits_its_width(pixels):
    look, image = Look(pixels), np.ones((5, 7), np.uint8)
    lines = gallery([("[a long caption]", image)] * 3, look, 2 * look.size((5, 7))[0] + 2).split()
    assert max(line.cell_len for line in lines) == 2 * look.size((5, 7))[0] + 2
    assert len(lines) == 2 * (look.size((5, 7))[1] + 1) + 1


def test_a_plot_in_ascii():
    rising, level = Series("up", range(5), range(5)), Series("", range(5), [4, 4, None, 4, 4])
    lines = line_plot([rising, level], 7, 7, ascii=True, marks=[3]).plain.splitlines()
    assert lines[:6] == ["4+....*", " |   * ", "2+  *  ", " | *   ", "0+*    ", " +---^-"]


def test_bars_are_in_proportion():
    assert bars([("a", 4), ("b", 1)], 12, ascii=True).plain == "a ######## 4\nb ##       1"


def test_a_regex_is_read_aloud():
    assert paraphrase("^1(01|.)?0{2,4}") == (
        "the start, ink, maybe (blank then ink or any), 2 to 4 blank"
    )
