"""Whether a trial on training rows gives reason to leave a default."""

import math

import numpy as np

from pixrex.arrays import Bools

_CLEAR_LEAD = 2  # standard errors


def is_clearly_better(challenger: Bools, favourite: Bools) -> bool:
    """A sign test, given which of the same rows each of the two gets right."""
    wins, losses = (
        np.count_nonzero(challenger & ~favourite),
        np.count_nonzero(favourite & ~challenger),
    )
    return bool(wins - losses > _CLEAR_LEAD * math.sqrt(wins + losses))
