"""Affine warps of images, which deskewing and augmentation are made of."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.compiling import kernel, subroutine

SMALLEST_SIDE = 6  # of an image that can bear resampling


def background_value(images: Array) -> float:
    """The background's value: the median of the images' edges."""
    some = images[:: 1 + len(images) // 1000]
    edges = [some[:, 0], some[:, -1], some[:, :, 0], some[:, :, -1]]
    return float(np.median(np.concatenate(edges, axis=1)))


def warp(images: Array, moves: Floats, background: float) -> Floats:
    """Give each pixel the value from further down and across by moves[image] @ (1, y, x).

    y and x run from -0.5 to 0.5.
    """
    warped = np.array(images, np.float64, order="C")
    _resample(warped, moves, np.full(np.add(images.shape[1:], 3), background, np.float64))
    return warped


@kernel
def _resample(images: Array, moves: Array, padded: Array) -> None:
    """Resample bilinearly, in place. `padded` has room for one image with a border."""
    count, height, width = images.shape
    for index in range(count):
        for row in range(height):
            for column in range(width):
                padded[row + 1, column + 1] = images[index, row, column]
        down, across = moves[index, 0], moves[index, 1]
        for row in range(height):
            for column in range(width):
                y, x = (row + 0.5) / height - 0.5, (column + 0.5) / width - 0.5
                top, low = _locate(row, down, y, x, height)
                left, right = _locate(column, across, y, x, width)
                upper = padded[top, left] + right * (padded[top, left + 1] - padded[top, left])
                lower = padded[top + 1, left] + right * (
                    padded[top + 1, left + 1] - padded[top + 1, left]
                )
                images[index, row, column] = upper + low * (lower - upper)


@subroutine
def _locate(start: int, move: Array, y: float, x: float, length: int) -> tuple[int, float]:
    """Where a move leads along one axis of the padded image: a pixel, and a fraction past it."""
    place = min(max(start + 1 + (move[0] + y * move[1] + x * move[2]) * length, 0.0), length + 1.0)
    return int(place), place - int(place)
