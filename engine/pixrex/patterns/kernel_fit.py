"""A small kernel ridge fit, which stands in for the classifier while features are chosen.

Each image is scored by the fit to all the others. That takes no refitting: its residual is its
weight over the diagonal of the kernel's inverse.
"""

from typing import NamedTuple

import numpy as np

from pixrex.arrays import Bools, Floats, Integers

MOST_IMAGES = 1024  # of one fit, whose time is cubic in them
_GAMMA, _PENALTY = 0.5, 0.02  # for features whose total variance is 1


class ErrorGradient(NamedTuple):
    """How a fit's error changes with the distances between its images."""

    laplacian: Floats  # [image, image]
    variance: float  # of the features that were fitted
    pull: float  # of those features, for each unit of their variance

    def gains(self, features: Floats) -> Floats:
        """[pattern]: the share of the error that each would save, to first order.

        `features` are centred, as [pattern, region, image]. The kernel's width follows the total
        variance, so a pattern helps only if it pulls the right way harder than those that it joins.
        """
        variances = np.square(features).sum(axis=1).mean(axis=1)
        pulls = _pulls(features, self.laplacian)
        gains: Floats = (pulls - self.pull * variances) / (self.variance + variances)
        return gains


class KernelFit:
    """A Gaussian kernel on centred float32 features, [feature, image], fitted to the classes."""

    def __init__(self, features: Floats, targets: Integers) -> None:
        from scipy.linalg import cholesky
        from scipy.linalg.lapack import strtri

        self._features = features
        self._variance = max(float(np.square(features).sum(axis=0).mean()), 1e-9)
        kernel = self._kernel()
        kernel.flat[:: len(kernel) + 1] += _PENALTY
        upper = cholesky(kernel.T, overwrite_a=True, check_finite=False)
        self._root = strtri(upper, overwrite_c=True)[0]  # of the inverse
        self._diagonal = np.einsum("ij,ij->i", self._root, self._root)[:, None]
        one_hot = (targets[:, None] == np.unique(targets)).astype(np.float32)
        self._weights = self._root @ (self._root.T @ (one_hot - one_hot.mean(axis=0)))
        residuals = self._weights / self._diagonal
        self.right: Bools = (one_hot - residuals).argmax(axis=1) == one_hot.argmax(axis=1)
        self.errors: Floats = np.square(residuals, dtype=np.float64).sum(axis=1)

    def gradient(self) -> ErrorGradient:
        """Of the logarithm of the error."""
        inverse, weights = self._root @ self._root.T, self._weights
        by_weight = 2 * weights / self._diagonal**2 / np.float32(self.errors.sum())
        by_diagonal = (by_weight * weights / self._diagonal).sum(axis=1)
        by_kernel = (inverse * by_diagonal) @ inverse - (inverse @ by_weight) @ weights.T
        by_closeness = _GAMMA * (by_kernel + by_kernel.T) * self._kernel()
        laplacian = np.diag(by_closeness.sum(axis=1)) - by_closeness
        (pull,) = _pulls(self._features[None], laplacian)
        return ErrorGradient(laplacian, self._variance, float(pull) / self._variance)

    def _kernel(self) -> Floats:
        exponents: Floats = self._features.T @ self._features
        exponents *= 2 * _GAMMA / self._variance
        halves = exponents.diagonal() / 2
        exponents -= halves
        exponents -= halves[:, None]
        return np.exp(exponents, out=exponents)


def _pulls(features: Floats, laplacian: Floats) -> Floats:
    """[pattern]: its squared distances, summed over pairs of images by how much each pair gains."""
    spread = (features.reshape(-1, len(laplacian)) @ laplacian).reshape(features.shape)
    return np.asarray((spread * features).sum(axis=(1, 2)))
