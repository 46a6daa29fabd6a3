"""Telling an image with nothing on it from a faint one."""

from functools import lru_cache

import numpy as np

from pixrex.arrays import Floats
from pixrex.preprocessing.filters import thumbnails
from pixrex.preprocessing.shading import surface_terms

FAINT = 0.1  # of the range of values: a stronger mark is never taken for grain
_INVISIBLE = 0.012
_CLEAR_OF_GRAIN = 8  # times the median departure from the background, which noise does not reach
_SIDE = 32


def unclear_strength(levels: Floats) -> Floats:
    """For each image, the strength of its strongest mark, or infinity if that is clearly no grain.

    Marks are measured from a smooth surface through the image, so that shading is none.
    """
    strengths = np.full(len(levels), np.inf)
    pale = np.flatnonzero(np.ptp(levels, axis=(1, 2)) < 0.5)
    side = min(_SIDE, *levels.shape[1:])
    if not len(pale):
        return strengths
    if side < 4:
        return np.where(np.ptp(levels, axis=(1, 2)) == 0, 0, strengths)
    small, surfaces = thumbnails(levels[pale], side), _surfaces(side)
    marks = np.abs(small - small @ surfaces @ surfaces.T)
    peaks = marks.max(axis=1)
    grain = np.minimum(np.median(marks, axis=1), np.median(np.abs(np.diff(small)), axis=1))
    is_clear = peaks > np.maximum(_CLEAR_OF_GRAIN * grain, _INVISIBLE)
    strengths[pale] = np.where(is_clear, np.inf, peaks)
    return strengths


@lru_cache(maxsize=8)
def _surfaces(side: int) -> Floats:
    """[pixel, term]: an orthonormal basis of the quadratic surfaces."""
    return np.asarray(np.linalg.qr(surface_terms(side))[0])
