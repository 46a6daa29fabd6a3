"""A fixed description of an image: how much edge faces each way, in each part of it."""

from functools import lru_cache

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.parallel import blocks

GRID = 6
_AT_ONCE = 2**16  # pixels


def edge_histograms(images: Array, signed: bool) -> Floats:
    """A row of unit length for each of a stack. Unless `signed`, a negative gets the same row."""
    if not len(images):
        return np.empty((0, GRID**2 * (8 if signed else 4)), np.float32)
    some = blocks(len(images), 1 + _AT_ONCE // (images.shape[1] * images.shape[2]))
    return np.concatenate([_histograms(_stretched(images[rows]), signed) for rows in some])


def _stretched(images: Array) -> Floats:
    """Each image from 0 to 1, whatever the scale of its values."""
    if images.dtype == np.uint8:  # the scale cancels out
        return images.astype(np.float32)
    above = images - images.min(axis=(1, 2), keepdims=True).astype(np.float64)
    spans = above.max(axis=(1, 2), keepdims=True)
    return np.asarray(above / np.where(spans, spans, 1), np.float32)


def _histograms(images: Floats, signed: bool) -> Floats:
    count, height, width = images.shape
    padded = np.pad(images, [(0, 0), (1, 1), (1, 1)], "edge")
    down, across = padded[:, 2:] - padded[:, :-2], padded[:, :, 2:] - padded[:, :, :-2]
    down = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    across = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    # Each gradient is the sum of one along an axis and one along a diagonal.
    lead = np.abs(down) - np.abs(across)
    diagonal = np.float32(np.sqrt(2)) * np.minimum(np.abs(down), np.abs(across))
    falling = diagonal * (down * across > 0)
    strengths = np.stack([np.maximum(lead, 0), falling, diagonal - falling, np.maximum(-lead, 0)])
    if signed:
        forward = strengths * np.stack([down > 0] * 3 + [across > 0])
        strengths = np.concatenate([forward, strengths - forward])
    pooled = _pooling(height) @ (strengths @ _pooling(width).T)
    rows = pooled.transpose(1, 0, 2, 3).reshape(count, -1)
    return np.asarray(np.sqrt(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-20)))


@lru_cache(maxsize=16)
def _pooling(length: int) -> Floats:
    """[cell, pixel]: overlapping bell-shaped weights."""
    distances = (np.arange(length) + 0.5) * GRID / length - (np.arange(GRID)[:, None] + 0.5)
    return np.asarray(np.exp(-2.5 * distances**2), np.float32)
