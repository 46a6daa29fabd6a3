"""Linear filters for stacks of small images, as one small matrix product along each side."""

from functools import lru_cache

import numpy as np

from pixrex.arrays import Array, Floats


def blur(images: Array, sigma: float) -> Floats:
    """A Gaussian blur, which near an edge averages what lies inside."""
    height, width = images.shape[-2:]
    return np.asarray(_gaussian(height, sigma) @ images @ _gaussian(width, sigma).T)


def thumbnails(images: Array, side: int) -> Floats:
    """Each image averaged over a square grid, as a row."""
    height, width = images.shape[-2:]
    small = _averaging(height, side) @ images @ _averaging(width, side).T
    return np.asarray(small.reshape(*images.shape[:-2], side * side))


def unit_rows(rows: Array) -> Floats:
    """Rows centred and scaled, so that their products are correlations."""
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-6))


@lru_cache(maxsize=64)
def _gaussian(length: int, sigma: float) -> Floats:
    distances = np.abs(np.arange(length) - np.arange(length)[:, None]) / sigma
    weights = np.where(distances < 4, np.exp(-0.5 * distances**2), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@lru_cache(maxsize=64)
def _averaging(length: int, cells: int) -> Floats:
    """[cell, pixel]: the share of each cell that each pixel covers."""
    edges = np.linspace(0, length, cells + 1)[:, None]
    covered = np.diff(np.clip(edges - np.arange(length), 0, 1), axis=0)
    return np.asarray(covered * cells / length, np.float32)
