"""Pixels in colour. A half block with one colour above and one below shows two square pixels."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby

import numpy as np
from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style

from pixrex.arrays import Array, Integers
from pixrex_app.render.palettes import Paints
from pixrex_app.views.matches import CODES, EMPTY_MATCH, EVEN_MATCH, IN_BOX, INK, ODD_MATCH

Line = list[Segment]
Colour = str | None  # None leaves the terminal's background


def half_blocks(indexes: Integers, colours: Sequence[Colour], zoom: int = 1) -> list[Line]:
    """Lines from a colour's index for each pixel. A pixel is `zoom` columns wide."""
    rows = indexes.astype(int).repeat(zoom, axis=0)
    colours, count = [*colours, None], len(colours) + 1
    rows = np.concatenate([rows, np.full_like(rows[: len(rows) % 2], count - 1)])
    return [
        [
            _blocks(colours[pair // count], colours[pair % count], zoom * len(list(run)))
            for pair, run in groupby(line)
        ]
        for line in (rows[::2] * count + rows[1::2]).tolist()
    ]


def painted(codes: Integers, greys: Array | None, paints: Paints, zoom: int) -> list[Line]:
    """An image from its pixel codes. Greys, from 0 to 1, show what is too faint to be ink."""
    distinct, by_grey_and_code = _colour_table(paints)
    levels = 0 if greys is None else _levels(greys, len(paints.greys))
    return half_blocks(by_grey_and_code[levels, codes], distinct, zoom)


def shaded(shares: Array, ramp: Sequence[str], zoom: int) -> list[Line]:
    """Values from 0 to 1, in the colours of a ramp."""
    return half_blocks(_levels(shares, len(ramp)), ramp, zoom)


def heated(shares: Array, greys: Array | None, paints: Paints, zoom: int) -> list[Line]:
    """A heat map of values from 0 to 1. Where it is cold, the greys of an image show through."""
    heat = _levels(shares, len(paints.heat))
    under = 0 if greys is None else _levels(greys, len(paints.greys))
    indexes = np.where(heat, len(paints.greys) + heat, under)
    return half_blocks(indexes, [*paints.greys, *paints.heat], zoom)


def code_colours(paints: Paints) -> list[str]:
    """[pixel code]: its colour."""
    distinct, by_grey_and_code = _colour_table(paints)
    return [distinct[index] for index in by_grey_and_code[0]]


def _levels(shares: Array, count: int) -> Integers:
    levels: Integers = np.rint(np.clip(shares, 0, 1) * (count - 1)).astype(int)
    return levels


@lru_cache(maxsize=4096)
def _blocks(upper: Colour, lower: Colour, width: int) -> Segment:
    if upper is None:
        return Segment(("▄" if lower else " ") * width, Style(color=lower))
    if upper == lower:  # a background has no seams, and the block is for terminals without colour
        return Segment("█" * width, Style(color=upper, bgcolor=upper))
    return Segment("▀" * width, Style(color=upper, bgcolor=lower))


@cache
def _colour_table(paints: Paints) -> tuple[list[str], Integers]:
    """The distinct colours, and [grey level, pixel code]: an index into them."""

    def colour(code: int, level: int) -> str:
        mark, is_ink = code & ~INK, code & INK
        if mark % EMPTY_MATCH:
            turn = (ODD_MATCH, EVEN_MATCH).index(mark % EMPTY_MATCH)
            return paints.matched[turn] if is_ink else paints.tints[turn]
        if is_ink:
            return paints.boxed_ink if mark == IN_BOX else paints.ink
        if mark == IN_BOX:
            return _mixed(paints.box, paints.boxed_ink, level / len(paints.greys) / 2)
        return paints.empty if mark == EMPTY_MATCH else paints.greys[level]

    table = [[colour(code, level) for code in range(CODES)] for level in range(len(paints.greys))]
    distinct, indexes = np.unique(table, return_inverse=True)
    return distinct.tolist(), indexes.reshape(-1, CODES)


def _mixed(colour: str, other: str, share: float) -> str:
    """A terminal's own colours cannot be mixed."""
    first, second = Color.parse(colour).triplet, Color.parse(other).triplet
    return blend_rgb(first, second, share).hex if first and second else colour
