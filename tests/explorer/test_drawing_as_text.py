"""Grids, plots and words, as characters and their colours."""

import numpy as np
import pytest
from rich.color import Color

from pixrex.matching.scans import Pattern
from pixrex_app.explorer.state.appearance import Appearance
from pixrex_app.render.grids import Look, as_text, gallery, grid, grid_lines, shade_lines
from pixrex_app.render.palettes import DARK, LIGHT
from pixrex_app.render.plots import bars, line_plot
from pixrex_app.views.curves import Series
from pixrex_app.views.matches import IN_BOX, INK, ODD_MATCH, mark
from pixrex_app.views.paraphrase import paraphrase


def drawn(regex, row, look):
    codes, _ = mark(Pattern(regex, "rows"), np.array([[[pixel == "1" for pixel in row]]]))
    return grid(codes[0], look).plain


def test_neighbouring_matches_and_matched_background_have_their_own_marks():
    assert drawn("10", "1010110", Look()) == "██[]▓▓()▒▒██[]"
    assert drawn("10", "1010110", Look(ascii=True)) == "##[]@@()++##[]"
    assert drawn("10", "1010110", Look("digits")) == "1=0=1~0~1 1=0="
    assert drawn("^", "01", Look()) == "|·▒▒"


def colours_of(lines):
    """[row of half characters, column]: what a terminal would paint."""
    cells = [[(glyph, style) for text, style, _ in line for glyph in text] for line in lines]
    assert {glyph for line in cells for glyph, _ in line} <= set("▀█")
    return [
        [colour and colour.name for colour in (getattr(style, half) for _, style in line)]
        for line in cells
        for half in ("color", "bgcolor")
    ]


@pytest.mark.parametrize("zoom", [1, 2, 3])
def test_pixel_art_has_square_pixels_and_says_all_by_colour(zoom):
    codes = np.array([[0, INK, INK + ODD_MATCH], [ODD_MATCH, IN_BOX, IN_BOX + INK], [INK, 0, 0]])
    paints, look = DARK.paints, Look("art", palette=DARK, zoom=zoom)
    wanted = [
        [paints.ground, paints.ink, paints.matched[0]],
        [paints.tints[0], paints.box, paints.boxed_ink],
        [paints.ink, paints.ground, paints.ground],
    ]
    lines = grid_lines(codes, look)
    assert colours_of(lines)[: 3 * zoom] == np.repeat(wanted, zoom, 0).repeat(zoom, 1).tolist()
    assert look.size((3, 3)) == (3 * zoom, len(lines))


@pytest.mark.parametrize("paints", [DARK.paints, LIGHT.paints])
def test_ink_stands_further_from_the_ground_than_any_tint(paints):
    def distance(colour):
        ours, ground = (np.array(Color.parse(each).triplet) for each in (colour, paints.ground))
        return abs((ours - ground) @ [0.3, 0.59, 0.11])

    inks, tints = (paints.ink, paints.boxed_ink, *paints.matched), (paints.box, *paints.tints)
    assert min(map(distance, inks)) > 2 * max(map(distance, tints))


def test_scaling_down_loses_no_match():
    codes = np.zeros((6, 6), int)
    codes[1, 1], codes[3:, 3:] = ODD_MATCH, INK
    assert grid(codes, Look(stride=3)).plain.splitlines() == ["[]· ", "· ▒▒"]


@pytest.mark.parametrize(
    ("shape", "room", "size"),
    [((8, 8), (44, 10), (8, 4)), ((8, 8), (135, 26), (24, 12)), ((28, 28), (135, 28), (26, 13))],
)
def test_ten_images_are_as_large_as_fits(shape, room, size):
    assert Appearance().fitting(shape, room, 10).size(shape) == size


def test_half_size_images_mark_matches_by_shape():
    rows = ["1010110", "1010110", "0000000", "1010110"]
    ink = np.array([[[pixel == "1" for pixel in row] for row in rows]])
    (codes,), _ = mark(Pattern("10", "rows"), ink)
    assert grid(codes, Look("compact")).plain.splitlines() == ["▀°▄o⣿▀°", "▄o▖v⣤▄o"]


@pytest.mark.parametrize("shape", [(28, 28), (33, 31), (128, 128), (5, 200)])
@pytest.mark.parametrize("ascii", [False, True])
def test_a_large_image_is_thinned_to_fit_and_its_heat_map_keeps_a_lone_pixel(shape, ascii):
    look, shares = Appearance(ascii=ascii, colour=False).look(shape), np.zeros(shape)
    shares[-1, -1] = 1
    width, height = look.size(shape)
    assert height <= (32 if ascii else 16)
    for drawn in (grid(shares.astype(int), look), as_text(shade_lines(shares, look))):
        assert [line.cell_len for line in drawn.split()] == [width] * height
    assert drawn.plain[-1] not in "·. "


@pytest.mark.parametrize("pixels", ["art", "blocks", "compact"])
def test_a_gallery_fits_its_width(pixels):
    look, image = Look(pixels), np.ones((5, 7), np.uint8)
    lines = gallery([("[a long caption]", image)] * 3, look, 2 * look.size((5, 7))[0] + 1).split()
    assert max(line.cell_len for line in lines) == 2 * look.size((5, 7))[0] + 1
    assert len(lines) == 2 * (look.size((5, 7))[1] + 1) + 1


def test_a_plot_in_ascii():
    rising, level = Series("up", range(5), range(5)), Series("", range(5), [4, 4, None, 4, 4])
    lines = line_plot([rising, level], 7, 7, ascii=True, marks=[3]).plain.splitlines()
    assert lines[:6] == ["4+....*", " |   **", "2+  ** ", " | **  ", "0+**   ", " +---^-"]


def test_lines_are_unbroken_and_differ_without_colour():
    series = [Series("", range(4), [0, 0, 2, 2]), Series("", range(4), [4, 3, 3, 4])]
    lines = line_plot(series, 6, 7).plain.splitlines()
    assert [line[2:] for line in lines[:5]] == ["─╮ ╭", " ╰─╯", "  ┏━", "  ┃ ", "━━┛ "]


def test_bars_are_in_proportion():
    assert bars([("a", 4), ("b", 1)], 12, ascii=True).plain == "a ######## 4\nb ##       1"


def test_a_regex_is_read_aloud():
    assert paraphrase("00011$") == "3 blank, 2 ink, the end"
    assert paraphrase("^1(01|.)?0{2,4}") == (
        "the start, ink, maybe (blank then ink or any), 2 to 4 blank"
    )
