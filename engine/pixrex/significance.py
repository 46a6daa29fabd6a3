"""Whether a trial on training rows gives reason to leave a default."""

import math

import numpy as np

from pixrex.arrays import Bools, Floats

_CLEAR_LEAD = 2  # standard errors


def is_clearly_better(rival: Bools, favourite: Bools, stakes: Floats | float = 1.0) -> bool:
    """A sign test, given which of the same rows each gets right, and what each row counts for."""
    gains = stakes * (rival.astype(np.float64) - favourite)
    return bool(gains.sum() > _CLEAR_LEAD * math.sqrt(gains @ gains))
