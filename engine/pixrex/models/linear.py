"""The linear classifier: ridge regression onto the classes."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.models.parts import Decision


@dataclass(frozen=True)
class Linear:
    """A weight for each class and feature. A class's score is about +1 for yes, and -1 for no."""

    kind: ClassVar[str] = "linear"

    weights: Floats  # [class, feature]
    intercepts: Floats

    @classmethod
    def fit(cls, features: Floats, targets: Integers) -> Self:
        """Fit with the penalty whose leave-one-out error is least."""
        from sklearn.linear_model import RidgeCV

        signs = np.where(targets[:, None] == np.arange(targets.max() + 1), 1.0, -1.0)
        energy = max(float(features.var(axis=0).sum()), 1e-12)
        ridge = RidgeCV(alphas=energy * np.logspace(-3, 2, 11)).fit(features, signs)
        return cls(ridge.coef_.astype(np.float64), ridge.intercept_.astype(np.float64))

    def decide(self, features: Floats) -> Decision:
        scores = features @ self.weights.T + self.intercepts
        return Decision(scores.argmax(axis=1), scores)
