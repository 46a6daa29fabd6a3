"""Pixels as characters, for terminals without colour or Unicode, and for the view of 0s and 1s.

A pixel is two characters wide, so that it looks square. Ink is solid and background is hollow,
matched or not, and matches take two forms in turn, so that neighbours can be told apart. In the
compact form a character stands for two pixels, one above the other, and takes its shape from the
one that has more to tell.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np
from rich.segment import Segment
from rich.style import Style

from pixrex.arrays import Array, Integers
from pixrex_app.render.palettes import Palette
from pixrex_app.render.pixel_art import Line
from pixrex_app.views.matches import CODES, EMPTY_MATCH, EVEN_MATCH, IN_BOX, INK, ODD_MATCH

# Background and ink: unmatched, in an odd match, in an even one, and in a rule's box.
BLOCKS = ("· ", "▒▒", "[]", "██", "()", "▓▓", "::", "▒▒")
ASCII_BLOCKS = (". ", "++", "[]", "##", "()", "@@", "::", "++")
DIGITS = ("0 ", "1 ", "0=", "1=", "0~", "1~", "0:", "1:")
SHADES = ("· ", "░░", "▒▒", "▓▓", "██")
ASCII_SHADES = (". ", "::", "++", "**", "##")
SHADE_STEPS = (0.08, 0.3, 0.55, 0.8)

_HALVES = {  # for the upper pixel, the lower, and both; a later kind has more to tell
    0: "   ",
    IN_BOX: "˙.:",
    INK: "⠛⣤⣿",
    EMPTY_MATCH: "',|",
    EVEN_MATCH: "^vx",
    ODD_MATCH: "°o8",
    INK + EVEN_MATCH: "▘▖▓",
    INK + ODD_MATCH: "▀▄█",
}


def full_size(codes: Integers, glyphs: tuple[str, ...], palette: Palette) -> list[Line]:
    return _draw(codes, _cells(glyphs, palette))


def half_size(codes: Integers, palette: Palette) -> list[Line]:
    rows = np.concatenate([codes, np.zeros_like(codes[: len(codes) % 2])]).astype(int)
    return _draw(rows[::2] * CODES + rows[1::2], _half_cells(palette))


def shades(shares: Array, glyphs: Sequence[str], palette: Palette) -> list[Line]:
    colours = [palette.faint, *[palette.matches[0]] * (len(glyphs) - 1)]
    cells = [Segment(glyph, Style(color=c)) for glyph, c in zip(glyphs, colours, strict=True)]
    return _draw(np.digitize(shares, SHADE_STEPS), cells)


def _draw(codes: Integers, cells: Sequence[Segment]) -> list[Line]:
    return [
        [
            Segment(cells[code].text * len(list(run)), cells[code].style)
            for code, run in groupby(row)
        ]
        for row in codes.tolist()
    ]


@cache
def _cells(glyphs: tuple[str, ...], palette: Palette) -> list[Segment]:
    """[code]: a pixel's two characters."""
    literal = glyphs == DIGITS
    unmatched = [Style(color=palette.faint), Style(color=palette.ink, bold=literal)]
    styles = list(unmatched)
    for colour in palette.matches:
        styles += [
            Style(color=colour, bold=True),
            Style(color=colour, reverse=literal, bold=literal),
        ]
    cells = [Segment(*cell) for cell in zip(glyphs, styles + unmatched, strict=True)]
    plain, boxed = cells[:EMPTY_MATCH], cells[EMPTY_MATCH:]
    return [*plain, *(Segment(f"|{glyph[0]}", style) for glyph, style, _ in plain), *boxed]


@cache
def _half_cells(palette: Palette) -> list[Segment]:
    """[upper code, lower code], flattened: one character for two pixels."""
    codes, ranks = range(CODES), list(_HALVES)
    kinds = [EMPTY_MATCH if code == EMPTY_MATCH + INK else code for code in codes]
    kinds = [kind if kind in _HALVES else kind % EMPTY_MATCH for kind in kinds]
    odd, even = palette.matches
    colours = [palette.faint, palette.ink, odd, odd, even, even]

    def cell(upper: int, lower: int) -> Segment:
        shown, other = sorted((upper, lower), key=lambda code: -ranks.index(kinds[code]))
        glyph = _HALVES[kinds[shown]][2 if kinds[shown] == kinds[other] else shown != upper]
        return Segment(glyph, Style(color=colours[shown % EMPTY_MATCH]))

    return [cell(upper, lower) for upper in codes for lower in codes]
