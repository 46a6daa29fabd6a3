"""Affine warps of images: setting slanted glyphs upright, and distorting training images."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.compiling import kernel, subroutine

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
    ink = np.abs(images - np.float64(paper))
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
    return _warp(images, moves, paper)


def distort(images: Array, paper: float, rng: np.random.Generator, strength: float = 1) -> Floats:
    """Shift, stretch and turn each image a little, at random."""
    moves = strength * rng.normal(0, [SHIFT, STRETCH, STRETCH], (len(images), 2, 3))
    return _warp(images, moves, paper)


def _warp(images: Array, moves: Floats, paper: float) -> Floats:
    """Give each pixel the value from further down and across by moves[image] @ (1, y, x).

    y and x run from -0.5 to 0.5.
    """
    warped = np.array(images, np.float64, order="C")
    _resample(warped, moves, np.full(np.add(images.shape[1:], 3), paper, np.float64))
    return warped


@kernel
def _resample(images: Array, moves: Array, framed: Array) -> None:
    """Resample bilinearly, in place. `framed` has room for one image with paper all round."""
    count, height, width = images.shape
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
                images[index, row, column] = upper + low * (lower - upper)


@subroutine
def _locate(start: int, move: Array, y: float, x: float, length: int) -> tuple[int, float]:
    """Where a move leads along one axis of the framed image: a pixel, and a fraction past it."""
    place = min(max(start + 1 + (move[0] + y * move[1] + x * move[2]) * length, 0.0), length + 1.0)
    return int(place), place - int(place)
