"""Uneven light, as a smooth surface through an image's background."""

from functools import lru_cache

import numpy as np

from pixrex.arrays import Floats

_SAMPLES = 24  # along each side
_BACKGROUND = 0.6  # of an image, at least
_CLEAN = 0.3  # of an image: with so much in one tone, it has no shading
_FLAT = 0.12  # of the strongest mark: how far the background may be from the surface
_SLIGHT = 0.05  # likewise: shading that is not worth removing


def without_shading(grey: Floats) -> Floats:
    """An image as if evenly lit, whether its ink is dark or light.

    It stays as it is unless most of it lies on one quadratic surface.
    """
    rows, columns = (np.linspace(0, side - 1, _SAMPLES).round().astype(int) for side in grey.shape)
    samples, terms = grey[rows][:, columns].ravel(), surface_terms(_SAMPLES)
    if max(np.mean(samples == samples.min()), np.mean(samples == samples.max())) > _CLEAN:
        return grey
    misfit = np.abs(samples - np.median(samples))
    kept = int(_BACKGROUND * len(samples))
    for _ in range(4):
        near = misfit <= 2 * np.partition(misfit, kept)[kept]
        weights = np.linalg.lstsq(terms[near], samples[near])[0]
        misfit = np.abs(samples - terms @ weights)
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) for side in grey.shape)
    _, down, across, down2, both, across2 = weights.astype(np.float32)
    surface = (y * (down + down2 * y))[:, None] + x * (across + across2 * x) + np.outer(both * y, x)
    even = grey - surface
    strongest = float(np.abs(even - weights[0]).max())
    is_shaded = np.ptp(surface) > _SLIGHT * strongest
    return even if is_shaded and np.partition(misfit, kept)[kept] < _FLAT * strongest else grey


@lru_cache(maxsize=8)
def surface_terms(side: int) -> Floats:
    """[pixel, term]: the terms of a quadratic surface over a square."""
    y, x = np.indices((side, side)).reshape(2, -1) * 2 / (side - 1) - 1
    return np.column_stack([np.ones_like(y), y, x, y * y, x * y, x * x])
