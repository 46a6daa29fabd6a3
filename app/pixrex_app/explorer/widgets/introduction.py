"""What a regex feature is, shown on one small glyph. Needs no data and no compiled matcher."""

import re

import numpy as np
from rich.text import Text

from pixrex_app.render.grids import Look, grid
from pixrex_app.views.matches import pixel_codes

_REGEX = "10+1"
_GLYPH = ("011110", "110011", "100001", "100001", "110011", "011110")
_WORDS = (
    "A row of an image is a string: 1 is ink, 0 is blank.",
    f"The regex {_REGEX} finds ink, a gap, then ink again.",
    "It matches in a 0, and hardly ever in a 1, so it",
    "helps to tell them apart. A rule asks if a regex",
    "matches within a box; a pattern counts its matches.",
    "Evolution breeds both kinds, and keeps the best.",
)
_FEWER_WORDS = (
    f"Each row is a string: 1 is ink, 0 is blank. The regex {_REGEX} finds ink, a gap, then ink: "
    "often in a 0, seldom in a 1. Evolution breeds such regexes."
)


def introduction(look: Look, width: int) -> list[Text]:
    """The glyph as pixels and as text. The words are beside it, or if they do not fit, below."""
    ink = np.array([[pixel == "1" for pixel in row] for row in _GLYPH])
    numbers = np.zeros(ink.shape, int)
    glyph, words = [], list(map(Text, _WORDS))
    for y, row in enumerate(_GLYPH):
        string = Text(row, "dim")
        for match in re.finditer(_REGEX, row):
            numbers[y, match.start() : match.end()] = 1
            string.stylize("not dim bold underline yellow", *match.span())
        words[y].highlight_words([_REGEX], "bold cyan")
        pixels = grid(pixel_codes(ink, numbers)[y : y + 1], look)
        glyph.append(Text.assemble(pixels, " ", string, " "))
    if glyph[0].cell_len + max(map(len, _WORDS)) <= width:
        return [left + right for left, right in zip(glyph, words, strict=True)]
    return [*glyph, Text(_FEWER_WORDS)]
