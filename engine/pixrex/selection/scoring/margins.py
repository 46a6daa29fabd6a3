"""The smooth fitness. Accuracy is a staircase, and a search overfits its steps.

A row's margin is its own class's share of a soft vote, as in neighbourhood components analysis.
"""

import numpy as np

from pixrex.arrays import Floats
from pixrex.compiling import kernel

SOFTENING = (
    0.1  # of the voters' mean squared distance is added to each, so that no vote is infinite
)
_SOFTEST_NEIGHBOURS = 40
_TINY = 1e-30


def softening_for(neighbours: int) -> float:
    """Data that is best classified by many neighbours is noisy, and is scored by many too."""
    return min(max(SOFTENING, (neighbours / _SOFTEST_NEIGHBOURS) ** 2), 1)


def soft_margins(
    distances: Floats, worth: Floats, own: int, sides: int, softening: float = SOFTENING
) -> Floats:
    """[row, candidate], from squared distances[row, voter, candidate] and worth[row, voter].

    The first `own` voters are of the row's class. A voter that does not exist has no worth. The
    others stand for `sides` - 1 times as many, so that noise, which makes all distances alike,
    scores no better than a guess.
    """
    rows, _, candidates = distances.shape
    margins = np.zeros((rows, candidates), np.float32)
    distances, worth = (np.ascontiguousarray(part, np.float32) for part in (distances, worth))
    _vote_softly(
        distances,
        worth,
        own,
        sides - 1,
        np.float32(softening),
        np.empty((3, candidates), np.float32),
        margins,
    )
    return margins


@kernel
def _vote_softly(
    distances: Floats,
    worth: Floats,
    own: int,
    rivals: int,
    softening: np.float32,
    scratch: Floats,
    margins: Floats,
) -> None:
    """A vote falls with the eighth power of the softened squared distance; odds are squared."""
    rows, voters, candidates = distances.shape
    mean, ayes, noes = scratch[0], scratch[1], scratch[2]
    for row in range(rows):
        present = 0
        for candidate in range(candidates):
            mean[candidate] = ayes[candidate] = noes[candidate] = _TINY
        for voter in range(voters):
            if worth[row, voter] > 0:
                present += 1
                for candidate in range(candidates):
                    mean[candidate] += distances[row, voter, candidate]
        share = np.float32(1 / max(present, 1))
        for voter in range(voters):
            side, value = ayes if voter < own else noes, worth[row, voter]
            if value > 0:
                for candidate in range(candidates):
                    usual = share * mean[candidate]
                    nearness = usual / (softening * usual + distances[row, voter, candidate])
                    nearness *= nearness
                    nearness *= nearness
                    side[candidate] += value * nearness * nearness
        for candidate in range(candidates if present else 0):
            against = noes[candidate] / ayes[candidate]
            margins[row, candidate] = 1 / (1 + rivals * against * against)
