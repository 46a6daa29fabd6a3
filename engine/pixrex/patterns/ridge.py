"""Ridge regression from the bank's features to the labels, grown a pattern at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pixrex.arrays import Floats, Integers


def penalty(images: int) -> float:
    """Heavy, so that faint features, which a kernel would hardly see, count for little."""
    return 0.04 * images


@dataclass(frozen=True)
class RidgeFit:
    """The fit as a basis Q whose hat matrix is Q'Q, built by block Gram-Schmidt.

    Adding a pattern costs two thin matrix products, and yields each image's leave-one-out residual,
    which stays informative even when features outnumber images.
    """

    basis: tuple[Floats, ...]  # for each pattern, [region, image]
    training_residual: Floats  # [class, image]
    leverage: Floats  # [image]
    weights: Floats  # [image]: lifts small classes, so that each is served

    @classmethod
    def empty(cls, targets: Integers, classes: int) -> Self:
        """The fit with no features: the class shares."""
        one_hot = (targets == np.arange(classes)[:, None]).astype(np.float32)
        shares = one_hot.mean(axis=1, keepdims=True)
        weights = (shares[targets, 0] * classes) ** -0.5
        return cls(
            (), one_hot - shares, np.full(len(targets), 1 / len(targets), np.float32), weights
        )

    @cached_property
    def residual(self) -> Floats:
        """[class, image]: the error for each image of the fit to all other images."""
        return self.training_residual * (self.weights / np.maximum(1 - self.leverage, 1e-3))

    @property
    def error(self) -> float:
        """The mean squared leave-one-out residual."""
        return float(np.square(self.residual, dtype=np.float64).sum(axis=0).mean())

    def extended(self, features: Floats) -> Self:
        """The fit with one more pattern's centred features, [region, image]."""
        novel = features.copy()
        for block in self.basis:
            novel -= (features @ block.T) @ block
        schur = (novel @ features.T).astype(np.float64)
        spectrum, axes = np.linalg.eigh((schur + schur.T) / 2)
        lengths = np.sqrt(np.maximum(spectrum, 0) + penalty(features.shape[1]))
        whitening = (axes / lengths).T.astype(np.float32)
        block = whitening @ novel
        overlap = self.training_residual @ (whitening @ features).T
        return type(self)(
            (*self.basis, block),
            self.training_residual - overlap @ block,
            self.leverage + np.square(block).sum(axis=0),
            self.weights,
        )
