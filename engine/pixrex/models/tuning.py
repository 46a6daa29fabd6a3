"""Small trial fits that adapt kernel ridge to the data, on training rows alone."""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Bools, Floats, Integers
from pixrex.data.splits import stratified_sample
from pixrex.models.solving import solve_exactly
from pixrex.significance import is_clearly_better

GAMMAS = (0.3, 1.0, 3.0)  # for features whose total variance is 1; the first suits glyphs
_ROWS = 1000  # that are fitted, and as many that are scored
_MOST_HARM = 0.2  # the share of rows that a distortion may turn from right to wrong


class RidgeTuning(NamedTuple):
    """How to make the real fit."""

    gamma: float
    augment: bool


def tune(points: Floats, targets: Integers, seed: int) -> RidgeTuning:
    """Choose the kernel's width, and whether distorted copies keep their class.

    Points past the targets are the copies. Resampling blurs them a little, so a copy of a texture
    looks like another texture.
    """
    count = len(targets)
    fitted = stratified_sample(targets, min(_ROWS, (count + 1) // 2), seed)
    rest = np.setdiff1d(np.arange(count), fitted)
    held = np.random.default_rng(seed).permutation(rest)[:_ROWS]
    scored = np.concatenate([held, held + count]) if len(points) > count else held

    def trial(gamma: float) -> tuple[Bools, Bools]:
        """Which held rows are classified right, and which of their copies."""
        solution = solve_exactly(gamma, points[fitted], targets[fitted])
        right = solution.scores(points[scored]).argmax(axis=1) == targets[scored % count]
        return right[: len(held)], right[len(right) - len(held) :]

    gamma, (right, right_augmented) = GAMMAS[0], trial(GAMMAS[0])
    for narrower in GAMMAS[1:]:
        other, other_augmented = trial(narrower)
        if not is_clearly_better(other, right):
            break
        gamma, right, right_augmented = narrower, other, other_augmented
    return RidgeTuning(
        gamma, int(right.sum()) - int(right_augmented.sum()) <= _MOST_HARM * len(held)
    )
