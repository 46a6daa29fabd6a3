"""Whether columns whose number happens to be a square are the pixels of an image."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.data.schema import Size

_FEWEST_ROWS, _MOST_VALUES = 50, 2**19
_RELATED = 0.14  # a mean correlation
_UNEVEN = 2.5  # the ratio of a large spread among the columns to a small one


def look_like_pixels(rows: Array, shape: Size) -> bool:
    """False only on evidence: in an image, neighbours are more alike than other pixels are.

    Noise has no such structure either, but its pixels at least share one scale.
    """
    some = rows[:: 1 + rows.size // _MOST_VALUES].astype(np.float64)
    if len(some) < _FEWEST_ROWS or len(np.unique(some)) <= 2:
        return True
    spreads = some.std(axis=0)
    scores = ((some - some.mean(axis=0)) / np.where(spreads, spreads, np.nan)).reshape(-1, *shape)
    near, far = (np.array([_correlation(scores, axis, step) for axis in (1, 2)]) for step in (1, 2))
    if (far > np.maximum(near, 0) + _RELATED).any():
        return False  # such as x, y, x, y
    small, large = np.quantile(spreads[spreads > 0], [0.1, 0.9]) if spreads.any() else (1, 1)
    return bool(near.max() > _RELATED or large < _UNEVEN * small)


def _correlation(scores: Floats, axis: int, distance: int) -> float:
    """The mean over pairs of pixels that lie so far apart along an axis, and that both vary."""
    lines = np.moveaxis(scores, axis, 1)
    pairs = (lines[:, distance:] * lines[:, :-distance]).mean(axis=0)
    return float(np.nansum(pairs) / max(np.isfinite(pairs).sum(), 1))
