"""The k-NN classifier, on the kernel and the tie rule that selection scores with."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from pixrex.arrays import Array, Floats, Integers
from pixrex.models.parts import Decision
from pixrex.neighbours.nearest import Points, Space, nearest, tally
from pixrex.neighbours.ranking import distances_of


@dataclass(frozen=True)
class Neighbours:
    """The training rows. With one neighbour, a class's score is its share of closeness.

    With more, that share counts as one vote more, and the score is the share of the votes.
    """

    kind: ClassVar[str] = "knn"

    references: Array  # [row, feature]
    targets: Integers
    neighbours: int

    @classmethod
    def fit(cls, features: Array, targets: Integers, neighbours: int = 1) -> Self:
        """Every class from 0 up must occur among the targets."""
        return cls(features, targets.astype(np.int32), neighbours)

    @classmethod
    def of_centroids(cls, features: Array, targets: Integers) -> Self:
        """The nearest-centroid classifier: 1-NN among the classes' means."""
        classes = np.arange(targets.max() + 1)
        means = [features[targets == target].mean(axis=0, dtype=np.float64) for target in classes]
        return cls.fit(np.array(means), classes)

    def decide(self, features: Floats) -> Decision:
        space, classes = self._index
        queries = space.place(features)
        keys = np.stack([nearest(queries, rows, self.neighbours, 1) for rows in classes], axis=1)
        voters = np.sort(keys.reshape(len(keys), -1))[:, : self.neighbours]
        votes = tally(voters, self.targets, len(classes))
        scores = _closeness(distances_of(keys[:, :, 0]))
        if self.neighbours > 1:
            scores = (votes + scores) / (self.neighbours + 1)
        return Decision(votes.argmax(axis=1), scores)

    @cached_property
    def _index(self) -> tuple[Space, list[Points]]:
        space = Space(self.references, np.ones(self.references.shape[1]))
        order = np.argsort(self.targets, kind="stable")
        members = np.split(order, np.cumsum(np.bincount(self.targets))[:-1])
        return space, [space.place(self.references[rows], rows) for rows in members]


def _closeness(distances: Floats) -> Floats:
    """Shares that add up to 1 in each row, and fall with the fourth power of squared distance."""
    least = distances.min(axis=1, keepdims=True)
    ratios = np.divide(least, distances, out=np.ones_like(distances), where=distances > least)
    return np.asarray(ratios**4 / np.sum(ratios**4, axis=1, keepdims=True))
