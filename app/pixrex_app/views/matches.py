"""Where a pattern matches, as a code for each pixel."""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Bools, Integers
from pixrex.matching.scans import Pattern
from pixrex.rules.rule import Rule

Sought = Pattern | Rule  # what can be marked on an image

# A pixel's code is the sum of what holds for it.
INK, ODD_MATCH, EVEN_MATCH, EMPTY_MATCH = 1, 2, 4, 6
IN_BOX = 12  # of a rule, and in none of its matches
CODES = IN_BOX + INK + 1

_LEAST_EXAMPLES = 10


class Threshold(NamedTuple):
    """A level that the user has chosen for one plane, or for one rule."""

    plane: str
    level: float


def pixel_codes(
    ink: Bools, numbers: Integers | None = None, empties: Bools | None = None
) -> Integers:
    """What to draw at each pixel, from `Matches.numbers` and `Matches.empties`."""
    codes = ink.astype(np.uint8)
    if numbers is not None:
        is_odd = (numbers & 1).astype(np.uint8)
        codes += (numbers > 0) * (EVEN_MATCH - is_odd * (EVEN_MATCH - ODD_MATCH))
    if empties is not None:
        codes += np.uint8(EMPTY_MATCH) * empties
    return codes


def example_count(classes: int) -> int:
    """How many images show every class equally often."""
    return classes * -(-_LEAST_EXAMPLES // classes)


def is_matched(codes: Integers) -> Bools:
    return codes % EMPTY_MATCH > INK


def mark(pattern: Pattern, ink: Bools) -> tuple[Integers, Integers]:
    """Match a pattern on a stack of images: their pixel codes, and their counts of matches."""
    from pixrex.matching.spans import Matches  # numba is slow to import

    matches = Matches(pattern, ink)
    return pixel_codes(ink, matches.numbers(), matches.empties()), matches.counts
