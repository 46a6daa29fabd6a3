"""Deskewing: setting slanted glyphs upright."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.preprocessing.warping import warp

MOST_SLANT = 1.0  # columns for each row

USUAL_ASPECT = 0.7  # of a glyph's spread across to its spread down, each as a share of the image


def deskew(images: Array, background: float) -> Floats:
    """Shear each glyph until it leans neither way, and bring it halfway to the usual width."""
    ink = np.abs(images - np.float64(background))
    y, x = ((np.arange(length) + 0.5) / length - 0.5 for length in images.shape[1:])
    # einsum, unlike BLAS, sums an image in the same order wherever it stands in the stack.
    by_row = np.einsum("nij,pj->pni", ink, [np.ones_like(x), x, x * x])
    moments = np.einsum("pni,qi->pqn", by_row, [np.ones_like(y), y, y * y])
    mass = moments[0, 0]
    (_, mean_y, mean_yy), (mean_x, mean_xy, _), (mean_xx, _, _) = moments / (mass + (mass == 0))
    down = mean_yy - mean_y**2 + 1e-3  # the added spread keeps a flat stroke from shearing wildly
    lean = mean_xy - mean_x * mean_y
    slant = np.clip(lean / down, -MOST_SLANT, MOST_SLANT)
    across = np.maximum(mean_xx - mean_x**2 - slant * lean, 0)
    stretch = np.clip((across / down / USUAL_ASPECT**2) ** 0.25, 0.5, 1.3) - 1
    moves = np.zeros((len(images), 2, 3))
    moves[:, 1] = np.column_stack([-slant * mean_y - stretch * mean_x, slant, stretch])
    return warp(images, moves, background)
