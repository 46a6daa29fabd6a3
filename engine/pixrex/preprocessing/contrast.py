"""Local contrast: how much lighter each pixel is than its surroundings, whatever the lighting."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.preprocessing.filters import blur

# None is 0, which a flat background would flicker around. With negatives they are evenly spread.
CONTRAST_THRESHOLDS = (-0.7, -0.3, 0.1, 0.5, 0.9)
CLEAR_CONTRAST = 0.5  # the threshold to show, where only one can be

# Widths of Gaussian blurs, as shares of the image's longer side.
_GRAIN, _SURROUNDINGS = 0.025, 0.08
_AT_ONCE = 128  # images, which then stay in the processor's cache


def local_contrast(images: Array, low: float, high: float) -> Floats:
    """A difference of Gaussians, divided by its own local strength. A negative's is minus this.

    Values run from about -2 to 2. Where an image is flat, its grain is not blown up, as part of
    the divisor is the strength over the whole image.
    """
    side = max(images.shape[1:])
    grain, surroundings = _GRAIN * side, max(1.0, _SURROUNDINGS * side)
    contrast = np.empty(images.shape, np.float32)
    for start in range(0, len(images), _AT_ONCE):
        some = slice(start, start + _AT_ONCE)
        levels = ((images[some] - (low + high) / 2) / (high - low or 1)).astype(np.float32)
        detail = blur(levels, grain) - blur(levels, surroundings)
        strength = np.sqrt(blur(np.square(detail), surroundings))
        strength += 0.3 * strength.mean(axis=(1, 2), keepdims=True) + 1 / 255
        np.divide(detail, strength, out=contrast[some])
    return contrast
