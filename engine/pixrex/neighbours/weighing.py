"""Applying weights to columns, so that plain Euclidean distance becomes the weighted one."""

import numpy as np

from pixrex.arrays import Array, Floats


def weigh(values: Array, factors: Floats) -> Array:
    """The columns whose factor is not 0, times that factor. A plain subset keeps its type."""
    columns = np.flatnonzero(factors)
    chosen = values.take(columns, axis=1)
    return chosen if np.all(factors[columns] == 1) else chosen * factors[columns]
