"""The RBF support vector machine: trained by libsvm, kept as arrays, with one predictor."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.models.parts import Decision
from pixrex.models.rbf import Rbf
from pixrex.parallel import blocks

C = 10.0
_MOST_PRECOMPUTED_ROWS = 8192  # BLAS works out the kernel much faster than libsvm, if it fits
_MARGINS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Svm:
    """One machine for each pair of classes. The class with the most wins wins.

    A class's score is its narrowest margin against another class: 1 or more is a clear win.
    """

    kind: ClassVar[str] = "svm"

    gamma: float
    centre: Floats
    vectors: Floats  # [vector, feature]: centred support vectors, class by class
    bounds: Integers  # class c has vectors[bounds[c]:bounds[c + 1]]
    coefficients: Floats  # [vector, rival class]: its weight for its own class against the rival
    intercepts: Floats  # [class, rival class], antisymmetric

    @classmethod
    def fit(cls, features: Floats, targets: Integers, gamma_rule: str = "scale") -> Self:
        """Fit `SVC(C=10, gamma=gamma_rule)`."""
        from sklearn.svm import SVC

        variance = float(features.var()) if gamma_rule == "scale" else 1.0
        gamma = 1 / (features.shape[1] * (variance or 1.0))
        centre = features.mean(axis=0, dtype=np.float64).astype(features.dtype)
        centred = (features - centre).astype(np.float32, copy=False)
        if len(centred) <= _MOST_PRECOMPUTED_ROWS:
            solved = SVC(C=C, kernel="precomputed").fit(Rbf(centred, gamma)(centred), targets)
        else:
            solved = SVC(C=C, gamma=gamma).fit(centred, targets)
        classes = len(solved.classes_)
        is_rival = targets[solved.support_, None] != np.arange(classes)
        coefficients = np.zeros(is_rival.shape, np.float32)
        coefficients[is_rival] = np.abs(solved.dual_coef_.T).ravel()
        intercepts = np.zeros((classes, classes), np.float32)
        # scikit-learn turns libsvm's signs around when there are two classes.
        intercepts[np.triu_indices(classes, 1)] = solved.intercept_ * (-1 if classes == 2 else 1)
        vectors, bounds = centred[solved.support_], np.cumsum([0, *solved.n_support_])
        return cls(gamma, centre, vectors, bounds, coefficients, intercepts - intercepts.T)

    def decide(self, features: Floats) -> Decision:
        some = blocks(len(features), 1 + _MARGINS_AT_ONCE // self.intercepts.size)
        decisions = [self._vote(self._margins(features[rows])) for rows in some]
        return Decision(*map(np.concatenate, zip(*decisions, strict=True)))

    def _margins(self, features: Floats) -> Floats:
        """[row, class, rival class]: positive where the pair's machine prefers the class."""
        kernel = self._kernel(features - self.centre)
        support = np.stack(
            [kernel[:, a:b] @ self.coefficients[a:b] for a, b in pairwise(self.bounds)], axis=1
        )
        margins: Floats = support - support.transpose(0, 2, 1) + self.intercepts
        return margins

    @staticmethod
    def _vote(margins: Floats) -> Decision:
        classes = np.arange(margins.shape[1])
        wins = np.where(classes[:, None] < classes, margins > 0, margins >= 0)  # as libsvm votes
        margins[:, classes, classes] = np.inf
        return Decision(wins.sum(axis=2).argmax(axis=1), margins.min(axis=2))

    @cached_property
    def _kernel(self) -> Rbf:
        return Rbf(self.vectors, self.gamma)
