"""Regions: the parts of an image in which matches are counted."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pixrex.arrays import Floats, Integers

MOST_CELLS = 16  # along the longer side of a grid
FAINTEST_WEIGHT = 0.02


@dataclass(frozen=True)
class Regions:
    """Matches are counted in small cells, and each region is a weighted sum of cells."""

    shape: tuple[int, int]
    layout: Literal["grid", "rows", "image"] = "image"
    grid: int = 4  # regions along the longer side

    @property
    def cell_shape(self) -> tuple[int, int]:
        """The height and width of a cell, in pixels."""
        side = math.ceil(max(self.shape) / MOST_CELLS)
        return {"image": self.shape, "rows": (1, self.shape[1]), "grid": (side, side)}[self.layout]

    @cached_property
    def count(self) -> int:
        return len(self.cell_weights(0)) * len(self.cell_weights(1))

    def cell_weights(self, axis: int) -> Floats:
        """[region, cell] along one axis. A grid's regions are Gaussians that overlap."""
        length, side = self.shape[axis], self.cell_shape[axis]
        cells = math.ceil(length / side)
        if self.layout != "grid":
            return np.eye(cells, dtype=np.float32)
        count = min(cells, max(1, round(self.grid * length / max(self.shape))))
        region_centres = np.arange(count)[:, None] + 0.5
        cell_centres = (np.arange(cells) + 0.5) * side * count / length
        weights = np.exp(-2 * (cell_centres - region_centres) ** 2)  # sigma is half a region
        if weights.max() < FAINTEST_WEIGHT:  # a strip so thin that its cell's centre lies outside
            return np.ones_like(weights, np.float32)
        return np.where(weights < FAINTEST_WEIGHT, 0, weights).astype(np.float32)

    def cell_of_pixels(self) -> Integers:
        """Each pixel's cell, both numbered row after row."""
        rows, columns = np.indices(self.shape)
        height, width = self.cell_shape
        cells: Integers = rows // height * math.ceil(self.shape[1] / width) + columns // width
        return cells.ravel()

    def weights(self) -> Floats:
        """[region, cell]: how much a match that starts in a cell counts in a region."""
        return np.kron(self.cell_weights(0), self.cell_weights(1))

    def on_pixels(self, values: Floats) -> Floats:
        """[row, column]: from a value for each region, the mean of those that a pixel counts in."""
        weights = self.weights()
        by_cell: Floats = values @ weights / np.maximum(weights.sum(axis=0), FAINTEST_WEIGHT)
        return by_cell[self.cell_of_pixels()].reshape(self.shape)

    def names(self) -> list[str]:
        """A name for each region; a grid's are r0c0, r0c1 and so on from the top left."""
        if self.layout == "image":
            return ["image"]
        rows, columns = range(len(self.cell_weights(0))), range(len(self.cell_weights(1)))
        if self.layout == "rows":
            return [f"row{row}" for row in rows]
        return [f"r{row}c{column}" for row in rows for column in columns]
