"""The RBF support vector machine, as arrays and one predictor over them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.models.parts import Decision


@dataclass(frozen=True)
class Svm:
    """One machine for each pair of classes, laid out as in libsvm. The class with most wins wins.

    A class's score is its narrowest margin against another class: above 1 is a clear win.
    """

    kind: ClassVar[str] = "svm"

    gamma: float
    centre: Floats  # subtracted from all features, which keeps float32 distances accurate
    vectors: Floats  # [vector, feature]: centred support vectors, class by class
    bounds: Integers  # class c has vectors[bounds[c]:bounds[c + 1]]
    coefficients: Floats  # [vector, rival class]: its weight for its own class against the rival
    intercepts: Floats  # [class, rival class], antisymmetric

    def decide(self, features: Floats) -> Decision:
        margins = self.margins(features)
        classes = np.arange(len(self.intercepts))
        wins = np.where(classes[:, None] < classes, margins > 0, margins >= 0)  # as libsvm votes
        margins[:, classes, classes] = np.inf
        return Decision(wins.sum(axis=2).argmax(axis=1), margins.min(axis=2))

    def margins(self, features: Floats) -> Floats:
        """[row, class, rival class]: positive where the pair's machine prefers the class."""
        centred = (features - self.centre).astype(np.float32, copy=False)
        kernel = rbf_kernel(centred, self.vectors, self._squared_lengths, self.gamma)
        support = np.stack(
            [kernel[:, a:b] @ self.coefficients[a:b] for a, b in pairwise(self.bounds)], axis=1
        )
        margins: Floats = support - support.transpose(0, 2, 1) + self.intercepts
        return margins

    @cached_property
    def _squared_lengths(self) -> Floats:
        return squared_lengths(self.vectors)


def squared_lengths(rows: Floats) -> Floats:
    lengths: Floats = np.einsum("ij,ij->i", rows, rows)
    return lengths


def rbf_kernel(rows: Floats, others: Floats, others_squared: Floats, gamma: float) -> Floats:
    """exp(-gamma * squared distance), for each row and each of the others."""
    kernel = rows @ others.T
    kernel *= 2
    kernel -= others_squared
    kernel -= squared_lengths(rows)[:, None]
    kernel *= gamma
    np.exp(np.minimum(kernel, 0, out=kernel), out=kernel)
    return kernel
