"""Images in the terminal, with matches marked: as pixel art, or else in marker characters."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from pixrex.arrays import Array, Integers
from pixrex_app.render import markers
from pixrex_app.render.palettes import ANSI, ANSI_256, Palette
from pixrex_app.render.pixel_art import Line as Line
from pixrex_app.render.pixel_art import heated, painted, shaded
from pixrex_app.render.text import fitted
from pixrex_app.views.matches import EMPTY_MATCH, EVEN_MATCH, IN_BOX, INK, ODD_MATCH

GAP = 1  # columns between images
LARGE_SIDE = 16  # pixels; an image with a longer side is drawn at half the size

Pixels = Literal["art", "blocks", "digits", "compact"]

_MARKS = np.array(  # of which a later one has more to tell
    [
        0,
        IN_BOX,
        EMPTY_MATCH,
        EVEN_MATCH,
        EMPTY_MATCH + EVEN_MATCH,
        ODD_MATCH,
        EMPTY_MATCH + ODD_MATCH,
    ]
)
_MARK_RANKS = np.argsort(_MARKS)  # [code // 2]


@dataclass(frozen=True)
class Look:
    """How pixels are drawn. "art" needs colour and Unicode, and "compact" Unicode."""

    pixels: Pixels = "blocks"
    ascii: bool = False
    palette: Palette = ANSI
    stride: float = 1  # so many pixels are drawn as one, both down and across
    zoom: int = 1  # of pixel art: the columns that a pixel takes

    @classmethod
    def of(cls, console: Console, shape: Sequence[int] | None, *, literal: bool = False) -> Self:
        """The best that a console can show. Images too wide for it are scaled down."""
        ascii, shape = console.options.ascii_only, shape or (1, 1)
        if literal or ascii or console.no_color or console.color_system is None:
            return cls("digits" if literal else "blocks", ascii)
        palette = ANSI_256 if console.color_system in ("256", "truecolor") else ANSI
        stride = max(1, shape[1] / max(1, console.width))
        return cls("art", ascii, palette, stride, 2 if max(shape) <= LARGE_SIDE else 1)

    def size(self, shape: Sequence[int]) -> tuple[int, int]:
        """The columns and lines that an image of a shape (height, width) takes."""
        height, width = (len(_starts(side, self.stride)) for side in shape)
        columns = {"art": self.zoom, "compact": 1}.get(self.pixels, 2)
        return columns * width, math.ceil(columns * height / 2)

    def capacity(
        self, shape: Sequence[int], room: tuple[int, int], captions: int
    ) -> tuple[int, int]:
        """How many images, each with some lines of caption, fit across and down some room."""
        width, height = self.size(shape)
        return max(0, room[0] + GAP) // (width + GAP), max(0, room[1]) // (height + captions)


def grid_lines(codes: Integers, look: Look, greys: Array | None = None) -> list[Line]:
    """One image, line by line. Pixel art also shows its greys, from 0 to 1."""
    if look.stride > 1:
        steps = look.stride, look.stride
        marks = _MARKS[_pooled(np.maximum, _MARK_RANKS[codes // 2], steps)]
        codes = marks + (_means(codes & INK, steps) >= 0.5)
        greys = None if greys is None else _means(greys, steps)
    if look.pixels == "art":
        return painted(codes, greys, look.palette.paints, look.zoom)
    if look.pixels == "compact":
        return markers.half_size(codes, look.palette)
    blocks = markers.ASCII_BLOCKS if look.ascii else markers.BLOCKS
    glyphs = markers.DIGITS if look.pixels == "digits" else blocks
    return markers.full_size(codes, glyphs, look.palette)


def grey_lines(greys: Array, look: Look) -> list[Line]:
    """An image of values from 0 to 1, with nothing marked."""
    if look.pixels != "art":
        return shade_lines(greys, look)
    paints = look.palette.paints
    return shaded(_means(greys, (look.stride, look.stride)), paints.tones, look.zoom)


def shade_lines(shares: Array, look: Look, greys: Array | None = None) -> list[Line]:
    """A heat map of values from 0 to 1, as large as an image of its shape, and over its greys."""
    is_compact, paints = look.pixels == "compact", look.palette.paints
    steps = look.stride * (1 + is_compact), look.stride
    # Pixels that are drawn as one show their mean, but a lone one still gives the lightest shade.
    peaks = np.minimum(_pooled(np.maximum, shares, steps), markers.SHADE_STEPS[0])
    shares = np.maximum(_means(shares, steps), peaks)
    if look.pixels == "art":
        return heated(shares, None if greys is None else _means(greys, steps), paints, look.zoom)
    glyphs = markers.ASCII_SHADES if look.ascii else markers.SHADES
    return markers.shades(shares, [each[: 2 - is_compact] for each in glyphs], look.palette)


def grid(codes: Integers, look: Look, greys: Array | None = None) -> Text:
    """One image."""
    return as_text(grid_lines(codes, look, greys))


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
    return _key({"ink": [INK], "box": [IN_BOX], "match": [INK + ODD_MATCH, ODD_MATCH]}, look)


def _key(meanings: dict[str, list[int]], look: Look) -> Text:
    look, repeats = replace(look, stride=1, zoom=2), (2, 1) if look.pixels == "compact" else (1, 1)
    return Text("  ").join(
        Text.assemble(grid(np.kron([codes], np.ones(repeats, int)), look), " ", (meaning, "dim"))
        for meaning, codes in meanings.items()
    )


def shade_legend(look: Look, ends: tuple[str, str] = ("never", "always")) -> Text:
    """The shades of a heat map, from none to all."""
    look = replace(look, pixels="art" if look.pixels == "art" else "blocks", stride=1, zoom=2)
    shades = as_text(shade_lines(np.array([[0, 0.2, 0.45, 0.7, 1]]), look))
    return Text.assemble((f"{ends[0]} ", "dim"), shades, (f" {ends[1]}", "dim"))


def centred(lines: list[Line], width: int) -> list[Line]:
    margin = Segment(" " * ((width + 1 - Segment.get_line_length(lines[0])) // 2), Style())
    return [[margin, *line] for line in lines]


def as_text(lines: Iterable[Line]) -> Text:
    return _unwrapped("\n").join(
        Text.assemble(*((text, style or "") for text, style, _ in line)) for line in lines
    )


def _unwrapped(text: str) -> Text:
    return Text(text, no_wrap=True, overflow="crop")


def _starts(length: int, step: float) -> Integers:
    """The first of each group of pixels that are drawn as one."""
    return (np.arange(math.ceil(round(length / step, 6))) * step).astype(int)


def _pooled(combine: np.ufunc, values: Array, steps: tuple[float, float]) -> Array:
    for axis, step in enumerate(steps):
        values = combine.reduceat(values, _starts(values.shape[axis], step), axis)
    return values


def _means(values: Array, steps: tuple[float, float]) -> Array:
    sums, sizes = (_pooled(np.add, each, steps) for each in (values * 1.0, np.ones(values.shape)))
    return np.asarray(sums / sizes)
