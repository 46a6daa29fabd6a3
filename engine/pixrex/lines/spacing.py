"""Which gaps between characters are spaces. Lengths are in heights of the line's band."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from pixrex.arrays import Array, Bools, Floats

# The least width of a space, and how far it exceeds the usual gap. A hand spaces less evenly.
_IN_PRINT, _BY_HAND = (0.42, 0.25), (0.68, 0.45)
_LEVEL = 0.075  # printed characters end within this of each other
_SHRINK = 0.5  # a character that was seldom seen keeps nearly the usual margins


@dataclass(frozen=True)
class Spacing:
    """What labelled lines show: the margins of each character, and the width of a space."""

    before: dict[str, float]
    after: dict[str, float]
    least_space: float | None  # a gap beyond the margins; None if no text had a space

    @classmethod
    def fit(cls, pairs: Array, gaps: Floats, spaced: Bools) -> Self:
        """By least squares, from neighbouring characters and whether a space stood between."""
        if not spaced.any():
            return cls({}, {}, None)
        names, codes = np.unique(pairs, return_inverse=True)
        terms = np.zeros((len(gaps), 2 * len(names)))
        np.put_along_axis(terms, codes.reshape(-1, 2) + np.array([0, len(names)]), 1, axis=1)
        terms = np.column_stack([terms, spaced, np.ones(len(gaps))])
        shrink = np.diag([_SHRINK] * 2 * len(names) + [1e-6] * 2)
        solved = np.linalg.solve(terms.T @ terms + shrink, terms.T @ gaps)
        rest = gaps - terms[:, :-2] @ solved[:-2]
        widest = np.quantile(rest[~spaced], 0.98) if not spaced.all() else 0
        after, before = (
            dict(zip(names.tolist(), side.tolist(), strict=True))
            for side in solved[:-2].reshape(2, -1)
        )
        return cls(before, after, float(widest + np.quantile(rest[spaced], 0.05)) / 2)

    def spaces(self, texts: Sequence[str], boxes: Floats) -> Bools:
        """For each character but the last, whether a space follows it."""
        margins = [
            self.after.get(first, 0) + self.before.get(second, 0)
            for first, second in pairwise(texts)
        ]
        least = np.inf if self.least_space is None else self.least_space
        return np.asarray(gaps_between(boxes) - margins > least)


def gaps_between(boxes: Floats) -> Floats:
    return np.asarray(boxes[1:, 2] - boxes[:-1, 3])


def guess_spaces(boxes: Floats) -> Bools:
    """With nothing learnt, a space is a gap that is far wider than the line's other gaps.

    A narrow character, such as 1, often stands in as much room as the others fill.
    """
    if len(boxes) < 2:
        return np.zeros(0, np.bool_)
    heights, widths = boxes[:, 1] - boxes[:, 0], boxes[:, 3] - boxes[:, 2]
    is_tall = heights > heights.max() / 2
    slack = np.maximum(np.quantile(widths[is_tall], 0.75) - widths, 0) * np.where(is_tall, 1, 0.5)
    gaps = gaps_between(boxes) - (slack[1:] + slack[:-1]) / 2
    least, beyond = _BY_HAND if np.ptp(boxes[is_tall, 1]) > _LEVEL else _IN_PRINT
    return np.asarray(gaps > max(least, np.quantile(gaps, 0.4, method="lower") + beyond))
