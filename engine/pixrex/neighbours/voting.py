"""From a row's nearest neighbours to its class."""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.neighbours.ranking import NOBODY, distances_of, rows_of

_HAIR = 1 + 2.0**-20  # so that neighbours as far as the horizon still have a voice


class Vote(NamedTuple):
    """The rule of k-NN.

    In a weighted vote, which is Dudani's, a neighbour counts by how much nearer it is than the
    first row that has no vote.
    """

    neighbours: int
    weighted: bool
    targets: Integers  # [row number]
    worth: Floats  # [row number]: what its vote is multiplied by
    classes: int

    @classmethod
    def among(
        cls, targets: Integers, neighbours: int, weighted: bool, importance: Floats | None = None
    ) -> "Vote":
        """A weighted vote also gives each class the same total worth, so that rare ones can win."""
        worth = np.ones(len(targets)) if importance is None else importance
        if weighted:
            worth = worth / np.bincount(targets, worth)[targets]
        return cls(neighbours, weighted, targets, worth, int(targets.max()) + 1)

    @property
    def depth(self) -> int:
        """How many of the nearest rows must be known."""
        return self.neighbours + (self.weighted and self.neighbours > 1)

    def shares(self, keys: Integers) -> Floats:
        """[query, class]: its share of the vote, given sorted keys; all 0 with no neighbour."""
        keys = keys[:, : self.depth]
        voters, present = rows_of(keys), keys < NOBODY
        votes = np.where(present, self.worth[voters], 0)
        if self.depth > self.neighbours:
            distances = np.sqrt(np.where(present, distances_of(keys), 0))
            horizon = distances.max(axis=1, keepdims=True)
            votes *= _HAIR - distances / np.where(horizon > 0, horizon, 1)
            votes[:, self.neighbours :] = 0
        cells = self.targets[voters] + self.classes * np.arange(len(keys))[:, None]
        totals = np.bincount(cells.ravel(), votes.ravel(), len(keys) * self.classes)
        totals = totals.reshape(len(keys), self.classes)
        return np.asarray(totals / np.maximum(totals.sum(axis=1), np.finfo(float).tiny)[:, None])

    def winners(self, keys: Integers) -> Integers:
        """The class with the largest share, the first if several have it; -1 with no neighbour."""
        if self.neighbours == 1:
            winners = self.targets[rows_of(keys[:, 0])]
        else:
            winners = self.shares(keys).argmax(axis=1)
        return np.where(keys[:, 0] < NOBODY, winners, -1)
