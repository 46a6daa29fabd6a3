"""Binary images as character grids, with a pattern's matches marked.

A pixel is two characters wide, so that it looks square. Ink is solid and background is hollow,
matched or not, and matches take two forms in turn, so that neighbours can be told apart. The
characters say all this without colour. In the compact look a character stands for two pixels,
one above the other, and takes its shape from the one that has more to tell.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from pixrex.arrays import Array, Integers
from pixrex_app.render.text import fitted
from pixrex_app.views.card import IN_BOX, IN_MATCH
from pixrex_app.views.matches import EMPTY_MATCH, EVEN_MATCH, INK, ODD_MATCH

GAP = 2  # columns between images

Pixels = Literal["blocks", "digits", "compact"]
Line = list[Segment]

_BLOCKS = ("· ", "▒▒", "[]", "██", "()", "▓▓")
_ASCII_BLOCKS = (". ", "++", "[]", "##", "()", "@@")
_DIGITS = ("0 ", "1 ", "0=", "1=", "0~", "1~")
_HALVES = {  # for the upper pixel, the lower, and both; a later kind has more to tell
    0: "   ",
    INK: "⠛⣤⣿",
    EMPTY_MATCH: "',|",
    EVEN_MATCH: "^vx",
    ODD_MATCH: "°o8",
    INK + EVEN_MATCH: "▘▖▓",
    INK + ODD_MATCH: "▀▄█",
}
_SHADES = ("· ", "░░", "▒▒", "▓▓", "██")
_ASCII_SHADES = (". ", "::", "++", "**", "##")
_SHADE_STEPS = (0.08, 0.3, 0.55, 0.8)


class Palette(NamedTuple):
    """Colours by name. The defaults suit any terminal, light or dark."""

    faint: str = "bright_black"
    ink: str = "default"
    matches: tuple[str, str] = ("cyan", "magenta")
    tints: tuple[str, str] | None = None  # fill matched background; weaker than `matches`


ANSI = Palette()


@dataclass(frozen=True)
class Look:
    """How pixels are drawn. "compact" is half as wide and high, and needs Unicode."""

    pixels: Pixels = "blocks"
    ascii: bool = False
    palette: Palette = ANSI
    stride: int = 1  # only one pixel in so many is drawn, both down and across

    @classmethod
    def of(cls, console: Console, pixels: Pixels = "blocks") -> "Look":
        """The look that a console's encoding allows."""
        return cls(pixels, console.options.ascii_only)

    def size(self, shape: Sequence[int]) -> tuple[int, int]:
        """The columns and lines that an image of a shape (height, width) takes."""
        height, width = (math.ceil(side / self.stride) for side in shape)
        return (width, (height + 1) // 2) if self.pixels == "compact" else (2 * width, height)


def grid_lines(codes: Integers, look: Look) -> list[Line]:
    """One image, line by line."""
    codes = codes[:: look.stride, :: look.stride]
    if look.pixels == "compact":
        rows = np.concatenate([codes, np.zeros_like(codes[: len(codes) % 2])])
        return _draw(rows[::2] * 2 * EMPTY_MATCH + rows[1::2], _half_cells(look.palette))
    return _draw(codes, _cells(look))


def shade_lines(shares: Array, look: Look) -> list[Line]:
    """A heat map of values from 0 to 1, as large as an image of its shape."""
    glyphs: Sequence[str] = _ASCII_SHADES if look.ascii else _SHADES
    steps = look.stride, look.stride
    if look.pixels == "compact":
        glyphs, steps = [glyph[0] for glyph in glyphs], (2 * look.stride, look.stride)
    sums, sizes, peaks = shares, np.ones(shares.shape), shares
    for axis, step in enumerate(steps):
        starts = range(0, shares.shape[axis], step)
        sums, sizes = np.add.reduceat(sums, starts, axis), np.add.reduceat(sizes, starts, axis)
        peaks = np.maximum.reduceat(peaks, starts, axis)
    # A character shows the mean of its pixels, but a lone one still gives the lightest shade.
    shares = np.maximum(sums / sizes, np.minimum(peaks, _SHADE_STEPS[0]))
    colours = [look.palette.faint, *[look.palette.matches[0]] * (len(glyphs) - 1)]
    cells = [Segment(glyph, Style(color=c)) for glyph, c in zip(glyphs, colours, strict=True)]
    return _draw(np.digitize(shares, _SHADE_STEPS), cells)


def grid(codes: Integers, look: Look) -> Text:
    """One image."""
    return as_text(grid_lines(codes, look))


def gallery(cards: Iterable[tuple[str | Text, Integers]], look: Look, width: int) -> Text:
    """Images under their captions, as many to a row as fit in a width."""
    return side_by_side([(caption, grid_lines(codes, look)) for caption, codes in cards], width)


def side_by_side(cards: Sequence[tuple[str | Text, list[Line]]], width: int) -> Text:
    """Drawings of one size under their captions, as many to a row as fit in a width."""
    if not cards:
        return Text()
    card_width = Segment.get_line_length(cards[0][1][0])
    across = max(1, (width + GAP) // (card_width + GAP))
    columns = [
        [fitted(caption, card_width, "crop"), *(as_text([line]) for line in lines)]
        for caption, lines in cards
    ]
    rows = [
        _unwrapped("\n").join(map(Text(" " * GAP).join, zip(*row, strict=True)))
        for row in (columns[first : first + across] for first in range(0, len(cards), across))
    ]
    return _unwrapped("\n\n").join(rows)


def legend(look: Look, *, empties: bool = True, brief: bool = False) -> Text:
    """What the marks mean, on one line."""
    ink, background = [INK + ODD_MATCH, INK + EVEN_MATCH], [ODD_MATCH, EVEN_MATCH]
    meanings = {"ink": [INK], "matched ink": ink, "matched background": background}
    if brief:
        meanings = {"ink": [INK], "matched": ink + background}
    elif empties:
        meanings["empty match"] = [EMPTY_MATCH]
    return _key(meanings, look)


def rule_legend(look: Look) -> Text:
    """The same for a rule."""
    in_box, in_match = ([INK + kind, kind] for kind in (IN_BOX, IN_MATCH))
    return _key({"ink": [INK], "box": in_box, "match": in_match}, look)


def _key(meanings: dict[str, list[int]], look: Look) -> Text:
    look, repeats = replace(look, stride=1), (2, 1) if look.pixels == "compact" else (1, 1)
    return Text("  ").join(
        Text.assemble(grid(np.kron([codes], np.ones(repeats, int)), look), " ", (meaning, "dim"))
        for meaning, codes in meanings.items()
    )


def shade_legend(look: Look) -> Text:
    """The shades of a heat map, from none to all."""
    shades = shade_lines(np.array([[0, *_SHADE_STEPS]]), Look("blocks", look.ascii, look.palette))
    return Text.assemble(("never ", "dim"), as_text(shades), (" always", "dim"))


def as_text(lines: Iterable[Line]) -> Text:
    return _unwrapped("\n").join(
        Text.assemble(*((text, style or "") for text, style, _ in line)) for line in lines
    )


def _unwrapped(text: str) -> Text:
    return Text(text, no_wrap=True, overflow="crop")


def _draw(codes: Integers, cells: Sequence[Segment]) -> list[Line]:
    return [
        [
            Segment(cells[code].text * len(list(run)), cells[code].style)
            for code, run in groupby(row)
        ]
        for row in codes.tolist()
    ]


@cache
def _cells(look: Look) -> list[Segment]:
    """[code]: a pixel's two characters."""
    palette, literal = look.palette, look.pixels == "digits"
    glyphs = _DIGITS if literal else _ASCII_BLOCKS if look.ascii else _BLOCKS
    backing = palette.faint if palette.tints and not (literal or look.ascii) else None
    styles = [Style(color=palette.faint), Style(color=palette.ink, bgcolor=backing, bold=literal)]
    for colour, tint in zip(palette.matches, palette.tints or (None, None), strict=True):
        hollow = Style(color=colour, bgcolor=tint, bold=True)
        styles += [hollow, Style(color=colour, reverse=literal, bold=literal)]
    plain = [Segment(*cell) for cell in zip(glyphs, styles, strict=True)]
    return plain + [Segment(f"|{glyph[0]}", style) for glyph, style, _ in plain]


@cache
def _half_cells(palette: Palette) -> list[Segment]:
    """[upper code, lower code], flattened: one character for two pixels."""
    codes = range(2 * EMPTY_MATCH)
    kinds = [EMPTY_MATCH if code == EMPTY_MATCH + INK else code for code in codes]
    kinds = [kind if kind in _HALVES else kind - EMPTY_MATCH for kind in kinds]
    (odd, even), (odd_tint, even_tint) = palette.matches, palette.tints or (None, None)
    backing = palette.faint if palette.tints else None
    colours = [palette.faint, palette.ink, odd, odd, even, even]
    fills = [None, backing, odd_tint, odd, even_tint, even]

    def cell(upper: int, lower: int) -> Segment:
        shown, other = sorted((upper, lower), key=lambda code: -list(_HALVES).index(kinds[code]))
        glyph = _HALVES[kinds[shown]][2 if kinds[shown] == kinds[other] else shown != upper]
        shown, other = shown % EMPTY_MATCH, other % EMPTY_MATCH
        fill = None if glyph in "⣿▓" else fills[other]
        return Segment(glyph, Style(color=colours[shown], bgcolor=fill))

    return [cell(upper, lower) for upper in codes for lower in codes]
