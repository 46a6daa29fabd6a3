"""Trying a way of preparing images: how well do a few plain patterns classify with it?"""

import math
from typing import NamedTuple

import numpy as np

from pixrex.arrays import Array, Bools, Floats, Integers
from pixrex.matching.scans import Pattern
from pixrex.parallel import serial_blas
from pixrex.patterns.feature_map import FeatureMap, PackedImages
from pixrex.significance import is_clearly_better

# Edges and runs, in each direction.
_PROBES = [
    (regex, scan)
    for scan in ("rows", "columns", "diagonals", "antidiagonals")
    for regex in ("01", "10", "111")
]
_GAMMA, _PENALTY = 0.5, 0.02
GAIN, _LARGE_GAIN = 0.05, 0.2  # as shares of the error
_SLIGHT = 0.002  # an error that one image in a thousand would cause


class LeftOut(NamedTuple):
    """How each image fared when a kernel ridge fit to all the others classified it."""

    right: Bools
    errors: Floats  # squared

    @property
    def error(self) -> float:
        return float(self.errors.mean())

    def beats(self, other: "LeftOut", gain: float = GAIN) -> bool:
        """Whether the error is lower by enough to matter, and by more than chance would give."""
        leads = other.errors - self.errors
        chance = leads.std() / math.sqrt(len(leads))
        return bool(leads.mean() > max(gain * other.error, chance, _SLIGHT))

    def far_outdoes(self, other: "LeftOut") -> bool:
        """Whether it is so much better that it is worth an invariance."""
        fewer_wrong = self.right.sum() > other.right.sum() + 1
        return self.error < other.error and (
            is_clearly_better(self.right, other.right)
            or (fewer_wrong and self.beats(other, _LARGE_GAIN))
        )


def try_features(
    feature_map: FeatureMap, plane: str, packed: PackedImages, targets: Integers
) -> LeftOut:
    """Classify some images by the probes' matches in one plane."""
    probes = [Pattern(regex, scan, plane) for regex, scan in _PROBES]
    with serial_blas():
        features = feature_map.measure(probes, packed).reshape(-1, len(targets))
        return leave_one_out(features - features.mean(axis=1, keepdims=True), targets)


def leave_one_out(features: Array, targets: Integers) -> LeftOut:
    """Kernel ridge on centred float32 features, [feature, image].

    An image's residual when it is left out is its weight over the inverse kernel's diagonal.
    """
    from scipy.linalg import cholesky
    from scipy.linalg.lapack import strtri

    products = features.T @ features
    products *= _GAMMA / max(float(products.diagonal().mean()), 1e-9)
    lengths = products.diagonal().copy()
    kernel = np.exp(2 * products - lengths - lengths[:, None])
    kernel.flat[:: len(kernel) + 1] += _PENALTY
    root = strtri(cholesky(kernel.T, overwrite_a=True, check_finite=False), overwrite_c=True)[0]
    one_hot = (targets[:, None] == np.unique(targets)).astype(np.float32)
    weights = root @ (root.T @ (one_hot - one_hot.mean(axis=0)))
    residuals = weights / np.einsum("ij,ij->i", root, root)[:, None]
    right = (one_hot - residuals).argmax(axis=1) == one_hot.argmax(axis=1)
    return LeftOut(right, np.square(residuals, dtype=np.float64).sum(axis=1))
