"""Random regexes over the whole supported syntax, and `re` as the oracle."""

import re

import numpy as np
from hypothesis import strategies as st

QUANTIFIERS = ["", "", "", "?", "*", "+", "{2}", "{0}", "{0,2}", "{1,3}", "{2,}", "{,2}", "{1}"]
PIXELS = ["0", "1", "0", "1", ".", "[01]", "[^0]", "[^1]", "[0-1]", "[^01]"]


def random_regex(rng, depth=2):
    def piece():
        if rng.random() < 0.1:
            return rng.choice("^$")
        nested = depth and rng.random() < 0.35
        opening = rng.choice(["(", "(?:"])
        atom = f"{opening}{random_regex(rng, depth - 1)})" if nested else rng.choice(PIXELS)
        quantifier = rng.choice(QUANTIFIERS)
        return atom + quantifier + ("?" if quantifier and rng.random() < 0.3 else "")

    return "|".join(
        "".join(piece() for _ in range(rng.randint(0, 3))) for _ in range(rng.choice([1, 1, 2, 3]))
    )


regexes = st.randoms(use_true_random=False).map(random_regex)


def as_text(pixels):
    return "".join(map(str, np.asarray(pixels, int).ravel()))


def re_spans(regex, text):
    return [match.span() for match in re.finditer(regex, text)]


def oracle_lines(image, scan):
    """An image's lines, each a list of (row, column), worked out from coordinates alone."""
    key = {
        "flat": lambda row, column: 0,
        "rows": lambda row, column: row,
        "columns": lambda row, column: column,
        "diagonals": lambda row, column: column - row,
        "antidiagonals": lambda row, column: -column - row,
    }[scan]
    places = list(np.ndindex(image.shape))
    return [[p for p in places if key(*p) == line] for line in sorted({key(*p) for p in places})]
