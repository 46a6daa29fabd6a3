"""Affine warps of images: setting slanted glyphs upright, and distorting training images."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.compiling import kernel

SMALLEST_SIDE = 6  # of an image that can bear resampling
MOST_SLANT = 1.0  # columns for each row
USUAL_ASPECT = 0.7  # of a glyph's spread across to its spread down, each as a share of the image
# Standard deviations of a distortion's terms, with the image's sides as the units.
SHIFT, STRETCH = 0.02, 0.05


def paper_value(images: Array) -> float:
    """The background's value: the median of the images' edges."""
    some = images[:: 1 + len(images) // 1000]
    edges = [some[:, 0], some[:, -1], some[:, :, 0], some[:, :, -1]]
    return float(np.median(np.concatenate(edges, axis=1)))


def straighten(images: Array, paper: float) -> Floats:
    """Shear each glyph until it leans neither way, and bring it halfway to the usual width."""
    stack = np.ascontiguousarray(images, np.float64)
    return _warp(stack, _uprights(stack, paper), paper)


def distort(images: Array, paper: float, rng: np.random.Generator) -> Floats:
    """Shift, stretch and turn each image a little, at random."""
    moves = rng.normal(0, [SHIFT, STRETCH, STRETCH], (len(images), 2, 3))
    return _warp(np.ascontiguousarray(images, np.float64), moves, paper)


@kernel
def _uprights(images: Array, paper: float) -> Array:
    """For each image, the move that `straighten` calls for, from the moments of its ink."""
    count, height, width = images.shape
    moves = np.zeros((count, 2, 3))
    for index in range(count):
        mass = sum_y = sum_x = sum_yy = sum_xy = sum_xx = 0.0
        for row in range(height):
            for column in range(width):
                ink = abs(images[index, row, column] - paper)
                y, x = (row + 0.5) / height - 0.5, (column + 0.5) / width - 0.5
                mass, sum_y, sum_x = mass + ink, sum_y + ink * y, sum_x + ink * x
                sum_yy, sum_xy, sum_xx = (
                    sum_yy + ink * y * y,
                    sum_xy + ink * x * y,
                    sum_xx + ink * x * x,
                )
        if mass:
            mean_y, mean_x = sum_y / mass, sum_x / mass
            # A little added spread keeps a flat stroke from being sheared wildly.
            down = sum_yy / mass - mean_y**2 + 1e-3
            lean = sum_xy / mass - mean_x * mean_y
            slant = min(max(lean / down, -MOST_SLANT), MOST_SLANT)
            across = max(sum_xx / mass - mean_x**2 - slant * lean, 0.0)
            stretch = min(max((across / down / USUAL_ASPECT**2) ** 0.25, 0.5), 1.3) - 1
            moves[index, 1, 0] = -slant * mean_y - stretch * mean_x
            moves[index, 1, 1], moves[index, 1, 2] = slant, stretch
    return moves


@kernel
def _warp(images: Array, moves: Array, paper: float) -> Array:
    """Resample bilinearly.

    With y and x from -0.5 to 0.5, a pixel takes its value from further down and across by
    moves[image] @ (1, y, x).
    """
    count, height, width = images.shape
    warped = np.empty_like(images)
    framed = np.full((height + 3, width + 3), paper)
    for index in range(count):
        for row in range(height):
            for column in range(width):
                framed[row + 1, column + 1] = images[index, row, column]
        down, across = moves[index, 0], moves[index, 1]
        for row in range(height):
            for column in range(width):
                y, x = (row + 0.5) / height - 0.5, (column + 0.5) / width - 0.5
                top, low = _locate(row, down, y, x, height)
                left, right = _locate(column, across, y, x, width)
                upper = framed[top, left] + right * (framed[top, left + 1] - framed[top, left])
                lower = framed[top + 1, left] + right * (
                    framed[top + 1, left + 1] - framed[top + 1, left]
                )
                warped[index, row, column] = upper + low * (lower - upper)
    return warped


@kernel
def _locate(start: int, move: Array, y: float, x: float, length: int) -> tuple[int, float]:
    """Where a move leads along one axis of the framed image: a pixel, and a fraction past it."""
    place = min(max(start + 1 + (move[0] + y * move[1] + x * move[2]) * length, 0.0), length + 1.0)
    return int(place), place - int(place)
