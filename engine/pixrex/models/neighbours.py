"""The k-NN classifier, on the kernel and the tie rule that selection scores with."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.models.parts import Decision
from pixrex.neighbours.nearest import PlacedRows, Space, nearest
from pixrex.neighbours.ranking import NOBODY, distances_of, rows_of
from pixrex.neighbours.voting import Vote


@dataclass(frozen=True)
class Neighbours:
    """The training rows. With one neighbour, a class's score is its share of closeness.

    With more, that share counts as one vote more, and the score is the share of the votes.
    """

    kind: ClassVar[str] = "knn"

    references: Array  # [row, feature]
    targets: Integers
    neighbours: int
    weighted: bool  # by distance and by class, or else every vote is equal

    @classmethod
    def fit(
        cls, features: Array, targets: Integers, neighbours: int = 1, weighted: bool = False
    ) -> Self:
        """Every class from 0 up must occur among the targets."""
        return cls(features, targets.astype(np.int32), neighbours, weighted)

    @classmethod
    def of_centroids(cls, features: Array, targets: Integers) -> Self:
        """The nearest-centroid classifier: 1-NN among the classes' means."""
        classes = np.arange(targets.max() + 1)
        means = [features[targets == target].mean(axis=0, dtype=np.float64) for target in classes]
        return cls.fit(np.array(means), classes)

    def decide(self, features: Floats) -> Decision:
        space, everyone, classes = self._index
        queries = space.place(features)
        if self.neighbours == 1:
            firsts = np.hstack([nearest(queries, rows, 1, 1) for rows in classes])
            return Decision(firsts.argmin(axis=1), _closeness(distances_of(firsts)))
        keys = nearest(queries, everyone, self._vote.depth, 1)
        # Each class's nearest row is among those already found, or else must be looked for.
        firsts = np.full((len(keys), len(classes)), NOBODY)
        np.minimum.at(firsts, (np.arange(len(keys))[:, None], self.targets[rows_of(keys)]), keys)
        for column, rows in zip(firsts.T, classes, strict=True):
            if len(lacking := np.flatnonzero(column == NOBODY)):
                column[lacking] = nearest(queries.take(lacking), rows, 1, 1)[:, 0]
        shares = self._vote.shares(keys)
        scores = self.neighbours * shares + _closeness(distances_of(firsts))
        return Decision(shares.argmax(axis=1), scores / (self.neighbours + 1))

    @cached_property
    def _vote(self) -> Vote:
        return Vote.among(self.targets, self.neighbours, self.weighted)

    @cached_property
    def _index(self) -> tuple[Space, PlacedRows, list[PlacedRows]]:
        space = Space(self.references, np.ones(self.references.shape[1]))
        order = np.argsort(self.targets, kind="stable")
        everyone = space.place(self.references[order], order)
        edges = [0, *np.cumsum(np.bincount(self.targets)).tolist()]
        return space, everyone, [everyone.take(slice(*ends)) for ends in pairwise(edges)]


def _closeness(distances: Floats) -> Floats:
    """Shares that add up to 1 in each row, and fall with the fourth power of squared distance."""
    least = distances.min(axis=1, keepdims=True)
    ratios = np.divide(least, distances, out=np.ones_like(distances), where=distances > least)
    return np.asarray(ratios**4 / np.sum(ratios**4, axis=1, keepdims=True))
