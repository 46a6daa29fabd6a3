"""What a regex feature is, shown on one small glyph. Needs no data and no compiled matcher."""

import re

import numpy as np
from rich.text import Text

from pixrex_app.render.grids import Look, grid
from pixrex_app.views.matches import pixel_codes

_REGEX = "10+1"
_GLYPH = ("011110", "110011", "100001", "100001", "110011", "011110")
_WORDS = (
    "Each line of an image is a string: 1 is ink, 0 is blank.",
    f"The regex {_REGEX} finds ink, a gap, then ink again.",
    "It matches a 0 often, and a 1 hardly ever.",
    "So its count of matches is a feature you can read.",
    "Evolution breeds such regexes, and keeps those that",
    "best tell the classes apart.",
)


def introduction(look: Look) -> list[Text]:
    """The glyph as text and as pixels, with the words beside it."""
    ink = np.array([[pixel == "1" for pixel in row] for row in _GLYPH])
    numbers = np.zeros(ink.shape, int)
    lines = []
    for y, (row, words) in enumerate(zip(_GLYPH, _WORDS, strict=True)):
        string, sentence = Text(row, "dim"), Text(words)
        for match in re.finditer(_REGEX, row):
            numbers[y, match.start() : match.end()] = 1
            string.stylize("not dim bold underline cyan", *match.span())
        sentence.highlight_words([_REGEX], "bold cyan")
        pixels = grid(pixel_codes(ink, numbers)[y : y + 1], look)
        lines.append(Text.assemble(pixels, " ", string, " ", sentence))
    return lines
