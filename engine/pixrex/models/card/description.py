"""A scorecard in plain text, for `describe`."""

import textwrap
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from pixrex.arrays import Array
from pixrex.models.card.printed import Portrait, PrintedCard, Trait
from pixrex.models.card.table import KEY, SCREEN_WIDTH, CardTable, hung, sentence_lines
from pixrex.rules.marks import mark
from pixrex.wording import escaped

_HAS_LETTERS, _LACKS_LETTERS = "abc", "xyz"
PORTRAITS_KEY = (
    "Each class is drawn twice, on a typical training image as the rules see it. On the left is a "
    "match of each of the strongest rules for it. On the right are the boxes of the strongest "
    "rules against it, which find no match there."
)
_SHADES = np.array(list(" .:#"))
_PICTURE_WIDTH = 36  # characters at most


def describe(card: PrintedCard) -> str:
    """The table, each rule in words, and a portrait of each class."""
    table = CardTable(card.rules, card.scorecard.start, card.scorecard.points, card.labels)
    parts = [[*table.lines(), KEY], sentence_lines(card.sentences)]
    parts.append(textwrap.wrap(PORTRAITS_KEY, SCREEN_WIDTH))
    parts += (list(portrait_lines(portrait)) for portrait in card.portraits())
    return "\n\n".join(map("\n".join, parts))


def portrait_lines(portrait: Portrait, width: int = SCREEN_WIDTH) -> Iterator[str]:
    """A heading, two pictures side by side, and the rules that are drawn on them."""
    sides = (portrait.has, _HAS_LETTERS), (portrait.lacks, _LACKS_LETTERS)
    yield f"Class {escaped(portrait.label)}"
    pictures = [_picture(portrait.image, *side) for side in sides]
    yield from map("  ".join, zip(*pictures, strict=True))
    for traits, letters in sides:
        for trait, letter in zip(traits, letters, strict=False):
            yield from hung(f"{letter} ", trait.caption, width)


def _picture(image: Array, traits: Sequence[Trait], letters: str) -> list[str]:
    """A framed image, with letters on the rules' marks. A character is twice as tall as wide."""
    if 2 * image.shape[1] <= _PICTURE_WIDTH:
        repeats, steps = 2, (1, 1)
    else:
        across = ceil(image.shape[1] / _PICTURE_WIDTH)
        repeats, steps = 1, (2 * across, across)

    def means(pixels: Array) -> Array:
        sums, counts = pixels.astype(np.float64), np.ones(pixels.shape)
        for axis, step in enumerate(steps):
            starts = range(0, pixels.shape[axis], step)
            sums, counts = (np.add.reduceat(each, starts, axis) for each in (sums, counts))
        return np.repeat(sums / counts, repeats, axis=1)

    characters = _SHADES[np.digitize(means(image), (48, 96, 144))]
    for trait, letter in reversed(list(zip(traits, letters, strict=False))):
        characters[means(mark(trait.rule, image)) > 0] = letter
    edge = f"+{'-' * characters.shape[1]}+"
    return [edge, *(f"|{''.join(row)}|" for row in characters), edge]
