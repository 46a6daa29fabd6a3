"""The Gaussian kernel, as one matrix product."""

import numpy as np
from numpy.typing import DTypeLike

from pixrex.arrays import Floats

_SMALL_MODEL = 2**18  # points times axes


class Rbf:
    """exp(-gamma * squared distance) to each of some points, by default in float32.

    Rows and points should be centred, which keeps their distances accurate.
    """

    def __init__(self, points: Floats, gamma: float, precision: DTypeLike = np.float32) -> None:
        # -gamma |x - p|^2 is the product of (x, |x|^2, 1) and gamma (2 p, -1, -|p|^2).
        columns = [2 * points, -np.ones(len(points)), -_squared_lengths(points)]
        self._points = (gamma * np.column_stack(columns)).astype(precision)

    def __call__(self, rows: Floats) -> Floats:
        """[row, point]"""
        lifted = np.empty((len(rows), rows.shape[1] + 2), self._points.dtype)
        lifted[:, :-2], lifted[:, -2], lifted[:, -1] = rows, _squared_lengths(rows), 1
        exponents: Floats = lifted @ self._points.T
        return np.exp(exponents, out=exponents)


def precision_for(points: Floats) -> DTypeLike:
    """BLAS rounds a row by its place in the block. A small model can afford to hide that."""
    return np.float64 if points.size <= _SMALL_MODEL else np.float32


def _squared_lengths(rows: Floats) -> Floats:
    lengths: Floats = np.einsum("ij,ij->i", rows, rows)
    return lengths
