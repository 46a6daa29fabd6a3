"""The levels at which grey images are binarized."""

import numpy as np

from pixrex.arrays import Array

LEVELS = 5
_MOST_VALUES = 2**21


def spread_thresholds(values: Array) -> tuple[float, ...]:
    """Levels evenly spread over the range of training values, without any that would repeat.

    The range leaves out the extreme half percent at each end, so that outliers do not stretch it.
    """
    sample = values[:: 1 + values.size // _MOST_VALUES].astype(np.float64)
    low, high = np.quantile(sample, [0.005, 0.995], method="nearest")
    if low == high:
        low, high = sample.min(), sample.max()
    levels = low + (high - low) * (np.arange(LEVELS) + 0.5) / LEVELS
    inked = np.array([np.count_nonzero(sample > level) for level in levels])
    return tuple(float(f"{levels[inked == count].mean():.12g}") for count in np.unique(inked)[::-1])


def middle_level(thresholds: tuple[float, ...]) -> float:
    """The one binarization to show, where only one can be."""
    return sorted(thresholds)[len(thresholds) // 2]
