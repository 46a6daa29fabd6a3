"""Each class of a scorecard, drawn with its strongest rules. Slow to import, as the matcher is."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from pixrex.arrays import Array
from pixrex.models.card.description import (
    PORTRAITS_KEY,
    portrait_lines,
)
from pixrex.models.card.printed import Portrait, Trait
from pixrex.models.card.table import hung
from pixrex.rules.marks import mark
from pixrex_app.render.grids import as_text
from pixrex_app.render.pixel_art import half_blocks
from pixrex_app.views.escapes import escaped

_HAS_COLOURS = (76, 201, 240), (127, 216, 143), (150, 140, 255)
_LACKS_COLOURS = (255, 107, 127), (255, 180, 84), (247, 131, 216)
_GROUND, _INK = 24, 240
_ON_GROUND = 0.6  # of a mark's colour; on ink it has all of it
_SIDE = 36  # pixels across a picture, at most


def portraits_text(portraits: Sequence[Portrait], console: Console) -> Text:
    """As pixel art where there are colours enough, and otherwise in letters."""
    has_colours = console.color_system in ("256", "truecolor") and not console.no_color
    is_art, width = has_colours and not console.options.ascii_only, console.width
    lines = [Text(line, "dim") for line in hung("", PORTRAITS_KEY, width)]
    for portrait in portraits:
        plain = map(Text, portrait_lines(portrait, width))
        lines += [Text(), *(_pixel_art(portrait, width) if is_art else plain)]
    return Text("\n").join(lines)


def _pixel_art(portrait: Portrait, width: int) -> Iterator[Text]:
    sides = (portrait.has, _HAS_COLOURS), (portrait.lacks, _LACKS_COLOURS)
    yield Text(f"Class {escaped(portrait.label)}", "bold")
    pictures = (_half_blocks(_painted(portrait.image, *side)) for side in sides)
    yield from map(Text("  ").join, zip(*pictures, strict=True))
    for traits, colours in sides:
        for trait, colour in zip(traits, colours, strict=False):
            first, *rest = map(Text, hung("■ ", trait.caption, width))
            first.stylize(Style(color=Color.from_rgb(*colour)), 0, 1)
            yield from (first, *rest)


def _painted(image: Array, traits: Sequence[Trait], colours: Sequence[Sequence[int]]) -> Array:
    """[row, column, channel], brought near to the size of a picture."""
    ink = image[..., None] / 255
    painted = np.repeat(_GROUND + (_INK - _GROUND) * ink, 3, axis=2)
    stride, zoom = ceil(image.shape[1] / _SIDE), max(1, _SIDE // 2 // max(image.shape))
    picture = painted[::stride, ::stride]
    for trait, colour in reversed(list(zip(traits, colours, strict=False))):
        places = tuple(each // stride for each in np.nonzero(mark(trait.rule, image)))
        picture[places] = (_ON_GROUND + (1 - _ON_GROUND) * ink[::stride, ::stride][places]) * colour
    return picture.repeat(zoom, axis=0).repeat(zoom, axis=1).round()


def _half_blocks(picture: Array) -> Iterator[Text]:
    colours, indexes = np.unique(picture.reshape(-1, 3), axis=0, return_inverse=True)
    names = [Color.from_rgb(*colour).name for colour in colours.tolist()]
    return iter(as_text(half_blocks(indexes.reshape(picture.shape[:2]), names)).split())
