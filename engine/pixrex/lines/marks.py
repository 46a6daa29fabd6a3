"""Points and dashes, known by their size and place alone. Lengths are in heights of the band."""

import numpy as np

from pixrex.arrays import Bools, Floats
from pixrex.lines.lattice import Lattice

_PLAIN, _UNCLEAR = -0.2, -2.5  # scores


def find_marks(lattice: Lattice) -> dict[str, Bools]:
    """Which candidates could be each mark."""
    top, bottom, left, right = lattice.boxes.T
    height, width = bottom - top, right - left
    is_free = (lattice.crossed < 0.05) & (lattice.gaps == 0)
    is_point = (np.maximum(height, width) < 0.35) & (np.minimum(height, width) > 0.06)
    is_dash = (height < 0.26) & (width > np.maximum(0.22, 1.4 * height))
    return {
        ".": is_free & is_point & (top > 0.65) & (bottom < 1.2) & (width < 2 * height),
        "-": is_free & is_dash & (np.abs(top + bottom - 1.15) < 0.4),
    }


def mark_scores(lattice: Lattice) -> Floats:
    """A true mark is solid, and has its columns to itself. A scrap of a broken stroke seldom is."""
    top, bottom, left, right = lattice.boxes.T
    is_solid = lattice.masses > np.maximum(0.45 * (bottom - top) * (right - left), 0.009)
    others = lattice.take(lattice.crossed == 0)
    is_before, is_after = (
        others.stops == lattice.starts[:, None],
        others.starts == lattice.stops[:, None],
    )
    overhangs = (is_before & (others.boxes[:, 3] > left[:, None] + 0.02)) | (
        is_after & (others.boxes[:, 2] < right[:, None] - 0.02)
    )
    return np.asarray(
        lattice.scores + np.where(is_solid & ~overhangs.any(axis=1), _PLAIN, _UNCLEAR)
    )
