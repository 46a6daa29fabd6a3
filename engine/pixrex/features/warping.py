"""Affine warps of images: setting slanted glyphs upright, and distorting training images."""

import numpy as np

from pixrex.arrays import Array, Floats
from pixrex.compiling import kernel

MOST_SLANT = 1.0  # columns for each row
# Standard deviations of a distortion: of each entry of its matrix, and of its shift as a share of
# the image's side.
STRETCH = 0.08
SHIFT = 0.025


def paper_value(images: Array) -> float:
    """The background's value: the median of the images' edges."""
    some = images[:: 1 + len(images) // 1000]
    edges = [some[:, 0], some[:, -1], some[:, :, 0], some[:, :, -1]]
    return float(np.median(np.concatenate(edges, axis=1)))


def straighten(images: Array, paper: float) -> Floats:
    """Shear each glyph about its centre of mass until it leans neither left nor right."""
    stack = np.ascontiguousarray(images, np.float32)
    return _warp(stack, _uprights(stack, paper), paper)


def distort(images: Array, paper: float, rng: np.random.Generator) -> Floats:
    """Turn, stretch, shear and shift each image a little, at random."""
    middle = (np.array(images.shape[1:]) - 1) / 2
    linear = np.eye(2) + rng.normal(0, STRETCH, (len(images), 2, 2))
    offset = middle - linear @ middle + rng.normal(0, SHIFT, (len(images), 2)) * images.shape[1:]
    maps = np.concatenate([linear, offset[:, :, None]], axis=2)
    return _warp(np.ascontiguousarray(images, np.float32), maps, paper)


@kernel
def _uprights(images: Array, paper: float) -> Array:
    """For each image, the map that undoes the slant given by the second moments of its ink."""
    maps = np.zeros((len(images), 2, 3))
    for index, image in enumerate(images):
        mass = rows = columns = squares = products = 0.0
        for row in range(image.shape[0]):
            for column in range(image.shape[1]):
                ink = abs(image[row, column] - paper)
                mass += ink
                rows += ink * row
                columns += ink * column
                squares += ink * row * row
                products += ink * row * column
        maps[index, 0, 0] = maps[index, 1, 1] = 1
        if mass:
            centre = rows / mass
            # One pixel's worth of spread keeps a flat stroke from being sheared wildly.
            slant = (products - centre * columns) / (squares - centre * rows + mass)
            slant = min(max(slant, -MOST_SLANT), MOST_SLANT)
            maps[index, 1, 0], maps[index, 1, 2] = slant, -slant * centre
    return maps


@kernel
def _warp(images: Array, maps: Array, paper: float) -> Array:
    """Resample bilinearly. maps[image] @ (row, column, 1) is where an output pixel comes from."""
    count, height, width = images.shape
    warped = np.empty_like(images)
    framed = np.full((height + 3, width + 3), paper, np.float32)
    for index in range(count):
        for row in range(height):
            for column in range(width):
                framed[row + 1, column + 1] = images[index, row, column]
        down, across = maps[index, 0], maps[index, 1]
        for row in range(height):
            for column in range(width):
                y = min(max(down[0] * row + down[1] * column + down[2] + 1, 0), height + 1)
                x = min(max(across[0] * row + across[1] * column + across[2] + 1, 0), width + 1)
                top, left = int(y), int(x)
                low, right = y - top, x - left
                upper = framed[top, left] * (1 - right) + framed[top, left + 1] * right
                lower = framed[top + 1, left] * (1 - right) + framed[top + 1, left + 1] * right
                warped[index, row, column] = upper * (1 - low) + lower * low
    return warped
