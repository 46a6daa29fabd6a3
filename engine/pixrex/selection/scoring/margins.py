"""The smooth fitness. Accuracy is a staircase, and a search overfits its steps."""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers

_EASY, _HARD = 0.85, 0.6  # accuracies
_LEAST_LEVEL = 0.1
_SHARPNESS = 15
_MOST_SLACK, _ROWS_A_SLACK = 3, 20


class Margin(NamedTuple):
    """A row's score, from 0 to 1, by how much nearer it is to its own class than to another."""

    slack: int = 0  # neighbours of its own class that a row must do without
    chance: float = 0.5  # the score of a row that coincides with rows of both kinds
    level: float = 0.5  # the score of a row that is as far from both

    def __call__(self, own: Floats, other: Floats) -> Floats:
        """The scores, given squared distances. One is infinite where there is no such row."""
        with np.errstate(invalid="ignore"):
            share = own / (own + other)
        scores: Floats = 1 / (1 + (1 / self.level - 1) * np.exp(_SHARPNESS * (2 * share - 1)))
        undefined = np.isnan(share)
        if undefined.any():
            scores[undefined] = np.where(own[undefined] > 0, 0, self.chance)
        return scores


PLAIN = Margin()


def choose_margin(targets: Integers, accuracy: float) -> Margin:
    """Fit the margin to a problem, given about how accurate k-NN is on it.

    Where nearly every row is right, few say anything about the features; slack makes more of them
    count. Where many are wrong, noise would pay, by making all distances alike; so that is given
    no more than a guess would score.
    """
    counts = np.bincount(targets)
    chance = min(0.5, float(np.sum(np.square(counts / len(targets)))))
    slack = min(_MOST_SLACK, int(np.median(counts)) // _ROWS_A_SLACK) if accuracy >= _EASY else 0
    return Margin(slack, chance, 0.5 if accuracy >= _HARD else max(chance, _LEAST_LEVEL))
