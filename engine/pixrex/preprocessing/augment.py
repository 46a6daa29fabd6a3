"""Augmentation: slightly distorted copies of training images."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.preprocessing.warping import warp

# Standard deviations of a distortion's terms, with the image's sides as the units.
SHIFT, STRETCH = 0.02, 0.05


def distort(
    images: Array, background: float, rng: np.random.Generator, strength: float = 1
) -> Floats:
    """Shift, stretch and turn each image a little, at random."""
    moves = strength * rng.normal(0, [SHIFT, STRETCH, STRETCH], (len(images), 2, 3))
    return warp(images, moves, background)
